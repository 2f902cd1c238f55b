"""From a state's numbers to its row, in compiled code."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import call_python, compiled, holds_gil, kernel, rarely, record_type
from qlearnlab.worlds.coded import CodedStates, Index
from qlearnlab.worlds.compiled.encoding import Vocabulary, form_of
from qlearnlab.worlds.plain import atoms, plain
from qlearnlab.worlds.states import SPARE_ROWS, States

NO_ROW = -1  # For numbers that are no state
# For each number in a state. Its digit is its bin or, if it has no bins, how far it is above `low`.
AXIS = record_type([("low", "f8"), ("scale", "f8"), ("count", "i8"), ("first_edge", "i8")])
UNBINNED = -1


@compiled
class Bins(NamedTuple):
    axes: np.ndarray
    edges: np.ndarray  # Those of each axis in turn, from -inf to inf

    def bin_of(self, axis: Any, number: float) -> int:
        """A guess, which the edges then correct, so that it agrees exactly with `bisect`."""
        digit = int(min(max((number - axis.low) * axis.scale, 0.0), axis.count - 1.0))
        while rarely(number < self.edges[np.uint64(axis.first_edge + digit)]):
            digit -= 1
        while rarely(number >= self.edges[np.uint64(axis.first_edge + digit + 1)]):
            digit += 1  # The last edge is NaN, so this ends.
        return digit


@compiled
class GridRows(NamedTuple):
    """Every state has a row, in their natural order."""

    bins: Bins

    def row(self, numbers: np.ndarray) -> int:
        row = 0
        for at in range(len(numbers)):
            axis, number = self.bins.axes[at], numbers[at]
            if rarely(number != number):
                return NO_ROW
            if axis.first_edge != UNBINNED:
                row = row * axis.count + self.bins.bin_of(axis, number)
            elif 0 <= number - axis.low < axis.count:
                row = row * axis.count + int(number - axis.low)
            else:
                return NO_ROW
        return row


@compiled
class HashedRows(NamedTuple):
    """States get rows as they are met."""

    bins: Bins
    index_: Index
    key: np.ndarray
    key_numbers: np.ndarray  # The same memory, as floats
    learning: bool

    def row(self, numbers: np.ndarray) -> Any:
        for at in range(len(numbers)):
            axis, number = self.bins.axes[at], numbers[at]
            if rarely(number != number):
                return NO_ROW
            if axis.first_edge != UNBINNED:
                number = self.bins.bin_of(axis, number)
            elif rarely(abs(number) >= 2**53):  # Two whole numbers might be one float.
                return NO_ROW
            self.key_numbers[at] = number + 0.0  # -0.0 becomes 0.0.
        return np.int64(self.index_.hashed_row(self.key, self.learning))


@holds_gil
@compiled
class PythonRows(NamedTuple):
    """Python is told of each state, to make a network's inputs of it."""

    address: int

    def row(self, numbers: np.ndarray) -> int:
        return call_python(self.address, 0)


def bins_for(
    edges: Sequence[list[float] | None], first: Sequence[Any], last: Sequence[Any]
) -> Bins:
    """`first` and `last` are the numbers of the first and the last state."""
    axes, all_edges = np.zeros(len(edges), AXIS), [0.0]
    for at, (inner, low, high) in enumerate(zip(edges, first, last)):
        if inner is None:
            axes[at] = low, 1, high - low + 1, UNBINNED
            continue
        width = (inner[-1] - inner[0]) / (len(inner) - 1) if len(inner) > 1 else 0
        start = inner[0] - width if inner else 0
        axes[at] = start, 1 / (width or 1), len(inner) + 1, len(all_edges)
        all_edges += [-np.inf, *inner, np.nan]
    return Bins(axes, np.array(all_edges))


class HashedStates(CodedStates):
    """States of one form. A row's key is its numbers, as the bits of floats."""

    grows = True

    def __init__(self, like: Any, words: Vocabulary) -> None:
        self.like, self.words = like, words
        self.form, unused = form_of(like), np.zeros(0, np.int64)
        keys = np.zeros((0, len(list(atoms(like)))), np.int64)
        self.lookup = Index(
            False, unused, unused, keys, np.zeros(0, np.int32), np.zeros(1, np.int64)
        )
        self.reserve(SPARE_ROWS)

    def __iter__(self) -> Iterator[Any]:
        return States.__iter__(self)

    def state(self, row: int) -> Any:
        numbers = self.lookup.keys[row].view(float).tolist()
        return plain(self.words.decoded(iter(numbers), self.like))

    def _find(self, state: Any, add: bool) -> int:
        try:
            encoded = self.words.encoded(plain(state))
        except TypeError:
            raise KeyError(state) from None
        if form_of(encoded) != self.form:
            raise KeyError(state)
        key = (np.array(list(atoms(encoded)), float) + 0.0).view(np.int64)
        return int(_hashed_row(self.lookup, key, add))


@kernel
def _hashed_row(index: Index, key: np.ndarray, add: bool) -> int:
    return index.hashed_row(key, add)
