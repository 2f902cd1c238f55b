import csv
import io
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.runs.importing import import_table
from qlearnlab.runs.spelling import parse, spell
from qlearnlab.views.exports import export_bytes

FORMATS = ("csv", "json", "npy", "xlsx")


class Words:
    actions = ("Left", "=right", "visits", (0, 1))

    def reset(self):
        return "12"

    def step(self, action):
        return "TRUE", 1.0, True


def filled(world, states=()):
    run = ql.Run(world, initial_q=0)
    for state in states:
        run.q.add_row(state)
    run.q.array[:] = np.random.default_rng(0).normal(size=run.q.array.shape).round(6)
    return run


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def imported(text, name, world):
    return import_table(text.encode() if isinstance(text, str) else text, name, world).q


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ["robot-lesson", "snake-lesson", "FrozenLake-v1", "Blackjack-v1"])
def test_exports_come_back(name, format):
    run = filled(name)
    assert np.array_equal(
        imported(export_bytes(run, format), f"t.{format}", name).array, run.q.array
    )


@pytest.mark.parametrize("format", FORMATS)
def test_any_state_comes_back(format):
    states = [
        "12",
        12,
        "TRUE",
        "",
        " a",
        "=1",
        "é\n",
        None,
        -2.5,
        (),
        (1,),
        ("a, b", (False, None)),
    ]
    run = filled(Words, states)
    q = imported(export_bytes(run, format), f"t.{format}", Words)
    assert list(map(repr, q)) == list(map(repr, states))
    assert np.array_equal(q.array, run.q.array)


@pytest.mark.parametrize("format", FORMATS)
def test_a_sparse_snake_table_comes_back(format):
    run = ql.train("snake", steps=500)
    q = imported(export_bytes(run, format), f"t.{format}", "snake")
    assert list(q) == list(run.q)
    assert q.array == pytest.approx(run.q.array, rel=1e-15)
    assert np.array_equal(np.load(io.BytesIO(export_bytes(run, "npy"))), run.q.array)


def test_spelling_and_parsing_undo_each_other():
    rng = random.Random(0)

    def value(depth):
        text = "".join(rng.choices("aT1 ,'\"()\\-=.é\n_", k=rng.randrange(4)))
        atom = rng.choice([text, text, "true", rng.randint(-9, 9), rng.gauss(), True, None])
        return tuple(value(depth - 1) for _ in range(rng.randrange(4))) if depth else atom

    for state in (value(rng.randrange(3)) for _ in range(3000)):
        assert repr(parse(spell(state))) == repr(state)


def test_our_json_brings_its_world_and_gamma(tmp_path):
    world = ql.world("snake", width=9, sensors=["food"])
    ql.export(ql.Run(world, gamma=0.5), tmp_path / "t.json")
    for source in (None, "snake"):
        run = ql.load(tmp_path / "t.json", source)
        assert (run.world.options, run.settings.gamma) == (world.options, 0.5)
    with pytest.raises(ql.InputError, match="made with sensors"):
        ql.load(tmp_path / "t.json", ql.world("snake"))


def test_an_array_loads_for_frozen_lake_and_not_for_taxi(tmp_path):
    np.save(tmp_path / "q.npy", ql.solve("FrozenLake-v1", gamma=0.99).q.array)
    run = ql.load(tmp_path / "q.npy", world="FrozenLake-v1")
    assert run.evaluate(2000).mean_reward == pytest.approx(0.74, abs=0.04)
    with pytest.raises(ql.InputError, match=r"shape is \(16, 4\), and Taxi-v4 needs \(500, 6\)"):
        ql.load(tmp_path / "q.npy", world="Taxi-v4")


def test_an_array_may_have_an_axis_for_each_part_of_a_state():
    array = np.arange(6 * 9 * 4.0).reshape(6, 9, 4)
    assert imported(npy(array), "q.npy", "maze")[4, 7]["down"] == array[4, 7, 2]
    car = ql.world("MountainCar-v0", bins=[6, 9])
    assert imported(npy(array[..., :3]), "q.npy", car)[4, 7][1] == array[4, 7, 1]
    with pytest.raises(ql.InputError, match="shape"):
        imported(npy(np.zeros((9, 6, 3))), "q.npy", car)


