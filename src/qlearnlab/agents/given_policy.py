"""Following a policy that was given, so that its values can be learned. That is prediction."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.values.values import Values


@compiled
class GivenPolicy(NamedTuple):
    chances: np.ndarray  # [state, action]. With no rows, all allowed actions are equally likely.

    def choose(self, values: Values, state: int, epsilon: float, rng: Rng) -> tuple[int, bool]:
        chosen, total = 0, 0.0
        for action in range(values.actions()):
            weight = self.weight(values, state, action)
            total += weight
            if rng.random() * total < weight:  # Each takes over with its share of the total so far.
                chosen = action
        return chosen, False

    def expected(self, values: Values, state: int, epsilon: float) -> float:
        weighted, total = 0.0, 0.0
        for action in range(values.actions()):
            weight = self.weight(values, state, action)
            weighted, total = weighted + weight * values[state, action], total + weight
        return weighted / total

    def observe(
        self, agent: Any, state: int, action: int, next_state: int, terminated: bool
    ) -> None:
        pass

    def weight(self, values: Values, state: int, action: int) -> float:
        if len(self.chances):
            return self.chances[state, action]
        return 1.0 if values.allows(state, action) else 0.0
