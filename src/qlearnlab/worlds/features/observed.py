"""Wrappers that give a world's dynamics a `reading`. Snake's have one of their own."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays
from qlearnlab.base.compiler import compiled
from qlearnlab.worlds.world import Dynamics, Highlight, Scene, Simulation


@compiled
class ReadDynamics(NamedTuple):
    """Any world's dynamics, beside a reading that something else keeps up to date."""

    inner: Dynamics
    reading: np.ndarray

    def reset(self) -> int:
        return self.reached(self.inner.reset())

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        next_state, reward, ending = self.inner.step(state, action)
        return self.reached(next_state), reward, ending

    def reached(self, state: int) -> int:
        return state

    def score(self, total_reward: float, ending: int) -> float:
        return self.inner.score(total_reward, ending)

    def allows(self, state: int, action: int) -> bool:
        return self.inner.allows(state, action)

    def mask_may_change(self) -> bool:
        return self.inner.mask_may_change()


@compiled
class RowDynamics(ReadDynamics):
    def reached(self, state: int) -> int:
        self.reading[0] = state + 1
        return state


class Observed(Simulation):
    """A simulation, with dynamics that carry a reading."""

    def __init__(self, inner: Simulation, dynamics: ReadDynamics) -> None:
        self.inner, self._dynamics = inner, dynamics

    @property
    def dynamics(self) -> ReadDynamics:
        return self._dynamics

    def scene(self, state: int) -> Scene:
        return self.inner.scene(state)

    def highlights(self, state: int) -> Iterator[Highlight]:
        return self.inner.highlights(state)

    def snapshot(self) -> Arrays:
        return self.inner.snapshot()

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        self.inner.restore(saved)

    def can_continue(self) -> bool:
        return self.inner.can_continue()

    def running(self) -> contextlib.AbstractContextManager[object]:
        return self.inner.running()
