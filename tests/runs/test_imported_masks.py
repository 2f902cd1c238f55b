"""An imported table is judged as its author plays it."""

import csv
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.views.recipe import recipe

PICKUP = 4


class Door:
    """Action 0 is forbidden, and only wastes a step."""

    n_actions = 2

    def reset(self, seed=None):
        return 0, {"action_mask": [0, 1]}

    def step(self, action):
        return int(action), -1.0, action == 1, False, {"action_mask": [0, 1]}


class LockedDoor(Door):
    def step(self, action):
        if action == 0:
            raise ValueError("locked")
        return super().step(action)


@pytest.fixture
def homework(cli):
    """Optimal but for one fault: it always wants to pick up, which costs 10 where it cannot."""
    table = ql.solve(ql.world("Taxi-v4", masks=False)).q.array.copy()
    table[:, PICKUP] = 99
    np.save("hw.npy", table)
    return table


@pytest.mark.parametrize("make", [str, ql.world, gymnasium.make])
def test_masks_do_not_lift_a_table(homework, make, caplog):
    run = ql.load("hw.npy", make("Taxi-v4"))
    assert "plain argmax" in caplog.text
    run.save("hw.qrun")
    for each in (run, ql.load("hw.qrun", make("Taxi-v4"))):
        assert each.evaluate().mean_reward < -1990
        assert {each.act(state) for state in range(500)} == {PICKUP}
        assert ql.solve("Taxi-v4").gap(each) == pytest.approx(ql.solve(each).gap(each))
    assert ql.solve("Taxi-v4").policy_value(run) < -900


def test_masks_may_be_asked_for(homework, cli, caplog):
    world = ql.world("Taxi-v4")
    ql.load("hw.npy", world)
    run = ql.load("hw.npy", world, masks=True)
    assert "as you asked" in caplog.text
    assert run.evaluate().mean_reward > 7
    played = cli("evaluate", "hw.npy", "--world", "Taxi-v4", "--masks", "--json")
    assert played.json()["mean_reward"] == run.evaluate().mean_reward
    assert "masks=True" in recipe(run).python
    assert "--masks" in recipe(run).shell
    with pytest.raises(ql.InputError, match="has masks=False"):
        ql.load("hw.npy", ql.world("Taxi-v4", masks=False), masks=True)


def test_solve_grades_a_table_and_a_run(homework, cli):
    run = ql.load("hw.npy", "Taxi-v4")
    run.save("hw.qrun")
    ql.export(run, "hw.csv")
    ql.export(run, "hw.json")
    world = ("--world", "Taxi-v4")
    for words in (["hw.npy", *world], ["hw.csv", *world], ["hw.qrun", *world], ["hw.json"]):
        assert cli("solve", *words, "--json").json()["gap"] == ql.solve(run).gap(run) > 900
    assert "needs its world" in cli("solve", "hw.npy").err
    Path("map.csv").write_text("S,.,G\n")
    assert "gap" not in cli("solve", "map.csv", "--json").json()


def test_a_stepped_world_is_played_without_its_mask_too(cli):
    np.save("q.npy", [[1.0, 0.0]])
    run = ql.load("q.npy", Door)
    run.save("q.qrun")
    ql.export(run, "again.npy")
    for each in (run, ql.load("q.qrun", ql.world(Door)), ql.load("again.npy", Door)):
        assert (each.act(0), each.evaluate(1).mean_length) == (0, 1000)


def test_a_world_that_refuses_forbidden_actions_needs_masks(cli, caplog):
    np.save("q.npy", [[1.0, 0.0]])
    with pytest.raises(ValueError, match="locked"):
        ql.load("q.npy", LockedDoor).evaluate()
    assert "your world refuses forbidden actions, give masks=True" in caplog.text
    assert ql.load("q.npy", LockedDoor, masks=True).evaluate().random.mean_length == 1
    np.save("q.npy", [[-np.inf, -5.0]])
    assert ql.load("q.npy", LockedDoor).evaluate().random.mean_length == 1


def test_masks_that_are_rules_stay(cli, caplog):
    np.save("q.npy", np.tile([9.0, 2.0, 9.0, 1.0], (11, 1)))
    assert ql.load("q.npy", "near-far").evaluate().mean_reward == 10
    assert "do not exist" in caplog.text


def test_exports_whose_forbidden_actions_hold_the_start_value_or_nothing(cli):
    run, solution = ql.train("Taxi-v4"), ql.solve("Taxi-v4")
    np.save("run.npy", run.q.array)
    np.save("solution.npy", solution.q.array)
    with Path("run.csv").open("w", newline="") as file:
        rows = zip(run.q, *np.where(run.q.allowed, run.q.array, 0).T, run.q.policy())
        csv.writer(file).writerows([["state", *range(6), "best_action"], *rows])
    Path("solution.txt").write_text(
        "\n".join(",".join(map(str, row)) for row in solution.q.array).replace("-inf", "nan")
    )
    for name in ("run.npy", "run.csv", "solution.npy", "solution.txt"):
        policy = run.q.policy() if name.startswith("run") else solution.policy
        assert np.array_equal(ql.load(name, "Taxi-v4").q.policy(), policy)
    np.save("run.npy", ql.train("Taxi-v4", initial_q=21).q.array)
    assert ql.load("run.npy", "Taxi-v4").evaluate().mean_reward > 7
    assert ql.load("run.npy", "Taxi-v4", masks=False).evaluate().mean_reward < -100