@pytest.mark.parametrize("seed", range(30))
def test_a_spreadsheet_may_save_it_again(seed):
    rng = random.Random(seed)
    run = filled(rng.choice(["snake-repaired", "FrozenLake-v1", "robot"]))
    header, *rows = csv.reader(io.StringIO(export_bytes(run, "csv").decode()))
    separator, mark, count = rng.choice(",;\t"), rng.choice(".,"), len(run.q.actions)
    for row in rows:
        row[0] = row[0].replace("True", "TRUE").replace("False", "FALSE")
        row[1 : 1 + count] = [cell.replace(".", mark) for cell in row[1 : 1 + count]]
    rng.shuffle(rows)
    header = [rng.choice([str.upper, str.title, str])(name) for name in header]
    order, file = rng.sample(range(len(header)), len(header)), io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=rng.choice(["\n", "\r\n", "\r"]))
    writer.writerows([["My table; group 3, Tuesday"], [""] * 4][: rng.randrange(3)])
    writer.writerows([row[at] for at in order] + [""] * (seed % 2) for row in (header, *rows))
    writer.writerows([[], ["Checked by me"]][: rng.randrange(3)])
    data = file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig"]))
    assert np.array_equal(imported(data, "T.CSV", run.world).array, run.q.array)


@pytest.mark.parametrize(
    "text",
    [
        "row,col,up,right,down,left\n0,1,1,2500.5,3,4",
        'state,up,right,down,left\n"(0, 1)",1,"2,500.5",3,4',
        "state;up;right;down;left\n(0, 1);1;2.500,5;−3;4",
        '{"(np.int64(0), np.int64(1))": {"UP": 1, "right": 2500.5, "down": 3, "left": 4}}',
        '{"episodes": 9, "q_table": {"(False, np.True_)": [1, 2500.5, 3, 4]}}',
        '{"Place(row=0, col=1)": {"3": 4, "2": 3, "1": 2500.5, "0": 1}}',
        json.dumps({str(((0, 1), a)): 2500.5 for a in ("up", "right", "down", "left")}),
    ],
)
def test_tables_as_people_write_them(text):
    q = imported(text, "t.json" if text[0] == "{" else "t.csv", "walker")
    assert (q[0, 1]["right"], q[0, 0]["right"]) == (2500.5, 0)


def test_a_comma_between_semicolons_marks_decimals():
    assert imported(HEADER + "(0, 1);1,234;2;3;4", "t.csv", "walker")[0, 1]["up"] == 1.234


def test_numbers_alone_are_in_the_worlds_order():
    array, file = filled("FrozenLake-v1").q.array, io.BytesIO()
    np.savetxt(file, array)
    for data in (file.getvalue(), file.getvalue().replace(b" ", b",")):
        assert np.array_equal(imported(data, "q.txt", "FrozenLake-v1").array, array)


def test_a_lesson_scripts_table_plays_as_it_did_there(capsys):
    random.seed(0)
    table, _ = ql.lesson.train(ql.lesson.RobotEnv())
    text = json.dumps({str(state): values for state, values in table.items()})
    for world in ("robot-lesson", ql.lesson.RobotEnv()):
        run = import_table(text.encode(), "q_table.json", world)
        assert all(run.q[state] == values for state, values in table.items())
        assert run.evaluate(1).mean_reward > 50


def test_a_scripts_keys_stay_text_in_a_world_whose_states_are_text():
    assert list(imported('{"12": [1, 2, 3, 4], "a": [1, 2, 3, 4]}', "t.json", Words)) == ["12", "a"]


HEADER = "state;up;right;down;left\n"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        (
            "t.csv",
            (HEADER + "(0, 1);1,234;2;3;4").replace(";", "\t"),
            "may mark decimals or thousands",
        ),
        ("t.csv", HEADER + "(0, 1);1,5;2.5;3;4", "mixes decimal marks"),
        ("t.csv", HEADER + "(0, 1);1;#REF!;3;4", "'#REF!' on line 2 is not a number"),
        ("t.csv", HEADER + "(0, 1);1;;3;4", "action 'right' is missing"),
        ("t.csv", HEADER + "(0, 1);1;2;3;4;5", "line 2 has more cells"),
        ("t.csv", HEADER + "(0, 1);1;2;3;4\n(0,1);1;2;3;4", r"state \(0, 1\) twice"),
        ("t.csv", HEADER + "(0, 3);1;2;3;4", r"\(0, 3\) is not a state of walker"),
        ("t.csv", HEADER, "no states"),
        ("t.csv", "state,up,down\n1,2,3", "no row names each"),
        ("t.csv", HEADER.encode("utf-16"), "not UTF-8"),
        ("t.json", "{\"__import__('os').abort()\": [1, 2, 3, 4]}", "is not a state"),
        ("t.json", '{"(0, 1)": {"north": 1}}', "the actions north"),
        ("t.json", '{"(0, 1)": [1, 2, 3, NaN]}', "missing, infinite or too large"),
        ("t.json", '{"alpha": 0.1}', "holds no Q-table"),
        pytest.param("t.json", "[" * 10**5, "not valid JSON", id="deep"),
        pytest.param("t.npy", npy({"a": 1}), "can run code", id="objects"),
        pytest.param("t.pkl", pickle.dumps({}), "can run code", id="pickle"),
    ],
)
def test_refusals_name_the_cause(name, data, cause):
    with pytest.raises(ql.InputError, match=cause):
        imported(data, name, "walker")


