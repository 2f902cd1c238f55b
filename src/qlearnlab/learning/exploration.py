"""How an agent chooses while it trains, and what a state is worth if it chooses that way."""

from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.base.hints import rarely
from qlearnlab.base.rng import Rng
from qlearnlab.learning.values import Values


@compiled
class EpsilonGreedy(NamedTuple):
    """Any action with chance epsilon; otherwise the best, with ties broken at random."""

    rng: Rng

    def choose(self, q: Values, state: int, epsilon: float) -> tuple[int, bool]:
        """The action, and whether it was chosen to explore."""
        chance, coin = self.rng.random_and_coin()
        explores, ranking = chance < epsilon, q.rankings[state]
        if not rarely(explores) and not rarely(ranking.ties > 2):
            return ranking.leaders[coin], False
        while True:
            action = self.rng.below(q.actions())
            # "Not below the best" holds even for NaN, so this always ends.
            if q.allows(state, action) and (explores or not q.array[state, action] < ranking.best):
                return action, explores

    def expected(self, q: Values, state: int, epsilon: float) -> float:
        total, count = 0.0, 0
        for action in range(q.actions()):
            if q.allows(state, action):
                total, count = total + q.array[state, action], count + 1
        return (1 - epsilon) * q.best(state) + epsilon * total / count


@compiled
class Softmax(NamedTuple):
    """Each action with a chance in proportion to exp(value / temperature)."""

    rng: Rng
    temperature: float

    def choose(self, q: Values, state: int, epsilon: float) -> tuple[int, bool]:
        chosen, total = q.rankings[state].leaders[0], 0.0
        for action in range(q.actions()):
            weight = self.weight(q, state, action)
            total += weight
            if self.rng.random() * total < weight:  # Each takes over with its share so far.
                chosen = np.uint32(action)
        return chosen, q.array[state, chosen] < q.best(state)

    def expected(self, q: Values, state: int, epsilon: float) -> float:
        weighted, total = 0.0, 0.0
        for action in range(q.actions()):
            weight = self.weight(q, state, action)
            weighted, total = weighted + weight * q.array[state, action], total + weight
        return weighted / total

    def weight(self, q: Values, state: int, action: int) -> float:
        if not q.allows(state, action):
            return 0.0
        return np.exp((q.array[state, action] - q.best(state)) / self.temperature)
