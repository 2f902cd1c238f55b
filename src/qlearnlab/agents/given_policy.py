"""Following a policy that was given, so that its values can be learned. That is prediction."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.agents.exploration import drawn_by_weight, mean_by_weight
from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.values.values import Values


@compiled
class GivenPolicy(NamedTuple):
    chances: np.ndarray  # [state, action]. With no rows, all allowed actions are equally likely.

    def choose(self, values: Values, state: int, epsilon: float, rng: Rng) -> tuple[int, bool]:
        return drawn_by_weight(self, values, state, 0.0, rng), False

    def expected(self, values: Values, state: int, epsilon: float) -> float:
        return mean_by_weight(self, values, state, 0.0)

    def observe(
        self, agent: Any, state: int, action: int, next_state: int, terminated: bool
    ) -> None:
        pass

    def weight(self, values: Values, state: int, action: int, best: float) -> float:
        if len(self.chances):
            return self.chances[state, action]
        return 1.0 if values.allows(state, action) else 0.0
