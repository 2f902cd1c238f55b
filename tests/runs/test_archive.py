import io
import json
import random
import zipfile

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.runs import loading


def members_of(run):
    file = io.BytesIO()
    run.write(file)
    with zipfile.ZipFile(file) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def opened(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as zipped:
        for name, data in members.items():
            zipped.writestr(name, data)
    return loading.read(file, "it")


def with_header(members, change):
    header = json.loads(members["run.json"])
    change(header)
    return members | {"run.json": json.dumps(header)}


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    run, path = ql.train("robot-lesson", episodes=5), tmp_path / "run.qrun"
    run.save(path)

    def full_disk(*args, **kwargs):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(ql.InputError, match="No space left"):
        run.resume(episodes=5).save(path)
    assert ql.load(path).episodes == 5
    assert list(tmp_path.iterdir()) == [path]


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(ql.InputError, match="Upgrade"):
        opened(with_header(members_of(ql.train("robot")), lambda header: header.update(version=99)))


@pytest.mark.parametrize(
    "world",
    [
        {"name": "this:Env-v0"},
        {"name": "robot", "options": {"map": __file__}},
        {"name": "snake", "options": {"plugin": __file__}},
    ],
)
def test_a_file_makes_us_import_nothing_and_read_nothing(world):
    members = with_header(
        members_of(ql.train("robot")), lambda header: header["world"].update(world)
    )
    with pytest.raises(ql.InputError, match=r"Unknown world|may not name a file"):
        opened(members)


def test_pickles_are_refused():
    pickled = io.BytesIO()
    np.save(pickled, np.array([print], object))
    with pytest.raises(ql.InputError, match="damaged"):
        opened(members_of(ql.train("robot")) | {"agent/q.array.npy": pickled.getvalue()})


def test_a_table_plays_on_another_board_but_not_with_other_sensors(tmp_path):
    ql.train("snake-repaired", steps=50_000).save(tmp_path / "run.qrun")
    small = ql.load(tmp_path / "run.qrun", world=ql.world("snake-repaired", width=6, height=6))
    assert len(small.scene().tiles) == 6
    assert small.resume(episodes=5).evaluate().mean_score > 1
    with pytest.raises(ql.InputError, match="it was trained with"):
        ql.load(
            tmp_path / "run.qrun", world=ql.world("snake-repaired", sensors="food,danger,heading")
        )


def test_a_table_opens_in_a_map_only_if_it_has_the_same_cells(tmp_path):
    ql.train("walker", map=["S.#", "..G"]).save(path := tmp_path / "run.qrun")
    assert len(ql.load(path, world=ql.world("walker", map=["S.#", "G.."])).q) == 5
    with pytest.raises(ql.InputError, match="list of states"):
        ql.load(path, world=ql.world("walker", map=["S#.", "..G"]))


def test_a_stepped_world_can_be_shown_as_soon_as_it_is_opened():
    assert opened(members_of(ql.train("Blackjack-v1", episodes=3))).scene().text.startswith("(")


def test_cut_or_altered_bytes_are_refused_or_harmless(tmp_path):
    run, path, chance = (
        ql.train("robot-lesson", episodes=5),
        tmp_path / "run.qrun",
        random.Random(0),
    )
    run.save(path)
    whole = path.read_bytes()
    for _ in range(300):
        place = chance.randrange(len(whole))
        path.write_bytes(
            whole[:place] + chance.choice([b"", chance.randbytes(1) + whole[place + 1 :]])
        )
        try:
            assert np.array_equal(ql.load(path).q.array, run.q.array)
        except ql.InputError as error:
            assert "run.qrun" in str(error)


def altered(members, chance):
    name = chance.choice(list(members))
    if name == "run.json":

        def change(header):
            holder = chance.choice(
                [header, header["world"], header["settings"], header["world"]["options"]]
            )
            holder[chance.choice(list(holder))] = chance.choice(
                [None, -1, 0, 7, 1e300, "x", [], {}, [[1]]]
            )

        return with_header(members, change)
    array, file = np.load(io.BytesIO(members[name])), io.BytesIO()
    raw = array.reshape(-1).view(np.uint8)
    if len(raw) and chance.random() < 0.8:
        raw[chance.randrange(min(len(raw), chance.choice([200, 10**9])))] = chance.choice(
            [1, 127, 255]
        )
    else:
        array = chance.choice([np.atleast_1d(array)[:-1], array[None], np.zeros(3)])
    np.save(file, array)
    return members | {name: file.getvalue()}


@pytest.mark.parametrize(
    ("world", "algorithm"),
    [
        ("Taxi-v4", "sarsa"),
        ("robot", "q-lambda"),
        ("robot", "dyna-q"),
        ("snake-repaired", "q-learning"),
    ],
)
def test_crafted_files_are_refused_or_run_safely(world, algorithm):
    """With bounds checks on, this shows that no index from a file reaches a kernel unchecked."""
    members, chance = members_of(ql.train(world, algorithm=algorithm, steps=333)), random.Random(1)
    refused = 0
    for _ in range(120):
        try:
            run = opened(altered(members, chance))
            before = run.steps
            assert run.resume(steps=50).steps == before + 50
            run.scene()
        except ql.InputError:
            refused += 1
    assert 10 < refused < 110
