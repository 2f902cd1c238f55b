"""Dynamic programming as it is taught, a sweep at a time (Sutton and Barto, 2018, chapter 4).

`solve` reaches the same answers in a quicker way.
"""

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.analysis.exact.model import Model
from qlearnlab.base.compiler import kernel
from qlearnlab.base.declared import Real
from qlearnlab.errors import InputError
from qlearnlab.values.qtable import QTable
from qlearnlab.worlds.graph import mean_next
from qlearnlab.worlds.transitions import Transitions

MOST_SWEEPS = 1_000_000


class Iterate:
    """The values after `number` sweeps, or improvements. `change` is the most that any changed."""

    def __init__(self, solution: Any, number: int, values: np.ndarray, change: float) -> None:
        self.solution, self.gamma, self.states = solution, solution.gamma, solution.states
        self.number, self.values, self.change = number, values, change

    @cached_property
    def v(self) -> dict[Any, float]:
        return dict(zip(self.states, self.values.tolist()))

    @cached_property
    def q(self) -> QTable:
        """What each action is worth, looking one step ahead to these values."""
        ahead = self.solution.model.action_values(self.values, self.gamma)
        return _Lookahead(self.solution.world, ahead, self.values)

    @property
    def policy(self) -> np.ndarray:
        """For each row, the column of the first action that is greedy for these values."""
        return self.q.policy()

    def __repr__(self) -> str:
        return f"<Iterate {self.number} of {self.solution.world.name}: change {self.change:.3g}>"


class _Lookahead(QTable):
    def __init__(self, world: Any, array: np.ndarray, values: np.ndarray) -> None:
        super().__init__(world, world.states, array)
        self._values = values

    def state_values(self) -> np.ndarray:
        return self._values


def chain_of(table: Transitions, chances: np.ndarray) -> Model:
    """The Markov chain that a policy makes, given the chance of each action in each state."""
    state = table.per_outcome(np.arange(len(chances))[:, None])
    outcomes = table.probability * table.per_outcome(chances), table.next_state, table.reward
    return Model.of(
        Transitions.from_outcomes(
            (len(chances), 1), state, np.zeros_like(state), *outcomes, table.ending, table.start
        )
    )


def sweeps(solution: Any, model: Model, theta: float, in_place: bool) -> Iterator[Iterate]:
    """From zeros, until no value changes by more than theta. A chain has no choice to make."""
    theta, values = Real(0).check("theta", theta), np.zeros(len(model))
    yield Iterate(solution, 0, values, np.inf)
    for number in range(1, MOST_SWEEPS + 1):
        old, values = values, values.copy()
        successors = tuple(model.successors)
        _sweep(model.reward, successors, solution.gamma, values if in_place else old, values)
        yield Iterate(solution, number, values, change := float(np.abs(values - old).max()))
        if change <= theta:
            return
    raise InputError(f"The values still change after {MOST_SWEEPS:,} sweeps. Use a lower gamma.")


def improvements(solution: Any, policy: Any) -> Iterator[Iterate]:
    """Value the policy exactly, make it greedy, and repeat until it stays the same."""
    old, columns, rows = np.zeros(len(solution.states)), None, np.arange(len(solution.states))
    for number in itertools.count():
        values = solution.policy_values(policy if columns is None else columns)
        if not np.isfinite(values).all():
            raise InputError(
                "At gamma 1, policy iteration needs policies that finish from every state. Start "
                'from "random", or use a gamma below 1.'
            )
        yield (step := Iterate(solution, number, values, float(np.abs(values - old).max())))
        q, greedy = step.q.array, step.policy
        if columns is not None:  # Changing between tied actions could go on for ever.
            best = q[rows, greedy]
            is_better = best - q[rows, columns] > 1e-10 * np.abs(best) + 1e-13
            if not is_better.any():
                return
            greedy = np.where(is_better, greedy, columns)
        old, columns = values, greedy


@kernel
def _sweep(
    reward: np.ndarray, successors: Any, gamma: float, old: np.ndarray, new: np.ndarray
) -> None:
    for state in range(len(reward)):
        best = -np.inf
        for action in range(reward.shape[1]):
            future = mean_next(successors, state, action, old)
            best = max(best, reward[state, action] + gamma * future)
        new[state] = best
