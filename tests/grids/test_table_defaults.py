"""With few settings or none, a table world is learned well."""

import numpy as np
import pytest

import qlearnlab as ql

TOY_TEXT = [
    ("Taxi-v4", {}),
    ("Taxi-v4", {"is_rainy": True}),
    ("FrozenLake-v1", {}),
    ("FrozenLake8x8-v1", {}),
    ("FrozenLake8x8-v1", {"is_slippery": False}),
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
]


def share_lost(run):
    solution = ql.solve(run.world, gamma=run.settings.gamma)
    return solution.gap(run) / abs(solution.start_value)


def random_world(name, rng):
    while True:
        marks = rng.choice([".", "#", "H"], rng.integers(2, 25, 2), p=[0.7, 0.2, 0.1])
        marks.flat[rng.choice(marks.size, 2, replace=False)] = "S", "G"
        try:
            return ql.world(name, map=marks)
        except ql.InputError:
            continue


def test_the_robot_takes_14_steps_on_every_seed():
    world = ql.world("robot")
    assert {ql.train(world, seed=seed).evaluate(1).mean_length for seed in range(100)} == {14}


@pytest.mark.parametrize("name", ["walker", "robot"])
def test_the_best_route_on_random_maps(name):
    rng = np.random.default_rng(0)
    for seed in range(20):
        run = ql.train(random_world(name, rng), seed=seed)
        assert run.evaluate(1).endings == {"goal": 1}
        assert share_lost(run) < 1e-7


@pytest.mark.parametrize(
    ("name", "length"), [("walker", 25 * 49 + 48), ("robot", 25 * 49 + 2 * 48)]
)
def test_a_long_serpentine_gets_a_gamma_that_sees_its_end(name, length):
    marks = np.zeros((49, 50), int)
    marks[1::2], marks[1::4, -1], marks[3::4, 0] = 1, 0, 0
    run = ql.train(ql.world(name, map=marks, start=(0, 0), goal=(48, 49)))
    assert run.settings.gamma == 0.9999
    assert run.evaluate(1).mean_length == length


@pytest.mark.parametrize(("name", "options"), [*TOY_TEXT, ("walker", {"slip": 0.2})])
def test_within_one_percent_of_the_best(name, options):
    run = ql.train(ql.world(name, **options))
    assert run.settings.gamma == 0.99
    assert share_lost(run) < 0.01


@pytest.mark.parametrize("algorithm", ["sarsa", "expected-sarsa", "double-q", "q-lambda", "dyna-q"])
def test_the_other_algorithms_need_no_settings(algorithm):
    assert ql.train("robot", algorithm=algorithm).evaluate(1).mean_length == 14
    assert share_lost(ql.train("FrozenLake-v1", algorithm=algorithm)) < 0.02


@pytest.mark.parametrize(
    "given",
    [
        {"episodes": 200},
        {"steps": 20_000},
        {"alpha": 0.1},
        {"epsilon": 0.1},
        {"epsilon_min": 0.05},
        {"decay_rate": 0.995},
        {"gamma": 0.5},
        {"gamma": 1},
        {"initial_q": 0},
    ],
    ids=str,
)
def test_one_setting_given_still_finds_the_shortest_route(given):
    run = ql.train("robot", **given)
    assert run.settings.as_dict().items() >= given.items()
    assert run.evaluate(1).mean_length == 14


@pytest.mark.parametrize("world", ["robot", "Taxi-v4", "FrozenLake-v1"])
@pytest.mark.parametrize(
    ("name", "values"),
    [("alpha", (0.1, 1)), ("gamma", (0.5, 1)), ("episodes", (5, 10**6)), ("epsilon", (0, 1))],
)
def test_no_default_depends_on_the_value_of_a_setting(world, name, values):
    one, other = (ql.Run(world, **{name: each}).settings.as_dict() for each in values)
    assert {key for key in one | other if one.get(key) != other.get(key)} == {name}


def test_sarsa_with_an_epsilon_arrives_and_is_safer_on_the_cliff():
    sarsa = {"algorithm": "sarsa", "epsilon": 0.1}
    for seed in range(5):
        assert ql.train("robot", seed=seed, **sarsa).evaluate(1).mean_length <= 16
    safe, bold = ql.train("CliffWalking-v1", **sarsa), ql.train("CliffWalking-v1", epsilon=0.1)
    assert safe.history.rewards[-500:].mean() > -30 > bold.history.rewards[-500:].mean()
    assert safe.evaluate(1).mean_reward < bold.evaluate(1).mean_reward == -13


def test_a_sweep_says_which_defaults_differ(tmp_path):
    alphas = ql.sweep("robot", {"alpha": [0.1, 0.5]}, episodes=50, seeds=2)
    assert not alphas.design.defaults
    assert "Defaults" not in alphas.verdict()

    ql.sweep("walker", {"slip": [0, 0.2]}, episodes=50, seeds=2, out=tmp_path / "slips")
    slips = ql.load_sweep(tmp_path / "slips")
    assert [row["alpha_decay"] for row in slips.rows] == ["budget"] * 2 + ["reversals"] * 2
    assert "Defaults differ too (alpha_decay" in slips.verdict()


@pytest.mark.parametrize("name", ["FrozenLake-v1", "FrozenLake8x8-v1"])
def test_gamma_one_with_free_steps_still_arrives(name):
    assert ql.train(ql.world(name, is_slippery=False), gamma=1).evaluate(1).mean_reward == 1
