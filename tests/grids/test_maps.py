import io
import json
import random
import zipfile

import numpy as np
import openpyxl
import pytest

import qlearnlab as ql
from qlearnlab.worlds.grids.formats import MOST_BYTES, read_map
from qlearnlab.worlds.sources import rebuild

ROWS = ("S..#", ".#.H", "...G")
MOVING_AI = "type octile\nheight 2\nwidth 4\nmap\n.G@T\nSO.W\n"


def joined(between, rows=ROWS):
    return "".join(between.join(row) + "\n" for row in rows)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    book.save(file)
    return file.getvalue()


def repacked(data, part, change):
    file = io.BytesIO()
    new = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with zipfile.ZipFile(io.BytesIO(data)) as old, new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return file.getvalue()


SAME_MAP = {
    "typed": joined(""),
    "FrozenLake's marks": joined("").replace(".", "F"),
    "digits": joined("").replace(".", "0").replace("#", "1"),
    "lower case": joined("").lower(),
    "Windows": "\ufeff" + joined("").replace("\n", "\r\n"),
    "indented, with empty lines": "\n\n  S..#  \n\n  .#.H\n\t...G",
    "title and note": "My first map\n\n" + joined("") + "Drawn by class 7b\n",
    "title with commas": "Level one, easy\n" + joined(""),
    "spaced": joined(" "),
    "commas": joined(","),
    "semicolons": joined("; "),
    "tabs": joined("\t"),
    "quoted": "".join(",".join(f'"{mark}"' for mark in row) + "\n" for row in ROWS),
    "blank cells for floor": joined(",").replace(".", ""),
    "margins": "Maze,,,,,\n,,,,,\n" + "".join(f",{','.join(row)},\n" for row in ROWS) + ",,,,,\n",
    "decimals": "S,0.0,0.0,1.0\n0.0,1.0,0.0,H\n0.0,0.0,0.0,G\n",
}


@pytest.mark.parametrize("text", SAME_MAP.values(), ids=SAME_MAP)
def test_a_map_reads_the_same_however_it_is_typed(text):
    assert read_map(text.encode(), "map.txt").rows == ROWS


@pytest.mark.parametrize(
    "sheets",
    [
        {"Map": ROWS},
        {"Map": [["S", 0, 0.0, 1], [0, 1, 0, "h"], [0, 0, 0, "G"]]},
        {"Map": [[None if mark == "." else mark for mark in row] for row in ROWS]},
        {"Map": [["Our maze"], [], *([None, *row] for row in ROWS)]},
        {"Map": [[row] for row in ROWS]},
        {"Notes": [["Please read this"]], "Map": ROWS},
    ],
)
def test_a_workbook_reads_the_same_however_it_is_laid_out(sheets):
    assert read_map(workbook(**sheets), "map.xlsx").rows == ROWS


def test_blanks_are_floor_where_nothing_else_is():
    assert read_map(b"#####\n#S  #\n# #G#\n", "a.txt").rows == ("#####", "#S..#", "#.#G#")
    assert read_map(b"S,#\n,\n#,G\n", "a.csv").rows == ("S#", "..", "#G")


def test_numpy_saves_a_map(tmp_path):
    walls = np.array([[0, 1], [0, 0]])
    np.savetxt(tmp_path / "walls.txt", walls)
    for source in (tmp_path / "walls.txt", walls, walls.tolist()):
        world = ql.world("walker", map=source, start=(0, 0), goal=(1, 1))
        assert world.grid.tiles == ("S#", ".G")


