import subprocess
import sys

import pytest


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
