"""Measures of a run: at its end, as it trains, and in a sweep."""

import random
import runpy
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql

# One state. Action 0 pays 0 or 2, and action 1 pays 0.5.
COIN = {0: {0: [(0.5, 0, 0, True), (0.5, 0, 2, True)], 1: [(1, 0, 0.5, True)]}}


class Drifting:
    """It keeps a generator and a clock of its own, which any extra play would disturb."""

    actions = 2

    def __init__(self):
        self.rng, self.clock = random.Random(0), 0

    def reset(self):
        self.at = 0
        return 0

    def step(self, action):
        self.at, self.clock = self.at + action, self.clock + 1
        return self.at, self.rng.random() - self.clock / 1000, self.at == 7


class Bandit:
    actions = 1

    def __init__(self):
        self.prize = np.random.random()

    def reset(self):
        return 0

    def step(self, action):
        return 0, self.prize, True


def test_the_exact_measures_by_hand():
    run = ql.train(ql.mdp(COIN), episodes=10, alpha=0, epsilon=1)
    run.q[0][0], run.q[0][1] = 0.25, 0.5
    share = run.q.visits[0, 0] / 10
    assert 0 < share < 1
    expected = {
        "gap": 0.5,
        "regret": 10 - run.history.rewards.sum(),
        "value_error": 0.5,
        "td_error": (share * (0.25**2 + 1.75**2) / 2) ** 0.5,
        "optimal_actions": share,
        "optimal_states": 0,
    }
    assert ql.measure(run, list(expected)) == pytest.approx(expected)


def test_the_td_error_stays_when_the_true_error_has_gone():
    run = ql.train(ql.mdp(COIN), episodes=20_000, alpha_decay="average", epsilon=0.1)
    assert ql.measure(run, "value_error") < 0.03 < 0.9 < ql.measure(run, "td_error")


@pytest.mark.parametrize("world", ["FrozenLake-v1", Drifting])
def test_tests_and_callbacks_change_nothing_that_is_learned(world):
    seen = []
    plain = ql.train(world, steps=2000, epsilon=0.3, max_steps=50)
    tracked = ql.track(
        world,
        ["greedy_score", lambda run: run.evaluate(2).mean_length],
        on_episode=lambda run: seen.append(run.episodes),
        **plain.given,
    )
    assert np.array_equal(plain.q, tracked.q)
    assert np.array_equal(plain.history.records, tracked.history.records)
    assert tracked.measures["step"] == list(range(0, 2001, 100))
    assert seen == list(range(1, plain.episodes + 1))


def test_a_curve_is_what_shorter_runs_would_measure(tmp_path):
    run = ql.track("cliff", ["gap", "optimal_actions"], measure_every=20, episodes=50, gamma=0.9)
    assert run.measures["episode"] == [0, 20, 40, 50]
    first, second = (ql.train("cliff", episodes=n, gamma=0.9) for n in (20, 40))
    assert run.measures["gap"][2] == ql.measure(second, "gap")
    between = second.q.visits - first.q.visits
    assert run.measures["optimal_actions"][2] == np.average(ql.solve(run).optimal, weights=between)

    run.save(tmp_path / "run.qrun")
    loaded = ql.load(tmp_path / "run.qrun")
    np.testing.assert_equal(loaded.measures, run.measures)
    assert ql.track(loaded, "regret", episodes=1).measures["episode"] == [0, 20, 40, 50, 51]
    assert len(ql.plot(loaded, "measures").axes) == 3


def test_greedy_tests_are_drawn_beside_the_exploring_curve():
    run = ql.track("cliff", episodes=40)
    [line] = (each for each in ql.plot(run).axes[0].lines if each.get_label() == "greedy tests")
    assert list(line.get_ydata()) == run.measures["greedy_score"]


def test_a_sweep_ranks_a_loss_lowest_first_and_keeps_its_curves(tmp_path):
    def sweep(**more):
        arguments = {"measure": ["gap", lambda run: run.steps], "measure_every": 100} | more
        grid = {"episodes": [0, 500]}
        return ql.sweep("cliff", grid, seeds=8, gamma=0.9, workers=1, out=tmp_path, **arguments)

    for result in (sweep(), ql.load_sweep(tmp_path), sweep()):
        assert result.verdict().startswith("Lowest in gap to optimal is episodes=500")
        assert result.values(1, "measure").tolist() == [r["steps_trained"] for r in result.rows[8:]]
        curve = result.curve(1, of="gap")
        assert curve.x.tolist() == [0, 100, 200, 300, 400, 500]
        assert curve.mean[0] == pytest.approx(result.values(0).mean())
    for other in ({"measure_every": 50}, {"measure": ["gap", lambda run: run.episodes]}):
        with pytest.raises(ql.InputError, match="holds another sweep"):
            sweep(**other)


