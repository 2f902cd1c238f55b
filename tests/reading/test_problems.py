"""Classes read as tables work wherever a built-in world does."""

import collections
import itertools
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.base.scripts import load_script

HERE = Path(__file__).parent
problems = load_script(HERE / "problems.py")
Corridor, Gambler, KeyAndDoor = problems.Corridor, problems.Gambler, problems.KeyAndDoor
LoggedPits, Pits, River, Shop = problems.LoggedPits, problems.Pits, problems.River, problems.Shop


@pytest.mark.parametrize(
    ("source", "gamma", "value"),
    [
        (Pits, 0.99, 37.889817),
        (Pits(slip=0.2), 0.99, 24.292712),
        (LoggedPits, 0.99, 37.889817),
        (River, 0.99, 73.471119),
        (Corridor, 0.99, -95.095911),
        (Gambler, 1, 0.399064),
        (Shop, 0.99, 1352.759971),
        (KeyAndDoor, 1, -8),
        ("Blackjack-v1", 1, -0.043113),
    ],
)
def test_the_exact_answers(source, gamma, value):
    assert ql.solve(source, gamma=gamma).start_value == pytest.approx(value, abs=1e-6)


def test_a_step_counter_becomes_the_step_limit():
    world = ql.world(LoggedPits, mode="table")
    assert (world.size, world.max_steps, world.leaves_out) == (400, 200, ())


def test_the_object_is_left_as_it_was():
    shop = Shop()
    rng, before = shop.rng, shop.rng.bit_generator.state
    ql.solve(shop)
    assert vars(shop) == {"rng": rng}
    assert rng.bit_generator.state == before


def test_hidden_state_is_named_and_the_policy_is_valued_exactly():
    run = ql.train(KeyAndDoor, mode="table", gamma=0.9)
    assert list(run.q) == list(range(7))
    assert "the state leaves out `has_key`" in ql.diagnose(run)[0].message
    solution = ql.solve(run)
    assert solution.policy_value(run) == pytest.approx(-10)  # No policy finishes without the key.
    assert solution.best_actions(1) == (-1,)
    assert solution.best_actions((1, "has_key=True")) == (1,)


@pytest.mark.parametrize("source", [River, KeyAndDoor, Gambler])
def test_a_run_saves_loads_and_resumes_exactly(source, tmp_path):
    settings = {"mode": "table", "epsilon": 0.3, "alpha": 0.1, "patience": 10**6}
    run = ql.train(source, steps=1003, **settings)
    run.save(tmp_path / "run.qrun")
    assert ql.load(tmp_path / "run.qrun").q == run.q
    again = ql.load(tmp_path / "run.qrun", world=source).resume(steps=997)
    assert again.q == ql.train(source, steps=2000, **settings).q


def test_it_acts_exports_plots_and_sweeps(tmp_path):
    run, env = ql.train(Pits, mode="table"), Pits()
    state, done, total = env.reset(), False, 0
    while not done:
        state, reward, done = env.step(run.act(state))
        total += reward
    assert total == run.evaluate(1).mean_reward == 63
    for name in ("table.csv", "table.json", "table.npy"):
        ql.export(run, tmp_path / name)
        assert ql.solve(run).gap(ql.load(tmp_path / name, world=run.world)) == 0
    sweep = ql.sweep(River, {"alpha": [0.1, 0.5]}, mode="table", seeds=2, steps=500)
    assert [row.get("error") for row in sweep.rows] == [None] * 4


def test_a_stepped_run_is_graded_on_the_table():
    run = ql.train(ql.world(Pits(size=3)), steps=20_000)
    assert run.world.mode == "python"
    assert ql.solve(Pits(size=3), gamma=0.99).gap(run) == 0


def test_the_commands(cli):
    source = f"{HERE / 'problems.py'}:KeyAndDoor"
    assert "worth -8" in cli("solve", source, "--gamma", "1").out
    assert "`has_key`" in cli("train", source, "--mode", "table", "--out", "key.qrun").out
    for words in (["evaluate"], ["solve"], ["report", "--out", "key.html"]):
        result = cli(words[0], "key.qrun", *words[1:], "--world", source)
        assert result.code == 0, result.err


def test_modes():
    assert ql.world("FrozenLake-v1", mode="python").mode == "python"
    assert ql.world("robot", mode="table").mode == "table"
    assert ql.world(gymnasium.make("Blackjack-v1")).mode == "table"
    assert ql.world(gymnasium.Wrapper(gymnasium.make("Blackjack-v1"))).mode == "python"
    with pytest.raises(ql.InputError, match="only mode"):
        ql.world("snake", mode="table")
    with pytest.raises(ql.InputError, match="table"):
        ql.world(Pits, mode="tabel")


def test_a_classes_own_mode_argument_reaches_it():
    class Game(Corridor):
        def __init__(self, mode="easy"):
            self.level = mode

    assert ql.world(Game, mode="hard").env.level == "hard"


def test_a_wrapped_lake_is_read_from_its_code():
    env = gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: 2 * r)
    solution = ql.solve(env, gamma=0.99)
    assert solution.start_value == pytest.approx(2 * 0.542026, abs=1e-5)
    assert solution.max_steps == 100


@pytest.mark.parametrize(("natural", "sab"), [*itertools.product([False, True], repeat=2)])
def test_blackjack_pays_as_gymnasiums_does(natural, sab):
    """Each kind of step that Gymnasium's takes is in the table, and is as frequent."""
    world = ql.world("Blackjack-v1", natural=natural, sab=sab)
    full, table = world.fully_observed, world.transitions
    env, rng = gymnasium.make("Blackjack-v1", natural=natural, sab=sab), np.random.default_rng(0)
    seen, due = collections.Counter(), collections.Counter()
    for seed in range(10_000):
        (state, _), done, is_first = env.reset(seed=seed), False, True
        while not done:
            is_later_21 = not is_first and state[::2] == (21, 1)
            hidden = (state, "has_natural=False")
            row = full.states.row(hidden if is_later_21 and hidden in full.states else state)
            action, possible = int(rng.integers(2)), set()
            at = table.outcomes(row, action)
            for chance, to, pay in zip(
                table.probability[at], table.next_state[at], table.reward[at]
            ):
                due[state[0] == 21, action, pay] += chance
                possible.add((world.states[world.shows[to]], pay))
            after, reward, done, _, _ = env.step(action)
            assert (after, reward) in possible
            seen[state[0] == 21, action, reward] += 1
            state, is_first = after, False
    assert all(abs(seen[kind] - count) < 4 * count**0.5 + 1 for kind, count in due.items())


def test_a_run_on_stepped_blackjack_stays_stepped():
    run = ql.load(HERE.parent / "runs/fixtures/format-1/blackjack.qrun")
    assert (run.world.mode, run.trained_in) == ("python", None)
