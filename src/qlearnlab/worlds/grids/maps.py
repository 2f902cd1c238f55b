"""From a map as someone gave it to its tiles: rows of . # S G H, with a start and a goal."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from qlearnlab.base.files import typed_path
from qlearnlab.errors import InputError
from qlearnlab.worlds.grids.formats import MOST_BYTES, read_map, read_rows, read_text

Tiles = tuple[str, ...]
Place = tuple[int, int]


def tiles_of(source: Any, start: Place | None = None, goal: Place | None = None) -> Tiles:
    """`source` is a path, text of several lines, or a list of rows. Only a path reads a file."""
    marks = marks_of(_read(source))
    for mark, place in (("S", start), ("G", goal)):
        if place is not None:
            marks[marks == mark] = "."
    for name, mark, place in (("start", "S", start), ("goal", "G", goal)):
        if place is not None:
            _check_free(marks, name, place)
            marks[place] = mark
        elif mark not in marks:
            raise InputError(
                f"The map has no {name}. Mark a cell {mark}, or give {name}=(row, column), "
                f"counted from 0 at the top left (--{name} ROW,COLUMN on the command line)."
            )
    starts = [tuple(place) for place in np.argwhere(marks == "S")[:2].tolist()]
    if len(starts) > 1:
        raise InputError(f"The map has a start at {starts[0]} and another at {starts[1]}.")
    return tuple(marks.view(f"U{marks.shape[1]}").ravel().tolist())


def marks_of(tiles: Tiles) -> np.ndarray:
    """The tiles as a 2-D array of letters."""
    return np.array(tiles).view("U1").reshape(len(tiles), -1)


def _read(source: Any) -> Tiles:
    if isinstance(source, str) and "\n" in source:
        return read_text(source)
    if isinstance(source, str | os.PathLike):
        return read_map(_contents(source), Path(source).name)
    if isinstance(source, list | tuple) or (isinstance(source, np.ndarray) and source.ndim):
        return read_rows(source)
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
        what = {"#": "a wall", "H": "a hole", "S": "the start", "G": "the goal"}[marks[place]]
        raise InputError(f"The {name} {place} is on {what}. Choose a free cell.")
