"""The ways in which people name and lay out a table's rows and columns."""

import io
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import openpyxl
import pytest

import qlearnlab as ql
from qlearnlab.runs.importing import import_table
from qlearnlab.views.recipe import recipe


class Hall:
    """Three cells; action 1 goes on. The state is (0, cell)."""

    n_actions = 2

    def reset(self):
        self.at = 0
        return self.see()

    def see(self):
        return (0, self.at)

    def step(self, action):
        self.at = max(0, self.at + (action == 1) - (action == 0))
        return self.see(), float(self.at == 2), self.at == 2


class NumberedHall(Hall):
    def see(self):
        return self.at


class TwoCells(NumberedHall):
    observation_space = gymnasium.spaces.Discrete(2)


class NamedHall(Hall):
    def see(self):
        return "ABC"[self.at]


def imported(text, world, **how):
    return import_table(text.encode(), "t.csv", world, **how).q


def from_array(array, world):
    np.save(file := io.BytesIO(), array)
    return import_table(file.getvalue(), "t.npy", world).q


@pytest.mark.parametrize(
    ("world", "state", "header", "values"),
    [
        ("FrozenLake-v1", "0", "Up,Left,Down,Right", [2, 3, 4, 1]),
        ("FrozenLake8x8-v1", "0", "N,E,S,W", [4, 3, 2, 1]),
        ("FrozenLake-v1", "0", "Q(left),Q(down),Q(right),Q(up)", [1, 2, 3, 4]),
        ("FrozenLake-v1", "0", "action_3,action_2,action_1,action_0", [4, 3, 2, 1]),
        ("CliffWalking-v1", "0", "←,↓,→,↑", [4, 3, 2, 1]),
        ("Taxi-v4", "0", "Up,Down,Left,Right,Drop-off,Pick up", [2, 1, 4, 3, 6, 5]),
        ("Blackjack-v1", '"(12, 3, 0)"', "Hit,Stand", [2, 1]),
        ("CartPole-v1", '"(0, 0, 0, 0)"', "Push right,Push left", [2, 1]),
        ("MountainCar-v0", '"(0, 0)"', "None,Left,Right", [2, 1, 3]),
        ("Acrobot-v1", '"(0, 0, 0, 0, 0, 0)"', "+1 torque,0 torque,-1 torque", [3, 2, 1]),
        ("walker", '"(0, 0)"', "West,East,North,South", [3, 2, 4, 1]),
    ],
)
def test_named_columns(world, state, header, values, caplog):
    q = imported(f"State,{header}\n{state},{str(sorted(values))[1:-1]}", world)
    assert q.array[q.array.any(axis=1)].tolist() == [values]
    assert "assumed" not in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        ',state,action,value\n0,"(0, 0)",0,0.1\n1,"(0, 0)",1,0.9\n2,"(0, 1)",1,1.0\n3,"(0, 1)",0,0',
        "My table\n\nQ value;Row;Col;Action\n0,9;0;0;1\n0,1;0;0;0\n1;0;1;1",
        '"(0, 1)",0,1\n"(0, 0)",0.1,0.9',
        'My table\n"(0, 0)",0,0.1\n"(0, 0)",1,0.9\n"(0, 1)",1,1',
        "0,1,0,1\n0,0,0.1,0.9",
        "Trained with alpha 0.1 and gamma 0.9\n0 0 0.1 0.9\n0 1 0 1",
        'alpha,0.1,gamma,0.9\n,0,1\n"(0, 0)",0.1,0.9\n"(0, 1)",0,1',
        "row,col,1,0\n0,0,0.9,0.1\n0,1,1,0",
    ],
)
def test_long_form_and_rows_with_no_header(text):
    q = imported(text, Hall)
    assert {state: dict(q[state]) for state in q} == {
        (0, 0): {0: 0.1, 1: 0.9},
        (0, 1): {0: 0, 1: 1},
    }


@pytest.mark.parametrize("title", ["", "My table\n", "# Q table\n\n"])
@pytest.mark.parametrize("rows", ["0,1\n0.5,0.1", "0 1\n0.5 0.1", "0;1\n0,5;0,1", "0, 1\n.5, .1"])
def test_a_first_row_of_0_and_1_holds_values(title, rows, caplog):
    assert imported(title + rows, TwoCells).array.tolist() == [[0, 1], [0.5, 0.1]]
    assert "this order is assumed: 0, 1" in caplog.text