def test_a_table_is_not_taken_for_another_worlds():
    with pytest.raises(ql.InputError, match="has 16 states, and FrozenLake8x8-v1 has 64"):
        imported(export_bytes(filled("FrozenLake-v1"), "csv"), "t.csv", "FrozenLake8x8-v1")
    with pytest.raises(ql.InputError, match="whose states look like"):
        imported('{"3": [1, 2, 3, 4]}', "t.json", ql.lesson.RobotEnv())
    with pytest.raises(ql.InputError, match="needs its world"):
        imported(npy(np.zeros((16, 4))), "t.npy", None)


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_files_load_or_are_refused(format):
    rng, world = random.Random(format), ql.world("walker", map=["S.G"])
    whole, refused = export_bytes(filled(world), format), 0
    for _ in range(100 if format == "xlsx" else 400):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(4)] = rng.choices(
                b'0919,;.-e"[]{}()\n\xff', k=rng.randrange(4)
            )
        try:
            assert np.isfinite(imported(bytes(data), f"t.{format}", world).array).all()
        except ql.InputError:
            refused += 1
    assert refused > 20


def test_commands_take_tables_and_never_save_over_them(cli):
    ql.export(ql.train("robot-lesson"), "t.csv")
    before, world = Path("t.csv").read_bytes(), ("--world", "robot-lesson")
    assert cli("evaluate", "t.csv", *world, "--json").json()["mean_score"] == 1
    for command in ("play", "table", "diagnose", "plot"):
        assert cli(command, "t.csv", *world).code == 0
    train = ("train", "--resume", "t.csv", *world, "--episodes", 5)
    assert cli(*train, "--json").json()["out"] is None
    assert cli(*train, "--out", "./t.csv", "--force").code == 2
    assert cli(*train, "--rewards", "goal=60", "--out", "t.qrun").code == 0
    run = ql.load("t.qrun")
    assert (run.episodes, run.imported_from, run.evaluate(1).mean_score) == (5, "t.csv", 1)
    with pytest.raises(ql.InputError, match="is the table that this run imported"):
        run.resume(episodes=1, checkpoint="t.csv")
    assert Path("t.csv").read_bytes() == before


def test_commands_take_the_options_of_a_tables_world(cli):
    Path("room.txt").write_text("S#G\n...\n")
    run = ql.train(ql.world("robot", map="room.txt"))
    ql.export(run, "t.csv")
    run.save("t.qrun")
    world = ("--world", "robot", "--map", "room.txt")
    played = cli("evaluate", "t.csv", *world, "--rewards", "goal=7,forward=0,turn=0", "--json")
    assert played.json()["mean_reward"] == 7
    assert cli("table", "t.csv", *world, "--json").json()["array"] == run.q.array.tolist()
    assert cli("export", "t.csv", *world, "--out", "t.npy").code == 0
    assert np.array_equal(np.load("t.npy"), run.q.array)
    assert "with --world" in cli("evaluate", "t.csv", "--map", "room.txt").err
    assert "keeps its world, map included" in cli("evaluate", "t.qrun", *world).err


def test_training_on_in_a_noisy_world_keeps_what_the_table_knew():
    solution = ql.solve("FrozenLake-v1", gamma=0.99)
    run = import_table(export_bytes(solution, "npy"), "t.npy", "FrozenLake-v1").resume(episodes=5)
    assert 0 < np.abs(run.q.array - solution.q.array).max() < 0.25


def test_a_run_is_a_run_under_any_name(tmp_path):
    ql.train("robot-lesson", episodes=3).save(tmp_path / "run.json")
    assert ql.load(tmp_path / "run.json").episodes == 3
