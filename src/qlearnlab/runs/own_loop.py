"""Learning from the user's own loop. To our loop, that is a world whose next step is known."""

import math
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
from qlearnlab.worlds.python.protocol import LARGEST_REWARD, TERMINATED, checked_reward
from qlearnlab.worlds.world import GOES_ON, TRUNCATED, Dynamics

ROW, NEXT_ROW, REWARD, ENDING, MASKED, NEXT_MASKED = range(6)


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
    now.state = world.reset()
    action = choose(agent, agent.values.see(world, now.state), notes, orders)
    take_rates(agent, now)
    return action


class OwnLoop:
    """Each call must be quick, so all that stays the same from one to the next is kept here."""

    def __init__(self, learner: Learner, engine: Engine) -> None:
        self.learner, self.engine, self.world = learner, engine, engine.world
        self.dynamics = ToldDynamics(np.zeros(6), np.ones(len(self.world.actions), bool))
        self.told: Any = self.dynamics.told.data  # A memoryview is quicker than an array.
        self.state: Any = engine.status["state"].data
        self.row_of = learner.store.states.finder(learning=True)
        self.columns = {action: column for column, action in enumerate(self.world.actions)}
        self.steps_left = 0  # Before the table and the history must be checked for room

    def choose(self, state: Any, mask: Any) -> Any:
        self._count_call()
        told, engine = self.told, self.engine
        told[ROW], told[MASKED] = self.row_of(self.world.state_of(state)), self._read(mask)
        arguments = engine.status, engine.notebook, self.orders[AGENT_CHOOSES]
        return self.world.gymnasium_action(self._call(self.choose_kernel, arguments))

    def learn(
        self, state: Any, action: Any, reward: Any, next_state: Any, ending: int, next_mask: Any
    ) -> None:
        self._count_call()
        told, engine, state_of = self.told, self.engine, self.world.state_of
        try:
            column = self.columns[action]
        except (KeyError, TypeError):
            column = self.world.column_of(action)
        is_plain = type(reward) in (int, float) and math.fabs(reward) < LARGEST_REWARD
        told[REWARD] = reward if is_plain else checked_reward(reward, action)
        told[ROW] = self.state[0] = row = self.row_of(state_of(state))
        is_blank = ending != GOES_ON and next_state is None
        told[NEXT_ROW] = row if is_blank else self.row_of(state_of(next_state))
        told[ENDING], told[MASKED] = ending, False
        told[NEXT_MASKED] = ending != TERMINATED and self._read(next_mask)
        arguments = engine.status, engine.records, engine.notebook, self.orders[column]
        self._call(self.play_kernel, arguments)

    def _read(self, mask: Any) -> bool:
        if mask is None:
            return False
        if not self.world.has_masks:
            raise InputError("This run was trained without action masks, so it takes none.")
        self.dynamics.mask[:] = allowed = self.world.allowed_by(mask)
        if not allowed.any():
            raise InputError("The action mask allows no action, but the episode has not ended.")
        return True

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

    def _count_call(self) -> None:
        if self.steps_left <= 0:
            self.get_ready()
        self.steps_left -= 1

    def get_ready(self) -> None:
        engine, before = self.engine, getattr(self, "agent", None)
        self.agent, steps = self.learner.ready(1000)
        self.learner.agent.follow_q()
        engine.make_room(ENDLESS)
        self.steps_left = min(steps, len(engine.records) - engine.episodes)
        limits = 1, len(engine.records), ENDLESS, engine.max_steps
        actions = (*range(len(self.world.actions)), AGENT_CHOOSES)
        self.orders = [Orders(*limits, each, False, *self.agent.checks) for each in actions]
        if self.agent is not before:
            agent, orders = self.agent.for_loop, self.orders[0]
            self.choose_kernel = _choose.for_types_of(
                self.dynamics, agent, engine.status, engine.notebook, orders
            )
            self.play_kernel = play.for_types_of(
                self.dynamics, agent, engine.status, engine.records, engine.notebook, orders
            )


def ending_of(terminated: Any, truncated: Any) -> int:
    return TERMINATED if terminated else TRUNCATED if truncated else GOES_ON
