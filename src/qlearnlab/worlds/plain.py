"""Any state as numbers and text in nested tuples, so that it can be hashed and saved.

Equal states get the same plain form, and unequal ones get different forms. Containers count by
what they hold, so `[1, 2]`, `(1, 2)` and `np.array([1, 2])` are one state.
"""

import contextlib
import copy
import dataclasses
import enum
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set
from types import FunctionType
from typing import Any

import numpy as np

from qlearnlab.errors import InputError

OBJECT = " object"  # Ends the class's name in the plain form of an object that is no dataclass
_ATOMS = frozenset({int, str, bool, type(None)})

Plain = Callable[[Any], Any]


class ComparedName(str):
    """In a plain form, the name of a class that has an `__eq__` of its own."""


def plain(state: Any) -> Any:
    kind = type(state)
    if kind in _ATOMS or (kind is tuple and _ATOMS.issuperset(map(type, state))):
        return state
    try:
        return _plain(state, _outermost_object)
    except RecursionError:
        raise InputError(
            f"A state (a {kind.__name__}) contains itself, or is nested too deeply. "
            "Return only the few values that tell one state from another."
        ) from None


def plain_in_format_1(state: Any) -> Any:
    """As the tables in format 1 run files spell their states: without the names of classes."""
    plain(state)  # Refuses a state that contains itself.
    return _plain(state, _object_in_format_1)


def atoms(state: Any) -> Iterator[Any]:
    """The numbers and the text in a plain state, in order."""
    if type(state) is tuple:
        for part in state:
            yield from atoms(part)
    else:
        yield state


def _plain(state: Any, plain_object: Plain) -> Any:
    if type(state) in _ATOMS:
        return state
    match state:
        case enum.Enum():
            return _plain(state.value, plain_object) if isinstance(state, int | str) else str(state)
        case np.ndarray() | np.generic():
            return _plain(state.tolist(), plain_object)
        case float():
            return state if state == state else "nan"  # NaN equals nothing, not even itself.
        case tuple() | list():
            return tuple([_plain(part, plain_object) for part in state])
        case Mapping() | Set():
            parts = state.items() if isinstance(state, Mapping) else state
            return tuple(sorted((_plain(part, plain_object) for part in parts), key=repr))
    return plain_object(state)


def _outermost_object(state: Any) -> Any:
    try:
        return _object(state)
    except RecursionError:
        if type(state).__repr__ is object.__repr__ or dataclasses.is_dataclass(state):
            raise
    # It links to its neighbours, as a node of a graph does. Its own name and values must do.
    values = {name: each for name, each in _attributes(state).items() if np.isscalar(each)}
    return type(state).__name__ + OBJECT, repr(state), plain(values)


def _object(state: Any) -> Any:
    kind = type(state)
    if isinstance(state, int | str):
        return int(state) if isinstance(state, int) else str.__str__(state)
    if isinstance(state, bytes):
        return repr(state)
    if isinstance(state, type | FunctionType):
        return kind.__name__ + OBJECT, state.__qualname__
    if dataclasses.is_dataclass(state) and not _has_own_equality(state):
        return kind.__name__, *_plain(_fields(state), _object)
    if hasattr(kind, "__array__"):  # A tensor or a Series prints only some of its numbers.
        return _plain(np.asarray(state), _object)
    if isinstance(state, deque):
        return _plain(list(state), _object)
    name, attributes = kind.__name__ + OBJECT, _attributes(state)
    if kind is object:
        raise InputError(f"The state {state!r} holds nothing that tells it from other states.")
    if not attributes and kind.__repr__ is not object.__repr__:  # Such as a date
        return name, repr(state)
    if _has_own_equality(state):
        compared = {key: each for key, each in attributes.items() if _is_compared(state, key)}
        return ComparedName(name), *_plain(compared, _object)
    return name, *_plain(attributes, _object)


def _has_own_equality(state: Any) -> bool:
    """Whether someone wrote `__eq__` for its class, in Python."""
    code = getattr(type(state).__eq__, "__code__", None)
    is_generated = dataclasses.is_dataclass(state) and code and code.co_filename == "<string>"
    return code is not None and not is_generated and not isinstance(state, Mapping | Set)


def _is_compared(state: Any, attribute: str) -> bool:
    """Whether a copy with something else in this attribute is unequal."""
    with contextlib.suppress(Exception):
        if (other := copy.copy(state)) is not state:
            object.__setattr__(other, attribute, object())
            return not (other == state)  # noqa: SIM201 - its class may have no `__ne__` to match.
    return True


def _fields(state: Any) -> list[Any]:
    return [getattr(state, field.name) for field in dataclasses.fields(state) if field.compare]


def _attributes(state: Any) -> dict[str, Any]:
    try:
        held = object.__getstate__(state)
    except TypeError:  # Its contents are hidden in C.
        return {}
    in_dict, in_slots = held if isinstance(held, tuple) else (held, None)
    return {**(in_dict or {}), **(in_slots or {})}


def _object_in_format_1(state: Any) -> Any:
    if dataclasses.is_dataclass(state):
        return _plain(_fields(state), _object_in_format_1)
    if type(state).__repr__ is object.__repr__:
        return _plain(state.__getstate__(), _object_in_format_1)
    return repr(state)
