"""The rows of CSV and .xlsx files, as people save them.

This knows about separators, title rows, blank rows, footnotes and decimal commas. What the columns
mean is for its callers to say.
"""

import contextlib
import csv
import functools
import io
import itertools
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.spelling import parse

SEPARATORS = ";\t|, "  # A comma or a space may also stand inside a cell, so they come last.
MOST_TITLE_ROWS, MOST_WORKBOOK_CELLS = 100, 1_000_000

_NUMBER = r"[-+]?(?=[.,]?\d)(?:[1-9]\d{{0,2}}(?:{0}\d{{3}})+|\d*)(?:{1}\d*)?(?:[eE][-+]?\d+)?"
WITH_POINT, WITH_COMMA = (
    re.compile(_NUMBER.format(*marks) + "|(?i:[-+]?inf(?:inity)?|nan)", re.ASCII)
    for marks in ((",", "[.]"), ("[.]", ","))
)
TYPOGRAPHY = str.maketrans("−–", "--", " \xa0\u202f'’")  # Minus signs, and gaps between thousands


class Row(NamedTuple):
    line: int
    cells: list[str]  # Stripped of spaces, and with no blank ones at the end


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook, or a text file split at one separator."""

    read: Callable[[], Iterable[tuple[int, list[str]]]]
    separator: str = ""
    unit: str = "line"  # What messages call a row

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank."""
        for line, raw in self.read():
            if cells := _stripped(raw):
                yield Row(line, cells)

    @functools.cached_property
    def top(self) -> list[Row]:
        """The first rows. The table starts among them, perhaps under some titles."""
        return list(itertools.islice(self.rows(), MOST_TITLE_ROWS))

    def headers(self) -> Iterator[Row]:
        """The rows that could be the header."""
        for row, below in itertools.zip_longest(self.top, self.top[1:]):
            # Split at its spaces, any title is a row of words.
            if self.separator != " " or (below and len(below.cells) == len(row.cells)):
                yield row

    def below(self, header: Row) -> Iterator[Row]:
        """The rows under a header, each as wide as it. Footnotes and its repeats are left out."""
        for line, raw in self.read():
            if line > header.line and (cells := self._fitted(header, line, raw)):
                yield Row(line, cells)

    def columns(
        self, header: Row, places: Sequence[int], most_rows: int
    ) -> tuple[list[int], list[list[str]]]:
        """The lines that `below` gives, and two or more of their columns, perhaps not stripped.

        It is several times quicker, since it tidies only rows that look unusual in the first one.
        """
        first, width, pick = places[0], len(header.cells), operator.itemgetter(*places)
        unusual = ("", header.cells[first])
        lines: list[int] = []
        picked: list[str] = []
        for line, cells in itertools.dropwhile(lambda row: row[0] <= header.line, self.read()):
            is_usual = len(cells) == width and cells[first].strip() not in unusual
            if is_usual or (cells := self._fitted(header, line, cells)):
                lines.append(line)
                picked += pick(cells)
                if len(lines) > most_rows:
                    raise InputError(f"it is too large: the limit is {most_rows:,} rows.")
        return lines, [picked[at :: len(places)] for at in range(len(places))]

    def _fitted(self, header: Row, line: int, raw: list[str]) -> list[str]:
        """A row's cells, as many as the header's; or none, if it holds no data."""
        cells, width = _stripped(raw), len(header.cells)
        if not cells or cells == header.cells or _is_footnote(cells):
            return []
        if len(raw) > width and self.separator:
            cells = _with_brackets_joined(cells, self.separator)
        if len(cells) > width:
            raise InputError(f"line {line} has more cells than the lines above it.")
        return cells + [""] * (width - len(cells))

    def numbers(self, cells: Sequence[str], lines: Sequence[int]) -> np.ndarray:
        """Cells as numbers, given equally many from each of `lines`. A blank is NaN."""
        with contextlib.suppress(ValueError):
            return _floats(cells)
        texts = [cell.translate(TYPOGRAPHY) for cell in cells]

        def quoted(at: int) -> str:
            return f"{cells[at]!r:.40} on {self.unit} {lines[at * len(lines) // len(cells)]}"

        # One file has one decimal mark.
        not_point, not_comma = (_first_unlike(form, texts) for form in (WITH_POINT, WITH_COMMA))
        if not_point is not None and not_comma is not None:
            for at in (not_point, not_comma):
                if not is_number(texts[at]):
                    raise InputError(f"{quoted(at)} is not a number.")
            raise InputError(
                f"it mixes decimal marks: {quoted(not_comma)}, and {quoted(not_point)}."
            )
        comma = next((at for at, text in enumerate(texts) if "," in text), None)
        # Spreadsheets use semicolons just where the comma is taken for decimals.
        if comma is not None and not_point is None and not_comma is None and self.separator != ";":
            raise InputError(
                f"the comma in {quoted(comma)} may mark decimals or thousands. "
                "Save the numbers in the General format."
            )
        is_decimal = comma is not None and not_comma is None
        marks = str.maketrans(",", ".", ".") if is_decimal else str.maketrans("", "", ",")
        return _floats([text.translate(marks) for text in texts])


