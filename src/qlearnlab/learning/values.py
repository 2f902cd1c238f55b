"""The table of action values, as compiled code sees it."""

from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, kernel

RANKING = np.dtype([("best", "f8"), ("runner_up", "f8"), ("leader", "u4")], align=True)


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
        self.array[state, action] = value
        ranking = self.rankings[state]
        if action == ranking.leader and value > ranking.runner_up:
            ranking.best = value
        else:
            self.rank(state)

    def rank(self, state: int) -> None:
        best, runner_up, leader = -np.inf, -np.inf, 0
        for action in range(self.actions()):
            if self.allows(state, action):
                value = self.array[state, action]
                leader += (value > best) * (action - leader)  # An `if` would be mispredicted.
                runner_up = max(runner_up, min(best, value))
                best = max(best, value)
        ranking = self.rankings[state]
        ranking.best, ranking.runner_up, ranking.leader = best, runner_up, leader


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
