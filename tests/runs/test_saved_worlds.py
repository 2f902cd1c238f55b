"""A run opens in the world that it was trained in, or says what it lacks."""

import math
import random
import runpy
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.base.literals import from_json, from_literal, is_lost, to_json
from qlearnlab.views.recipe import recipe

ROOMS = Path(__file__).parent / "rooms.py"
OLD = Path(__file__).parent / "fixtures/format-1/arguments"
Room, Walled = map(runpy.run_path(str(ROOMS)).get, ("Room", "Walled"))
LAKE = np.array([list("SFFF"), list("FFFF"), list("FFFF"), list("GFFF")])


@pytest.fixture
def saved(tmp_path):
    def save(world):
        ql.train(world, steps=2000, max_steps=20).save(path := tmp_path / "run.qrun")
        return path

    return save


def any_value(chance, depth=3):
    atoms = [None, True, -3, 2.5, math.inf, "a'\n", "$python", b"\0", np.int8(3), range(2, 9)]
    if not depth or chance.random() < 0.2:
        return chance.choice(atoms)
    items = [any_value(chance, depth - 1) for _ in range(chance.randrange(3))]
    keys = chance.sample([*atoms, (1, (2,))], len(items))
    arrays = [np.float32([[0.1, np.nan]]), LAKE, np.asarray(["SG"], "c"), np.eye(2, dtype=bool)]
    return chance.choice(
        [items, tuple(items), dict(zip(keys, items)), set(keys[:1]), frozenset(keys[:1]), *arrays]
    )


def test_values_come_back_with_their_types():
    chance = random.Random(0)
    for _ in range(500):
        value = any_value(chance)
        assert repr(from_json(to_json(value))) == repr(value)
    assert is_lost(to_json([print]))


@pytest.mark.parametrize(
    "text",
    [
        "print(1)",
        "np.array(range(10**12))",
        "np.array(range(999999999999))",
        "np.array([1], 'U99')",
    ],
)
def test_a_stored_value_runs_no_code_and_fills_no_memory(text):
    with pytest.raises(ValueError):
        from_literal(text)


def test_a_tuple_stays_a_tuple(saved):
    run = ql.load(saved(ql.world(Room, goal=(2, 2))), world=Room)
    assert run.evaluate().mean_length == 4
    assert "goal=(2, 2)" in recipe(run).python
    assert "'goal=(2, 2)'" in recipe(run).shell


def test_sets_and_whole_number_keys_are_kept(saved):
    arguments = {"walls": {(0, 1), (1, 1)}, "prizes": {2: -5}}
    env = ql.load(saved(ql.world(Walled, **arguments)), world=Walled).world.env
    assert [env.blocked, env.pay] == list(arguments.values())


@pytest.mark.parametrize("source", [None, "FrozenLake-v1"])
def test_an_array_is_kept(source, saved):
    run = ql.load(saved(ql.world("FrozenLake-v1", desc=LAKE, is_slippery=False)), world=source)
    assert run.world.grid.tiles[3] == "G..."
    names = {}
    exec(recipe(run).python, names)
    assert np.array_equal(names["run"].q.array, run.q.array)


def test_naming_a_runs_own_world_keeps_its_options(saved):
    assert ql.load(saved(ql.world("walker", slip=0.3)), world="walker").world.options["slip"] == 0.3


class Cells(list):
    """No file can hold a class of the user's."""


@pytest.mark.parametrize(
    ("made", "source", "lacks"),
    [
        (lambda: ql.world(Walled, walls=Cells([(0, 1)])), Walled, "walls"),
        (lambda: Room(goal=(2, 2)), Room, "target"),
        (lambda: gymnasium.make("FrozenLake-v1", desc=LAKE), "FrozenLake-v1", "desc"),
        (
            lambda: gymnasium.wrappers.ClipReward(gymnasium.make("Taxi-v4"), -1, 1),
            "Taxi-v4",
            "wrappers",
        ),
    ],
)
def test_what_a_file_cannot_hold_is_asked_for(made, source, lacks, saved):
    run = ql.load(path := saved(made()), world=source)
    assert run.steps == run.q.visits.sum() == 2000
    with pytest.raises(ql.InputError, match=f"does not hold the .*{lacks}"):
        run.evaluate()
    assert ql.load(path, world=made()).evaluate().episodes == 100


def test_an_object_that_was_played_before_is_still_known(saved):
    env = Room()
    env.at = (3, 3)
    assert ql.load(saved(env), world=Room).evaluate().mean_length == 2


@pytest.mark.parametrize(
    ("name", "source", "arguments", "length"),
    [
        ("goal", Room, {"goal": (2, 2)}, 4),
        ("walls", Walled, {"walls": {(0, 1)}, "prizes": None}, 6),
        ("lake", "FrozenLake-v1", {"desc": LAKE}, 3),
    ],
)
def test_a_format_1_file_asks_for_what_it_lost(name, source, arguments, length, tmp_path):
    run = ql.load(OLD / f"{name}.qrun", world=source)
    assert run.q.visits.sum() == run.steps >= run.history.lengths.sum() > 0
    run.save(path := tmp_path / "again.qrun")
    for each in (run, ql.load(path, world=source)):
        with pytest.raises(ql.InputError, match=f"does not hold the {next(iter(arguments))}"):
            each.evaluate()
    assert ql.load(path, world=source, **arguments).evaluate().mean_length == length


def test_a_format_1_table_of_dataclasses_plays_and_trains_on(tmp_path):
    run = ql.load(OLD / "room.qrun", world=Room)
    rows = len(run.q)
    run.resume(steps=100).save(tmp_path / "again.qrun")
    run = ql.load(tmp_path / "again.qrun", world=Room)
    assert (len(run.q), run.evaluate().mean_length) == (rows, 2)


def test_the_command_line_takes_a_lost_argument(cli):
    world = ["--world", f"{ROOMS}:Room"]
    assert "--option" in cli("evaluate", OLD / "goal.qrun", *world).err
    given = cli("evaluate", OLD / "goal.qrun", *world, "--option", "goal=(2, 2)", "--json")
    assert given.json()["mean_length"] == 4


@pytest.mark.parametrize("other", ["Walled", "Room --option goal=(3,3)"])
def test_a_run_is_not_saved_over_from_another_world(other, cli):
    shutil.copy(ROOMS, "rooms.py")
    first = ["--option", "goal=(2,2)"] * ("goal" in other)
    cli("train", "rooms.py:Room", *first, "--steps", 300, "--out", "run.qrun")
    before = Path("run.qrun").read_bytes()
    more = ["train", *f"rooms.py:{other}".split(), "--resume", "run.qrun", "--steps", 10]
    assert "was trained in Room" in cli(*more).err
    assert cli(*more, "--out", "other.qrun").code == 0
    assert Path("run.qrun").read_bytes() == before
