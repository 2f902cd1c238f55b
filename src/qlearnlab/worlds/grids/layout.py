"""From rows of marks, in whatever file they came, to a map in our own marks."""

import itertools
import statistics
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from qlearnlab.errors import InputError
from qlearnlab.worlds.grids.marks import BLANK, TILES, Marks, as_option, guess, legend_of

MOST_CELLS, MOST_SIDE = 2_000_000, 10_000

Tiles = tuple[str, ...]
Numbered = list[tuple[int, str]]  # Lines of text, each after its number in the file


class Line(NamedTuple):
    number: int  # In the file, from 1
    cells: Sequence[str]


class Layout(NamedTuple):
    rows: Tiles  # Of . # S G H, and the letters in `prizes`
    prizes: dict[str, float]
    thin_walls: bool = False  # If so, odd rows and columns hold the cells, and the rest the walls.


def check_size(rows: int, columns: int) -> None:
    if max(rows, columns) > MOST_SIDE or rows * columns > MOST_CELLS:
        raise InputError(
            f"The map is too large: the limit is {MOST_CELLS:,} cells, and {MOST_SIDE:,} a side."
        )


def spelled(cell: Any) -> str:
    """A cell of a table or an array, as a mark."""
    if isinstance(cell, bytes):  # As in FrozenLake's `desc`
        cell = cell.decode(errors="replace")
    return BLANK if cell is None else str(cell).strip() or BLANK


def count_marks(lines: Iterable[Line]) -> Counter[str]:
    return Counter(itertools.chain.from_iterable(line.cells for line in lines))


def read_cells(lines: list[Line], given: Marks, crop: bool = True) -> Layout:
    """With `crop`, the map is the smallest rectangle around the marks."""
    counts = count_marks(lines)
    if counts.keys() <= {BLANK}:
        raise InputError("The map is empty: it has no row of marks such as S..#G.")
    legend = legend_of(counts, given)
    if BLANK in counts and (crop or BLANK not in legend):
        lines = _cropped(lines, keep_blanks=BLANK in legend)
    return translated(lines, legend, given)


def translated(lines: list[Line], legend: Marks, given: Marks) -> Layout:
    widths = [len(line.cells) for line in lines]
    width = statistics.mode(widths)
    check_size(len(lines), width)
    for row, (number, cells) in enumerate(lines):
        if not legend.keys() >= set(cells):
            raise _unknown_mark(lines, row, legend, given)
        if len(cells) != width:
            raise InputError(
                f"Row {row} (line {number}) is ragged: it has {len(cells)} cells, "
                f"and row {widths.index(width)} has {width}."
            )
    tiles, prizes = _tiles_for(legend)
    return Layout(tuple("".join(map(tiles.__getitem__, line.cells)) for line in lines), prizes)


def _cropped(lines: list[Line], keep_blanks: bool) -> list[Line]:
    """Remove the margins. Unless blanks have a meaning, each row ends at its last mark."""
    filled = [line for line in lines if _margin(line.cells) < len(line.cells)]
    left = min(_margin(cells) for _, cells in filled)
    ends = [len(cells) - _margin(cells[::-1]) for _, cells in filled]
    if keep_blanks:
        right = max(ends)
        return [Line(number, cells[left:right]) for number, cells in lines]
    return [Line(number, cells[left:end]) for (number, cells), end in zip(filled, ends)]


def _margin(cells: Sequence[str]) -> int:
    return next((at for at, cell in enumerate(cells) if cell != BLANK), len(cells))


def _tiles_for(legend: Marks) -> tuple[dict[str, str], dict[str, float]]:
    """Each mark's tile, and each prize by its tile. A prize keeps its own letter where it can."""
    tiles, prizes = {}, {}
    letters = [letter for letter in string.ascii_letters if letter not in TILES.values()]
    spare = (letter for letter in letters if letter not in legend)
    renamed: dict[float, str] = {}
    for mark, meaning in legend.items():
        if isinstance(meaning, str):
            tiles[mark] = TILES[meaning]
            continue
        if mark not in letters and meaning not in renamed:
            renamed[meaning] = next(spare)
        tiles[mark] = mark if mark in letters else renamed[meaning]
        prizes[tiles[mark]] = meaning
    return tiles, prizes


def _unknown_mark(lines: list[Line], row: int, legend: Marks, given: Marks) -> InputError:
    number, cells = lines[row]
    column, mark = next((at, cell) for at, cell in enumerate(cells) if cell not in legend)
    what = "A blank cell" if mark == BLANK else f"Unknown mark {mark[:20]!r}"
    return InputError(
        f"{what} at row {row}, column {column} (line {number}). "
        f"Say what each mark means: {', '.join(TILES)}, or a number for an exit's prize. "
        f"Check this guess, and try it: {as_option(guess(count_marks(lines), legend, given))}."
    )
