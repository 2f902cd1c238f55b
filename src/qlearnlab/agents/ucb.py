"""Exploring by upper confidence bounds (Auer and others, 2002; Sutton and Barto, section 2.7).

    Take the action with the highest Q(s, a) + c × √(ln t / N(s, a))

N counts how often the action was taken in the state, and this is the state's t-th visit. An action
that was never taken there comes first.
"""

import math
from typing import Any, NamedTuple

from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.values.values import Values


@compiled
class UpperConfidence(NamedTuple):
    confidence: float

    def choose(self, values: Values, state: int, epsilon: float, rng: Rng) -> tuple[int, bool]:
        log_time, highest, chosen, ties = self.log_time(values, state), -math.inf, 0, 0
        for action in range(values.actions()):
            if values.allows(state, action):
                bound = self.bound(values, state, action, log_time)
                if ties == 0 or bound > highest:
                    highest, chosen, ties = bound, action, 1
                elif bound == highest:
                    ties += 1
                    chosen = action if rng.below(ties) == 0 else chosen
        return chosen, values[state, chosen] < values.best(state)

    def expected(self, values: Values, state: int, epsilon: float) -> float:
        log_time, highest, total, ties = self.log_time(values, state), -math.inf, 0.0, 0
        for action in range(values.actions()):
            if values.allows(state, action):
                bound = self.bound(values, state, action, log_time)
                if ties == 0 or bound > highest:
                    highest, total, ties = bound, values[state, action], 1
                elif bound == highest:
                    total, ties = total + values[state, action], ties + 1
        return total / ties

    def observe(
        self, agent: Any, state: int, action: int, next_state: int, terminated: bool
    ) -> None:
        pass

    def log_time(self, values: Values, state: int) -> float:
        time = 1
        for action in range(values.actions()):
            time += values.visits_to(state, action)
        return math.log(time)

    def bound(self, values: Values, state: int, action: int, log_time: float) -> float:
        visits = values.visits_to(state, action)
        if visits == 0:
            return math.inf
        return values[state, action] + self.confidence * math.sqrt(log_time / visits)