def read_sheets(data: bytes, suffix: str) -> list[Sheet]:
    """The ways to read a file: each sheet of an .xlsx, or else the text with each separator."""
    if suffix == ".xlsx":
        from qlearnlab.base.workbook import sheets_in

        sheets = sheets_in(data, MOST_WORKBOOK_CELLS).values()
        return [Sheet(functools.partial(_workbook_rows, rows)) for rows in sheets]
    if b"\0" in data:
        raise InputError("it is not UTF-8 text. Save it as CSV UTF-8.")
    return [Sheet(functools.partial(_text_rows, data, each), each) for each in SEPARATORS]


def is_number(cell: str) -> bool:
    """Whether it is one with a decimal point or a decimal comma."""
    text = cell.translate(TYPOGRAPHY)
    return not text.endswith(",") and bool(WITH_POINT.fullmatch(text) or WITH_COMMA.fullmatch(text))


def is_word(cell: str) -> bool:
    """Whether it is text, as in a title or a header, and not data such as 0.5 or (1, 2)."""
    return not is_number(cell) and isinstance(parse(cell), str)


def heading(cell: str) -> str:
    """A column's name in one form, so that `Best Action` is `best_action`."""
    return "_".join(cell.lower().replace("-", " ").split())


def _workbook_rows(rows: list[tuple[Any, ...]]) -> Iterator[tuple[int, list[str]]]:
    return enumerate((["" if cell is None else str(cell) for cell in row] for row in rows), 1)


def _text_rows(data: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace", newline="")
    lines = (line.removeprefix("# ") for line in text)  # As np.savetxt starts a header
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"it is no CSV file ({error}).") from error


def _stripped(raw: list[str]) -> list[str]:
    cells = list(map(str.strip, raw))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _with_brackets_joined(cells: list[str], separator: str) -> list[str]:
    """A program that prints (1, 2) without quotes has it split in two."""
    joined: list[str] = []
    depth = 0
    for cell in cells:
        joined.append(joined.pop() + separator + cell if depth > 0 else cell)
        depth += cell.count("(") + cell.count("[") - cell.count(")") - cell.count("]")
    return cells if depth else joined


def _is_footnote(cells: list[str]) -> bool:
    """One cell of words, alone in its row."""
    return not any(cells[:-1]) and is_word(cells[-1])


def _floats(texts: Sequence[str]) -> np.ndarray:
    return np.array([text or "nan" for text in texts], float)


def _first_unlike(form: re.Pattern[str], texts: list[str]) -> int | None:
    return next((at for at, text in enumerate(texts) if text and not form.fullmatch(text)), None)
