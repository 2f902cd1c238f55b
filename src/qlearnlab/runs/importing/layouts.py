"""Finding a Q-table in a CSV or .xlsx file: under a header, in long form, or as numbers alone."""

import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.importing.found import Found, from_rows
from qlearnlab.runs.importing.names import ActionNames
from qlearnlab.runs.sheets import Row, Sheet, heading, is_number, is_word
from qlearnlab.runs.spelling import HEADINGS, parse
from qlearnlab.worlds.world import World

ACTION = ("action", "a")
VALUE = ("value", "q", "q_value", "qvalue", "q_val", "action_value", "q(s,a)", "q(s,_a)")


def table_in(sheets: list[Sheet], world: World) -> Found:
    actions = ActionNames(world)
    for sheet in sheets:
        for header in sheet.headers():
            if found := _under_header(sheet, header, actions):
                return found
    # With no names to go by, the right sheet or separator is the one that shows most rows.
    rows, sheet = max(
        ((_rows_of_values(sheet, len(actions)), sheet) for sheet in sheets),
        key=lambda each: (len(each[0]), each[1].separator != ","),  # It may be a decimal comma.
        default=([], Sheet(list)),
    )
    if not rows:
        raise InputError(
            f"no row names each of {world.name}'s actions once, or has a number for each. "
            f"A table for it has the columns state, {actions}; or else state, action, value."
        )
    places = actions.places(rows[0].cells) or actions.numbered(rows[0].cells)
    if places and _numbers_are_header(sheet, rows[0], places, world):
        return _wide(sheet, rows[0], places)
    return _without_known_header(sheet, rows[0], actions)


def _under_header(sheet: Sheet, header: Row, actions: ActionNames) -> Found | None:
    names = list(map(heading, header.cells))
    if places := actions.places(header.cells) or actions.numbered(header.cells):
        has_words = not all(is_number(header.cells[place]) for place in places)
        if has_words or "state" in names:
            return _wide(sheet, header, places)
    if (action := _place_of(ACTION, names)) and (value := _place_of(VALUE, names)):
        return _long(sheet, header, *action, *value)
    return None


def _rows_of_values(sheet: Sheet, actions: int) -> list[Row]:
    """The first rows that have a number for each action, less titles such as `alpha,0.1,0.5`."""
    rows = [row for row in sheet.top if sum(map(is_number, row.cells)) >= actions]
    usual = statistics.multimode(len(row.cells) for row in rows)
    return [row for row in rows if len(row.cells) in usual or not is_word(row.cells[0])]


def _numbers_are_header(sheet: Sheet, row: Row, places: list[int], world: World) -> bool:
    """A first row such as `0,1` may name the actions, or hold the first state's values."""
    labels = [cell for at, cell in enumerate(row.cells) if cell and at not in places]
    if any("." in row.cells[at] for at in places) or not all(map(is_word, labels)):
        return False
    key = [cell for cell in next(sheet.below(row), row).cells[: min(places)] if cell]
    if not labels:  # A header is blank above the states. If there are none, count the rows.
        rows = sum(1 for _ in sheet.below(_blank_header(row)))
        return bool(key) or rows - 1 == world.size
    if key and all(map(is_word, key)):
        raise InputError(
            f"line {row.line} may be a header, or the values of the state {labels[0]!r:.40}. "
            "Start the table with a header that calls the states' column `state`."
        )
    return True


def _without_known_header(sheet: Sheet, first: Row, actions: ActionNames) -> Found:
    """The last numbers in each row are its values, and what stands before them is its state."""
    above = [row for row in sheet.top if row.line < first.line]
    if above and len((header := above[-1]).cells) == len(first.cells):
        # Split at its spaces, a title can have as many words as the table has columns.
        is_title = sheet.separator == " " and not any(map(actions.knows, header.cells))
        columns = [at for at, cell in enumerate(header.cells) if heading(cell) not in HEADINGS]
        if columns and not is_title:
            return _wide(sheet, header, columns[-len(actions) :])
    places = [at for at, cell in enumerate(first.cells) if is_number(cell)][-len(actions) :]
    parts = [at for at in range(places[0]) if first.cells[at]]
    return _read(sheet, _blank_header(first), parts, places)


def _blank_header(first: Row) -> Row:
    return Row(first.line - 1, [""] * len(first.cells))


def _wide(sheet: Sheet, header: Row, places: list[int]) -> Found:
    """A row for each state, and a column for each action."""
    names, places = list(map(heading, header.cells)), sorted(places)
    found = _read(sheet, header, _state_columns(names, places), places)
    found.actions = [header.cells[place] for place in places]
    if "best_action" in names:  # As in our own exports
        found.keys, found.is_whole = None, True
        best = [row.cells[names.index("best_action")] for row in sheet.below(header)]
        found.masks = _passes_over_higher_values(found, best) or None
    return found


def _passes_over_higher_values(found: Found, best_actions: list[str]) -> bool:
    """A best action that is not the highest shows that the highest is forbidden."""
    columns = {name: column for column, name in enumerate(found.actions or [])}
    rows = [row for row, name in enumerate(best_actions) if name in columns]
    chosen = found.values[rows, [columns[best_actions[row]] for row in rows]]
    return not np.allclose(chosen, np.fmax.reduce(found.values[rows], axis=1), equal_nan=True)


def _long(sheet: Sheet, header: Row, action: int, value: int) -> Found:
    """A row for each pair of a state and an action."""
    parts = _state_columns(list(map(heading, header.cells)), sorted([action, value]))
    pairs = _read(sheet, header, parts, [value])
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


def _read(sheet: Sheet, header: Row, parts: list[int], places: list[int]) -> Found:
    """The numbers in the columns `places`, for the states in the columns `parts`."""
    lines, keys, texts = [], [], []
    for line, cells in sheet.below(header):
        lines.append(line)
        keys += [cells[part] for part in parts]
        texts += [cells[place] for place in places]
    values = sheet.numbers(texts, lines).reshape(-1, len(places))
    if not parts:
        return Found(values)
    if len(parts) == 1:
        return Found(values, list(map(_state, keys, lines)), keys=keys)
    columns = (map(_state, keys[at :: len(parts)], lines) for at in range(len(parts)))
    return Found(values, list(zip(*columns)))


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


def _place_of(wanted: Sequence[str], names: list[str]) -> list[int]:
    return [names.index(name) for name in wanted if name in names][:1]
