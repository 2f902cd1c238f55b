"""An agent that plays from a table and learns nothing: evaluation runs in the same loop."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.learning.update import Move, Rates, Update
from qlearnlab.worlds.world import Dynamics


@compiled
class Player(NamedTuple):
    """Takes the first of the best actions; or, with an empty table, any action at random."""

    values: np.ndarray
    rng: Rng

    def choose(self, world: Dynamics, state: int, rates: Rates) -> tuple[Any, bool]:
        actions = self.values.shape[1]
        while len(self.values) == 0:
            guess = self.rng.below(actions)
            if world.allows(state, guess):
                return guess, True
        chosen = -1
        for action in range(actions):
            if world.allows(state, action) and (
                chosen < 0 or self.values[state, action] > self.values[state, chosen]
            ):
                chosen = action
        return np.uint32(chosen), False

    def update(self, move: Move, rates: Rates) -> Update:
        return Update(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)

    def begin(self) -> None:
        pass

    def see(self, world: Dynamics, state: int) -> None:
        pass

    def count_visit(self, move: Move) -> None:
        pass
