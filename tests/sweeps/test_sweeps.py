import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.analysis.sweeps import scheduler
from qlearnlab.analysis.sweeps.plan import plan
from qlearnlab.cli.inputs import source_of

GRID = {"alpha": [0.1, 0.5], "gamma": [0.5, 0.9]}


def robots(grid=GRID, **more):
    return ql.sweep("robot-lesson", grid, **{"seeds": 4, "workers": 1} | more)


def test_each_row_is_the_run_that_train_gives():
    sweep = ql.sweep("snake-repaired", {"epsilon": [0.01, 0.9]}, seeds=3, episodes=150, width=8)
    assert [(row["epsilon"], row["seed"]) for row in sweep.rows] == [
        (epsilon, seed) for epsilon in (0.01, 0.9) for seed in range(3)
    ]
    for row in sweep.rows:
        world = ql.world("snake-repaired", width=8)
        run = ql.train(world, epsilon=row["epsilon"], seed=row["seed"], episodes=150)
        greedy = run.evaluate(seed=row["seed"])
        assert row["greedy_score"] == pytest.approx(greedy.mean_score)
        assert row["greedy_reward"] == pytest.approx(greedy.mean_reward)
        assert row["exploring_score"] == pytest.approx(run.history.scores[-100:].mean())
        assert row["training_reward"] == pytest.approx(run.history.rewards.mean())
        assert (row["steps_trained"], row["error"]) == (run.steps, None)
    assert json.loads(json.dumps(sweep.rows)) == sweep.rows


def test_one_greedy_episode_is_enough_only_where_all_are_alike():
    for source in ("robot-lesson", "Taxi-v4", "FrozenLake-v1"):
        [row] = ql.sweep(source, seeds=1, episodes=500, workers=1).rows
        greedy = ql.train(source, episodes=500).evaluate(seed=0)
        assert row["greedy_length"] == pytest.approx(greedy.mean_length)


def test_threads_change_nothing():
    assert robots(workers=3).outcomes == robots().outcomes


def test_many_runs_go_to_processes_and_nothing_changes(monkeypatch):
    expected = robots(seeds=30).outcomes
    monkeypatch.setattr(scheduler, "MANY_RUNS", 100)
    monkeypatch.delattr(scheduler, "work")  # It is what threads call.
    assert robots(seeds=30, workers=2).outcomes == expected


def test_a_users_class_or_object_gives_the_same_in_processes(own_world):
    corridor = source_of(f"{own_world}:Corridor")
    sweeps = [
        ql.sweep(source, {"alpha": [0.1, 0.5]}, seeds=3, episodes=20, workers=workers)
        for source in (corridor, corridor())
        for workers in (1, 2)
    ]
    assert all(each.outcomes == sweeps[0].outcomes for each in sweeps)
    assert len({row["training_reward"] for row in sweeps[0].rows}) > 2
    assert corridor.reset.__globals__ is vars(sys.modules["your_corridor"])
    assert sys.modules["your_corridor"].VISITS == []


@pytest.mark.parametrize("workers", [1, 2])
def test_what_a_run_stores_on_its_class_reaches_no_other_run(workers):
    class Hoarder:
        actions, steps = (0, 1), 0

        def reset(self):
            return 0

        def step(self, action):
            Hoarder.steps += 1
            Hoarder.added = getattr(Hoarder, "added", 0) + 1
            return 0, Hoarder.steps + Hoarder.added, True

    step = Hoarder.step
    sweep = ql.sweep(Hoarder, seeds=12, episodes=3, workers=workers)
    assert {row["training_reward"] for row in sweep.rows} == {4}
    assert (Hoarder.steps, Hoarder.step, hasattr(Hoarder, "added")) == (0, step, False)


def test_the_standard_library_may_be_behind_a_symlink(own_world, tmp_path):
    """As with Homebrew: Python's home is a link, and its modules are loaded by their real paths."""
    home = tmp_path / "opt"
    home.symlink_to(sys.base_prefix, target_is_directory=True)
    paths = os.pathsep.join(os.path.realpath(each) for each in sys.path)
    environment = os.environ | {"PYTHONHOME": str(home), "PYTHONPATH": paths}

    def python(*words):
        return subprocess.check_output([sys.executable, *words], env=environment, text=True)

    layout = "import random, sysconfig; print(random.__file__, sysconfig.get_path('stdlib'))"
    assert python("-c", layout).count(str(home)) == 1
    words = ["sweep", f"{own_world}:Corridor", "--seeds=2", "--episodes=3", "--workers=2", "--json"]
    rows = json.loads(python("-m", "qlearnlab", *words, "--out", tmp_path / "out"))["rows"]
    corridor = source_of(f"{own_world}:Corridor")
    assert rows == ql.sweep(corridor, seeds=2, episodes=3, workers=1).rows


