"""A hashable value that is equal for two objects only if they will behave alike."""

import enum
import gc
import types
from collections import deque
from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np

from qlearnlab.worlds.reading.continuous import Continuous
from qlearnlab.worlds.reading.elsewhere import NUMPYS_OWN, Guard
from qlearnlab.worlds.reading.generators import StandIn
from qlearnlab.worlds.reading.ignored import Log, is_ignored
from qlearnlab.worlds.reading.refusals import is_users

ATOMS = frozenset({int, str, bytes, type(None), range})
SHARED = (
    type,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.ModuleType,
    enum.Enum,
    np.dtype,
    Guard,
)


class IsContinuous(BaseException):
    """The value holds a continuous draw."""


class Fingerprinter:
    """Objects whose ids are in `fixed` count by identity. If `strict`, stand-ins are refused."""

    def __init__(self, fixed: Container[int], strict: bool = True) -> None:
        self.fixed, self.strict = fixed, strict
        self.seen: dict[int, tuple[int, Any]] = {}  # Holding an object keeps its id from reuse.

    def __call__(self, value: Any) -> Any:
        kind = type(value)
        if kind in ATOMS:
            return value
        if kind is tuple:
            return value if ATOMS.issuperset(map(type, value)) else (kind, *map(self, value))
        if kind in (bool, float) or issubclass(kind, np.generic):
            return kind, value if value == value else "nan"
        if is_ignored(value):
            return value.needed() if self.strict else marker(value)
        if kind is Continuous:
            if self.strict:
                raise IsContinuous
            draws = ((draw.distribution, draw.low, draw.high) for draw in value.terms)
            return kind, value.constant, *value.terms.values(), *draws
        if kind is StandIn:
            return kind, value.seeded_at
        if id(value) in self.fixed or issubclass(kind, SHARED) or value is NUMPYS_OWN:
            return object, id(value)
        if id(value) in self.seen:  # Two names for one list do not behave as two lists do.
            return id, self.seen[id(value)][0]
        self.seen[id(value)] = len(self.seen), value
        return kind, self._contents(value)

    def _contents(self, value: Any) -> Any:
        kind = type(value)
        if kind is list:
            return self(tuple(value))
        if kind in (set, frozenset):
            return frozenset(map(self, value))
        if kind is dict:
            return self(tuple(value)), self(tuple(value.values()))
        if self.fixed and is_view(value):  # An observation is only what it shows.
            return self(value.base), layout(value)
        if kind is np.ndarray:
            data = self(value.tolist()) if value.dtype.kind == "O" else value.tobytes()
            return value.dtype, value.shape, data
        try:
            _, *parts = value.__reduce_ex__(4)  # What `copy` and `pickle` would rebuild it from
        except Exception:  # Such as a file or a window
            return id(value)
        return self(tuple(list(part) if isinstance(part, Iterator) else part for part in parts))


def is_view(value: Any) -> bool:
    """Whether it is an array that shows part of another, so that a change to one changes both."""
    is_array = type(value) is np.ndarray and value.dtype.kind != "O" and value.size > 0
    return is_array and type(value.base) is np.ndarray and value.base.flags.c_contiguous


def layout(view: np.ndarray) -> tuple[Any, ...]:
    """Its shape, type, offset and strides."""
    start, base_start = (each.__array_interface__["data"][0] for each in (view, view.base))  # type: ignore[union-attr]
    return view.shape, view.dtype, start - base_start, view.strides


def marker(stand_in: Any) -> Any:
    kind = type(stand_in)
    return (kind, stand_in.holds_numbers) if issubclass(kind, Log) else kind


def reachable(roots: Iterable[Any], stop: Container[int] = ()) -> dict[int, Any]:
    """By id, these objects and all that they hold. It does not look inside code or at `stop`."""
    found, waiting = dict[int, Any](), deque(roots)
    while waiting:
        value = waiting.popleft()
        kind = type(value)
        if kind in ATOMS or kind in (bool, float) or id(value) in found or id(value) in stop:
            continue
        found[id(value)] = value
        if kind is np.ndarray and value.dtype.kind == "O":
            waiting += value.ravel().tolist()
        elif not issubclass(kind, (*SHARED, StandIn)) and _is_open(kind):
            waiting += gc.get_referents(value)
    return found


def _is_open(kind: type) -> bool:
    """A library's own objects, such as loggers and figures, may lead to the whole program."""
    holders = (list, tuple, dict, set, frozenset, deque, types.SimpleNamespace, types.MethodType)
    return issubclass(kind, holders) or is_users(kind.__module__)
