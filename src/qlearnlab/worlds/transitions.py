"""Everything that can happen in a table world, stored once, as a sparse (CSR) matrix is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.base.compiler import kernel
from qlearnlab.worlds.graph import Successors
from qlearnlab.worlds.world import TERMINATED


@dataclass(frozen=True)
class Transitions:
    """The outcomes of every state and action, laid end to end. Each pair has at least one.

    Make one with `from_outcomes` or `from_padded`.
    """

    offsets: np.ndarray  # Where the outcomes of pair `state * actions + action` begin; then the end
    probability: np.ndarray  # These four have an entry for each outcome. This one is above 0.
    next_state: np.ndarray
    reward: np.ndarray  # The mean, where there is noise
    ending: np.ndarray  # GOES_ON, or a code in the world's `endings`
    start: np.ndarray  # The chance of starting in each state
    allowed: np.ndarray | None = None  # (states, actions)
    reward_noise: np.ndarray | None = None  # For each outcome, a normal's standard deviation

    @classmethod
    def from_outcomes(
        cls,
        shape: tuple[int, int],
        state: Any,
        action: Any,
        probability: Any,
        next_state: Any,
        reward: Any,
        ending: Any,
        start: Any,
        allowed: Any = None,
        reward_noise: Any = None,
    ) -> "Transitions":
        """From flat arrays with an entry for each outcome, in any order.

        `shape` is (states, actions). A pair with no outcome ends the episode, and pays 0.
        The caller checks that the numbers are in range, and that each pair's chances sum to 1.
        """
        possible = np.asarray(probability) > 0
        pair = np.ravel_multi_index((np.asarray(state, int), np.asarray(action, int)), shape)
        count = np.bincount(pair[possible], minlength=shape[0] * shape[1])
        empty = np.flatnonzero(count == 0)
        order = np.argsort(np.concatenate([pair[possible], empty]), kind="stable")

        def column(values: Any, if_empty: Any, dtype: type) -> np.ndarray:
            given = np.broadcast_to(values, possible.shape)[possible]
            filled = np.concatenate([given, np.broadcast_to(if_empty, empty.shape)])
            return filled.astype(dtype)[order]

        return cls(
            offsets_of(np.maximum(count, 1)),
            column(probability, 1, float),
            column(next_state, empty // shape[1], np.uint32),
            column(reward, 0, float),
            column(ending, TERMINATED, np.int8),
            np.array(start, float),
            None if allowed is None else np.array(allowed, bool, order="C"),
            None if reward_noise is None else column(reward_noise, 0, float),
        )

    @classmethod
    def from_padded(
        cls,
        probability: Any,
        next_state: np.ndarray,
        reward: Any,
        ending: Any,
        start: Any,
        allowed: Any = None,
        reward_noise: Any = None,
    ) -> "Transitions":
        """From arrays that broadcast to `next_state[state, action, outcome]`."""
        possible = np.broadcast_to(np.asarray(probability) > 0, next_state.shape)

        def column(values: Any, dtype: type) -> np.ndarray:
            return np.broadcast_to(values, possible.shape)[possible].astype(dtype, copy=False)

        return cls(
            offsets_of(possible.sum(axis=-1, dtype=np.uint32)),
            column(probability, float),
            column(next_state, np.uint32),
            column(reward, float),
            column(ending, np.int8),
            np.array(start, float),
            None if allowed is None else np.array(allowed, bool, order="C"),
            None if reward_noise is None else column(reward_noise, float),
        )

    @property
    def first(self) -> np.ndarray:
        """[state, action]: its first outcome."""
        return self.offsets[:-1].reshape(len(self.start), -1)

    @property
    def last(self) -> np.ndarray:
        """[state, action]: one past its last outcome."""
        return self.offsets[1:].reshape(len(self.start), -1)

    @property
    def successors(self) -> Successors:
        """Where the allowed actions lead."""
        last = self.last if self.allowed is None else np.where(self.allowed, self.last, self.first)
        return Successors(self.first, last, self.probability, self.next_state, self.ending)

    @cached_property
    def most_outcomes(self) -> int:
        """Of any one state and action."""
        return int(np.diff(self.offsets).max())

    def outcomes(self, state: int, action: int) -> slice:
        return slice(self.first[state, action], self.last[state, action])

    def per_pair(self, values: np.ndarray, reduce: np.ufunc = np.add) -> np.ndarray:
        """[state, action]: the sum of a value over its outcomes, or another reduction."""
        return reduce.reduceat(values, self.offsets[:-1]).reshape(len(self.start), -1)

    def per_outcome(self, values: np.ndarray) -> np.ndarray:
        """`values[state, action]`, repeated for each of its outcomes."""
        return np.repeat(np.broadcast_to(values, self.first.shape), np.diff(self.offsets))


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where each run begins, if runs of these lengths are laid end to end; then the end."""
    offsets = np.zeros(counts.size + 1, np.uint32)
    np.cumsum(counts, dtype=np.uint32, out=offsets[1:])
    return offsets


def thresholds(probability: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each outcome, the total chance of its pair's earlier ones. A spare 0 follows them all."""
    totals = np.zeros(len(probability) + 1)
    _accumulate(probability, offsets, totals)
    return totals


@kernel
def _accumulate(probability: np.ndarray, offsets: np.ndarray, totals: np.ndarray) -> None:
    for pair in range(len(offsets) - 1):
        total = 0.0
        for each in range(offsets[pair], offsets[pair + 1]):
            totals[each] = total
            total += probability[each]
        for each in range(offsets[pair], offsets[pair + 1]):
            totals[each] /= total
