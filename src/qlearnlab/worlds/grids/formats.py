"""Reading a map's marks from typed text, CSV, .xlsx or a MovingAI file."""

import csv
import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from qlearnlab.errors import InputError

SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".map")
MOST_CELLS, MOST_SIDE, MOST_BYTES = 2_000_000, 10_000, 32 * 10**6

MARKS = {".": ".", "F": ".", "0": ".", "#": "#", "1": "#", "S": "S", "G": "G", "H": "H"}
# There G is ground, S swamp, O out of bounds, T trees and W water.
MOVING_AI_MARKS = dict.fromkeys(".GS", ".") | dict.fromkeys("@OTW", "#")
MOVING_AI_HEADER = re.compile(
    r"\s*type[ \t]+\w+\s+height\s+(\d{1,9})\s+width\s+(\d{1,9})\s+map\b", re.IGNORECASE
)
DECIMAL = re.compile(r"[01](\.0+)?(E\+00)?")  # As NumPy and spreadsheets write 0 and 1
SEPARATORS = ",;\t|"
BLANK = ""


class Line(NamedTuple):
    number: int  # In the file, from 1
    cells: Sequence[str]


def read_map(data: bytes, name: str) -> tuple[str, ...]:
    """The rows of . # S G H in a file's contents. They may still lack a start or a goal."""
    try:
        if len(data) > MOST_BYTES:
            raise InputError(f"The file is too large: the limit is {MOST_BYTES // 10**6} MB.")
        if PurePath(name).suffix.lower() == ".xlsx" or data.startswith(b"PK\3\4"):
            return _read_workbook(data)
        if b"\0" in data:
            raise InputError("This is not UTF-8 text. Save the map as UTF-8 text, CSV or .xlsx.")
        return read_text(data.decode("utf-8-sig", errors="replace"))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__


def read_text(text: str) -> tuple[str, ...]:
    if header := MOVING_AI_HEADER.match(text):
        return _read_moving_ai(text, header)
    return _tiles(_split(_lines(text)))


def read_rows(rows: Any) -> tuple[str, ...]:
    """Each row is text, or a list of marks or of 0 and 1."""
    check_size(len(rows), 0)
    if all(isinstance(row, str) for row in rows):
        return _tiles(_split(_lines("\n".join(rows))))
    lines = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Iterable) or getattr(row, "ndim", 1) != 1:
            raise InputError(
                f"Row {number - 1} of the map is {repr(row)[:20]}, not a row of marks."
            )
        lines.append(Line(number, [_spelled(cell) for cell in row]))
        check_size(number, len(lines[-1].cells))
    return _tiles(lines)


def check_size(rows: int, columns: int) -> None:
    if max(rows, columns) > MOST_SIDE or rows * columns > MOST_CELLS:
        raise InputError(
            f"The map is too large: the limit is {MOST_CELLS:,} cells, and {MOST_SIDE:,} a side."
        )


def _lines(text: str, first: int = 1) -> list[tuple[int, str]]:
    """The lines that hold anything, with their numbers."""
    if max(text.count("\n"), text.count("\r")) > 4 * MOST_SIDE:
        check_size(MOST_SIDE + 1, 0)
    numbered = enumerate(re.split(r"\r\n?|\n", text), first)
    return [(number, line) for number, line in numbered if line.strip(" \xa0")]


def _split(lines: list[tuple[int, str]]) -> list[Line]:
    """Cells lie between separators, or between spaces, or are single characters."""
    lines = _without_titles(lines)
    separator = max(SEPARATORS, key=lambda each: sum(each in line.strip() for _, line in lines))
    if 2 * sum(separator in line.strip() for _, line in lines) > len(lines):
        check_size(len(lines), max(line.count(separator) for _, line in lines))
        return [Line(number, _fields(line, separator)) for number, line in lines]
    lines = [(number, line.strip().strip('"').upper()) for number, line in lines if line.strip()]
    spaced = [Line(number, line.split(maxsplit=MOST_SIDE)) for number, line in lines]
    words = {word for line in spaced for word in line.cells}
    if all(len(word) == 1 or DECIMAL.fullmatch(word) for word in words):
        return spaced
    check_size(len(lines), max(len(line) for _, line in lines))
    return [Line(number, [cell.strip() for cell in line]) for number, line in lines]


