"""Maps as courses and contests spell them, and `marks=`."""

import io
import json
import random
import re
import shlex

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import Border, PatternFill, Side

import qlearnlab as ql
from qlearnlab.views.recipe import recipe
from qlearnlab.worlds.grids.formats import read_map
from qlearnlab.worlds.sources import rebuild

HOOK = "#####\n#S  #\n### #\n#G  #\n#####\n"
PACMAN = "%%%%%\n%P  %\n%%% %\n%.  %\n%%%%%\n"
OWN_CODES = "-1,0,0\n3,2,0\n1,0,0\n"
MICROMOUSE = "o---o---o\n| S     |\no---o   o\n| G     |\no---o---o\n"
EXITS = ["a.S....b", "##p#####"]


def respelled(old, new):
    return HOOK.translate(str.maketrans(old, new))


def shortest(world):
    """The steps of the best route, each of which costs 0.01 but the last."""
    return round((100 - ql.solve(world, gamma=1).start_value) / 0.01) + 1


def reopened(world):
    return rebuild(world.name, json.loads(json.dumps(world.options)))


@pytest.mark.parametrize(
    ("text", "marks", "steps"),
    [
        ("S     G\n#     #\n", None, 6),
        ("S     G  \n#     #  \n", None, 6),
        ("#G###\n    #\n###S#\n", None, 4),
        ("\n    #G###\n        #\n    ###S#\n    ", None, 4),
        ("S#G\n\n   \n\n###\n", None, 4),
        ("S#G\n #\n   #\n", None, 6),
        ("S#G \n    \n####\n", None, 4),
        ("S#G\n   \n", {" ": "floor"}, 4),
        ("S # G\n  #  \n     \n", {" ": "floor"}, 8),
        ("S #\n\n#  G\n\n####\n", None, 4),
        (HOOK.replace("\n", "\n\n", 1), None, 6),
        (HOOK.replace(" ", "\xa0"), None, 6),
        (respelled("SG", "AB"), None, 6),
        (respelled("#G", "XE"), None, 6),
        (respelled("#", "█"), None, 6),
        (respelled("#", "1"), None, 6),
        (respelled("# ", "*-"), None, 6),
        (respelled("# ", "⬛⬜").replace("⬜", "⬜\ufe0f"), None, 6),
        ("XXXEX\nXS  X\nXXXXX\n", None, 3),
        ("WWEWW\nWS  W\nWWWWW\n", {"W": "wall"}, 2),
        ("5 5\n" + respelled(" SG", ".AB"), None, 6),
        ("\n".join(map(" ".join, HOOK.splitlines())), None, 6),
        (HOOK.splitlines(keepends=True), None, 6),
        ([["S", "#", "G"], [" ", " ", " "]], None, 4),
        (np.array([b"S", b"F", b"G"])[None], None, 2),
        (PACMAN, {"%": "wall", "P": "start", ".": "goal"}, 6),
        (OWN_CODES, {-1: "start", 1: "goal", 2: "hole", 3: "wall"}, 6),
        ("-1.0  0.0\n 9.0 10.0\n", {"-1": "start", "10": "goal", 9.0: "wall"}, 2),
        ("S11\n001\nG11\n", {"1": "floor", "0": "wall"}, 6),
        ("S,,\n||,\nG,,\n", {",": "floor", "|": "wall"}, 6),
        (
            "type octile\nheight 1\nwidth 3\nmap\nSWG\n",
            {"S": "start", "G": "goal", "W": "floor"},
            2,
        ),
        (MICROMOUSE, None, 3),
        ("My maze\n+  +--+\n|S    |\n+--+  +\n|E\n+--+--+\n", None, 3),
        ("+-+-+\n|A  |\n+-+ +\n|B  |\n+-+-+\n", None, 3),
        ("+-+-+\n|A  |\n+-+ +\n|B  |\n+-+-+\n", dict.fromkeys("+-|", "wall"), 6),
        ("+---+---+\n| S | . |\n+---+---+\n| # | G |\n+---+---+\n", None, 2),
    ],
)
def test_a_map_gives_its_authors_route(text, marks, steps):
    world = ql.world("walker", map=text, marks=marks)
    assert shortest(world) == shortest(reopened(world)) == steps
    assert list(world.options) == ["map", "slip", "rewards"]
    assert reopened(world).options == world.options


