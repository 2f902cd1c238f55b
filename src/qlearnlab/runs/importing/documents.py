"""Tables in .npy and JSON files."""

import io
import json
import tokenize
import warnings
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.importing.parsed_table import ParsedTable, as_array, from_rows
from qlearnlab.runs.settings import check_given
from qlearnlab.runs.spelling import parse, spell
from qlearnlab.worlds.plain import plain

WRAPPERS = ("q", "q_table", "qtable", "table", "q_values")  # Names that scripts save a table under
NO_TABLE = 'it holds no Q-table. One looks like {"(0, 1)": {"left": 0.5, "right": -1}, ...}.'


def read_npy(data: bytes) -> ParsedTable:
    try:
        with warnings.catch_warnings(action="ignore"):  # About headers in old or odd styles
            array = np.lib.format.read_array(file := io.BytesIO(data), allow_pickle=False)
            states = _listing_in(file) if file.tell() < len(data) else None
            masks = None if states is None else file.tell() == len(data) or _switch_in(file)
    except (
        ValueError,
        TypeError,
        SyntaxError,
        ArithmeticError,
        MemoryError,
        RecursionError,
        tokenize.TokenError,
    ) as error:
        if "allow_pickle" in str(error):
            raise InputError(
                "it holds Python objects, such as a dict, and opening those can run code. "
                "Save an array of numbers, or save the dict as JSON."
            ) from error
        raise InputError("it is damaged, or is not a .npy file.") from error
    if array.dtype.kind not in "iuf":
        raise InputError(f"it holds {array.dtype} and not real numbers.")
    if states is not None and (array.ndim != 2 or len(array) != len(states)):
        raise InputError("it is damaged: its list of states does not fit its array.")
    with np.errstate(all="ignore"):
        return ParsedTable(array.astype(float), states, is_in_order=states is not None, masks=masks)


def _listing_in(file: io.BytesIO) -> list[Any] | None:
    """The states, which we write after an array whose rows are in no fixed order."""
    listing = np.lib.format.read_array(file, allow_pickle=False)
    return [*map(plain, json.loads(listing.tobytes()))] if listing.dtype == np.uint8 else None


def _switch_in(file: io.BytesIO) -> bool:
    """Whether it was played with masks. We write that after the states, if it was not."""
    return bool(np.lib.format.read_array(file, allow_pickle=False))


def read_json(data: bytes) -> ParsedTable:
    try:
        return _table_in(json.loads(data))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error}).") from error


def _table_in(document: Any) -> ParsedTable:
    match document:
        case {"states": list(states), "actions": list(actions), "array": list(array)}:
            values = as_array(array) if states else np.zeros((0, len(actions)))
            if values.shape != (len(states), len(actions)):
                raise InputError("its array lacks a value for some state or action.")
            settings = check_given({name: document.get(name) for name in ("gamma", "initial_q")})
            names, world = [spell(plain(each)) for each in actions], _world_in(document)
            masks = bool(world["options"].get("masks", True)) if world else None
            states = [*map(plain, states)]
            return ParsedTable(
                values, states, names, is_whole=True, masks=masks, world=world, settings=settings
            )
        case list():
            return ParsedTable(as_array(document))
        case dict() if inner := [
            v for key, v in document.items() if key.lower() in WRAPPERS and _holds_rows(v)
        ]:
            return _table_in(inner[0])
        case dict() if document:
            return _keyed(document)
    raise InputError(NO_TABLE)


def _holds_rows(value: Any) -> bool:
    rows = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(row, dict | list) for row in rows)


def _world_in(document: dict[str, Any]) -> dict[str, Any] | None:
    match document.get("world"):
        case {"name": str(), "options": dict(), "portable": bool()}:
            return document["world"]
    return None


def _keyed(table: dict[str, Any]) -> ParsedTable:
    """What scripts write: `{str(state): values}`, or `{str((state, action)): value}`."""
    kinds, keys = set(map(type, table.values())), list(table)
    states = list(map(parse, keys))
    if kinds == {list}:
        return ParsedTable(as_array(list(table.values()), dimensions=2), states, keys=keys)
    if kinds == {dict}:
        return from_rows(states, list(table.values()), keys)
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in states):
        raise InputError(NO_TABLE)
    rows: dict[Any, dict[str, Any]] = {}
    for (state, action), value in zip(states, table.values()):
        rows.setdefault(state, {})[spell(action)] = value
    return from_rows(list(rows), list(rows.values()), None)