def test_moving_ai_has_marks_of_its_own():
    assert read_map(MOVING_AI.encode(), "a.map").rows == ("..##", ".#.#")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S..\n.x.\n..G", r"Unknown mark 'x' at row 1, column 1 \(line 2\)"),
        ("Title here\n\nS,.,.\n.,.,2\n.,.,G", r"'2' at row 1, column 2 \(line 4\)"),
        ("1,n/a,1\nS,0,G", r"'n/a' at row 0, column 1 \(line 1\)"),
        ("S,0,0\n0,,0\n0,0,G", "blank cell at row 1, column 1"),
        ("S..\n..\n..G", r"Row 1 \(line 2\) is ragged: it has 2 cells, and row 0 has 3"),
        ("S...\n...\n..G", "Row 0 .* ragged"),
        ("...\n..G", "no start"),
        ("S..\n...", "no goal"),
        ("S.S\n..G", r"start at \(0, 0\) and another at \(0, 2\)"),
        ("S#.\nH.G", r"goal at \(1, 2\) is unreachable from the start at \(0, 0\)"),
        ("\n\n", "empty"),
        (MOVING_AI.replace("height 2", "height 3"), "says 3 rows of 4 cells, but the map has 2"),
        (MOVING_AI.replace("W", "?"), r"'\?' at row 1, column 3 \(line 6\)"),
    ],
)
@pytest.mark.parametrize("name", ["walker", "robot"])
def test_a_fault_is_named_with_its_place(tmp_path, name, text, message):
    (path := tmp_path / "map.txt").write_text(text)
    with pytest.raises(ql.InputError, match=message):
        ql.world(name, map=path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": (0, 3)}, r"start \(0, 3\) is on a wall"),
        ({"goal": (1, 3)}, r"goal \(1, 3\) is on a hole"),
        ({"goal": (0, 0)}, "is on the start"),
        ({"goal": (3, 0)}, r"outside the map, whose cells run from \(0, 0\) to \(2, 3\)"),
        ({"rewards": {"holes": -1}}, "Did you mean 'hole'"),
        ({"map": "missing.csv"}, "Cannot read the map missing.csv"),
        ({"map": 7}, "path or a list of rows"),
        ({"map": [1, 0]}, "Row 0 of the map is 1"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ql.InputError, match=message):
        ql.world("walker", **{"map": ROWS, **options})


def test_start_and_goal_replace_the_marked_ones():
    world = ql.world("walker", map=ROWS, start=(2, 3), goal=(0, 0))
    assert world.grid.tiles == ("G..#", ".#.H", "...S")


def test_a_run_keeps_its_map(tmp_path):
    (path := tmp_path / "map.csv").write_text(joined(","))
    ql.train(ql.world(path, goal=(0, 2), slip=0.1), episodes=5).save(tmp_path / "a.qrun")
    path.unlink()
    world = ql.load(tmp_path / "a.qrun").world
    assert world.grid.tiles == ("S.G#", ".#.H", "....")
    assert world.noisy


def test_rows_never_name_a_file(tmp_path):
    (path := tmp_path / "map.txt").write_text(joined(""))
    with pytest.raises(ql.InputError):
        rebuild("walker", {"map": [str(path)]})


def test_the_command_line_trains_on_a_map(cli, tmp_path):
    (tmp_path / "room.csv").write_text("0,0,0\n1,1,0\n0,0,0\n")
    assert "--start ROW,COLUMN" in cli("train", "room.csv").err
    assert cli("train", "room.csv", "--start", "0,0", "--goal", "2,0", "--out", "a.qrun").code == 0
    assert ql.load("a.qrun").evaluate(1).mean_length == 6


def test_other_files_are_refused_with_the_cause():
    with pytest.raises(ql.InputError, match="not UTF-8"):
        read_map(joined("").encode("utf-16"), "a.txt")
    with pytest.raises(ql.InputError, match=r"not an \.xlsx workbook"):
        read_map(b"S.G", "a.xlsx")
    with pytest.raises(ql.InputError, match="Several sheets may hold a map: 'One', 'Two'"):
        read_map(workbook(One=ROWS, Two=ROWS), "a.xlsx")


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"." * (MOST_BYTES + 1),
        lambda: b"." * 10_001,
        lambda: b"..\n" * 10_001,
        lambda: (b"." * 1500 + b"\n") * 1500,
        lambda: b"type octile\nheight 99999\nwidth 99999\nmap\n",
        lambda: repacked(workbook(Map=ROWS), "xl/styles.xml", lambda xml: xml + b" " * 10**7),
        lambda: repacked(workbook(Map=ROWS), "xl/worksheets/sheet2.xml", lambda _: b" " * 10**8),
        lambda: repacked(
            workbook(Map=ROWS),
            "xl/worksheets/sheet2.xml",
            lambda xml: xml.replace(b"</row>", b"<c/>" * 10**6 + b"</row>"),
        ),
    ],
)
def test_too_large_a_map_is_refused(make):
    with pytest.raises(ql.InputError, match="too large"):
        read_map(make(), "a.map")


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        junk = rng.choice([b"", rng.randbytes(1), bytes(rng.choices(b'SGH#.01,; \t\r\n"', k=2))])
        data[at : at + rng.randrange(3)] = junk
    return bytes(data)


def builds(make):
    """Whether it gives a world, which must then survive a run file. Only InputError is let by."""
    try:
        world = make()
    except ql.InputError:
        return False
    again = rebuild(world.name, json.loads(json.dumps(world.options)))
    assert again.grid.tiles == world.grid.tiles
    return True


def test_damaged_files_give_a_world_or_an_input_error():
    rng, book = random.Random(0), workbook(Map=ROWS)
    files = [damaged(text.encode(), rng) for text in [*SAME_MAP.values(), MOVING_AI] * 100]
    files += [damaged(book, rng) for _ in range(50)]
    sheet = "xl/worksheets/sheet2.xml"
    files += [repacked(book, sheet, lambda xml: damaged(xml, rng)) for _ in range(50)]
    built = [
        builds(lambda data=data: ql.world("robot", map=read_map(data, "a").rows)) for data in files
    ]
    assert 0 < sum(built) < len(built)


def test_odd_rows_give_a_world_or_an_input_error():
    rng = random.Random(0)
    cells = [*"SG..#H01", "", " ", "S.G", "\n", "\0", None, 0, 1, 2.5, True, [], ["S"], {}]

    def row():
        return rng.choice([rng.choice(cells), rng.choices(cells, k=rng.randrange(4))])

    maps = [[row() for _ in range(rng.randrange(4))] for _ in range(3000)]
    built = [builds(lambda rows=rows: ql.world("walker", map=rows)) for rows in maps]
    assert 0 < sum(built) < len(built)