@pytest.mark.parametrize(
    ("text", "marks", "message"),
    [
        ("S # G\n  #  \n", None, "may be floor, or only separate the marks"),
        ("S   . G\n#   . #\n", None, "may be floor, or only separate the marks"),
        ("S  \n## \nG  \n", None, "may be floor, or a margin"),
        ("\nS#G\n   \n", None, "may be floor, or a margin"),
        ("S#G\n   \n", None, "may be floor, or a margin"),
        ("S  #\n\n#  G\n", None, "Line 2 may be a row of floor, or only an empty line"),
        ("S..\n.X.\n..G\n", None, "Unknown mark 'X'"),
        ("S#X\n.X.\n..G\n", None, "Unknown mark 'X'"),
        ("SEE\n##E\n", None, "Unknown mark 'E'"),
        ("S.A\nB.G\n", None, "Unknown mark 'A'"),
        ("S,1,0\n3,0,G\n", {3: "wall"}, "Unknown mark '1'"),
        ("S.F\n", None, 'marks={"F": "goal"}'),
        ("+--+--+\nS     |\n+--+--+\n", None, "Line 2 does not fit a maze of posts and walls"),
        ("+-+-+\n|S G|\n", None, "Line 2 does not fit"),
        ("+-+-+\n|S|G|\n+-+-+\n", None, r"goal at \(0, 1\) is unreachable"),
        ("S.a\n", {"a": -1}, "no goal"),
        ("S.a\n", {"a": "exit"}, "'a' cannot mean 'exit'"),
        ("S.a\n", {"a": float("nan")}, "The prize for 'a' must be a number"),
        ("S.a\n", ["a"], "marks must say what"),
    ],
)
def test_a_doubt_is_refused_and_named(text, marks, message):
    with pytest.raises(ql.InputError, match=message):
        ql.world("walker", map=text, marks=marks)


@pytest.mark.parametrize("text", [PACMAN, respelled("#SG", "W@$"), respelled("# SG", "1023")])
def test_the_refusal_shows_marks_that_work(cli, tmp_path, text):
    (tmp_path / "maze.txt").write_text(text)
    with pytest.raises(ql.InputError) as refusal:
        ql.world("maze.txt")
    python, flag = re.search(r"marks=({.*}) \((.*) on the command", str(refusal.value)).groups()
    world = ql.world("maze.txt", marks=json.loads(python))
    assert shortest(world) == 6
    assert (
        cli("worlds", "maze.txt", *shlex.split(flag), "--json").json()["options"] == world.options
    )


def test_cells_between_thin_walls_are_counted_from_0():
    world = ql.world("walker", map=MICROMOUSE, start=(0, 1), goal=(1, 1))
    assert list(world.states) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert shortest(world) == 1
    robot = ql.world("robot", map=MICROMOUSE)
    assert ql.train(robot).evaluate(1).mean_length == 5  # Three moves and two turns


@pytest.mark.parametrize(("name", "near", "far"), [("walker", 2, 5), ("robot", 4, 5)])
def test_each_exit_pays_its_own_prize(name, near, far):
    for a, b, steps in ((10, 1, near), (1, 10, far)):
        world = ql.world(name, map=EXITS, marks={"a": a, "b": b, "p": -3})
        best = 10 - 0.01 * (steps - 1)
        assert ql.solve(world, gamma=1).start_value == pytest.approx(best)
        assert ql.train(world).evaluate(1).mean_score == pytest.approx(best)
        assert world.transitions.reward.min() == (-3 if name == "walker" else -10)
        assert world.grid.tiles == ("G.S....G", "##H#####")


