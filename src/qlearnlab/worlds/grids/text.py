"""Typed maps and CSV: where the rows are, and where each cell begins and ends."""

import csv
import re
from collections import Counter

from qlearnlab.errors import InputError
from qlearnlab.worlds.grids import thin_walls
from qlearnlab.worlds.grids.layout import (
    MOST_SIDE,
    Layout,
    Line,
    check_size,
    count_marks,
    read_cells,
)
from qlearnlab.worlds.grids.marks import BLANK, COMMON, NUMBER, USUAL, Marks, as_option, legend_of

SEPARATORS = ",;\t|"
SIZE = re.compile(r"\s*(\d{1,5})[ ,]+(\d{1,5})\s*")
# A no-break space, and the sign that asks for an emoji in colour
INVISIBLE = str.maketrans({"\xa0": " ", "\ufe0f": None})

Numbered = list[tuple[int, str]]  # Lines of text, each after its number in the file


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
    if words := _words(filled, given):
        return read_cells(words, given)
    check_size(len(filled), max((len(line) for _, line in filled), default=0))
    legend = legend_of(Counter("".join(line for _, line in filled)), given)
    if BLANK in legend and filled:
        return read_cells(_with_spaces(lines, whole, legend, given), given, crop=False)
    return read_cells([Line(*each) for each in filled], given)


def without_titles(lines: Numbered, given: Marks) -> Numbered:
    """Less any words and empty lines above and below the map."""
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
    rest = without_titles(lines[1:], given)
    rows = [line.strip() for _, line in rest if line.strip()] or [""]
    cells = len(rows[0].replace(",", " ").split(maxsplit=MOST_SIDE))
    if cells == 2 and set(size.groups()) <= {*USUAL, *given}:  # It is a row like the others.
        return lines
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
        raise InputError(f"This is no CSV file: {error}.") from error
    return [field.strip() or BLANK for field in fields]


def _unquoted(line: str) -> str:
    return line.strip().strip('"') if line.lstrip().startswith('"') else line


def _words(lines: Numbered, given: Marks) -> list[Line]:
    """The cells, if spaces only separate them. Then some other mark must be the floor."""
    words = [Line(number, line.split(maxsplit=MOST_SIDE)) for number, line in lines]
    check_size(len(words), max((len(line.cells) for line in words), default=0))
    counts = count_marks(words)
    if BLANK in given or not all(len(w) == 1 or w in given or NUMBER.fullmatch(w) for w in counts):
        return []
    legend, widths = legend_of(counts, given), {len(line.cells) for line in words}
    if BLANK in legend:  # No mark is floor, unless it is one that we do not know.
        return words if counts.keys() - legend.keys() and len(widths) == 1 != max(widths) else []

    gaps = set(re.findall(" +", lines[0][1]))
    if len(gaps) > 1 and len(widths) == 1 and all(len(word) == 1 for word in counts):
        columns = {tuple(word.start() for word in re.finditer(r"\S", line)) for _, line in lines}
        if len(columns) == 1:
            raise _ambiguous("The spaces may be floor, or only separate the marks", given)
    return words


def _with_spaces(lines: Numbered, whole: Numbered, legend: Marks, given: Marks) -> list[Line]:
    """The rows of a map in which a space is a cell."""
    indent = min((line.removesuffix(line.lstrip()) for _, line in lines if line.strip()), key=len)
    rows = [(number, line.removeprefix(indent).rstrip()) for number, line in lines]
    filled = [(number, row) for number, row in rows if row]
    texts = [row for _, row in filled]
    width = max(map(len, texts))
    check_size(len(filled), width)

    # Marks in every other column only, as in "# # #"
    spread = not any(row[1::2].strip() for row in texts)
    if spread and BLANK not in given and any(re.search(r"\S \S", row) for row in texts):
        if not _is_walled([row[::2] for row in texts], legend):
            raise _ambiguous("The spaces may be floor, or only separate the marks", given)
        return [Line(number, row[::2]) for number, row in filled]
    if _is_walled(texts, legend):
        return [Line(*each) for each in filled]

    # Lines that are all of one length may have been padded on purpose.
    padded = sorted({*lines, *(each for each in whole if not each[1].strip())})
    lengths = {len(line) for _, line in padded}
    if len(lengths) == 1 and (len(padded), *lengths) != (len(lines), width):
        if BLANK not in given:
            raise _ambiguous("The spaces around the map may be floor, or a margin", given)
        return [Line(*each) for each in padded]

    empty = [
        number for number, line in lines if len(line) < len(indent) + width and not line.strip()
    ]
    if empty == [number for number, _ in lines[1::2]] and len(empty) > 1:  # Double spacing
        rows = filled
    elif empty and BLANK not in given:
        raise _ambiguous(f"Line {empty[0]} may be a row of floor, or only an empty line", given)
    if BLANK not in given and not any(BLANK in row for row in texts) and len(rows) == len(filled):
        return [Line(*each) for each in rows]
    check_size(len(rows), width)
    return [Line(number, row.ljust(width)) for number, row in rows]  # Editors trim a line's end.


def _is_walled(rows: list[str], legend: Marks) -> bool:
    """Whether walls close the map on all sides, so that nothing outside them matters."""
    border = {*rows[0], *rows[-1], *(row[0] + row[-1] for row in rows)}
    is_wall = (legend.get(mark) == "wall" for marks in border for mark in marks)
    return len(set(map(len, rows))) == 1 and all(is_wall)


def _ambiguous(doubt: str, given: Marks) -> InputError:
    option = as_option({**given, BLANK: "floor"})
    return InputError(
        f"{doubt}. If every space is a cell of floor, give {option}. "
        "If not, write a dot for each cell of floor, and at most one space between marks."
    )