def _fields(line: str, separator: str) -> list[str]:
    try:
        fields = next(csv.reader([line.upper()], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"This is no CSV file: {error}.") from error
    return [field.strip() for field in fields]


def _without_titles(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Less any words above and below the map."""
    rows = [at for at, (_, line) in enumerate(lines) if not _is_title_or_blank(line)]
    return lines[rows[0] : rows[-1] + 1] if rows else []


def _is_title_or_blank(line: str) -> bool:
    """A title is mostly foreign letters, and no cell of it is a mark. A row with a mistake in it
    must never pass for one."""
    if not line.strip(SEPARATORS + ' "\xa0') or line.startswith("```"):
        return True
    text = line[:1000].upper()
    foreign = [letter for letter in text if letter.isalpha() and letter not in MARKS]
    cells = {cell.strip(' "') for cell in re.split(f"[{SEPARATORS}]", text)}
    is_wordy = len(set(foreign)) >= 2 and len(foreign) > sum(map(text.count, MARKS))
    return is_wordy and cells.isdisjoint(MARKS)


def _spelled(cell: Any) -> str:
    return BLANK if cell is None else str(cell).strip().upper()


def _tiles(lines: list[Line]) -> tuple[str, ...]:
    used = {cell for line in lines for cell in line.cells}
    marks = MARKS | {cell: MARKS[cell[0]] for cell in used if DECIMAL.fullmatch(cell)}
    if not used - {BLANK}:
        raise InputError("The map is empty: it has no row of marks such as S..#G.")
    # The map is the smallest rectangle around the marks. Only where no mark stands for floor do
    # blanks, so that a forgotten cell is never taken for one.
    filled = [line for line in lines if any(line.cells)]
    left = min(next(at for at, cell in enumerate(line.cells) if cell) for line in filled)
    if any(marks.get(cell) == "." for cell in used):
        lines = [Line(number, cells[left : _end(cells)]) for number, cells in filled]
    else:
        right = max(_end(line.cells) for line in filled)
        lines = [Line(number, cells[left:right]) for number, cells in lines]
        marks[BLANK] = "."
    return _translated(lines, marks, "S start, G goal, # or 1 wall, . or F or 0 floor, H hole")


def _end(cells: Sequence[str]) -> int:
    return next(at for at in range(len(cells), 0, -1) if cells[at - 1])


def _translated(lines: list[Line], marks: dict[str, str], legend: str) -> tuple[str, ...]:
    widths = [len(line.cells) for line in lines]
    width = statistics.mode(widths)
    check_size(len(lines), width)
    for row, (number, cells) in enumerate(lines):
        if not marks.keys() >= set(cells):
            column = next(at for at, cell in enumerate(cells) if cell not in marks)
            what = f"Unknown mark {cells[column][:20]!r}" if cells[column] else "A blank cell"
            raise InputError(
                f"{what} at row {row}, column {column} (line {number}). The marks are: {legend}."
            )
        if len(cells) != width:
            raise InputError(
                f"Row {row} (line {number}) is ragged: it has {len(cells)} cells, "
                f"and row {widths.index(width)} has {width}."
            )
    return tuple("".join(map(marks.__getitem__, line.cells)) for line in lines)


def _read_moving_ai(text: str, header: re.Match[str]) -> tuple[str, ...]:
    height, width = map(int, header.groups())
    check_size(height, width)
    body = _lines(text[header.end() :], first=len(header.group().splitlines()))
    lines = [Line(number, line.strip().upper()) for number, line in body if line.strip()]
    tiles = _translated(lines, MOVING_AI_MARKS, ". G S floor, @ O T W wall") if lines else ("",)
    if (len(lines), len(tiles[0])) != (height, width) or not lines:
        raise InputError(
            f"The header says {height} rows of {width} cells, "
            f"but the map has {len(lines)} of {len(tiles[0])}."
        )
    return tiles


def _read_workbook(data: bytes) -> tuple[str, ...]:
    from qlearnlab.base.workbook import sheets_in

    maps = {}
    for title, rows in sheets_in(data, MOST_CELLS).items():
        spelled = [[_spelled(cell) for cell in row] for row in rows]
        if kept := _without_titles(list(enumerate(map(",".join, spelled), 1))):
            maps[title] = [Line(number, spelled[number - 1]) for number, _ in kept]
    if len(maps) > 1:
        titles = ", ".join(map(repr, maps))
        raise InputError(f"Several sheets may hold a map: {titles}. Save one on its own.")
    lines = next(iter(maps.values()), [])
    width = max((len(line.cells) for line in lines), default=0)
    check_size(len(lines), width)
    if width == 1:  # Whole rows, pasted into the first column
        return _tiles(_split([(number, cells[0]) for number, cells in lines if cells]))
    return _tiles(
        [Line(number, [*cells, *[BLANK] * (width - len(cells))]) for number, cells in lines]
    )