def test_a_world_that_cannot_be_copied_is_swept_by_its_class_or_by_one_worker():
    class Locked:
        actions = (0, 1)

        def __init__(self):
            self.lock = threading.Lock()

        def reset(self):
            return 0

        def step(self, action):
            return 0, action, True

    with pytest.raises(ql.InputError, match="Give its class"):
        ql.sweep(Locked(), episodes=5, seeds=2, workers=2)
    for source, workers in ((Locked, 2), (Locked(), 1)):
        assert ql.sweep(source, episodes=200, seeds=2, workers=workers).summary()[0].mean == 1


def test_failed_runs_are_reported_and_the_others_count(own_world):
    corridor = source_of(f"{own_world}:Corridor")
    sweep = ql.sweep(corridor, {"fragile": [False, True]}, seeds=8, episodes=5, workers=1)
    failed = [row for row in sweep.rows if row["error"]]
    assert len(sweep.rows) == 16
    assert 0 < len(failed) < 8
    assert all(row["fragile"] and row["greedy_score"] is None for row in failed)
    assert failed[0]["error"].startswith("RuntimeError: the floor gave way (in reset, line")
    assert [each.seeds for each in sweep.summary()] == [8, 8 - len(failed)]
    assert f"{len(sweep.failures)} runs failed" in sweep.verdict()


def test_a_run_that_kills_its_process_fails_alone():
    class Trapdoor:
        actions = (0, 1)

        def __init__(self, deadly):
            if deadly:
                self.step = lambda action: os._exit(1)

        def reset(self):
            return 0

        def step(self, action):
            return 0, action, True

    sweep = ql.sweep(Trapdoor, {"deadly": [True, False]}, seeds=1, episodes=5, workers=2)
    assert "process died" in sweep.rows[0]["error"]
    assert (len(sweep.failures), sweep.done) == (1, 3)


def test_the_winner_is_run_again_on_fresh_seeds():
    sweep = robots(measure="training_reward", seed=10)
    winner = sweep.winner()
    assert sweep.seeds == [10, 11, 12, 13]
    assert winner.first.mean == max(each.mean for each in sweep.summary())
    again = [ql.train("robot-lesson", seed=seed, **winner.configuration) for seed in range(14, 18)]
    assert winner.fresh.mean == pytest.approx(np.mean([run.history.rewards for run in again]))
    assert sweep.done == sweep.total == 20


def test_the_verdict_tells_a_real_difference_from_none():
    grid = {"episodes": [0, 500], "memory_limit": [100, 200]}  # The second changes nothing.
    sweep = robots(grid, seeds=20)
    assert [each.clear for each in sweep.comparisons()] == [False, True, True]
    assert "no clear difference from episodes=500, memory_limit=200, but" in sweep.verdict()
    assert sweep.compare(0, {"memory_limit": 100, "episodes": 500}).difference.mean < -0.8
    assert robots({"memory_limit": [100, 200]}).verdict().startswith("No clear difference")
    assert "clearly above episodes=0" in robots({"episodes": [0, 500]}, seeds=20).verdict()


def test_curves_by_episodes_are_means_of_the_histories():
    curve = robots({}).curve(0, of="reward", window=100)
    rewards = np.array([ql.train("robot-lesson", seed=seed).history.rewards for seed in range(4)])
    assert curve.x.tolist() == [100, 200, 300, 400, 500]
    assert curve.mean == pytest.approx(rewards.reshape(4, 5, 100).mean(axis=(0, 2)), rel=1e-5)
    assert (curve.low < curve.mean).all() and (curve.mean < curve.high).all()


