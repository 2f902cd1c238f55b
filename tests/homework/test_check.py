"""`qlearnlab check`: each mistake in each style, right code, unruly files, and what it writes."""

import csv
import json
import re
import runpy
from pathlib import Path

import pytest

from qlearnlab.homework.examine import Examination
from qlearnlab.homework.process import check_file
from qlearnlab.homework.report import FINDINGS, NOTES

SOLUTIONS = runpy.run_path(str(Path(__file__).with_name("solutions.py")))
STYLES, OTHERS = SOLUTIONS["STYLES"], SOLUTIONS["OTHERS"]
ROBOT, SNAKE = STYLES["robot"], STYLES["snake"]
FUNCTIONS = SNAKE.partition("if __name__")[0]
GREEDY = r"max\(row, key=row.get\)|np.argmax\((.*?\])\)"

# The code, and the edit that makes the mistake
MISTAKES = [
    ("min-for-max", r"else max\(", "else min("),
    ("min-for-max", r"max(?=\(row|\(self.q\S*\[(obs|state)\])", "min"),
    ("gamma-left-out", r"gamma \* future", "future"),
    ("alpha-gamma-swapped", r"alpha \* \(reward \+ gamma", "gamma * (reward + alpha"),
    ("assigned-not-added", r"\+= alpha", "= alpha"),
    ("old-value-not-subtracted", r" - old\)", ")"),
    ("wrong-row", r"(else max.*)next_state", r"\1state"),
    ("wrong-row", r"(\[\(?)state(.*\+= alpha)", r"\1next_state\2"),
    ("future-after-end", r"0 if done else ", ""),
    ("epsilon-reversed", r"random\(\) <", "random() >"),
    ("epsilon-ignored", r"random\(\) < \S+:", "random() < 0:"),
    ("epsilon-ignored", r"random\(\) < \S+:", "random() < 0.2:"),
    ("value-for-action", GREEDY, lambda m: f"max({m[1] or 'row.values()'})"),
    ("state-not-advanced", r" state = next_state\n", " pass\n"),
    ("floor-wrong-way", r"(?i)(epsilon = )max", r"\1min"),
]


@pytest.fixture
def examine(tmp_path, monkeypatch):
    """Checks source text. Only a ql.Agent needs its own process, where nothing compiles."""
    monkeypatch.chdir(tmp_path)

    def run(source, seconds=10):
        file = tmp_path / "homework.py"
        file.write_text(source, "utf-8")
        if "qlearnlab" in source:
            return check_file(file, 100, ["update"])
        return Examination(file, seconds, lambda report, stage: None).run()

    return run


def codes(remarks):
    return [each.code for each in remarks]


def edited(source, pattern, replacement):
    source, count = re.subn(pattern, replacement, source)
    assert count
    return source


@pytest.mark.parametrize(
    ("style", "code", "pattern", "replacement"),
    [
        pytest.param(style, *mistake, id=f"{style}-{mistake[0]}")
        for style in STYLES
        for mistake in MISTAKES
        if (style, mistake[0]) != ("agent", "state-not-advanced")  # It has no loop.
    ],
)
def test_each_mistake_is_named_in_each_style(examine, style, code, pattern, replacement):
    report = examine(edited(STYLES[style], pattern, replacement))
    assert codes(report.findings) == [code]
    assert "Right: " in report.findings[0].example
    assert "Yours: " in report.findings[0].example


@pytest.mark.parametrize("name", [*STYLES, *OTHERS])
def test_right_code_passes_and_fails_once_spoiled(examine, name):
    source = (STYLES | OTHERS)[name]
    report = examine(source)
    assert report.findings == []
    assert "update" in report.checked
    spoiled = edited(source, r"(def (update\w*|learn|bellman)\(.*\n)( +)", r"\1\3return\n\3")
    assert codes(examine(spoiled).findings) == ["wrong-update"]


