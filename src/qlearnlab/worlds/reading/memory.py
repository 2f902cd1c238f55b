"""An environment's attributes: saving them as a situation, and putting a situation back."""

import contextlib
import copy
import operator
from collections.abc import Hashable, Iterator
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.worlds.reading.fingerprints import (
    ATOMS,
    SHARED,
    Fingerprinter,
    IsContinuous,
    marker,
    reachable,
)
from qlearnlab.worlds.reading.generators import KINDS
from qlearnlab.worlds.reading.ignored import is_ignored, stand_in
from qlearnlab.worlds.reading.refusals import Unreadable, is_users
from qlearnlab.worlds.reading.surroundings import Surroundings

MISSING = ...  # The value of an attribute that has not been set
CHECKED_PER_BRANCH = 20  # Objects, on average, in the search for constants that have changed


class Slot(NamedTuple):
    part: int
    attribute: str


class Varies(BaseException):
    """Attributes that seemed constant have changed, so reading must start again."""

    def __init__(self, slots: list[Slot]) -> None:
        self.slots = slots


def parts_of(thing: Any, prefix: str = "", found: Any = None) -> dict[int, tuple[str, Any]]:
    """By id, the environment and the objects in its attributes, each with the path to it."""
    found = {} if found is None else found
    found[id(thing)] = prefix, thing
    for name, value in vars(thing).items():
        is_own = is_users(type(value).__module__) and not isinstance(value, (*SHARED, *KINDS))
        is_container = isinstance(value, list | dict | set | tuple)
        if is_own and not is_container and hasattr(value, "__dict__") and id(value) not in found:
            # A wrapper's `env` is no part of what its user calls an attribute.
            parts_of(value, prefix if name == "env" else f"{prefix}{name}.", found)
    return found


@contextlib.contextmanager
def left_as_found(parts: list[Any]) -> Iterator[list[dict[str, Any]]]:
    """Yields the objects' attributes, and puts those back afterwards."""
    originals = [dict(vars(part)) for part in parts]
    try:
        yield originals
    finally:
        for part, attributes in zip(parts, originals):
            vars(part).clear()
            vars(part).update(attributes)


class _Memo(dict[int, Any]):
    """Makes `deepcopy` leave the `fixed` objects as they are."""

    def __init__(self, fixed: dict[int, Any]) -> None:
        self.fixed = fixed

    def get(self, key: int, default: Any = None) -> Any:
        return self[key] if key in self else self.fixed.get(key, default)


