"""The table of action values, as compiled code sees it."""

from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, kernel
from qlearnlab.base.hints import rarely

RANKING = np.dtype(
    [
        ("best", "f8"),
        ("runner_up", "f8"),
        ("leaders", "u4", 2),  # The first and the last of the best actions
        ("ties", "i8"),  # How many are best
    ],
    align=True,
)


@compiled
class Values(NamedTuple):
    """Keeps each state's best action at hand, so that most steps never search a row."""

    array: np.ndarray  # [state, action]
    visits: np.ndarray  # [state, action]
    allowed: np.ndarray  # [state, action]; it has no columns in a world without masks
    rankings: np.ndarray  # [state], among the allowed actions

    def actions(self) -> int:
        return self.array.shape[1]

    def allows(self, state: int, action: int) -> bool:
        return self.allowed.shape[1] == 0 or self.allowed[state, action]

    def best(self, state: int) -> float:
        return self.rankings[state].best

    def set(self, state: int, action: int, value: float) -> None:
        ranking, old = self.rankings[state], self.array[state, action]
        if value == old:
            return
        self.array[state, action] = value
        if rarely(min(old, value) <= ranking.runner_up):
            self.rank(state)
        else:  # It led before, and still does.
            ranking.best = value

    def rank(self, state: int) -> None:
        best, runner_up, first, last, ties = -np.inf, -np.inf, 0, 0, 0
        for action in range(self.actions()):
            if self.allows(state, action):
                value = self.array[state, action]
                first = action if value > best else first
                last = action if value >= best else last
                ties = 1 if value > best else ties + (value == best)
                runner_up = max(runner_up, min(best, value))
                best = max(best, value)
        ranking = self.rankings[state]
        ranking.best, ranking.runner_up, ranking.ties = best, runner_up, ties
        ranking.leaders[0], ranking.leaders[1] = first, last


def new_values(states: int, actions: int, initial: float, masked: bool) -> Values:
    """A table that must be ranked before it is used."""
    return Values(
        array=np.full((states, actions), initial),
        visits=np.zeros((states, actions), np.int64),
        allowed=np.ones((states, actions * masked), bool),
        rankings=np.zeros(states, RANKING),
    )


@kernel
def rank_all(q: Values) -> None:
    for state in range(len(q.array)):
        q.rank(state)
