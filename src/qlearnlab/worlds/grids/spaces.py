"""Spaces in a typed map may separate its cells, be its floor, or be a margin around it."""

import re

from qlearnlab.errors import InputError
from qlearnlab.worlds.grids.layout import MOST_SIDE, Line, Numbered, check_size, count_marks
from qlearnlab.worlds.grids.marks import BLANK, NUMBER, Marks, as_option, legend_of

FLOOR_OR_SEPARATOR = "The spaces may be floor, or only separate the marks"


def as_separators(lines: Numbered, given: Marks) -> list[Line]:
    """The cells between the spaces, or no lines at all if the spaces are more than separators."""
    words = [Line(number, line.split(maxsplit=MOST_SIDE)) for number, line in lines]
    widths = {len(line.cells) for line in words}
    check_size(len(words), max(widths, default=0))
    counts = count_marks(words)
    is_mark = (len(word) == 1 or word in given or NUMBER.fullmatch(word) for word in counts)
    if BLANK in given or not all(is_mark):
        return []
    legend = legend_of(counts, given)
    if BLANK in legend:  # No mark is floor, unless it is one that we do not know.
        is_table = len(widths) == 1 and widths != {1}
        return words if is_table and counts.keys() - legend.keys() else []

    has_uneven_gaps = len(set(re.findall(" +", lines[0][1]))) > 1
    if has_uneven_gaps and all(len(word) == 1 for word in counts):
        shapes = {re.sub(r"\S", "#", line) for _, line in lines}
        if len(shapes) == 1:  # The gaps line up, so they are not typing errors.
            raise _ambiguous(FLOOR_OR_SEPARATOR, given)
    return words


def as_cells(lines: Numbered, whole: Numbered, legend: Marks, given: Marks) -> list[Line]:
    """The rows of a map in which a space is a cell. `whole` has the lines around the map too."""
    indent = min((line.removesuffix(line.lstrip()) for _, line in lines if line.strip()), key=len)
    rows = [(number, line.removeprefix(indent).rstrip()) for number, line in lines]
    filled = [Line(number, row) for number, row in rows if row]
    texts = [row for _, row in rows if row]
    width = max(map(len, texts))
    check_size(len(filled), width)

    if BLANK not in given and _is_spread_out(texts):
        if not _is_walled([row[::2] for row in texts], legend):
            raise _ambiguous(FLOOR_OR_SEPARATOR, given)
        return [Line(number, row[::2]) for number, row in filled]
    if _is_walled(texts, legend):
        return filled

    # Lines that all have one length may have been padded on purpose.
    padded = sorted({*lines, *(each for each in whole if each[1].isspace())})
    if len(lengths := {len(line) for _, line in padded}) == 1:
        if BLANK in given:
            return [Line(*each) for each in padded]
        # A margin at the side matters only if a route can go out there and come in again.
        columns = [0] * bool(indent) + [width - 1] * (lengths != {len(indent) + width})
        gaps = [legend.get(row[at : at + 1]) != "wall" for at in columns for _, row in rows]
        if len(padded) > len(lines) or sum(gaps) > 1:
            raise _ambiguous("The spaces around the map may be floor, or a margin", given)

    empty = [at for at, line in lines if not line.strip() and len(line) < len(indent) + width]
    if len(empty) > 1 and empty == [number for number, _ in lines[1::2]]:  # Double spacing
        rows = rows[::2]
    elif empty and BLANK not in given:
        raise _ambiguous(f"Line {empty[0]} may be a row of floor, or only an empty line", given)
    check_size(len(rows), width)
    # Editors trim the spaces from a line's end. But a map with no spaces at all is just ragged.
    has_spaces = BLANK in given or any(BLANK in row or not row for _, row in rows)
    return [Line(number, row.ljust(width) if has_spaces else row) for number, row in rows]


def _is_spread_out(rows: list[str]) -> bool:
    """Whether marks stand in every other column only, as in "# # #"."""
    has_odd_column = any(row[1::2].strip() for row in rows)
    return not has_odd_column and any(re.search(r"\S \S", row) for row in rows)


def _is_walled(rows: list[str], legend: Marks) -> bool:
    """Whether walls close the map on all sides, so that nothing outside them matters."""
    border = set(rows[0] + rows[-1] + "".join(row[0] + row[-1] for row in rows))
    return len(set(map(len, rows))) == 1 and all(legend.get(mark) == "wall" for mark in border)


def _ambiguous(doubt: str, given: Marks) -> InputError:
    option = as_option({**given, BLANK: "floor"})
    return InputError(
        f"{doubt}. If every space is a cell of floor, give {option}. "
        "If not, write a dot for each cell of floor, and at most one space between marks."
    )