@pytest.mark.parametrize("mode", ["python", "table"])
def test_each_seed_of_a_sweep_draws_its_own_problem(mode):
    def prizes(source, **more):
        return ql.sweep(source, seeds=3, episodes=1, workers=1, **more).values(0).tolist()

    alone = [ql.train(Bandit, problem_seed=n, episodes=1).history.rewards[0] for n in range(3)]
    assert len(set(alone)) == 3
    assert prizes(Bandit, mode=mode) == pytest.approx(alone)
    assert prizes(Bandit, mode=mode, problem_seed=1) == pytest.approx([alone[1]] * 3)
    assert prizes(ql.world(Bandit, mode=mode)) == pytest.approx([alone[0]] * 3)


def test_a_run_learns_on_in_a_world_that_has_changed(tmp_path):
    run = ql.train("near-far", gamma=0.9, steps=5000, epsilon=1, alpha=1)
    assert run.evaluate(1).endings == {"far": 1}
    run.resume(world=ql.world("near-far", rewards={"far": 0}), steps=5000)
    assert (run.evaluate(1).endings, ql.measure(run, "gap")) == ({"near": 1}, 0)
    run.save(tmp_path / "run.qrun")
    assert ql.load(tmp_path / "run.qrun").moved_at == [5000]


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: ql.track("snake", "gap"), "no table of transitions"),
        (lambda: ql.sweep("snake", measure="regret"), "no table of transitions"),
        (lambda: ql.track("cliff", "gapp"), "gap"),
        (lambda: ql.track("cliff", lambda run: "high"), "must return a number"),
        (lambda: ql.track("cliff", [lambda run: 1, lambda run: 2]), "Two measures"),
        (lambda: ql.train("cliff", on_episode=3), "must be a function"),
        (lambda: ql.Run("cliff").resume(world="windy"), "other states"),
        (lambda: ql.Run("cliff").resume(world="Taxi-v4"), "actions"),
    ],
)
def test_mistakes_are_named(call, says):
    with pytest.raises(ql.InputError, match=says):
        call()


def test_pandas_takes_the_history_and_the_table():
    pandas = pytest.importorskip("pandas")
    run = ql.train("cliff", episodes=5)
    history = pandas.DataFrame(run.history)
    assert list(history) == ["reward", "score", "length", "epsilon", "ending"]
    assert history["length"].tolist() == run.history.lengths.tolist()
    assert np.array_equal(pandas.DataFrame(run.q), run.q.array)
    assert run.q.to_pandas()["up"][3, 0] == run.q[3, 0]["up"]


def test_states_of_three_numbers_are_drawn_as_a_chart():
    figure = ql.plot(ql.solve("Blackjack-v1", gamma=1), "policy", labels=["sum", "dealer", "ace"])
    hard = figure.axes[0]
    assert hard.get_title("left") == "ace = 0"
    # From a sum of 4 up, against a 10: hit until 16, and then stick.
    assert hard.images[0].get_array()[:, 9].tolist() == [1] * 13 + [0] * 5


def test_the_tensorboard_example_logs_every_episode(tmp_path, monkeypatch):
    events = pytest.importorskip("tensorboardX.proto.event_pb2")
    monkeypatch.chdir(tmp_path)
    run = runpy.run_path(str(Path(__file__).parents[2] / "examples/to_tensorboard.py"))["run"]
    [file] = (tmp_path / "logs").iterdir()
    data, rewards = file.read_bytes(), []
    while data:  # A record is its length, a checksum, an event, and another checksum.
        end = 12 + int.from_bytes(data[:8], "little")
        values, data = events.Event.FromString(data[12:end]).summary.value, data[end + 4 :]
        rewards += [each.simple_value for each in values if each.tag == "reward"]
    assert rewards == run.history.rewards.tolist()