def test_the_worked_update_is_the_one_done_by_hand(examine):
    (finding,) = examine(edited(ROBOT, r"else max\(", "else min(")).findings
    assert finding.where == "update_q, line 13"
    assert finding.example.splitlines()[2:] == [
        "Right: Q(s, 0) = 2 + 0.5 * (1 + 0.9 * 10 - 2) = 6",
        "Yours: Q(s, 0) = 2 + 0.5 * (1 + 0.9 * 3 - 2) = 2.85",
    ]


def test_several_mistakes_are_all_named(examine):
    source, made = ROBOT, [MISTAKES[index] for index in (0, 2, 9, 12, 13, 14)]
    for _, pattern, replacement in made:
        source = edited(source, pattern, replacement)
    assert codes(examine(source).findings) == [code for code, _, _ in made]


def test_another_mistake_gets_the_smallest_case(examine):
    (finding,) = examine(edited(ROBOT, r"\(reward \+", "(abs(reward) +")).findings
    assert finding.code == "wrong-update"
    assert "Q(s) = [0, 0, 0, 0], Q(s') = [0, 0, 0, 0]" in finding.example
    assert "earns -1 " in finding.example


@pytest.mark.parametrize(
    ("pattern", "replacement", "code"),
    [
        (r"alpha, gamma, done\)", "alpha, gamma)", "future-after-end"),
        (r"alpha, gamma, done\)", "gamma, alpha, done)", "alpha-gamma-swapped"),
        (
            r"= choose_action\(q_table, state, epsilon",
            "= choose_action(q_table, state, 0",
            "epsilon-ignored",
        ),
        (
            r"max\(q_table\[next_state\].values\(\)\)",
            "max(0, *q_table[next_state].values())",
            "wrong-update",
        ),
        (r"choice\(ACTIONS\)", "choice(ACTIONS[:-1])", "wrong-choice"),
        (r"< epsilon", "< epsilon**2", "wrong-choice"),
        (r", key=row.get", "", "wrong-choice"),
        (r"total \+=", "total =", "wrong-episode"),
        (r"\.values\(\)\)", ")", "error"),
        (r"break", "pass", "wrong-episode"),
        (r"range\(max_steps\)", "range(200)", "wrong-episode"),
        (r"max\(epsilon_min, (.*)\)", r"\1", "wrong-decay"),
        (r"epsilon \* decay_rate", "epsilon - decay_rate", "wrong-decay"),
        (r"epsilon = max.*", "if epsilon < epsilon_min: epsilon *= decay_rate", "floor-wrong-way"),
        (r"- old\)", "- odl)", "error"),
        (r"import random", "import randum as random", "missing-module"),
        (r"    old =", "    input(); old =", "asks-for-input"),
        (r"    old =", "    raise SystemExit; old =", "exits"),
        (r"def train\(", "def train((", "syntax-error"),
    ],
)
def test_other_faults(examine, pattern, replacement, code):
    assert codes(examine(edited(ROBOT, pattern, replacement)).findings) == [code]


def test_the_lessons_shortcuts_are_notes(examine):
    report = examine(re.sub(r", done=False|0 if done else |(?<=gamma), done", "", ROBOT))
    assert (report.findings, codes(report.notes)) == ([], ["no-done-argument", "first-of-ties"])
    assert examine(next(iter(OTHERS.values()))).notes == []


@pytest.mark.parametrize(
    ("top", "note"),
    [
        ("while True:\n    update_q(0, choose_action(0), 1, 0)", "trains-at-top"),
        ("ALPHA = float(input('Alpha? '))", "asks-for-input"),
        ("while True:\n    try: input()\n    except: pass", "asks-for-input"),
        ("import pygame\nwhile True:\n    for e in pygame.event.get(): pass", "never-ends"),
        ("from no_such_bar import bar\nfor i in bar(range(3)): pass", "stand-in"),
        ("open('saved.pkl')", "error"),
    ],
)
def test_an_unruly_top_is_a_note_and_the_functions_are_still_checked(examine, top, note):
    report = examine(edited(FUNCTIONS, r"gamma \* future", "future") + top, seconds=1)
    assert codes(report.findings) == ["gamma-left-out"]
    assert codes(report.notes) == [note, "first-of-ties"]


