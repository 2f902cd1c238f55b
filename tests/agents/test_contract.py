"""What holds for every algorithm, whether it is ours or the user's."""

import io
import random
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.agents.algorithms import ALGORITHMS
from qlearnlab.base.scripts import load_script
from qlearnlab.runs import loading

mine = load_script(Path(__file__).with_name("mine.py"))
SMALL_DQN = {"learning_starts": 50, "validate_every": 1000, "replay_size": 2000, "alpha": 0.002}


@pytest.fixture(params=[*ALGORITHMS, mine.Mine, mine.Curious, mine.Replaying])
def settings(request):
    """Rates are given, since a default schedule would span the budget."""
    rates = SMALL_DQN if request.param == "dqn" else {"alpha": 0.3, "initial_q": 0}
    return {"algorithm": request.param, "epsilon": 0.3, "gamma": 0.9, **rates}


def lake():
    return ql.world("FrozenLake-v1", is_slippery=False)


def assert_same(run, other):
    ours, theirs = run.learner.snapshot(), other.learner.snapshot()
    assert ours.keys() == theirs.keys()
    for name in ours:
        assert np.array_equal(ours[name], theirs[name]), name
    assert np.array_equal(run.history.records, other.history.records)


def test_it_finds_the_shortest_route(settings):
    run = ql.train(lake(), steps=20_000, **settings | {"epsilon": 0.7})
    assert run.evaluate(2).mean_length == 6


def test_the_seed_decides_the_run(settings):
    one, same, other = (ql.train("Taxi-v4", steps=900, seed=n, **settings) for n in (1, 1, 2))
    assert_same(one, same)
    assert not np.array_equal(one.history.records, other.history.records)


def test_it_leaves_the_global_generators_alone(settings):
    before = random.getstate(), np.random.get_state()[1].tolist()
    ql.train("Taxi-v4", steps=100, **settings)
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_chunks_single_steps_and_tests_between_them_change_nothing(settings):
    straight = ql.train("Taxi-v4", steps=500, **settings)
    pieces = ql.Run("Taxi-v4", steps=500, **settings)
    while pieces.steps < 450:
        pieces.advance(37)
        pieces.step()
        pieces.evaluate(1)
    assert_same(pieces.resume(), straight)


def test_it_resumes_from_a_file_exactly(settings):
    ql.train("Taxi-v4", steps=333, **settings).write(file := io.BytesIO())
    resumed = loading.read(file, "it", algorithm=settings["algorithm"]).resume(steps=444)
    assert_same(resumed, ql.train("Taxi-v4", steps=777, **settings))


def test_it_takes_only_allowed_actions(settings):
    run = ql.Run("Taxi-v4", **settings)
    allowed = run.world.known_masks()
    for step in (run.step() for _ in range(200)):
        assert allowed[step.state, step.action]


def test_a_step_shows_terms_that_add_up(settings):
    run = ql.train("Taxi-v4", steps=300, **settings)
    for step in (run.step() for _ in range(30)):
        assert step.td_target == pytest.approx(step.reward + step.gamma * step.future)
        assert step.td_error == pytest.approx(step.td_target - step.value)
        if run.has_table:
            assert step.new_value == pytest.approx(step.value + step.alpha * step.td_error)


class Waiting:
    """Each step pays 1, and ends the episode in one way or the other."""

    actions = 1

    def __init__(self, is_cut_short):
        self.is_cut_short = is_cut_short

    def reset(self):
        return 0

    def step(self, action):
        return 0, 1, not self.is_cut_short, self.is_cut_short, {}


@pytest.mark.parametrize(("is_cut_short", "expected"), [(False, 1), (True, 2)])
def test_only_an_episode_that_was_cut_short_has_a_future(settings, is_cut_short, expected):
    run = ql.train(Waiting(is_cut_short), steps=4000, **settings | {"gamma": 0.5})
    values = run.q[0] if run.has_table else run.network.values(0)
    assert values[0] == pytest.approx(expected, abs=0.05)


def test_it_can_be_diagnosed_and_swept(settings):
    run = ql.train("Taxi-v4", steps=300, **settings)
    assert ql.diagnose(run)
    sweep = ql.sweep("Taxi-v4", seeds=[run.settings.seed], steps=300, **settings)
    assert sweep.rows[0]["training_reward"] == pytest.approx(run.history.rewards.mean())
