"""A learning rate for each value, which falls whenever the value changes direction (Kesten, 1958).

A value that keeps moving one way is still far from its target, and needs a high rate. One that
moves to and fro is following noise, and needs to average.
"""

from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled

HALVING = 10  # This many reversals halve the rate.
CAUTION = 100  # Reversals assumed beforehand, for each action and per step of an episode


@compiled
class Reversals(NamedTuple):
    # [state, action]: how many runs of changes in one direction, with the sign of the latest.
    # It has no rows unless alpha_decay is "reversals".
    runs: np.ndarray

    def are_counted(self) -> bool:
        return len(self.runs) > 0

    def note(self, state: int, action: int, change: float) -> None:
        runs = self.runs[state, action]
        if change != 0 and runs * change <= 0:
            self.runs[state, action] = abs(runs) + 1 if change > 0 else -abs(runs) - 1

    def share(self, state: int, action: int, episode_length: float) -> float:
        """How much of alpha is left.

        The best of many noisy values is overrated, so with many actions it starts lower. But long
        episodes need a high rate, which passes values back along them.
        """
        assumed = CAUTION * self.runs.shape[1] / episode_length
        return HALVING / (HALVING + assumed + abs(self.runs[state, action]))


def new_reversals(shape: tuple[int, ...] = (0, 0)) -> Reversals:
    return Reversals(np.zeros(shape, np.int64))