def test_any_mark_may_have_a_prize():
    world = ql.world("walker", map="-5,S,G,a\n0,0,0,H\n", marks={-5: -5, "G": 1, "a": 2, "H": -7})
    for each in (world, reopened(world)):
        labels = [each.grid.label(*place) for place in ((0, 0), (0, 2), (0, 3), (1, 3))]
        assert labels == ["-5", "+1", "+2", "-7"]


def test_prizes_reach_files_recipes_pictures_and_sweeps(cli, tmp_path):
    (tmp_path / "exits.txt").write_text(MICROMOUSE.replace("G", "$"))
    assert cli("train", "exits.txt", "--marks", "$=7.5", "--out", "a.qrun").code == 0
    assert "+7.5" in cli("solve", "exits.txt", "--marks", "$=7.5").out
    sweep = cli("sweep", "exits.txt", "--marks", "$=+1,S=start", "--marks", "$=5", "--seeds", 2)
    assert "2 configurations" in sweep.out
    assert "4.98" in sweep.out

    (tmp_path / "exits.txt").unlink()
    run, names = ql.load("a.qrun"), {}
    assert run.evaluate(1).mean_reward == pytest.approx(7.48)
    assert "+7.5" in [text.get_text() for text in ql.plot(run, "policy").axes[0].texts]
    assert ql.plot(run, "replay").gif
    assert cli(*shlex.split(recipe(run).shell)[1:], "--out", "b.qrun").code == 0
    exec(recipe(run).python, names)
    assert names["world"].options == ql.load("b.qrun").world.options == run.world.options


def styled(rows, **cells_by_style):
    styles = {
        "black": ("fill", PatternFill("solid", "000000")),
        "blue": ("fill", PatternFill("solid", "0000FF")),
        "white": ("fill", PatternFill("solid", "FFFFFF")),
        "line": ("border", Border(left=Side("thick"))),
        "grid": ("border", Border(*[Side("thin")] * 4)),
    }
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([mark.strip() or None for mark in row])
    for style, cells in cells_by_style.items():
        for cell in cells.split():
            setattr(book.active[cell], *styles[style])
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("rows", "styles"),
    [
        (["S  ", "  G"], {"black": "B1"}),
        (["S00", "00G"], {"black": "B1"}),
        (["SG"], {"black": "A2 B2"}),
        (["S #", "  G"], {"black": "B1 C1"}),
        (["S  ", "  G"], {"line": "B1"}),
        ([], {"black": "A1 B1"}),
    ],
)
def test_walls_that_are_only_coloured_are_refused(rows, styles):
    with pytest.raises(ql.InputError, match="walls only by colours"):
        read_map(styled(rows, **styles), "a.xlsx")


@pytest.mark.parametrize(
    ("rows", "styles"),
    [
        (["S# ", "  G"], {"black": "B1", "blue": "A1 A2"}),
        (["S  ", "  G"], {"blue": "A1 C2", "white": "B1", "grid": "B1 B2"}),
        (["S.H", "..G"], {"blue": "B1 A2 B2", "black": "C1"}),
    ],
)
def test_decoration_does_not_matter(rows, styles):
    assert read_map(styled(rows, **styles), "a.xlsx").rows == tuple(
        row.replace(" ", ".") for row in rows
    )


def test_damaged_mazes_give_a_world_or_an_input_error():
    rng, built = random.Random(0), 0
    for text in [HOOK, PACMAN, MICROMOUSE, OWN_CODES, "S     G\n#  a  #\n"] * 400:
        at = rng.randrange(len(text))
        junk = "".join(rng.choices(' \n\t+-|o#SGaX1,"', k=rng.randrange(3)))
        marks = rng.choice([None, {"a": 1, "P": "start"}, {" ": "floor"}, {" ": "wall", "o": 2}])
        try:
            world = ql.world("walker", map=text[:at] + junk + text[at + 1 :] + "\n", marks=marks)
        except ql.InputError:
            continue
        built += 1
        assert reopened(world).options == world.options
        assert np.array_equal(reopened(world).transitions.reward, world.transitions.reward)
    assert built > 100
