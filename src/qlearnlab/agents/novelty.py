"""Exploring by novelty: some episodes head for what has been tried least, however far away it is.

    N(s, a) moves toward max(0.5 / √visits(s, a), discount × max N(s', ·))

N is learned as Q is, but from visits and not from rewards. An exploring episode follows N, and any
other follows Q. The algorithm learns from both, so its values hold no bonus that must wear off.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, rarely, record_type
from qlearnlab.base.rng import Rng
from qlearnlab.values.values import Values

UNTRIED, TRIED_ONCE = 1.0, 0.5
RATE = 0.5
SHORTEST_REACH = 200  # In steps
TURNS = record_type(
    [
        ("owed", "f8"),  # The steps of exploring that epsilon has asked for, less those taken
        ("start", "u4"),  # The first state of this episode
        ("has_started", "?"),
        ("is_greedy", "?"),
    ]
)


@compiled
class Novelty(NamedTuple):
    """Epsilon is the share of all steps that exploring episodes take."""

    table: np.ndarray  # N[state, action]
    turns: np.ndarray  # One record of TURNS
    discount: float

    def choose(self, values: Values, state: int, epsilon: float, rng: Rng) -> tuple[int, bool]:
        if self.turns[0].is_greedy or epsilon == 0:
            return values.any_best(state, rng.below(2), rng), False
        highest, chosen, ties = self.highest(values, state), 0, 0
        for action in range(values.actions()):
            if values.allows(state, action) and self.table[state, action] == highest:
                ties += 1
                if ties == 1 or rng.below(ties) == 0:
                    chosen = action
        return chosen, True

    def expected(self, values: Values, state: int, epsilon: float) -> float:
        """Exploring episodes are no part of the policy that is being learned, which is greedy."""
        return values.best(state)

    def observe(
        self, agent: Any, state: int, action: int, next_state: int, terminated: bool
    ) -> None:
        turns = self.turns[0]
        if rarely(not turns.has_started):
            turns.start, turns.has_started = state, True
        # An ending leads back to the start. As a dead end it would be avoided, and seldom tried.
        ahead = self.highest(agent.values, np.int64(turns.start) if terminated else next_state)
        own = TRIED_ONCE / math.sqrt(agent.values.visits_to(state, action))
        target = max(own, self.discount * ahead)
        self.table[state, action] += RATE * (target - self.table[state, action])

        turns.owed += agent.epsilon - (0.0 if turns.is_greedy else 1.0)
        if rarely(terminated or agent.truncated):
            turns.is_greedy, turns.has_started = turns.owed < 0, False

    def highest(self, values: Values, state: Any) -> float:
        highest = 0.0
        for action in range(values.actions()):
            if values.allows(state, action):
                highest = max(highest, self.table[state, action])
        return highest

    def is_sound(self) -> Any:
        """Whether it is safe to use, though it may have come from a file."""
        in_range = (self.table >= 0) & (self.table <= UNTRIED)
        return in_range.all() and self.turns["start"][0] < len(self.table)


def novelty_discount(gamma: float, max_steps: int) -> float:
    """Where rewards count from very far away, what is untried must be felt from far away too."""
    horizon = min(max_steps, 1 / (1 - gamma)) if gamma < 1 else max_steps
    return 1 - 1 / max(SHORTEST_REACH, round(horizon / 5))


def new_novelty(shape: tuple[int, ...], discount: float) -> Novelty:
    return Novelty(np.full(shape, UNTRIED), np.zeros(1, TURNS), discount)
