"""Reading a Q-table from a sheet, in wide or long form, once its columns are found."""

from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.importing.parsed_table import ParsedTable, from_rows
from qlearnlab.runs.sheets import Row, Sheet, heading
from qlearnlab.runs.spelling import HEADINGS, parse


def read_wide(sheet: Sheet, header: Row, places: list[int]) -> ParsedTable:
    """A row for each state, and a column for each action."""
    names, places = list(map(heading, header.cells)), sorted(places)
    found = read_values(sheet, header, _state_columns(names, places), places)
    found.actions = [header.cells[place] for place in places]
    if "best_action" in names:  # As in our own exports
        found.keys, found.is_whole = None, True
        best = [row.cells[names.index("best_action")] for row in sheet.below(header)]
        found.masks = _best_is_not_highest(found, best) or None
    return found


def _best_is_not_highest(found: ParsedTable, best_actions: list[str]) -> bool:
    """A best action that is not the highest shows that the highest is forbidden."""
    columns = {name: column for column, name in enumerate(found.actions or [])}
    rows = [row for row, name in enumerate(best_actions) if name in columns]
    chosen = found.values[rows, [columns[best_actions[row]] for row in rows]]
    return not np.allclose(chosen, np.fmax.reduce(found.values[rows], axis=1), equal_nan=True)


def read_long(sheet: Sheet, header: Row, action: int, value: int) -> ParsedTable:
    """A row for each pair of a state and an action."""
    parts = _state_columns(list(map(heading, header.cells)), sorted([action, value]))
    pairs = read_values(sheet, header, parts, [value])
    if not pairs.states:
        raise InputError("it holds no states.")
    rows: dict[Any, dict[str, float]] = {}
    for state, (line, cells), number in zip(pairs.states, sheet.below(header), pairs.values.flat):
        if not cells[action]:
            raise InputError(f"the action on line {line} is missing.")
        if cells[action] in rows.setdefault(state, {}):
            raise InputError(f"line {line} repeats the state and action of an earlier line.")
        rows[state][cells[action]] = number
    keys = list(dict(zip(pairs.states, pairs.keys)).values()) if pairs.keys else None
    return from_rows(list(rows), list(rows.values()), keys)


def read_values(sheet: Sheet, header: Row, parts: list[int], places: list[int]) -> ParsedTable:
    """The numbers in the columns `places`, for the states in the columns `parts`."""
    lines, keys, texts = [], [], []
    for line, cells in sheet.below(header):
        lines.append(line)
        keys += [cells[part] for part in parts]
        texts += [cells[place] for place in places]
    values = sheet.numbers(texts, lines).reshape(-1, len(places))
    if not parts:
        return ParsedTable(values)
    if len(parts) == 1:
        return ParsedTable(values, list(map(_state, keys, lines)), keys=keys)
    columns = (map(_state, keys[at :: len(parts)], lines) for at in range(len(parts)))
    return ParsedTable(values, list(zip(*columns)))


def _state_columns(names: list[str], taken: list[int]) -> list[int]:
    """The column called `state`; or else one for each part of a state; or else an unnamed index."""
    others = [at for at in range(len(names)) if at not in taken and names[at] not in HEADINGS[1:]]
    if named_state := [at for at in others if names[at] == "state"]:
        return named_state[:1]
    return [at for at in others if names[at]] or [at for at in others if at == taken[0] - 1]


def _state(key: str, line: int) -> Any:
    if not key or "\ufffd" in key:
        cause = "is not UTF-8 text. Save the file as CSV UTF-8" if key else "is missing"
        raise InputError(f"the state on line {line} {cause}.")
    return parse(key)
