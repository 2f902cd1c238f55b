"""From a map as someone gave it to a layout with a start and a goal, and back to options."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from qlearnlab.base.files import typed_path
from qlearnlab.errors import InputError
from qlearnlab.worlds.grids import thin_walls
from qlearnlab.worlds.grids.formats import MOST_BYTES, read_map, read_rows, read_text
from qlearnlab.worlds.grids.layout import Layout, Tiles
from qlearnlab.worlds.grids.marks import Marks

Place = tuple[int, int]


def layout_of(source: Any, marks: Marks | None, start: Place | None, goal: Place | None) -> Layout:
    """`source` is a path, text of several lines, or a list of rows. Only a path reads a file."""
    layout = _read(source, marks or {})
    whole = marks_of(layout.rows)
    cells = whole[1::2, 1::2] if layout.thin_walls else whole  # A view: it changes `whole`.
    for mark, place in (("S", start), ("G", goal)):
        if place is not None:
            cells[cells == mark] = "."
    has_prize = any(prize >= 0 for prize in layout.prizes.values())
    for name, mark, place in (("start", "S", start), ("goal", "G", goal)):
        if place is not None:
            _check_free(cells, name, place)
            cells[place] = mark
        elif mark not in cells and not (name == "goal" and has_prize):
            raise InputError(
                f"The map has no {name}. Mark a cell {mark}, or give {name}=(row, column), "
                f"counted from 0 at the top left (--{name} ROW,COLUMN on the command line). "
                f'If it has another mark, such as F, give marks={{"F": "{name}"}}.'
            )
    starts = [tuple(place) for place in np.argwhere(cells == "S")[:2].tolist()]
    if len(starts) > 1:
        raise InputError(f"The map has a start at {starts[0]} and another at {starts[1]}.")
    return layout._replace(rows=tuple(whole.view(f"U{whole.shape[1]}").ravel().tolist()))


def options_of(layout: Layout) -> dict[str, Any]:
    """The options that give this layout again, with no file."""
    rows = thin_walls.drawn(layout.rows) if layout.thin_walls else list(layout.rows)
    return {"map": rows, "marks": layout.prizes} if layout.prizes else {"map": rows}


def marks_of(tiles: Tiles) -> np.ndarray:
    """The tiles as a 2-D array of letters."""
    return np.array(tiles).view("U1").reshape(len(tiles), -1)


def _read(source: Any, marks: Marks) -> Layout:
    if isinstance(source, str) and "\n" in source:
        return read_text(source, marks)
    if isinstance(source, str | os.PathLike):
        return read_map(_contents(source), Path(source).name, marks)
    if isinstance(source, list | tuple) or (isinstance(source, np.ndarray) and source.ndim):
        return read_rows(source, marks)
    raise InputError(f"A map is a file's path or a list of rows, not {repr(source)[:60]}.")


def _contents(path: Any) -> bytes:
    try:
        with typed_path(path).open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the map {path}: {reason}.") from error


def _check_free(marks: np.ndarray, name: str, place: Place) -> None:
    rows, columns = marks.shape
    if place[0] >= rows or place[1] >= columns:
        raise InputError(
            f"The {name} {place} is outside the map, whose cells run from (0, 0) to "
            f"({rows - 1}, {columns - 1}), as (row, column)."
        )
    if marks[place] != ".":
        names = {"#": "a wall", "H": "a hole", "S": "the start", "G": "the goal"}
        what = names.get(marks[place], "an exit")
        raise InputError(f"The {name} {place} is on {what}. Choose a free cell.")
