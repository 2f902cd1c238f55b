"""`solve`, and the `Solution` that it returns."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.analysis.exact.chains import TooSlowError
from qlearnlab.analysis.exact.horizon import best_within
from qlearnlab.analysis.exact.iteration import Iterate, chain_of, improvements, sweeps
from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.optimum import PositiveLoopError, optimum
from qlearnlab.errors import InputError
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.policies import RANDOM, chances_of
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import check_given
from qlearnlab.values.qtable import QTable
from qlearnlab.worlds.sources import with_table
from qlearnlab.worlds.states import SeenStates, States
from qlearnlab.worlds.table import TableWorld

MOST_EFFORT = 10**10  # Outcomes read for `best_return`: about a minute's work

THETA = 1e-9

AnyPolicy = (
    Any  # An array with the column of an action for each row, or all that `chances_of` takes
)


class UnboundedError(InputError):
    """At gamma 1, the rewards or the costs add up for ever."""

    def __init__(self, message: str, pays: bool = False) -> None:
        super().__init__(message)
        self.pays = pays


class Solution:
    """The exact answers for one world at one gamma. Arrays have a row for each of `states`.

    If the world's states leave something out, they are the answers for an agent that sees it all.
    """

    def __init__(self, world: TableWorld, gamma: float, max_steps: int) -> None:
        self.as_played, world = world, world.fully_observed
        self.world, self.gamma, self.max_steps, self.states = world, gamma, max_steps, world.states
        self.model, self._start = Model.of(world.transitions), world.transitions.start
        # V*, and for each row the column of an optimal action. Taken together, those earn V*.
        self.values, self.policy = self._optimum(self.model, np.arange(world.size))
        self.start_value = _mean(self.values, self._start)
        if self.start_value == -np.inf:
            raise UnboundedError(
                f"At gamma 1 the value of {world.name} is unbounded: no policy is sure to finish, "
                "so its rewards and costs never stop. Use a gamma below 1."
            )

    @property
    def v(self) -> Mapping[Any, float]:
        """V* by state. `values` holds the same as an array."""
        return _ByState(self.states, self.values)

    @cached_property
    def q(self) -> QTable:
        """Q*. An action that the mask forbids is worth -inf."""
        values = self.model.action_values(self.values, self.gamma)
        return _OptimalTable(self.world, values, self.policy)

    @cached_property
    def optimal(self) -> np.ndarray:
        """Which actions are optimal, ties included, in the shape of `q.array`."""
        best, reward = self.q.state_values(), self.model.following(self.policy).reward[:, 0]
        enough = best - self._tolerance(np.abs(best) + np.abs(reward))
        return self.q.allowed & (self.q.array >= enough[:, None])

    def best_actions(self, state: Any) -> tuple[Hashable, ...]:
        """All the optimal actions in a state."""
        optimal = self.optimal[self.states.row(state)]
        return tuple(action for action, is_best in zip(self.world.actions, optimal) if is_best)

    @cached_property
    def best_return(self) -> float:
        """The best mean return, undiscounted, that any agent can get within `max_steps`."""
        if (best := self.best_return_for(MOST_EFFORT)) is None:
            raise InputError(
                f"Working back through {self.max_steps:,} steps of {self.world.name} takes too "
                "long. Give a lower max_steps, or solve it at gamma 1, which ignores the limit."
            )
        return best

    def best_return_for(self, effort: float) -> float | None:
        """`best_return`, unless it means reading more than this many outcomes."""
        return best_within(self.model, self._start, self.max_steps, effort)

    def policy_values(self, agent: AnyPolicy) -> np.ndarray:
        """The exact value of each state to a policy. A run takes the first of its best actions."""
        return self._optimum(self._chain(agent), np.arange(self.world.size))[0]

    def policy_value(self, agent: AnyPolicy) -> float:
        """The exact value of the start to that agent."""
        return self.start_value_of(self._chain(agent))

    def gap(self, agent: AnyPolicy) -> float:
        """How far that agent is from optimal: `start_value` minus its `policy_value`."""
        return self.shortfall(self.policy_value(agent))

    def value_iteration(self, theta: float = THETA, in_place: bool = False) -> Iterator[Iterate]:
        """Zeros, and then the values after each sweep, until none changes by more than theta."""
        return sweeps(self, self.model, theta, in_place)

    def policy_evaluation(
        self, policy: AnyPolicy = RANDOM, theta: float = THETA, in_place: bool = False
    ) -> Iterator[Iterate]:
        """As `value_iteration`, for the values of a policy."""
        if not np.isfinite(self.policy_values(policy)).all():
            raise UnboundedError("That policy may never finish, so use a gamma below 1.")
        return sweeps(self, self._chain(policy), theta, in_place)

    def policy_iteration(self, policy: AnyPolicy = RANDOM) -> Iterator[Iterate]:
        """The exact values of this policy, and then of each improvement on it."""
        return improvements(self, policy)

    def shortfall(self, value: float) -> float:
        """`start_value` minus this value; 0 if they differ only by rounding."""
        gap = self.start_value - value
        return gap if gap > self._tolerance(abs(self.start_value)) else 0.0

    def start_value_of(self, chain: Model) -> float:
        rows = np.flatnonzero(chain.forwards.reach(self._start > 0))
        return _mean(self._optimum(chain.renumbered(rows), rows)[0], self._start[rows])

    def _chain(self, agent: AnyPolicy) -> Model:
        agent = agent.q if isinstance(agent, Solution | Iterate) else agent
        is_rule = isinstance(agent, str | Mapping) or callable(agent)
        if not isinstance(agent, Run | QTable) and (is_rule or np.ndim(agent) == 2):
            chances = chances_of(agent, self.as_played)[self.as_played.shows]
            return chain_of(self.world.transitions, chances)
        if self.world.has_masks and isinstance(agent, Run | QTable) and not agent.world.has_masks:
            world = self.as_played.without_masks()  # It is graded as it plays.
            seen = world.fully_observed.states
            if seen is not self.states and list(seen) != list(self.states):
                raise InputError("That agent ignores masks. Solve its world with masks=False.")
            return Model.of(world.transitions).following(policy_of(agent, world))
        return self.model.following(policy_of(agent, self.as_played))

    def _optimum(self, model: Model, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        try:
            return optimum(model, self.gamma)
        except PositiveLoopError as loop:
            state = self.world.describe(self.states[rows[loop.state]])
            raise UnboundedError(
                f"At gamma 1 the value of {self.world.name} is unbounded: from state {state}, a "
                "loop earns rewards for ever. Use a gamma below 1, or change the rewards.",
                pays=True,
            ) from None
        except TooSlowError:
            raise InputError(
                f"At gamma {self.gamma:.15g}, episodes of {self.world.name} can last so long that "
                "rounding errors hide their value. Use a lower gamma, such as 0.999999."
            ) from None

    def _tolerance(self, size: Any) -> Any:
        """Values of this size that are closer than this are equal. Rounding adds up over steps."""
        return 2 * self.model.accuracy + size * (1e-12 + 1e-15 / max(1 - self.gamma, 1e-6))

    def _repr_html_(self) -> str:
        from qlearnlab.views.pages.notebook import solution_html

        return solution_html(self)

    def __repr__(self) -> str:
        where = f"{self.world.name} at gamma {self.gamma:.15g}"
        return f"<Solution of {where}: start_value {self.start_value:.6g}>"


def solve(world: Any, *, gamma: float | None = None, max_steps: int | None = None) -> Solution:
    """Solve a world that has a table of transitions: anything that `ql.world` takes, or a run's.

    An environment is read with `mode="table"`.

    `gamma` and `max_steps` default to the run's, or else to those that `ql.train` would use.
    """
    given = check_given({"gamma": gamma, "max_steps": max_steps})
    if isinstance(world, Run):
        given = {"gamma": world.settings.gamma, "max_steps": world.settings.max_steps} | given
        world = world.world
    world = with_table(world)
    world.check_can_play()
    if not world.model:
        raise InputError(
            f"{world.name} has no table of transitions that can be trusted, so it cannot be "
            "solved exactly. Maps, the robot, the textbook worlds and Gymnasium's toy text can, "
            'and so can your own class: make its world with mode="table".'
        )
    settings = settings_for(world, given)
    return Solution(world.model, settings.gamma, settings.max_steps)


def policy_of(agent: AnyPolicy, world: TableWorld) -> np.ndarray:
    """For each row of the world's transitions, the column of the agent's action."""
    full = world.fully_observed
    if isinstance(agent, Run | QTable):
        sizes = (None, world.size, full.size)
        if agent.world.actions != world.actions or agent.world.size not in sizes:
            raise InputError(f"That agent is for {agent.world!r}, and this is {world!r}.")
        if isinstance(agent, Run) and not agent.has_table:
            values = np.array([agent.store.action_values(each)[0] for each in world.states])
        else:
            table = agent.q if isinstance(agent, Run) else agent
            if table.states is full.states:
                return table.policy()
            values = _by_state(table, full if agent.world.size == full.size else world)
        values = values if len(values) == full.size else values[world.shows]
        return QTable(full, full.states, values).policy()
    if np.shape(agent) == (world.size,):
        agent = np.asarray(agent)[world.shows]
    world = full
    policy, actions = np.asarray(agent), len(world.actions)
    fits = policy.shape == (world.size,) and policy.dtype.kind in "iu"
    if not fits or policy.min() < 0 or policy.max() >= actions:
        raise InputError(
            f"A policy is a run, a Q-table, or {world.size:,} whole numbers from 0 to "
            f"{actions - 1}: one action's column for each state."
        )
    masks = world.known_masks()
    if masks is not None and not (allowed := masks[np.arange(world.size), policy]).all():
        state = world.describe(world.states[allowed.argmin()])
        raise InputError(f"That policy takes an action that the mask forbids in state {state}.")
    return policy.astype(np.intp)


def _by_state(table: QTable, world: TableWorld) -> np.ndarray:
    """The table may number its rows in another way, or lack some, or know nothing of masks."""
    is_numbered = type(table.states) is type(world.states) and not isinstance(
        table.states, SeenStates
    )
    if table.states is world.states or (is_numbered and not table.states.grows):
        return table.array
    try:
        return np.array([list(table[state].values()) for state in world.states])
    except KeyError as error:
        raise InputError(f"That agent's table has no state {error}.") from None


def _mean(values: np.ndarray, start: np.ndarray) -> float:
    return float(start[start > 0] @ values[start > 0])


class _OptimalTable(QTable):
    """At gamma 1, the first of the best actions may loop for ever. This breaks ties safely."""

    def __init__(self, world: TableWorld, values: np.ndarray, policy: np.ndarray) -> None:
        super().__init__(world, world.states, values)
        self._policy = policy

    def policy(self) -> np.ndarray:
        return self._policy.astype(np.intp)


class _ByState(Mapping[Any, float]):
    def __init__(self, states: States, values: np.ndarray) -> None:
        self._states, self._values = states, values

    def __getitem__(self, state: Any) -> float:
        if (row := self._states.row(state)) is None:
            raise KeyError(state)
        return float(self._values[row])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._states)

    def __len__(self) -> int:
        return len(self._states)
