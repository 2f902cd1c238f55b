"""An environment's attributes: saving them as a situation, and putting a situation back."""

import contextlib
import copy
import operator
from collections.abc import Hashable, Iterable, Iterator
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.worlds.reading.changes import Snapshot
from qlearnlab.worlds.reading.fingerprints import (
    ATOMS,
    SHARED,
    Fingerprinter,
    IsContinuous,
    is_view,
    layout,
    marker,
    reachable,
)
from qlearnlab.worlds.reading.generators import KINDS
from qlearnlab.worlds.reading.ignored import is_ignored, stand_in
from qlearnlab.worlds.reading.refusals import Unreadable, is_users
from qlearnlab.worlds.reading.surroundings import Surroundings

MISSING = ...  # The value of an attribute that has not been set
CHECKED_PER_BRANCH = 10  # Objects, on average, in the full search for constants that have changed
MOST_NESTED = 2  # Objects within objects that `reset` makes anew


class Slot(NamedTuple):
    part: "int | Slot"  # One of the lasting parts, or else whatever object another slot holds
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
        if _is_own(value) and id(value) not in found:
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

    def keep_views(self, values: Iterable[Any]) -> None:
        """Each view among these will be copied as a view of its base's copy."""
        for view in filter(is_view, values):
            if self.get(id(view)) is None:
                shape, kind, *place = layout(view)
                self[id(view)] = np.ndarray(shape, kind, copy.deepcopy(view.base, self), *place)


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
        self.never_ignored = {
            self.name_of(slot) for slot in vary if slot.attribute in surroundings.identities
        }
        # For each slot, the place of the one whose object holds it, if it is not a lasting part's
        self._within = [None if isinstance(part, int) else vary.index(part) for part, _ in vary]
        self.outside = [each for each in surroundings.variables if _may_change(each.value)]
        self.fixed = self.parts | reachable([*actions, *(v.value for v in self.outside)], parts)

        self.constants = self._copies(originals, surroundings)
        self.initial = tuple(
            self.constants[part].pop(name, MISSING) if isinstance(part, int) else MISSING
            for part, name in vary
        )
        held = reachable((each for part in self.constants for each in part.values()), parts)
        self.fixed |= held | {id(each.base): each.base for each in held.values() if is_view(each)}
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
        inside = [each for each in reachable(watched, parts).values() if not _is_frozen(each)]
        holders = {id(each.holder): each.holder for each in self._variables}.values()
        self._snapshot = Snapshot([*inside, *(each for each in holders if type(each) is dict)])
        self._interval, self._calls = 1 + sum(map(_cost, inside)) // CHECKED_PER_BRANCH, 0

    def name_of(self, slot: Slot) -> str:
        if isinstance(slot.part, int):
            return self.prefixes[slot.part] + slot.attribute
        return f"{self.name_of(slot.part)}.{slot.attribute}"

    def restore(self, values: tuple[Any, ...]) -> None:
        for attributes, constants in zip(self.dicts, self.constants):
            attributes.clear()
            attributes.update(constants)
        memo = _Memo(self.fixed)  # One for all, since two attributes may share a list.
        memo.keep_views(values)
        copies = [each if type(each) in ATOMS else copy.deepcopy(each, memo) for each in values]
        for place, value in enumerate(copies):
            if value is not MISSING:
                self._holder(place, copies)[self.vary[place].attribute] = value

    @contextlib.contextmanager
    def noting_reads(self) -> Iterator[set[int]]:
        """Yields the places of the values that are read before they are set, or are never set."""
        places: set[int] = set()
        ids = list(self.parts)
        unset = {
            (ids[part], name): place
            for place, (part, name) in enumerate(self.vary)
            if isinstance(part, int)
        }

        def watch(kind: Any) -> None:
            get, put = kind.__getattribute__, kind.__setattr__

            def getting(part: Any, name: str) -> Any:
                if name == "__dict__":
                    places.update(unset.values())
                elif (id(part), name) in unset:
                    places.add(unset[id(part), name])
                return get(part, name)

            def setting(part: Any, name: str, value: Any) -> None:
                put(part, name, value)
                if not hasattr(type(getattr(kind, name, None)), "__set__"):
                    unset.pop((id(part), name), None)

            undo.enter_context(_replaced(kind, "__getattribute__", getting))
            undo.enter_context(_replaced(kind, "__setattr__", setting))

        with contextlib.ExitStack() as undo:
            for kind in {type(part) for part in self.parts.values()}:
                watch(kind)
            yield places
        places.update(unset.values())
        for place, within in enumerate(self._within):
            if within in places:
                places.add(place)

    def values(self) -> list[Any]:
        """Those of the slots that vary, as they stand. It raises `Varies` if others do."""
        values, expected = list[Any](), sum(map(len, self.constants))
        for place, (_, name) in enumerate(self.vary):
            values.append(self._holder(place, values).get(name, MISSING))
            expected += values[place] is not MISSING and self._within[place] is None
        is_same = sum(map(len, self.dicts)) == expected and all(
            all(map(operator.is_, attributes.values(), constants.values()))
            for attributes, constants in zip(self.dicts, self.constants)
        )
        if not is_same:
            raise Varies(self._rebound())
        self._calls += 1
        if self._snapshot.has_changed():
            self.check_outside()
            self.check_constants()
            self._snapshot.take()  # It was a global that the environment does not use.
        elif not self._snapshot.is_whole and self._calls % self._interval == 0:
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
        self._take_apart(values)
        fingerprint, keys = Fingerprinter(self.fixed, strict), {}
        stand_ins = {
            place: ignored
            for place, (name, value) in enumerate(zip(self.names, values))
            if name not in kept
            and name not in self.never_ignored
            and is_ignored(ignored := stand_in(name, value))
        }

        def is_shared(value: Any) -> bool:
            """Writing to it would change something that is not ignored."""
            whole = id(value.base if is_view(value) else value)
            is_held = whole in fingerprint.seen or whole in self.fixed
            return is_held and hasattr(type(value), "__len__")

        real = [place for place in range(len(values)) if place not in stand_ins]
        while True:
            for place in real:
                stand_ins.pop(place, None)
                try:
                    keys[place] = fingerprint(values[place])
                except IsContinuous:
                    raise Unreadable(f"`{self.names[place]}` holds a continuous draw") from None
            if not (real := [place for place in stand_ins if is_shared(values[place])]):
                break
        for place, ignored in stand_ins.items():
            keys[place], values[place] = marker(ignored), ignored
        return tuple([keys[place] for place in range(len(values))]), tuple(values)

    def with_variables(self, variables: Any) -> Hashable:
        """A fingerprint of the attributes and these local variables, in the middle of a step."""
        return Fingerprinter(self.fixed, strict=False)([variables, self.values()])

    def _holder(self, place: int, values: list[Any]) -> dict[str, Any]:
        """The attributes among which this slot is."""
        if (within := self._within[place]) is None:
            return self.dicts[self.vary[place].part]  # type: ignore[index]
        return vars(values[within]) if self._is_passing(values[within]) else {}

    def _is_passing(self, value: Any) -> bool:
        """Whether it is an object of the user's that a branch has made, and that is no key."""
        kind = type(value)
        is_plain = kind.__hash__ in (None, object.__hash__) and kind.__module__ != "builtins"
        return is_plain and id(value) not in self.fixed and _is_own(value)

    def _take_apart(self, values: list[Any]) -> None:
        """A passing object's attributes get slots of their own, so that each can be ignored."""
        for place, within in enumerate(self._within):
            if within is not None:
                self._holder(place, values).pop(self.vary[place].attribute, None)
        for slot, value in zip(self.vary, values):
            if self._is_passing(value) and vars(value) and _depth(slot) < MOST_NESTED:
                raise Varies([Slot(slot, name) for name in vars(value)])

    def _copies(self, originals: Any, surroundings: Surroundings) -> list[dict[str, Any]]:
        memo = _Memo(self.fixed)
        found = reachable(originals, self.parts)
        for key, value in found.items():
            if (replacement := surroundings.stand_in_for(value)) is not None:
                memo[key] = replacement
            elif not _can_copy(value):
                self.fixed[key] = value
        memo.keep_views(found.values())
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


def _depth(slot: Slot) -> int:
    return 0 if isinstance(slot.part, int) else 1 + _depth(slot.part)


def _is_own(value: Any) -> bool:
    """Whether it is an object of one of the user's classes, which keeps its state in attributes."""
    kind = type(value)
    is_other = issubclass(kind, (*SHARED, *KINDS, list, dict, set, tuple))
    return is_users(kind.__module__) and not is_other and hasattr(value, "__dict__")


@contextlib.contextmanager
def _replaced(kind: type, name: str, method: Any) -> Iterator[None]:
    own = vars(kind).get(name)
    setattr(kind, name, method)
    try:
        yield
    finally:
        delattr(kind, name) if own is None else setattr(kind, name, own)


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