class Memory:
    """It gives the environment copies of its attributes, so the user's own are never changed.

    A situation is a tuple of values, one for each of the slots that `vary`. All other attributes
    are taken for constants, and watched.
    """

    def __init__(
        self,
        parts: dict[int, tuple[str, Any]],
        originals: list[dict[str, Any]],
        surroundings: Surroundings,
        actions: list[Any],
        vary: list[Slot],
    ) -> None:
        self.prefixes = [prefix for prefix, _ in parts.values()]
        self.dicts = [vars(part) for _, part in parts.values()]
        self.parts = {key: part for key, (_, part) in parts.items()}
        self.vary, self.names = vary, [*map(self.name_of, vary)]
        self.outside = [each for each in surroundings.variables if _may_change(each.value)]
        self.fixed = self.parts | reachable([*actions, *(v.value for v in self.outside)], parts)

        self.constants = self._copies(originals, surroundings)
        self.initial = tuple(self.constants[part].pop(name, MISSING) for part, name in vary)
        held = reachable((each for part in self.constants for each in part.values()), parts)
        self.fixed |= held
        self._watched = [
            (Slot(part, name), value)
            for part, constants in enumerate(self.constants)
            for name, value in constants.items()
            if id(value) not in parts and not _is_frozen(value)
        ]
        self._variables = surroundings.variables
        self._values = [each.value for each in self._variables]
        self._before = self._fingerprints()
        watched = [*(value for _, value in self._watched), *(v.value for v in self.outside)]
        cost = sum(map(_cost, reachable(watched, parts).values()))
        self._interval, self._calls = 1 + cost // CHECKED_PER_BRANCH, 0

    def name_of(self, slot: Slot) -> str:
        return self.prefixes[slot.part] + slot.attribute

    def restore(self, values: tuple[Any, ...]) -> None:
        for attributes, constants in zip(self.dicts, self.constants):
            attributes.clear()
            attributes.update(constants)
        for (part, name), value in zip(self.vary, self.copy(values)):
            if value is not MISSING:
                self.dicts[part][name] = value

    def copy(self, values: tuple[Any, ...]) -> list[Any]:
        memo = _Memo(self.fixed)  # One for all, since two attributes may share a list.
        return [each if type(each) in ATOMS else copy.deepcopy(each, memo) for each in values]

    def values(self) -> list[Any]:
        """Those of the slots that vary, as they stand. It raises `Varies` if others do."""
        values = [self.dicts[part].get(name, MISSING) for part, name in self.vary]
        expected = sum(map(len, self.constants)) + sum(each is not MISSING for each in values)
        is_same = sum(map(len, self.dicts)) == expected and all(
            all(map(operator.is_, attributes.values(), constants.values()))
            for attributes, constants in zip(self.dicts, self.constants)
        )
        if not is_same:
            raise Varies(self._rebound())
        self._calls += 1
        if self._calls % self._interval == 0:
            self.check_constants()
        return values

    def check_constants(self) -> None:
        if (after := self._fingerprints()) != self._before:
            self.check_outside()
            pairs = zip(self._watched, self._before, after)
            raise Varies([slot for (slot, _), then, now in pairs if then != now])

    def check_outside(self) -> None:
        count = len(self._watched)
        pairs = zip(self.outside, self._before[count:], self._fingerprints()[count:])
        changed = [variable for variable, then, now in pairs if then != now]
        changed += (
            each for each, then in zip(self._variables, self._values) if each.value is not then
        )
        if changed:
            raise Unreadable(f"it changes `{changed[0].name}`, which is kept outside the object")

    def situation(self, values: Any, kept: set[str], strict: bool) -> tuple[Any, Any]:
        """Its fingerprint, and the values with a stand-in for each one that is ignored."""
        fingerprint, keys, ids = Fingerprinter(self.fixed, strict), [], [*map(id, values)]
        for place, (name, value) in enumerate(zip(self.names, values)):
            is_shared = hasattr(type(value), "__len__") and (
                ids.count(id(value)) > 1 or id(value) in self.fixed
            )
            if name not in kept and (not is_shared or is_ignored(value)):
                values[place] = stand_in(name, value)
            try:
                is_stand_in = name not in kept and is_ignored(values[place])
                keys.append(marker(values[place]) if is_stand_in else fingerprint(value))
            except IsContinuous:
                raise Unreadable(f"`{name}` holds a continuous draw") from None
        return tuple(keys), tuple(values)

    def with_variables(self, variables: Any) -> Hashable:
        """A fingerprint of the attributes and these local variables, in the middle of a step."""
        return Fingerprinter(self.fixed, strict=False)([variables, self.values()])

    def _copies(self, originals: Any, surroundings: Surroundings) -> list[dict[str, Any]]:
        memo = _Memo(self.fixed)
        for key, value in reachable(originals, self.parts).items():
            if (replacement := surroundings.stand_in_for(value)) is not None:
                memo[key] = replacement
            elif not _can_copy(value):
                self.fixed[key] = value
        return copy.deepcopy(originals, memo)

    def _rebound(self) -> list[Slot]:
        slots = [
            Slot(part, name)
            for part, (attributes, constants) in enumerate(zip(self.dicts, self.constants))
            for name in constants | attributes
            if attributes.get(name, MISSING) is not constants.get(name, MISSING)
        ]
        # If none is new, a constant was deleted and set again, which moved it in its dict.
        everything = (Slot(part, name) for part, each in enumerate(self.constants) for name in each)
        return [slot for slot in slots if slot not in self.vary] or list(everything)

    def _fingerprints(self) -> list[Hashable]:
        values = [*(value for _, value in self._watched), *(each.value for each in self.outside)]
        return [Fingerprinter(self.parts, strict=False)(value) for value in values]


def _may_change(value: Any) -> bool:
    """Whether it is data, and not code. A library's object, such as a logger, is neither."""
    is_code = isinstance(value, (*SHARED, property, staticmethod, classmethod)) or value is None
    return not is_code and (not callable(value) or is_users(type(value).__module__))


def _is_frozen(value: Any) -> bool:
    if type(value) in (tuple, frozenset):
        return all(map(_is_frozen, value))
    return type(value) in ATOMS or isinstance(value, (float, int, np.generic, *SHARED))


def _can_copy(value: Any) -> bool:
    """A library's object is tried whole. It may be a file, a lock or a window."""
    if type(value).__module__ in ("builtins", "collections") and hasattr(value, "__len__"):
        return True
    if is_users(type(value).__module__) or isinstance(value, (*SHARED, MethodType)):
        return True
    try:
        copy.deepcopy(value)
    except Exception:
        return False
    return True


def _cost(value: Any) -> int:
    """Roughly, of taking its fingerprint."""
    if isinstance(value, np.ndarray):
        return 2 + value.nbytes // 2000
    return 2 + len(value) // 8 if isinstance(value, list | tuple | dict | set) else 5
