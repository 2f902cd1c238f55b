"""A value that was never learned is never shown as if it had been."""

import csv
import json

import numpy as np
import openpyxl
import pytest
from rich.console import Console

import qlearnlab as ql
from qlearnlab.lab import table_view
from qlearnlab.views.pages.parts import q_table
from qlearnlab.views.plots.policy import policy_map
from qlearnlab.views.plots.table import table_heat_map
from qlearnlab.views.subjects import unlearned
from qlearnlab.views.terminal.tables import q_grid


@pytest.fixture
def run():
    """It has tried all four moves at the start, and only one beside the goal."""
    world = ql.world("walker", map=["S.G"], rewards={"step": -1, "goal": 100})
    run = ql.Run(world, initial_q=777, alpha=1, gamma=0.5, epsilon=0.1)
    for action in ("right", "right", "up", "down", "left", "up", "down", "left"):
        run.step(action)
    return run


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def test_tables_hide_it(run):
    with (screen := Console(width=100)).capture() as printed:
        screen.print(q_grid(run.q, [0, 1], np.array([7, 1])))
    for shown in (printed.get(), str(q_table(run.q, 9)), " ".join(texts(table_heat_map(run)))):
        assert "777" not in shown
        assert "100" in shown
        assert "?" in shown


def test_maps_leave_out_a_cell_whose_greedy_move_is_untried(run):
    assert sorted(texts(policy_map(run))) == ["388", "G", "S"]
    assert [cell[:2] for cell in table_view.on_board(run, None)["cells"]] == [(0, 0)]
    row = table_view.window(run, run.q, 0, 3, False)["rows"][1]
    assert row["untried"] == [action != "right" for action in run.world.actions]


def test_no_arrow_is_drawn_where_no_reward_has_reached():
    world = ql.world("walker", map=["S.G"], rewards={"step": 0})
    run = ql.Run(world, initial_q=0, epsilon=0.1)
    for action in ("up", "down", "left", "right"):
        run.step(action)
    assert table_view.on_board(run, None)["cells"] == []


def test_exports_mark_it_and_keep_the_policy(run, tmp_path):
    for name in ("q.csv", "q.json", "q.xlsx", "q.py"):
        ql.export(run, tmp_path / name)
    rows = list(csv.DictReader((tmp_path / "q.csv").read_text().splitlines()))
    assert rows[0]["untried"] == ""
    assert set(rows[1]["untried"].split("; ")) == {"up", "down", "left"}
    stored = json.loads((tmp_path / "q.json").read_text())
    assert np.array_equal(stored["untried"], run.q.visits == 0)
    assert np.array_equal(np.argmax(stored["array"], axis=1), run.q.policy())
    cells = openpyxl.load_workbook(tmp_path / "q.xlsx")["Q-table"][3][1:5]
    assert [cell.font.italic for cell in cells] == [cell.value == 777 for cell in cells]
    assert (tmp_path / "q.py").read_text().count("# Not learned") == 2
    for name in ("q.csv", "q.xlsx"):
        assert np.array_equal(ql.load(tmp_path / name, world=run.world).q.array, run.q.array)


def test_imported_values_count_though_they_have_no_visits(tmp_path):
    np.save(tmp_path / "q.npy", [[-1, -2, -1, -3], [-1, 0, -1, -2], [0, 0, 0, 0]])
    q = ql.load(tmp_path / "q.npy", world=ql.world("walker", map=["S.G"])).q
    assert unlearned(q).sum(axis=1).tolist() == [0, 0, 4]


def test_what_a_log_never_tried_is_unlearned(tmp_path):
    lines = ["state,action,reward,next_state,done", "a,x,0,b,0", "a,y,-2,b,0", "b,x,0,b,1"]
    (tmp_path / "log.csv").write_text("\n".join(lines))
    q = ql.fit(tmp_path / "log.csv", gamma=0.9).q
    assert unlearned(q).tolist() == [[False, False], [False, True]]
