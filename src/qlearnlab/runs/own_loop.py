"""Learning from the user's own loop. To our loop, that is a world whose next step is known."""

import contextlib
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.base.compiler import compiled, kernel
from qlearnlab.errors import InputError
from qlearnlab.runs.engine import Engine
from qlearnlab.runs.learner import Learner
from qlearnlab.runs.loop import (
    AGENT_CHOOSES,
    ENDLESS,
    Orders,
    choose,
    give_rates,
    play,
    start_episode,
    take_rates,
)
from qlearnlab.worlds.python.protocol import LARGEST_REWARD, checked_reward
from qlearnlab.worlds.world import GOES_ON, TERMINATED, TRUNCATED, Dynamics

ROW, NEXT_ROW, REWARD, ENDING, MASKED, NEXT_MASKED = range(6)
# By `terminated` and `truncated`. Gymnasium may set both.
ENDING_OF: dict[Any, int] = {(0, 0): GOES_ON, (0, None): GOES_ON, (0, 1): TRUNCATED} | {
    (1, truncated): TERMINATED for truncated in (0, 1, None)
}
STEPS_AT_A_TIME = 1000  # To make room for in the table
ORDER = "The order is learn(state, action, reward, next_state, terminated)."


@compiled
class ToldDynamics(NamedTuple):
    told: np.ndarray  # By the names above
    mask: np.ndarray

    def reset(self) -> Any:
        return np.uint32(self.told[ROW])

    def step(self, state: int, action: int) -> tuple[Any, float, int]:
        self.told[MASKED] = self.told[NEXT_MASKED]
        return np.uint32(self.told[NEXT_ROW]), self.told[REWARD], int(self.told[ENDING])

    def score(self, total_reward: float, ending: int) -> float:
        return total_reward

    def allows(self, state: int, action: int) -> bool:
        return self.mask[action]

    def mask_may_change(self) -> bool:
        return self.told[MASKED] != 0


@kernel
def _choose(
    world: Dynamics, agent: Agent, status: np.ndarray, notebook: np.ndarray, orders: Orders
) -> int:
    now, notes = status[0], notebook[0]
    give_rates(agent, now)
    if not now.playing:
        start_episode(world, agent, now, notes)
    action = choose(agent, agent.values.see(world, now.state), notes, orders)
    take_rates(agent, now)
    return action


class OwnLoop:
    """Each call must be quick, so all that stays the same from one to the next is kept here."""

    def __init__(self, learner: Learner, engine: Engine) -> None:
        self.learner, self.engine, self.world = learner, engine, engine.world
        self.dynamics = ToldDynamics(np.zeros(6), np.ones(len(self.world.actions), bool))
        # A memoryview is quicker than an array.
        self.told: Any = self.dynamics.told.data
        self.row, self.playing, self.episodes = (
            engine.status[name].data for name in ("state", "playing", "episodes")
        )
        self.listing = learner.store.states.listing
        self.row_of = learner.store.states.finder(learning=True)
        self.columns = {action: column for column, action in enumerate(self.world.actions)}
        self.agent: Any = None
        self._get_ready()

    def choose(self, state: Any, mask: Any) -> Any:
        is_masked, engine = self._read(mask), self.engine
        self._move_to(state)
        self.told[MASKED] = is_masked
        arguments = engine.status, engine.notebook, self.orders[AGENT_CHOOSES]
        return self.world.gymnasium_action(self._call(self.choose_kernel, arguments))

    def learn(
        self, state: Any, action: Any, reward: Any, next_state: Any, flags: Any, next_mask: Any
    ) -> None:
        """`flags` are `terminated` and `truncated`."""
        told, engine = self.told, self.engine
        try:
            column, ending = self.columns[action], ENDING_OF[flags]
        except (KeyError, TypeError):
            column, ending = self.world.column_of(action), _checked_ending(flags)
        is_plain = isinstance(reward, (float, int)) and abs(reward) < LARGEST_REWARD
        told[REWARD], told[ENDING] = reward if is_plain else _checked_reward(reward), ending
        told[NEXT_MASKED] = ending != TERMINATED and self._read(next_mask)
        if next_state is None and ending != TERMINATED:
            raise InputError("next_state may be None only when the episode has terminated.")
        row = self._move_to(state)
        told[NEXT_ROW] = row if next_state is None else self.row_of(self.world.state_of(next_state))
        told[MASKED] = False
        arguments = engine.status, engine.records, engine.notebook, self.orders[column]
        self._call(self.play_kernel, arguments)

    def _read(self, mask: Any) -> bool:
        if mask is None:
            return False
        if not self.world.has_masks:
            raise InputError("This run was trained without action masks, so it takes none.")
        self.dynamics.mask[:] = allowed = self.world.allowed_by(mask)
        if not np.count_nonzero(allowed):
            raise InputError("The action mask allows no action, but the episode has not ended.")
        return True

    def _move_to(self, state: Any) -> int:
        """If the last step led elsewhere, the user has left that episode, so it is truncated."""
        if len(self.listing) >= self.most_states or self.episodes[0] >= self.most_episodes:
            self._get_ready()
        row, engine = self.row_of(self.world.state_of(state)), self.engine
        if row != self.row[0] and self.playing[0] and engine.length:
            orders = self.orders[AGENT_CHOOSES]._replace(steps=0, max_steps=1)
            self._call(self.play_kernel, (engine.status, engine.records, engine.notebook, orders))
            if self.episodes[0] >= self.most_episodes:
                self._get_ready()
        self.told[ROW] = self.row[0] = row
        return row

    def _call(self, kernel: Any, arguments: tuple[Any, ...]) -> Any:
        try:
            if not self.agent.draws_globally:
                return kernel(self.dynamics, self.agent.for_loop, *arguments)
            with self.agent.running:
                return kernel(self.dynamics, self.agent.for_loop, *arguments)
        except Exception as error:
            self.engine.abandon_episode()
            self.engine.explain(error, self.agent)
            raise

    def _get_ready(self) -> None:
        """Make room for more states and episodes, and take in any values that were set."""
        engine, before = self.engine, self.agent
        agent, steps = self.learner.ready(STEPS_AT_A_TIME)
        self.learner.agent.follow_q()
        engine.make_room(ENDLESS)
        limits = 1, len(engine.records), ENDLESS, engine.max_steps
        actions = (*range(len(self.world.actions)), AGENT_CHOOSES)
        self.orders = [Orders(*limits, each, False, *agent.checks) for each in actions]
        if agent is not before:
            who, orders = (self.dynamics, agent.for_loop), self.orders[0]
            self.choose_kernel = _choose.for_types_of(*who, engine.status, engine.notebook, orders)
            self.play_kernel = play.for_types_of(
                *who, engine.status, engine.records, engine.notebook, orders
            )
        self.agent, self.most_states = agent, len(self.listing) + steps
        self.most_episodes = len(engine.records)

    def expect_changes(self) -> None:
        """Values of the table may be set before the next call."""
        self.most_states = -1


def _checked_ending(flags: tuple[Any, Any]) -> int:
    with contextlib.suppress(KeyError, TypeError, ValueError):
        return ENDING_OF[tuple(np.asarray(flag).item() for flag in flags)]
    raise InputError(f"terminated and truncated must be True or False, not {flags!r:.80}. {ORDER}")


def _checked_reward(reward: Any) -> float:
    with contextlib.suppress(InputError, OverflowError):
        return checked_reward(reward, action=None)
    raise InputError(f"The reward must be a finite number, not {reward!r:.60}. {ORDER}")
