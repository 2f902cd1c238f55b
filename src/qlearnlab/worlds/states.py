"""Which state each row of a table stands for."""

import copy
import dataclasses
import enum
import json
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from qlearnlab.base.arrays import Arrays, require
from qlearnlab.errors import InputError

SPARE_ROWS = 4096
SAMPLED_ROWS = 5000


class States(Sequence[Any]):
    """States in the order of their rows, spelled as the world spells them.

    Where states are added as they are met, row `len(states)` stands for every unseen one.
    """

    grows = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def state(self, row: int) -> Any: ...

    @abstractmethod
    def row(self, state: Any) -> int | None:
        """The state's row; None if it has not been met; `KeyError` if there is no such state."""

    def add(self, state: Any) -> int:
        """The state's row, made now if need be."""
        row = self.row(state)
        assert row is not None, "states that grow must override this"
        return row

    def reserve(self, rows: int) -> None:
        """Make room for this many rows in all."""

    def snapshot(self) -> Arrays:
        """The world gives these states again, so a sample is enough to recognise them."""
        return {"sample": _as_bytes(self[:: 1 + len(self) // SAMPLED_ROWS])}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        require(np.array_equal(saved["sample"], self.snapshot()["sample"]), "list of states")

    def listed(self) -> Arrays:
        """A snapshot that can be read without the world."""
        return {"listing": _as_bytes(list(self))}

    def restore_listed(self, saved: Mapping[str, np.ndarray]) -> None:
        rows = [self.add(state) for state in _from_bytes(saved["listing"])]
        require(rows == list(range(len(rows))), "list of states")

    def __getitem__(self, index: Any) -> Any:
        rows = range(len(self))[index]
        return [self.state(row) for row in rows] if isinstance(index, slice) else self.state(rows)

    def __iter__(self) -> Iterator[Any]:
        return map(self.state, range(len(self)))

    def __contains__(self, state: object) -> bool:
        try:
            return self.row(state) is not None
        except KeyError:
            return False

    def __repr__(self) -> str:
        first = ", ".join(map(repr, self[:4]))
        return f"<{len(self):,} states: {first}{', ...' * (len(self) > 4)}>"


class NumberedStates(States):
    """States that are the numbers of their rows."""

    def __init__(self, count: int) -> None:
        self.numbers = range(count)

    def __len__(self) -> int:
        return len(self.numbers)

    def state(self, row: int) -> int:
        return self.numbers[row]

    def row(self, state: Any) -> int:
        number = plain(state)
        if not isinstance(number, int) or number not in self.numbers:
            raise KeyError(state)
        return int(number)


class SeenStates(States):
    """Any Python values, given rows in the order in which they are met."""

    grows = True

    def __init__(self, known: Iterable[Hashable] = ()) -> None:
        self.listing = list(known)
        # By plain form, and by any other spelling that hashes.
        self.rows: dict[Any, int] = {state: row for row, state in enumerate(self.listing)}

    def __len__(self) -> int:
        return len(self.listing)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.listing)

    def state(self, row: int) -> Any:
        return self.listing[row]

    def row(self, state: Any) -> int | None:
        return self.rows.get(plain(state))

    def add(self, state: Any) -> int:
        key = plain(state)
        row = self.rows.setdefault(key, len(self.listing))
        if row == len(self.listing):
            self.listing.append(key)
        if key is not state and _is_value(state):
            self.rows[copy.deepcopy(state)] = row
        return row

    def finder(self, learning: bool) -> Callable[[Any], int]:
        """A quick function from a state to its row. Only a learning one adds states."""
        rows = self.rows

        def row_of(state: Any) -> int:
            try:
                return rows[state]
            except (KeyError, TypeError):
                pass
            return self.add(state) if learning else rows.get(plain(state), len(self))

        return row_of

    def snapshot(self) -> Arrays:
        return self.listed()

    def restore_listed(self, saved: Mapping[str, np.ndarray]) -> None:
        self.listing[:] = _from_bytes(saved["listing"])
        self.rows.clear()
        self.rows.update(zip(self.listing, range(len(self.listing))))
        require(len(self.rows) == len(self.listing), "list of states")


_ATOMS = frozenset({int, str, bool, type(None)})


def plain(state: Any) -> Any:
    """A state as numbers and text in nested tuples, so that equal states hash and save alike."""
    kind = type(state)
    if kind in _ATOMS or (kind is tuple and _ATOMS.issuperset(map(type, state))):
        return state
    match state:
        case enum.Enum():
            return plain(state.value) if isinstance(state, int | str) else str(state)
        case np.ndarray() | np.generic():
            return plain(state.tolist())
        case float():
            return state if state == state else "nan"  # NaN equals nothing, not even itself.
        case tuple() | list():
            return tuple(map(plain, state))
        case Mapping():
            return tuple(sorted(map(plain, state.items()), key=repr))
        case Set():
            return tuple(sorted(map(plain, state), key=repr))
        case _ if dataclasses.is_dataclass(state):
            compared = (field.name for field in dataclasses.fields(state) if field.compare)
            return tuple(plain(getattr(state, name)) for name in compared)
        case _ if kind.__repr__ is object.__repr__:
            return plain(_attributes(state))
    return repr(state)


def _attributes(state: Any) -> Any:
    if (attributes := state.__getstate__()) is None:
        raise InputError(f"The state {state!r} holds nothing that tells it from other states.")
    return attributes


def _is_value(state: Any) -> bool:
    """Whether it hashes by what it holds. An object that hashes by identity may be changed."""
    try:
        return type(state).__hash__ is not object.__hash__ and hash(state) == hash(
            copy.deepcopy(state)
        )
    except TypeError:
        return False


def _as_bytes(states: list[Any]) -> np.ndarray:
    return np.frombuffer(json.dumps(states).encode(), np.uint8)


def _from_bytes(saved: np.ndarray) -> Iterator[Any]:
    return map(_tupled, json.loads(saved.tobytes()))


def _tupled(state: Any) -> Any:
    if type(state) is not list:
        return state
    return tuple(map(_tupled, state)) if list in map(type, state) else tuple(state)
