import csv
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pytest

import qlearnlab as ql
from qlearnlab.views.exports import export_bytes, workbook


def rows_of(subject, what=None):
    return list(csv.DictReader(io.StringIO(export_bytes(subject, "csv", what).decode())))


def test_each_format_holds_the_table(robot):
    start = (0, 0, "east", "medium")
    row = next(row for row in rows_of(robot) if row["state"] == str(start))
    assert {action: float(row[action]) for action in robot.q.actions} == dict(robot.q[start])
    assert row["best_action"] == "forward"
    assert json.loads(export_bytes(robot, "json"))["array"] == robot.q.array.tolist()
    assert np.array_equal(np.load(io.BytesIO(export_bytes(robot.q, "npy"))), robot.q.array)


def test_a_table_knows_the_gamma_that_its_run_changed_to():
    run = ql.train("robot-lesson", episodes=1).resume(gamma=0.5, episodes=1)
    assert json.loads(export_bytes(run.q, "json"))["gamma"] == 0.5


def test_the_spreadsheet_is_coloured_by_value_and_bold_where_best():
    run = ql.Run("FrozenLake-v1", initial_q=0)
    run.q.array[0] = 4, -4, 0, 1
    sheet = openpyxl.load_workbook(io.BytesIO(export_bytes(run, "xlsx")))["Q-table"]
    cells = sheet[2][1:5]
    assert [cell.value for cell in cells] == [4, -4, 0, 1]
    assert [cell.fill.fgColor.rgb[2:] for cell in cells[:3]] == ["468ce6", "e67828", "f5f5f5"]
    assert [bool(cell.font.b) for cell in cells] == [True, False, False, False]
    assert sheet.max_row == 17


def test_formulas_stay_text(awkward):
    book = openpyxl.load_workbook(io.BytesIO(export_bytes(awkward, "xlsx")))
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    rows = rows_of(awkward)
    texts = [*rows[0], *(row[name] for row in rows for name in ("state", "best_action"))]
    assert '"=HYPERLINK(1)"' in texts
    assert not any(text.startswith(("=", "+", "-", "@")) for text in texts)


def test_history_is_tidy(robot):
    rows = rows_of(robot, "history")
    assert [float(row["reward"]) for row in rows] == robot.history.rewards.tolist()
    assert [row["ending"] for row in rows] == list(robot.history.endings)
    assert (rows[-1]["episode"], int(rows[-1]["total_steps"])) == ("500", robot.steps)


def test_a_sweep_is_tidy(sweep):
    rows = rows_of(sweep)
    assert [float(row["greedy_reward"]) for row in rows] == [r["greedy_reward"] for r in sweep.rows]
    assert {(row["alpha"], row["seed"]) for row in rows} == {
        (a, s) for a in ("0.1", "0.5") for s in "012"
    }
    means = [float(row["mean"]) for row in rows_of(sweep, "curves")]
    assert means == [mean for curve in sweep.curves() for mean in curve.mean]


def random_table(world):
    run = ql.Run(world)
    run.q.array[:] = np.random.default_rng(0).normal(size=run.q.array.shape)
    return run


@pytest.mark.parametrize("python", [sys.executable, "micropython"])
def test_the_policy_file_acts_as_the_run_does(python, tmp_path, robot, snake, awkward):
    if not shutil.which(python):
        pytest.skip("MicroPython is not installed")
    wide = ql.world("robot", map=["S" + "." * 199, "." * 199 + "G"])
    packed = map(random_table, (wide, ql.world("FrozenLake-v1", desc=["S" + "F" * 600 + "G"])))
    for run in (robot, snake, awkward, random_table("Taxi-v4"), *packed):
        ql.export(run, tmp_path / "policy.py")
        rows = range(0, len(run.q), 1 + len(run.q) // 200)
        states = [*(run.q.states[row] for row in rows), ("no", "such"), -1]
        script = f"from policy import *\nfor s in {states!a}: print(ACTIONS.index(act(s)))"
        options = ["-S", "-B"] if python == sys.executable else []
        out = subprocess.check_output([python, *options, "-c", script], cwd=tmp_path)
        assert list(map(int, out.split())) == [*run.q.policy()[rows], 0, 0]


def test_the_policy_file_sorts_observations_into_bins():
    run, names = random_table("MountainCar-v0"), {}
    exec(export_bytes(run, "py"), names)
    for observation in np.random.default_rng(1).uniform((-1.3, -0.08), (0.7, 0.08), (200, 2)):
        assert names["act"](names["state_of"](observation.tolist())) == run.act(observation)


def test_refusals_name_the_cause_and_write_nothing(robot, sweep, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_VALUES", 100)
    for subject, name, what, cause in [
        (robot, "a.pdf", None, ".csv, .json"),
        (robot, "a.npy", "history", "in .csv"),
        (robot, "a.csv", "histroy", "Did you mean 'history'"),
        (robot, "a.xlsx", None, "takes up to 100"),
        (robot.q, "a.csv", "history", "needs a run"),
        (sweep, "a.py", None, "in .csv"),
    ]:
        with pytest.raises(ql.InputError, match=cause):
            ql.export(subject, tmp_path / name, what)
    assert not list(tmp_path.iterdir())
