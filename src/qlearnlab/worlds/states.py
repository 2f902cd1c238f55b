"""Which state each row of a table stands for."""

import copy
import json
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qlearnlab.base.arrays import Arrays, require
from qlearnlab.errors import InputError
from qlearnlab.worlds.plain import ComparedName, Plain, atoms, plain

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

    def __init__(self, known: Iterable[Hashable] = (), plain: Plain = plain) -> None:
        self.listing, self.plain = list(known), plain
        # By plain form; and, as that is quicker, by the state itself where it can be hashed.
        self.rows: dict[Any, int] = {state: row for row, state in enumerate(self.listing)}
        # A class's own `__eq__` may call states equal whose plain forms differ, such as a board and
        # its mirror image. A file keeps those forms, since it cannot keep the class.
        self.by_equality: dict[Any, int] = {}
        self.aliases: dict[Any, int] = {}
        self._compared_rows: set[int] = set()

    def __len__(self) -> int:
        return len(self.listing)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.listing)

    def state(self, row: int) -> Any:
        return self.listing[row]

    def row(self, state: Any) -> int | None:
        row = self.rows.get(self.plain(state))
        if row is None and self.by_equality and _hashes_by_value(state):
            return self.by_equality.get(state)
        return row

    def add(self, state: Any) -> int:
        key, count = self.plain(state), len(self.listing)
        row = self.rows.get(key, count)
        if key is not state and ComparedName in map(type, atoms(key)):
            if row not in self._compared_rows and _hashes_by_value(state):
                equal = self.by_equality.setdefault(copy.deepcopy(state), row)
                if row == count != equal:
                    row = self.aliases[key] = equal
                self._compared_rows.add(row)
        elif key is not state and _hashes_by_value(state):
            self.rows[copy.deepcopy(state)] = row
        self.rows[key] = row
        if row == count:
            self.listing.append(key)
        return row

    def finder(self, learning: bool) -> Callable[[Any], int]:
        """A quick function from a state to its row. Only a learning one adds states."""
        rows = self.rows

        def row_of(state: Any) -> int:
            try:
                return rows[state]
            except (KeyError, TypeError, RecursionError):
                pass
            if learning:
                return self.add(state)
            return len(self) if (row := self.row(state)) is None else row

        return row_of

    def snapshot(self) -> Arrays:
        return self.listed()

    def listed(self) -> Arrays:
        aliases = {"aliases": _as_bytes(list(self.aliases.items()))} if self.aliases else {}
        return super().listed() | aliases

    def restore_listed(self, saved: Mapping[str, np.ndarray]) -> None:
        self.listing[:] = _from_bytes(saved["listing"])
        self.rows.clear()
        self.rows.update(zip(self.listing, range(len(self.listing))))
        require(len(self.rows) == len(self.listing), "list of states")
        self.aliases = dict(_from_bytes(saved["aliases"])) if "aliases" in saved else {}
        for row in self.aliases.values():
            require(type(row) is int and 0 <= row < len(self), "list of states")
        self.rows.update(self.aliases)


class ListedStates(SeenStates):
    """All the states that there are: those that were `seen`, perhaps in another `order`."""

    grows = False

    def __init__(self, seen: SeenStates, order: Sequence[int] | None = None) -> None:
        order = range(len(seen)) if order is None else order
        super().__init__([seen.listing[row] for row in order])
        new_row = {row: place for place, row in enumerate(order)}
        self.rows, self.by_equality, self.aliases = (
            {state: new_row[row] for state, row in rows.items()}
            for rows in (seen.rows, seen.by_equality, seen.aliases)
        )

    def row(self, state: Any) -> int:
        if (row := super().row(state)) is None:
            raise KeyError(state)
        return row

    def add(self, state: Any) -> int:
        return self.row(state)

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        self.restore_listed(saved)

    def restore_listed(self, saved: Mapping[str, np.ndarray]) -> None:
        if list(_from_bytes(saved["listing"])) != self.listing:
            raise InputError("it was trained on other states than this world has")


def _hashes_by_value(state: Any) -> bool:
    """An object that hashes by identity may be changed later."""
    try:
        by_identity = type(state).__hash__ is object.__hash__
        return not by_identity and hash(state) == hash(copy.deepcopy(state))
    except (TypeError, AttributeError, RecursionError):
        return False


def _as_bytes(states: list[Any]) -> np.ndarray:
    return np.frombuffer(json.dumps(states).encode(), np.uint8)


def _from_bytes(saved: np.ndarray) -> Iterator[Any]:
    return map(_tupled, json.loads(saved.tobytes()))


def _tupled(state: Any) -> Any:
    if type(state) is not list:
        return state
    return tuple(map(_tupled, state)) if list in map(type, state) else tuple(state)