def test_curves_by_steps_follow_the_history_and_end_with_the_shortest_run():
    histories = [ql.train("robot-lesson", seed=seed).history for seed in range(4)]
    curve = robots({}).curve(0, by="steps", of="reward", window=2000)
    assert curve.x[-1] == min(each.lengths.sum() for each in histories) // 2000 * 2000
    for end, mean in zip(curve.x, curve.mean):
        inside = [h.rewards[abs(h.lengths.cumsum() - end + 1000) <= 1000] for h in histories]
        assert mean == pytest.approx(np.mean([each.mean() for each in inside]), abs=1)


def test_no_training_gives_an_empty_curve_and_no_exploring_score():
    sweep = robots({}, episodes=0)
    assert len(sweep.curve(0).x) == 0
    assert sweep.summary("exploring_score") == [None]


def test_a_setting_of_one_algorithm_leaves_the_others_alone():
    sweep = robots({"algorithm": ["q-learning", "dyna-q"], "planning_steps": [1, 5]}, episodes=0)
    assert [tuple(each.values()) for each in sweep.configurations] == [
        ("q-learning", None),
        ("dyna-q", 1),
        ("dyna-q", 5),
    ]


def test_a_setting_of_tables_leaves_a_network_alone():
    grid = {"algorithm": ["q-learning", "dqn"], "initial_q": [0, 5]}
    design, _ = plan("robot-lesson", grid, 1, "greedy_score", 1, {"batch_size": 8})
    assert [each["initial_q"] for each in design.configurations] == [0, 5, None]


def test_configurations_may_be_listed():
    sweep = robots([{"epsilon": 0.1}, {"decay_rate": 0.9}, {}], seeds=[7, 3])
    assert sweep.labels == ["epsilon=0.1", "decay_rate=0.9", "defaults"]
    assert [row["seed"] for row in sweep.rows] == [7, 3] * 3


def test_one_worker_stays_in_the_calling_thread_and_can_be_stopped():
    stop, threads = threading.Event(), set()

    def watch(sweep):
        threads.update(each.ident for each in threading.enumerate())
        if sweep.done:
            stop.set()

    before = {each.ident for each in threading.enumerate()}
    sweep = robots(progress=watch, stop=stop)
    assert threads <= before
    assert sweep.done == 1
    assert "19 runs not yet run" in sweep.verdict()


@pytest.mark.parametrize(("workers", "many_runs"), [(1, 100), (2, 100), (2, 0)])
def test_stopping_does_not_wait_for_an_endless_run(workers, many_runs, monkeypatch):
    monkeypatch.setattr(scheduler, "MANY_RUNS", many_runs)
    stop = threading.Event()
    threading.Timer(0.1, stop.set).start()
    assert robots(steps=10**13, stop=stop, workers=workers).rows == []


def test_an_interrupt_carries_the_sweep_so_far():
    def interrupt(sweep):
        if sweep.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        robots(progress=interrupt, workers=2)
    assert len(caught.value.sweep.rows) == 1


@pytest.mark.parametrize(
    ("grid", "more", "message"),
    [
        ({"epsilom": [0.1]}, {}, "Did you mean 'epsilon'"),
        ({"alpha": [0.1, 7]}, {}, "from 0 to 1, not 7"),
        ({"alpha": 0.1}, {}, "a list of values for alpha"),
        ({"algorithm": "sarsa"}, {}, "a list of values for algorithm"),
        ({"alpha": []}, {}, "no values for alpha"),
        ({"alpha": [1, 1.0]}, {}, "alpha=1 twice"),
        ({"alpha": [0.1]}, {"alpha": 0.2}, "both swept and fixed"),
        ({"seed": [1, 2]}, {}, "same seeds"),
        ({"planning_steps": [1, 2]}, {}, "only when algorithm"),
        ({"episodes": range(10**12)}, {}, "at most 10,000 configurations"),
        ("alpha", {}, "values by name"),
        ({}, {"seeds": 0}, "seeds must be"),
        ({}, {"seeds": [1, 1]}, "listed twice"),
        ({}, {"workers": 0}, "workers must be"),
        ({}, {"measure": "greedy"}, "Unknown measure"),
        ({}, {"scheduler": "tcp://127.0.0.1:1"}, "not both"),
    ],
)
def test_bad_input_is_refused_before_any_run(grid, more, message):
    with pytest.raises(ql.InputError, match=message):
        robots(grid, **more)
