"""States made of parts, each with a few values, such as Snake's sensors give.

A reading holds one digit for each part. Few combinations get a row each. Many get rows only as
they are met, through a hash table, so memory follows what was seen and not what could be.
"""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays, require
from qlearnlab.base.compiler import compiled, kernel
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.states import SPARE_ROWS, States

MOST_LISTED = 2**12
EMPTY = -1


@compiled
class Index(NamedTuple):
    """Finds the row of a reading."""

    listed: bool  # Whether every combination has a row, so that a reading's number is its row
    words: np.ndarray  # For each part, the word of the key that holds it...
    weights: np.ndarray  # ...and its place value there
    keys: np.ndarray  # (rows, words)
    slots: np.ndarray  # The hash table: rows, or EMPTY. Its length is a power of two.
    used: np.ndarray  # [rows in use]

    def row(self, reading: np.ndarray, key: np.ndarray, add: bool) -> Any:
        """An unseen reading gets the first spare row, to keep if `add`. `key` is scratch space."""
        number = 0
        for part in range(len(self.weights)):
            number += reading[part] * self.weights[part]
            if self.weights[part] == 1:  # The last part of its word
                key[self.words[part]], number = number, 0
        return np.uint32(key[0]) if self.listed else self.hashed_row(key, add)

    def hashed_row(self, key: np.ndarray, add: bool) -> Any:
        slot = self.slot_of(key)
        if self.slots[slot] != EMPTY:
            return np.uint32(self.slots[slot])
        row = self.used[0]
        if add:
            for word in range(len(key)):
                self.keys[row, word] = key[word]
            self.slots[slot], self.used[0] = row, row + 1
        return np.uint32(row)

    def slot_of(self, key: np.ndarray) -> int:
        """The slot that holds this key's row, or the empty one where it belongs."""
        mixed: Any = 0
        for word in key:
            mixed = np.multiply(mixed ^ word ^ (word >> 29) ^ (mixed >> 32), 0x2545F4914F6CDD1D)
        slot = mixed >> 32
        while True:
            slot = (slot + 1) & (len(self.slots) - 1)
            row = self.slots[slot]
            if row == EMPTY or self.holds(row, key):
                return slot

    def holds(self, row: int, key: np.ndarray) -> bool:
        differences = 0
        for word in range(len(key)):
            differences |= self.keys[row, word] ^ key[word]
        return differences == 0


class CodedStates(States):
    """Each state is a flat tuple with one value for each part."""

    def __init__(self, parts: Sequence[Sequence[Hashable]]) -> None:
        self.parts = parts
        self.sizes = np.array([len(values) for values in parts], np.int64)
        self.combinations = math.prod(map(len, parts))
        self.grows = self.combinations > MOST_LISTED
        words, weights = _packing([len(values) for values in parts])
        numbers = np.arange(0 if self.grows else self.combinations, dtype=np.int64)
        keys = numbers.reshape(-1, words.max(initial=0) + 1)
        used = np.array([len(keys)], np.int64)
        self.lookup = Index(not self.grows, words, weights, keys, np.zeros(0, np.int32), used)
        self.reserve(SPARE_ROWS)

    def __len__(self) -> int:
        return int(self.lookup.used[0])

    def __iter__(self) -> Iterator[Any]:
        for first in range(0, len(self), 10_000):
            readings = self.readings(slice(first, min(first + 10_000, len(self)))).T
            columns = [np.array(part, object)[digits] for part, digits in zip(self.parts, readings)]
            yield from zip(*columns)

    def state(self, row: int) -> tuple[Hashable, ...]:
        return spell(self.parts, self.readings(row))

    def readings(self, rows: int | slice) -> np.ndarray:
        return self.lookup.keys[rows][..., self.lookup.words] // self.lookup.weights % self.sizes

    def new_key(self) -> np.ndarray:
        return np.zeros(self.lookup.keys.shape[1], np.int64)

    def row(self, state: Any) -> int | None:
        row = self._find(state, add=False)
        return row if row < len(self) else None

    def add(self, state: Any) -> int:
        if len(self) + 1 >= len(self.lookup.keys):
            self.reserve(2 * len(self))
        return self._find(state, add=True)

    def reserve(self, rows: int) -> None:
        if self.grows and rows > len(self.lookup.keys):
            self._hash(self.lookup.keys[: len(self)], rows)

    def snapshot(self) -> Arrays:
        return {"keys": self.lookup.keys[: len(self)]}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        keys = saved["keys"]
        require(keys.dtype == np.int64 and keys.shape[1:] == self.lookup.keys.shape[1:], "states")
        if self.grows:
            self._hash(keys, len(keys) + SPARE_ROWS)
        require(len(keys) == len(self), "states")

    def _hash(self, known: np.ndarray, rows: int) -> None:
        keys = np.zeros((rows, known.shape[1]), np.int64)
        keys[: len(known)] = known
        slots = np.full(2 ** (2 * rows - 1).bit_length(), EMPTY, np.int32)
        lookup = self.lookup._replace(keys=keys, slots=slots, used=np.array([len(known)], np.int64))
        _fill_slots(lookup)
        self.lookup = lookup

    def _find(self, state: Any, add: bool) -> int:
        reading = encode(self.parts, state)
        if not self.grows:
            return int(reading @ self.lookup.weights)
        return int(_row(self.lookup, reading, self.new_key(), add))


def spell(parts: Iterable[Sequence[Hashable]], reading: Iterable[int]) -> tuple[Hashable, ...]:
    return tuple(values[digit] for values, digit in zip(parts, reading))


def encode(parts: Sequence[Sequence[Hashable]], state: Any) -> np.ndarray:
    """The reading that spells a state; `KeyError` if none does."""
    try:
        pairs = zip(parts, plain(state), strict=True)
        return np.array([values.index(value) for values, value in pairs], np.uint8)
    except (TypeError, ValueError):
        raise KeyError(state) from None


def _packing(sizes: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each part's word and place value, with the last part counting fastest."""
    words, weights, word, weight = [], [], 0, 1
    for size in reversed(sizes):
        if weight * size >= 2**63:
            word, weight = word + 1, 1
        words.append(word)
        weights.append(weight)
        weight *= size
    return np.array(words[::-1], np.uint32), np.array(weights[::-1], np.int64)


@kernel
def _fill_slots(index: Index) -> None:
    for row in range(index.used[0]):
        index.slots[index.slot_of(index.keys[row])] = row


@kernel
def _row(index: Index, reading: np.ndarray, key: np.ndarray, add: bool) -> int:
    return index.row(reading, key, add)
