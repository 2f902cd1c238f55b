import numpy as np
import pytest

import qlearnlab as ql


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"alpha": 2}, "alpha must be a number from 0 to 1, not 2"),
        ({"gamma": float("nan")}, "not NaN"),
        ({"episodes": -1}, "episodes must be a whole number"),
        ({"episodes": 1.5}, "episodes must be a whole number"),
        ({"epsilon": "0.1"}, "epsilon must be a number"),
        ({"seed": True}, "seed must be a whole number"),
        ({"initial_q": float("inf")}, "initial_q must be a number"),
        ({"alpah": 0.1}, "Did you mean 'alpha'"),
        ({"algorithm": "qlearning"}, "Did you mean 'q-learning'"),
        ({"episodes": 1, "steps": 1}, "not both"),
        ({"epsilon": 0.1, "decay_rate": 0.9}, "epsilon is fixed"),
        ({"epsilon_start": 0.1, "epsilon_min": 0.5}, "is above"),
        ({"alpha": 0.1, "alpha_min": 0.5}, "is above"),
        ({"trace_decay": 0.5}, "applies only when algorithm is 'q-lambda'"),
        ({"exploration": "softmax", "epsilon": 0.1}, "applies only"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        ql.train("robot", **settings)


@pytest.mark.parametrize("world", ["robot", "robot-lesson", "snake", "FrozenLake-v1"])
def test_what_is_given_is_used_as_given(world):
    run = ql.train(world, episodes=np.int64(20), alpha=0.2, epsilon=0.3)
    assert (run.episodes, run.step().alpha) == (20, 0.2)
    assert set(run.history.epsilons) == {0.3}


@pytest.mark.parametrize("value", [0, 1])
def test_zero_and_one_are_values_like_any_other(value):
    run = ql.train("robot-lesson", episodes=20, alpha=value, gamma=value, epsilon=value)
    step = run.step()
    assert (step.alpha, step.gamma, step.explored) == (value, value, bool(value))
    assert run.q.array.any() == bool(value)


def test_train_takes_the_worlds_options_too():
    assert ql.train("snake-repaired", width=6, episodes=1).world.options["width"] == 6


def test_no_episodes_gives_the_untouched_table():
    run = ql.train("robot", episodes=0, initial_q=7)
    assert (run.steps, len(run.history), set(run.q.array.flat)) == (0, 0, {7})


@pytest.mark.parametrize("world", ["robot", "robot-lesson", "FrozenLake-v1"])
def test_a_runs_settings_train_it_again(world):
    run = ql.train(world, seed=3)
    assert np.array_equal(ql.train(world, **run.settings.as_dict()).q.array, run.q.array)


def test_a_decay_that_is_partly_given_stays_in_order():
    assert set(ql.train("robot-lesson", epsilon_start=0.001).history.epsilons) == {0.001}
    assert ql.train("robot", episodes=50, decay_rate=0.5).history.epsilons[1] == 0.5
