"""Reading a map from a file, from text, or from a list of rows."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from qlearnlab.errors import InputError
from qlearnlab.worlds.grids.layout import (
    Layout,
    Line,
    check_size,
    read_cells,
    spelled,
    translated,
)
from qlearnlab.worlds.grids.marks import Marks
from qlearnlab.worlds.grids.text import numbered, read_lines

SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".map", ".lay")
MOST_BYTES = 32 * 10**6

# There G is ground, S swamp, O out of bounds, T trees and W water.
MOVING_AI_MARKS = dict.fromkeys(".GS", "floor") | dict.fromkeys("@OTW", "wall")
MOVING_AI_HEADER = re.compile(
    r"\s*type[ \t]+\w+\s+height\s+(\d{1,9})\s+width\s+(\d{1,9})\s+map\b", re.IGNORECASE
)


def read_map(data: bytes, name: str, marks: Marks | None = None) -> Layout:
    """The map in a file's contents. It may still lack a start or a goal."""
    try:
        if len(data) > MOST_BYTES:
            raise InputError(f"The file is too large: the limit is {MOST_BYTES // 10**6} MB.")
        if PurePath(name).suffix.lower() == ".xlsx" or data.startswith(b"PK\3\4"):
            from qlearnlab.worlds.grids.spreadsheets import read_workbook  # Slow to import

            return read_workbook(data, marks or {})
        if b"\0" in data:
            raise InputError("This is not UTF-8 text. Save the map as UTF-8 text, CSV or .xlsx.")
        return read_text(data.decode("utf-8-sig", errors="replace"), marks or {})
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__


def read_text(text: str, marks: Marks) -> Layout:
    if header := MOVING_AI_HEADER.match(text):
        return _read_moving_ai(text, header, marks)
    return read_lines(numbered(text), marks)


def read_rows(rows: Any, marks: Marks) -> Layout:
    """Each row is text, or a list of marks."""
    check_size(len(rows), 0)
    if all(isinstance(row, str) for row in rows):
        # The rows of `file.readlines()` have their own line ends.
        return read_lines(numbered("\n".join(row.rstrip("\r\n") for row in rows)), marks)
    lines = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Iterable) or getattr(row, "ndim", 1) != 1:
            raise InputError(
                f"Row {number - 1} of the map is {repr(row)[:20]}, not a row of marks."
            )
        lines.append(Line(number, [spelled(cell) for cell in row]))
        check_size(number, len(lines[-1].cells))
    return read_cells(lines, marks, crop=False)


def _read_moving_ai(text: str, header: re.Match[str], given: Marks) -> Layout:
    height, width = map(int, header.groups())
    check_size(height, width)
    body = numbered(text[header.end() :], first=len(header.group().splitlines()))
    lines = [Line(number, line.strip()) for number, line in body if line.strip()]
    used = sorted(set().union(*(line.cells for line in lines)))
    meanings = {mark: given.get(mark, MOVING_AI_MARKS.get(mark.upper())) for mark in used}
    legend = {mark: meaning for mark, meaning in meanings.items() if meaning is not None}
    layout = translated(lines, legend, given) if lines else Layout(("",), {})
    if (len(lines), len(layout.rows[0])) != (height, width) or not lines:
        raise InputError(
            f"The header says {height} rows of {width} cells, "
            f"but the map has {len(lines)} of {len(layout.rows[0])}."
        )
    return layout
