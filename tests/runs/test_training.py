import _thread
import itertools
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.runs import checkpoints

TABULAR = ["q-learning", "sarsa", "expected-sarsa", "double-q", "q-lambda", "dyna-q"]
DECAYING = {"epsilon_start": 1, "decay_rate": 0.98, "epsilon_min": 0.05, "alpha": 0.3}


@pytest.fixture(autouse=True)
def ctrl_c_interrupts():
    """A process that was started in the background ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def assert_same(one, other):
    assert list(one.q.states) == list(other.q.states)
    assert np.array_equal(one.q.array, other.q.array)
    assert np.array_equal(one.history.records, other.history.records)


def saved_and_loaded(run, folder):
    run.save(folder / "run.qrun")
    return ql.load(folder / "run.qrun")


@pytest.mark.parametrize("algorithm", TABULAR)
def test_resuming_from_a_file_mid_episode_is_exact(algorithm, tmp_path):
    settings = {"algorithm": algorithm, **DECAYING}
    run = ql.train("FrozenLake8x8-v1", steps=1, **settings)
    for steps in (1000, 7, 2992):
        run = saved_and_loaded(run, tmp_path).resume(steps=steps)
    assert_same(run, ql.train("FrozenLake8x8-v1", steps=4000, **settings))


@pytest.mark.parametrize("world", ["robot-lesson", "snake-repaired", "Blackjack-v1"])
def test_a_hundred_and_a_hundred_more_is_two_hundred(world, tmp_path):
    halves = saved_and_loaded(ql.train(world, episodes=100, **DECAYING), tmp_path).resume(
        episodes=100
    )
    assert_same(halves, ql.train(world, episodes=200, **DECAYING))


@pytest.mark.parametrize("world", ["robot", "Taxi-v4", "CliffWalking-v1"])
@pytest.mark.parametrize("half", [10, 100, 1000])
def test_with_an_explicit_epsilon_no_default_depends_on_the_budget(world, half):
    halves = ql.train(world, episodes=half, epsilon=0.1).resume(episodes=half)
    assert_same(halves, ql.train(world, episodes=2 * half, epsilon=0.1))


@pytest.mark.parametrize("world", ["robot", "snake", "Taxi-v4"])
def test_chunks_steps_saving_and_evaluation_change_nothing(world, tmp_path):
    run = ql.Run(world, steps=5000)
    for steps in (1, 13, 700):
        run.scene()
        run.advance(steps)
        run.evaluate(3)
        run.step()
        run = saved_and_loaded(run, tmp_path)
    assert_same(run.resume(progress=True), ql.train(world, steps=5000))


def test_a_seed_fixes_the_run_in_any_process():
    code = "import qlearnlab as ql; print(ql.train('FrozenLake-v1', episodes=300).q.array.tolist())"
    elsewhere = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    here, other = (
        ql.train("FrozenLake-v1", episodes=300, seed=seed).q.array.tolist() for seed in (0, 1)
    )
    assert elsewhere.stdout.strip() == str(here) != str(other)


def test_runs_on_several_threads_keep_to_themselves():
    world = ql.world("snake-repaired")
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda seed: ql.train(world, seed=seed), range(8)))
    for seed, run in enumerate(runs):
        assert_same(run, ql.train(world, seed=seed))


@pytest.mark.parametrize("world", ["snake-repaired", "CartPole-v1"])
def test_an_interrupt_keeps_the_run_and_it_resumes_exactly(world, tmp_path):
    calls = itertools.count()

    def press_once(run):
        if next(calls) == 1:
            _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt) as caught:
        ql.train(world, episodes=400, progress=press_once, checkpoint=tmp_path / "run.qrun")
    assert 0 < caught.value.run.episodes < 400
    assert_same(ql.load(tmp_path / "run.qrun").resume(), ql.train(world, episodes=400))


def test_an_interrupt_does_not_wait_for_an_endless_episode():
    class Endless:
        actions = (0,)

        def reset(self):
            _thread.interrupt_main()
            return 0

        def step(self, action):
            time.sleep(0.01)
            return 0, 0, False

    with pytest.raises(KeyboardInterrupt) as caught:
        ql.train(Endless(), episodes=1, max_steps=2000)
    assert caught.value.run.episodes == 0


def test_long_runs_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", 0)
    path, saved = tmp_path / "run.qrun", []
    ql.train(
        "robot", steps=10**6, checkpoint=path, progress=lambda _: saved.append(ql.load(path).steps)
    )
    assert saved[0] < ql.load(path).steps == 10**6


def test_settings_may_change_and_the_changes_are_kept(tmp_path):
    run = ql.train("robot-lesson", episodes=10).resume(
        episodes=5, epsilon=0.5, algorithm="double-q"
    )
    run = saved_and_loaded(run, tmp_path)
    assert list(run.history.epsilons[9:12]) == pytest.approx([0.995**9, 0.5, 0.5])
    assert run.changes[0].episode == 10
    with pytest.raises(ql.InputError, match="seed is fixed"):
        run.resume(seed=1)
    assert run.resume().episodes == 15


def test_history_adds_up():
    run = ql.train("robot-lesson")
    history = run.history
    assert history.lengths.sum() == run.steps == run.q.visits.sum()
    assert np.array_equal(history.scores == 1, history.endings == "goal")
    assert sum(history.count_endings().values()) == 500


def test_the_history_stops_at_the_memory_limit():
    with pytest.raises(ql.InputError, match="memory_limit") as caught:
        ql.train("robot", episodes=10**6, memory_limit=1)
    assert caught.value.run.resume(memory_limit=50).episodes == 10**6


def test_evaluation_is_greedy_repeats_and_learns_nothing():
    lake = ql.world("FrozenLake-v1", is_slippery=False)
    run = ql.train(lake, episodes=3000, epsilon_start=1, epsilon_min=0.1, alpha=0.5)
    before = run.q.array.copy()
    assert run.history.scores[-500:].mean() == pytest.approx(0.9, abs=0.05)
    assert run.evaluate().mean_score == 1 > 0.1 > run.evaluate().random.mean_score
    assert np.array_equal(run.q.array, before)

    snake = ql.train("snake-repaired")
    first, again, other = (list(snake.evaluate(10, seed).scores) for seed in (1, 1, 2))
    assert first == again != other


def test_evaluation_ends_even_if_the_agent_never_does():
    run = ql.train("robot-lesson", episodes=0)
    run.q.array[:, run.q.actions.index("turn_left")] = 1
    assert run.evaluate(5).endings == {"truncated": 5}


def test_a_playback_shows_the_game_that_evaluation_plays():
    run = ql.train("snake-repaired")
    game, result = run.playback(seed=4), run.evaluate(1, seed=4)
    while not game.ending:
        assert len(game.scene().body) == game.score + 2
        game.advance()
    assert (game.score, game.length) == (result.mean_score, result.mean_length)


def test_the_table_reads_like_a_dict_of_dicts():
    q = ql.train("robot-lesson").q
    start = q[0, 0, "east", "medium"]
    assert list(start) == ["forward", "turn_left", "turn_right", "stop"]
    assert max(start, key=start.get) == "forward"
    for impossible in [(0, 3, "east", "near"), (-1, 0, "east", "far"), (0, 0, "east", "far"), "x"]:
        assert q.get(impossible) is None
