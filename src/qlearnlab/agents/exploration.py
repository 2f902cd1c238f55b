"""Ways to explore. Each has three methods.

`choose` picks an action in training, and `expected` says what a state is worth if it picks that
way. `observe` is told of each step, once the agent has learned from it.
"""

import math
from typing import Any, NamedTuple

from qlearnlab.base.compiler import compiled, jitable, rarely
from qlearnlab.base.rng import Rng
from qlearnlab.values.values import Values


@jitable
def random_action(values: Values, state: int, rng: Rng) -> int:
    """Any of the actions that are allowed, each as likely as the others."""
    while True:
        action = rng.below(values.actions())
        if values.allows(state, action):
            return action


@jitable
def drawn_by_weight(explorer: Any, values: Values, state: int, best: float, rng: Rng) -> int:
    """An action, with a chance in proportion to the explorer's `weight`."""
    chosen, total = 0, 0.0
    for action in range(values.actions()):
        weight = explorer.weight(values, state, action, best)
        total += weight
        if rng.random() * total < weight:  # Each takes over with its share of the total so far.
            chosen = action
    return chosen


@jitable
def mean_by_weight(explorer: Any, values: Values, state: int, best: float) -> float:
    """The mean value of an action that is drawn in that way."""
    weighted, total = 0.0, 0.0
    for action in range(values.actions()):
        weight = explorer.weight(values, state, action, best)
        weighted, total = weighted + weight * values[state, action], total + weight
    return weighted / total


@compiled
class EpsilonGreedy(NamedTuple):
    """Any action with chance epsilon; otherwise the best, with ties broken at random."""

    def choose(self, values: Values, state: int, epsilon: float, rng: Rng) -> tuple[int, bool]:
        """The action, and whether it was chosen to explore."""
        chance, coin = rng.random_and_coin()
        if rarely(chance < epsilon):
            return random_action(values, state, rng), True
        return values.any_best(state, coin, rng), False

    def expected(self, values: Values, state: int, epsilon: float) -> float:
        total, count = 0.0, 0
        for action in range(values.actions()):
            if values.allows(state, action):
                total, count = total + values[state, action], count + 1
        return (1 - epsilon) * values.best(state) + epsilon * total / count

    def observe(
        self, agent: Any, state: int, action: int, next_state: int, terminated: bool
    ) -> None:
        pass


@compiled
class Softmax(NamedTuple):
    """Each action with a chance in proportion to exp(value / temperature)."""

    temperature: float

    def choose(self, values: Values, state: int, epsilon: float, rng: Rng) -> tuple[int, bool]:
        best = values.best(state)
        chosen = drawn_by_weight(self, values, state, best, rng)
        return chosen, values[state, chosen] < best

    def expected(self, values: Values, state: int, epsilon: float) -> float:
        return mean_by_weight(self, values, state, values.best(state))

    def observe(
        self, agent: Any, state: int, action: int, next_state: int, terminated: bool
    ) -> None:
        pass

    def weight(self, values: Values, state: int, action: int, best: float) -> float:
        if not values.allows(state, action):
            return 0.0
        return math.exp((values[state, action] - best) / self.temperature)
