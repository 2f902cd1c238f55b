"""Typed maps and CSV: where the rows are, and where each cell begins and ends."""

import csv
import re
from collections import Counter

from qlearnlab.errors import InputError
from qlearnlab.worlds.grids import spaces, thin_walls
from qlearnlab.worlds.grids.layout import (
    MOST_SIDE,
    Layout,
    Line,
    Numbered,
    check_size,
    read_cells,
)
from qlearnlab.worlds.grids.marks import BLANK, COMMON, USUAL, Marks, legend_of

SEPARATORS = ",;\t|"
SIZE = re.compile(r"\s*(\d{1,5})[ ,]+(\d{1,5})\s*")
# A no-break space, and the sign that asks for an emoji in colour
INVISIBLE = str.maketrans({"\xa0": " ", "\ufe0f": None})


def numbered(text: str, first: int = 1) -> Numbered:
    if max(text.count("\n"), text.count("\r")) > 4 * MOST_SIDE:
        check_size(MOST_SIDE + 1, 0)
    return list(enumerate(re.split(r"\r\n?|\n", text.translate(INVISIBLE).rstrip("\r\n")), first))


def read_lines(whole: Numbered, given: Marks) -> Layout:
    """Cells lie between drawn walls, separators or spaces, or else are single characters."""
    lines = _without_size(without_titles(whole, given), given)
    filled = [(number, line) for number, line in lines if line.strip(BLANK)]
    if thin_walls.is_drawn([line for _, line in filled], given):
        return thin_walls.read(filled, given)
    if separator := _separator(filled, given):
        check_size(len(filled), max(line.count(separator) for _, line in filled))
        return read_cells([Line(at, _fields(line, separator)) for at, line in filled], given)

    lines = [(number, _unquoted(line)) for number, line in lines]
    filled = [(number, line.strip()) for number, line in lines if line.strip()]
    if words := spaces.as_separators(filled, given):
        return read_cells(words, given)
    check_size(len(filled), max((len(line) for _, line in filled), default=0))
    legend = legend_of(Counter("".join(line for _, line in filled)), given)
    if BLANK in legend and filled:
        return read_cells(spaces.as_cells(lines, whole, legend, given), given, crop=False)
    return read_cells([Line(*each) for each in filled], given)


def without_titles(lines: Numbered, given: Marks) -> Numbered:
    """The lines, without any titles and empty lines above and below the map."""
    top, bottom = 0, len(lines)
    while top < bottom and _is_title_or_blank(lines[top][1], given):
        top += 1
    while top < bottom and _is_title_or_blank(lines[bottom - 1][1], given):
        bottom -= 1
    return lines[top:bottom]


def _is_title_or_blank(line: str, given: Marks) -> bool:
    """A title is mostly varied letters that are no marks, and no cell of it is a mark. A row with
    a mistake in it, or with marks that we do not know, must never pass for one."""
    if line.startswith("```") or all(each in SEPARATORS + ' "' for each in set(line)):
        return given.keys().isdisjoint(set(line) - {BLANK})

    def is_mark(text: str) -> bool:
        return text in given or text.upper() in USUAL

    text = line[:1000]
    foreign = Counter(each.upper() for each in text if each.isalpha() and not is_mark(each))
    is_varied = 2 * max(foreign.values(), default=0) <= foreign.total()
    is_wordy = is_varied and foreign.total() > sum(map(is_mark, text))
    cells = [cell.strip(' "') for cell in re.split(f"[{SEPARATORS}]", text)]
    return is_wordy and not foreign.keys() <= COMMON and not any(map(is_mark, cells))


def _without_size(lines: Numbered, given: Marks) -> Numbered:
    """Contests put the height and the width on the first line."""
    if len(lines) < 2 or not (size := SIZE.fullmatch(lines[0][1])):
        return lines
    if set(size.groups()) <= {*USUAL, *given}:  # It is a row like the others.
        return lines
    rest = without_titles(lines[1:], given)
    rows = [line.strip() for _, line in rest if line.strip()] or [""]
    cells = len(rows[0].replace(",", " ").split(maxsplit=MOST_SIDE))
    shapes = [sorted((len(rows), width)) for width in (cells, max(map(len, rows)))]
    return rest if sorted(map(int, size.groups())) in shapes else lines


def _separator(lines: Numbered, given: Marks) -> str | None:
    """The one that most lines hold."""
    holding = Counter(
        each
        for _, line in lines
        for each in SEPARATORS
        if each in line.strip() and each not in given
    )
    best = max(SEPARATORS, key=holding.__getitem__)
    return best if 2 * holding[best] > len(lines) else None


def _fields(line: str, separator: str) -> list[str]:
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"This is not a CSV file: {error}.") from error
    return [field.strip() or BLANK for field in fields]


def _unquoted(line: str) -> str:
    return line.strip().strip('"') if line.lstrip().startswith('"') else line