def test_an_endless_function_is_stopped_at_its_line(examine):
    (finding,) = examine(edited(ROBOT, "    old =", "    while old := 1: old ="), 0.3).findings
    assert (finding.code, finding.example[:8]) == ("never-ends", "Line 14:")


def test_the_command(cli):
    source = "import matplotlib.pyplot as plt\nplt.show()\nprint('x')\nopen('made', 'w')\n" + ROBOT
    Path("right.py").write_text(source + "# é", "utf-16")
    result = cli("check", "right.py")
    assert (result.code, "runs the code" in result.err) == (0, True)
    assert "Checked update_q, choose_action, run_episode, train. No mistakes found." in result.out
    assert [path.name for path in Path().iterdir()] == ["right.py"]

    Path("wrong.py").write_text(edited(source, r"\+= alpha", "= alpha"))
    result = cli("check", "wrong.py", "--json")
    assert (result.code, result.json()["findings"][0]["code"]) == (1, "assigned-not-added")
    assert result.json()["notes"][0]["code"] == "first-of-ties"


@pytest.mark.parametrize(
    ("top", "limit", "code"),
    [
        ("import threading; threading.Event().wait()", 3, "never-ends"),
        ("import os; os._exit(0)", 30, "exits"),
    ],
)
def test_a_process_that_hangs_or_dies_does_not_pass(cli, top, limit, code):
    Path("a.py").write_text(ROBOT + top)
    result = cli("check", "a.py", "--json", "--time-limit", limit)
    assert (result.code, [each["code"] for each in result.json()["findings"]]) == (1, [code])


def test_a_folder_gives_a_csv_of_text(cli):
    Path("class/ben").mkdir(parents=True)
    Path("class/=1+1.py").write_text(ROBOT)
    Path("class/ben/empty.py").write_text("")
    assert cli("check", "class").code == 1
    with Path("class-check.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["file"], row["passed"], row["findings"]) for row in csv.DictReader(file)]
    assert rows == [('"=1+1.py"', "yes", ""), ("ben/empty.py", "no", "not-found")]
    assert "--force" in cli("check", "class").err


def test_gradescope(cli):
    def scores(*flags):
        cli("check", "submission", "--gradescope", "results.json", "--force", *flags)
        results = json.loads(Path("results.json").read_text())
        return results["score"], [(test["score"], test["max_score"]) for test in results["tests"]]

    Path("submission").mkdir()
    assert scores() == (0, [(0, 10)])
    Path("submission/game.py").write_text("WIDTH = 20")
    Path("submission/mine.py").write_text("import game\n" + edited(FUNCTIONS, r"\(\) <", "() >"))
    assert scores() == (5, [(5, 5), (0, 5)])
    assert scores("--require", "update,episode", "--points", 3) == (1, [(1, 1), (0, 1), (0, 1)])


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("none.py", "no file or folder"),
        ("a.ipynb", "not a .py file"),
        ("empty", "no .py files"),
        ("a.py --require updat", "Did you mean 'update'"),
        ("a.py --time-limit 0", "above 0"),
        ("a.py --out a.py", "must end in .csv"),
    ],
)
def test_bad_input(cli, words, says):
    Path("empty").mkdir()
    Path("a.py").touch()
    Path("a.ipynb").touch()
    result = cli("check", *words.split())
    assert (result.code, says in result.err) == (2, True)


def test_the_manual_lists_every_code():
    page = (Path(__file__).parents[2] / "docs/homework.md").read_text("utf-8")
    assert [code for code in FINDINGS | NOTES if f"`{code}`" not in page] == []
