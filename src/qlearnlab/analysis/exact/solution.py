"""`solve`, and what it answers."""

from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.analysis.exact.horizon import best_within
from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.optimum import PayingLoopError, accuracy, discounted_values
from qlearnlab.analysis.exact.undiscounted import undiscounted_values
from qlearnlab.errors import InputError
from qlearnlab.learning.qtable import QTable
from qlearnlab.learning.settings import SHARE
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.run import Run
from qlearnlab.worlds.sources import world as make_world
from qlearnlab.worlds.table import TableWorld

TIE = 1e-13  # Values that differ by a smaller share than this differ by rounding.


class Solution:
    """The exact answers for one world at one gamma. Arrays have a row for each of `states`."""

    def __init__(self, world: TableWorld, gamma: float, max_steps: int) -> None:
        self.world, self.gamma, self.max_steps, self.states = world, gamma, max_steps, world.states
        self.model = Model.of(world.transitions)
        if gamma < 1:
            self.values = discounted_values(self.model, gamma)
        else:
            self.values, self.policy = self._undiscounted()
        self.start_value = self._at_start(self.values)
        if self.start_value == -np.inf:
            raise InputError(
                f"At gamma 1 the value of {world.name} is unbounded: no policy is sure to finish, "
                "so its rewards and costs never stop. Use a gamma below 1."
            )

    @cached_property
    def q(self) -> QTable:
        """Q*. An action that the mask forbids is worth -inf."""
        return QTable(self.world, self.states, self.model.action_values(self.values, self.gamma))

    @cached_property
    def v(self) -> dict[Any, float]:
        """V* by state. `values` holds the same as an array."""
        return dict(zip(self.states, self.values.tolist()))

    @cached_property
    def policy(self) -> np.ndarray:
        """For each row, the column of an optimal action. Taken together, they earn V*."""
        return self.q.policy()

    @cached_property
    def optimal(self) -> np.ndarray:
        """Which actions are optimal, ties included, in the shape of `q.array`."""
        best = self.q.state_values()
        return self.q.allowed & (self.q.array >= (best - self._tolerance(best))[:, None])

    def best_actions(self, state: Any) -> tuple[Any, ...]:
        """All the optimal actions in a state."""
        optimal = self.optimal[self.states.row(state)]
        return tuple(action for action, is_best in zip(self.world.actions, optimal) if is_best)

    @cached_property
    def best_return(self) -> float:
        """The best mean return, undiscounted, that any agent can get within `max_steps`."""
        return best_within(self.model, self.world.transitions.start, self.max_steps)

    def policy_values(self, agent: Any) -> np.ndarray:
        """The exact value of each state to a greedy agent: a run, a Q-table or a policy's array."""
        chain = self.model.following(self._columns(agent))
        if self.gamma == 1:
            return undiscounted_values(chain)[0]
        return discounted_values(chain, self.gamma)

    def policy_value(self, agent: Any) -> float:
        """The exact value of the start to that agent."""
        return self._at_start(self.policy_values(agent))

    def gap(self, agent: Any) -> float:
        """How far that agent is from optimal: `start_value` less its `policy_value`."""
        gap = self.start_value - self.policy_value(agent)
        return gap if gap > self._tolerance(self.start_value) else 0.0

    def _columns(self, agent: Any) -> np.ndarray:
        table = agent.q if isinstance(agent, Run) else agent
        return table.policy() if isinstance(table, QTable) else np.asarray(table)

    def _undiscounted(self) -> tuple[np.ndarray, np.ndarray]:
        try:
            return undiscounted_values(self.model)
        except PayingLoopError as loop:
            raise InputError(
                f"At gamma 1 the value of {self.world.name} is unbounded: from state "
                f"{self.world.describe(self.states[loop.state])}, a loop pays for ever. "
                "Use a gamma below 1, or rewards under which no loop pays."
            ) from None

    def _at_start(self, values: np.ndarray) -> float:
        start = self.world.transitions.start
        return float(start[start > 0] @ values[start > 0])

    def _tolerance(self, value: Any) -> Any:
        return 2 * accuracy(self.model) + TIE * np.abs(value)

    def _repr_html_(self) -> str:
        from qlearnlab.views.pages.notebook import solution_html

        return solution_html(self)

    def __repr__(self) -> str:
        where = f"{self.world.name} at gamma {self.gamma:g}"
        return f"<Solution of {where}: start_value {self.start_value:.6g}>"


def solve(world: Any, *, gamma: float | None = None, max_steps: int | None = None) -> Solution:
    """Solve a world that has a table of transitions, or anything that `ql.world` makes one of.

    `gamma` and `max_steps` default to those that `ql.train` would use.
    """
    world = make_world(world)
    if not isinstance(world, TableWorld):
        raise InputError(f"{world.name} has no table of transitions, so it cannot be solved.")
    usual = settings_for(world, {})
    gamma = usual.gamma if gamma is None else SHARE.check("gamma", gamma)
    return Solution(world, gamma, max_steps or usual.max_steps)
