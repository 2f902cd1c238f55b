"""Tables in CSV and .xlsx files, as we write them and as spreadsheets save them again."""

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.importing.fitting import Found, places_of
from qlearnlab.runs.spelling import HEADINGS, parse, spell
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.world import World

SEPARATORS = ",;\t| "
MOST_TITLE_ROWS, MOST_WORKBOOK_CELLS = 100, 1_000_000

_NUMBER = r"[-+]?(?=[.,]?\d)(?:[1-9]\d{{0,2}}(?:{0}\d{{3}})+|\d*)(?:{1}\d*)?(?:[eE][-+]?\d+)?"
WITH_POINT, WITH_COMMA = (
    re.compile(_NUMBER.format(*marks), re.ASCII) for marks in ((",", "[.]"), ("[.]", ","))
)
TYPOGRAPHY = str.maketrans("−–", "--", " \xa0\u202f'’")  # Minus signs, and gaps between thousands

Row = tuple[int, list[str]]  # Its number in the file, and its cells


def read_csv(data: bytes, world: World) -> Found:
    if b"\0" in data:
        raise InputError("it is not UTF-8 text. Save it as CSV UTF-8.")
    try:
        for separator in SEPARATORS:
            if found := _with_header(_rows(data, separator), world, separator):
                return found
        for separator in SEPARATORS[1:] + ",":  # The comma is last, as it may be a decimal one.
            if found := _bare(_rows(data, separator), world, separator):
                return found
    except csv.Error as error:
        raise InputError(f"it is no CSV file ({error}).") from error
    raise _no_header(world)


def read_xlsx(data: bytes, world: World) -> Found:
    from qlearnlab.base.workbook import sheets_in

    for sheet in sheets_in(data, MOST_WORKBOOK_CELLS).values():
        rows = list(_filled(enumerate((list(map(_text, row)) for row in sheet), 1)))
        if found := _with_header(iter(rows), world) or _bare(iter(rows), world):
            return found
    raise _no_header(world)


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _rows(data: bytes, separator: str) -> Iterator[Row]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace", newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    return _filled((reader.line_num, cells) for cells in reader)


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    stripped = ((number, list(map(str.strip, cells))) for number, cells in rows)
    return (row for row in stripped if any(row[1]))


def _with_header(rows: Iterator[Row], world: World, separator: str = "") -> Found | None:
    """The table below the first row that names every action."""
    for _, header in itertools.islice(rows, MOST_TITLE_ROWS):
        if places := places_of(header, world):
            break
    else:
        return None
    names = ["_".join(name.lower().split()) for name in header]
    parts = _state_columns(names, places)
    numbers, keys, texts = [], [], []
    for number, cells in rows:
        cells += [""] * (len(header) - len(cells))
        values = [cells[place] for place in places]
        if any(cells[len(header) :]):
            raise InputError(f"line {number} has more cells than the header has.")
        if cells != header and not _is_footnote(cells):
            numbers.append(number)
            keys.append([cells[part] for part in parts] if len(parts) != 1 else cells[parts[0]])
            texts += values
    table = _numbers(texts, numbers, len(places), separator)
    if not parts:
        return Found(table)
    states, is_ours = list(map(_state, keys, numbers)), "best_action" in names
    return Found(table, states, keys=None if is_ours or parts[1:] else keys, is_whole=is_ours)  # type: ignore[arg-type]


def _is_footnote(cells: list[str]) -> bool:
    text, *more = filter(None, cells)
    return not more and isinstance(parse(text), str)


def _state_columns(names: list[str], actions: list[int]) -> list[int]:
    """The column called `state`; or else one for each part of a state; or else an unnamed index."""
    others = [at for at in range(len(names)) if at not in actions and names[at] not in HEADINGS[1:]]
    if named_state := [at for at in others if names[at] == "state"]:
        return named_state[:1]
    return [at for at in others if names[at]] or [at for at in others if at == actions[0] - 1]


def _state(key: str | list[str], number: int) -> Any:
    if isinstance(key, list):
        return tuple(_state(part, number) for part in key)
    if not key or "\ufffd" in key:
        cause = "is not UTF-8 text. Save the file as CSV UTF-8" if key else "is missing"
        raise InputError(f"the state on line {number} {cause}.")
    return parse(key)


def _bare(rows: Iterator[Row], world: World, separator: str = "") -> Found | None:
    """Numbers alone, as `np.savetxt` writes them."""
    width, numbers, texts = len(world.actions), [], []
    for number, cells in rows:
        cells = list(filter(None, cells))
        if len(cells) != width or not re.fullmatch(r"[-+\d.,eE]+", cells[0]):
            return None
        numbers.append(number)
        texts += cells
    return Found(_numbers(texts, numbers, width, separator)) if texts else None


def _numbers(cells: list[str], lines: Sequence[int], width: int, separator: str) -> np.ndarray:
    """One file has one decimal mark. A blank is NaN."""
    with contextlib.suppress(ValueError):
        return _floats(cells, width)
    texts = [cell.translate(TYPOGRAPHY) for cell in cells]

    def quoted(at: int) -> str:
        return f"{cells[at]!r:.40} on line {lines[at // width]}"

    not_point, not_comma = (_first_unlike(form, texts) for form in (WITH_POINT, WITH_COMMA))
    if not_point is not None and not_comma is not None:
        for at in (not_point, not_comma):
            if not (WITH_POINT.fullmatch(texts[at]) or WITH_COMMA.fullmatch(texts[at])):
                raise InputError(f"{quoted(at)} is not a number.")
        raise InputError(f"it mixes decimal marks: {quoted(not_comma)}, and {quoted(not_point)}.")
    comma = next((at for at, text in enumerate(texts) if "," in text), None)
    # Spreadsheets use semicolons just where the comma is taken for decimals.
    if comma is not None and not_point is None and not_comma is None and separator != ";":
        raise InputError(
            f"the comma in {quoted(comma)} may mark decimals or thousands. "
            "Save the numbers in the General format."
        )
    is_decimal = comma is not None and not_comma is None
    marks = str.maketrans(",", ".", ".") if is_decimal else str.maketrans("", "", ",")
    return _floats([text.translate(marks) for text in texts], width)


def _floats(texts: list[str], width: int) -> np.ndarray:
    return np.array([text or "nan" for text in texts], float).reshape(-1, width)


def _first_unlike(form: re.Pattern[str], texts: list[str]) -> int | None:
    return next((at for at, text in enumerate(texts) if text and not form.fullmatch(text)), None)


def _no_header(world: World) -> InputError:
    header = ", ".join(spell(plain(action)) for action in world.actions)
    return InputError(
        f"no row names each of {world.name}'s actions once. "
        f"A table for it has the columns state, {header:.200}."
    )
