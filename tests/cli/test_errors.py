import logging
import subprocess
import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

import pytest

import qlearnlab as ql


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("train robot --learning-rate 0.1", "Did you mean --alpha?"),
        ("train robot --discount_factor=0.9", "Did you mean --gamma?"),
        ("train robot --episode 3", "Did you mean --episodes?"),
        ("train snake --sensors danger, food", "Did not expect 'food'. A list takes commas"),
        ("train mine.qrun", "qlearnlab train --resume mine.qrun"),
        ("play robot", "qlearnlab train robot --out robot.qrun"),
    ],
)
def test_a_usual_mistake_is_told_the_way_out(cli, command, advice):
    result = cli(*command.split())
    assert result.code == 2
    assert advice in result.err


@pytest.mark.parametrize(
    ("code", "error"), [("class Mine(Missing): pass", "NameError"), ("class Mine", "SyntaxError")]
)
def test_a_bug_in_your_own_file_is_shown_without_our_frames(tmp_path, code, error):
    (tmp_path / "mine.py").write_text(code)
    command = [sys.executable, "-m", "qlearnlab", "train", f"{tmp_path / 'mine.py'}:Mine"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert 'mine.py", line 1' in result.stderr
    assert error in result.stderr
    assert result.stderr.count('File "') == 1


def test_new_settings_without_a_new_budget_leave_the_file_alone(cli):
    cli("train", "robot-lesson", "--out", "a.qrun")
    before = Path("a.qrun").read_bytes()
    result = cli("train", "--resume", "a.qrun", "--algorithm", "sarsa")
    assert result.code == 2
    assert "Add --episodes" in result.err
    assert Path("a.qrun").read_bytes() == before


def test_a_note_goes_through_a_progress_bar_that_holds_stderr(cli, monkeypatch):
    bar, world = StringIO(), ql.world("robot")

    def slowly(name):
        with redirect_stderr(bar):
            logging.getLogger("qlearnlab").info("Compiling")
        return world

    monkeypatch.setattr(ql, "world", slowly)
    cli("train", "robot")
    assert bar.getvalue() == "Compiling\n"