def test_the_number_of_states_tells_a_header_of_numbers_from_values():
    rows = "0,1,2,3\n" + "4,5,6,7\n" * 15
    assert imported(rows, "FrozenLake-v1").array[0].tolist() == [0, 1, 2, 3]
    assert imported(rows + "4,5,6,7", "FrozenLake-v1").array[0].tolist() == [4, 5, 6, 7]


def test_a_workbook_with_a_title_a_margin_and_no_header():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["My table"], [], *[[None, 0, 0.5, 0.25, 0]] * 16]:
        book.active.append(row)
    book.save(file)
    assert import_table(file.getvalue(), "t.xlsx", "FrozenLake-v1").act(0) == 1


def test_the_index_that_pandas_writes_counts_rows():
    text = ",up,right,down,left\n0,0,1,0,0\n1,0,2,0,0\n2,0,0,0,0"
    assert imported(text, ql.world("walker", map=["S.G"]))[0, 1]["right"] == 2


def test_an_arrays_axes_may_be_a_classes_states():
    array = np.array([[0.1, 0.9], [0.2, 1.0], [0, 0]])
    assert from_array(array[None], Hall)[0, 0][1] == 0.9
    assert from_array(array, NumberedHall)[1][0] == 0.2
    for world, misfit in [(Hall, array), (NumberedHall, array[None]), (NamedHall, array)]:
        with pytest.raises(ql.InputError, match="does not fit"):
            from_array(misfit, world)


@pytest.mark.parametrize(
    ("text", "world", "columns", "cause"),
    [
        ("0,1\n0.5,1", NumberedHall, None, "may be a header"),
        ("A,0,1\nB,0.5,1", NamedHall, None, "may be a header"),
        ("state,action,q\n0,1,5\n0,1,6", NumberedHall, None, "line 3 repeats"),
        ("state,back,on\n0,1,5", NumberedHall, None, "the actions back, on.*columns="),
        ("state,up,down,left,right\n0,1,2,3,4", "FrozenLake-v1", "0,1,2,3", "another order"),
        ("0,1,2,3,4", "FrozenLake-v1", "up,up,left,down", "each action .* once"),
        ("0,n/a\n1,2\n3,4", NumberedHall, [0, 1], "'n/a' on line 1 is not a number"),
        ("0,1,2,3,4", "FrozenLake-v1", 4, "must be a list"),
    ],
)
def test_what_is_unclear_is_refused(text, world, columns, cause):
    with pytest.raises(ql.InputError, match=cause):
        imported(text, world, columns=columns)


def test_columns_explains_names_that_are_not_known():
    assert dict(imported("state,on,back\n0,1,5", NumberedHall, columns=[1, 0])[0]) == {0: 5, 1: 1}
    assert dict(imported("state,1,2\n0,1,5", NumberedHall, columns=[0, 1])[0]) == {0: 1, 1: 5}


def test_numbered_states_and_actions_may_be_written_as_floats():
    text = "".join(f"3.0 {action}.0 {action / 2}\n" for action in range(4))
    assert imported(text, "FrozenLake-v1").array[3].tolist() == [0, 0.5, 1, 1.5]


@pytest.fixture
def other_order(cli):
    Path("map.txt").write_text("S.G\n")
    np.save("q.npy", [[[0, 0, 1, 0]] * 3])
    return "q.npy", "--world", "map.txt", "--columns", "up,down,right,left"


def test_python_is_told_the_assumed_order(other_order):
    code = "import qlearnlab as ql; ql.load('q.npy', 'map.txt')"
    path = str(Path(ql.__file__).parents[1])
    script = f"import sys; sys.path.insert(0, {path!r}); {code}"
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "this order is assumed: up, right, down, left" in said


def test_every_command_takes_columns(cli, other_order):
    assert cli("evaluate", *other_order, "--json").json()["mean_length"] == 2
    assert cli("solve", *other_order, "--json").json()["gap"] == 0
    for command in ("play", "table", "diagnose", "plot", "export", "report"):
        result = cli(command, *other_order, "--json")
        assert (result.code, result.err) == (0, "")


def test_a_recipe_repeats_the_columns(cli, other_order):
    assert cli("train", "--resume", *other_order, "--episodes", 1, "--out", "q.qrun").code == 0
    run = ql.load("q.qrun")
    exec(recipe(run).python, names := {})
    assert np.array_equal(names["run"].q.array, run.q.array)
    assert "--columns=up,down,right,left" in recipe(run).shell
    assert "Only a table takes" in cli("evaluate", "q.qrun", *other_order[3:]).err
