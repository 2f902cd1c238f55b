"""The one-step algorithms. They differ only in what they take the next state to be worth."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.base.hints import rarely
from qlearnlab.learning.agent import TableAgent
from qlearnlab.learning.settings import Settings
from qlearnlab.learning.update import Move, Rates, Update, td_update
from qlearnlab.learning.values import Values
from qlearnlab.worlds.world import Dynamics

UNDECIDED = -1


@compiled
class QLearning(TableAgent):
    """The best action there (Watkins, 1989)."""

    def update(self, move: Move, rates: Rates) -> Update:
        future = 0.0 if rarely(move.terminated) else self.q.best(move.next_state)
        return self.learn(move, future, rates)


class NextAction(NamedTuple):
    decided: np.ndarray  # [the action or UNDECIDED, whether it explores]


@compiled
class Sarsa(TableAgent):
    """The action that it will really take there (Rummery and Niranjan, 1994)."""

    def update(self, move: Move, rates: Rates) -> Update:
        future = 0.0
        if not move.terminated:
            next_action, explores = self.explorer.choose(self.q, move.next_state, rates.epsilon)
            self.memory.decided[0], self.memory.decided[1] = next_action, explores
            future = self.q.array[move.next_state, next_action]
        return self.learn(move, future, rates)

    def begin(self) -> None:
        self.memory.decided[0] = UNDECIDED

    def choose(self, world: Dynamics, state: int, rates: Rates) -> tuple[Any, bool]:
        if self.memory.decided[0] == UNDECIDED:
            return self.explorer.choose(self.q, state, rates.epsilon)
        return np.uint32(self.memory.decided[0]), self.memory.decided[1] != 0

    @classmethod
    def new_memory(cls, q: Values, settings: Settings, noisy: bool) -> NextAction:
        return NextAction(np.array([UNDECIDED, False], np.int64))

    def memory_is_sound(self) -> Any:
        return UNDECIDED <= self.memory.decided[0] < self.q.actions()


@compiled
class ExpectedSarsa(TableAgent):
    """The mean over the actions that it may take there (van Seijen and others, 2009)."""

    def update(self, move: Move, rates: Rates) -> Update:
        future = 0.0
        if not move.terminated:
            future = self.explorer.expected(self.q, move.next_state, rates.epsilon)
        return self.learn(move, future, rates)


class Estimates(NamedTuple):
    pairs: np.ndarray  # [state, which of the two, action]


@compiled
class DoubleQ(TableAgent):
    """One estimate's best action, as a second one values it (van Hasselt, 2010).

    A coin picks the estimate that learns. The table holds their mean.
    """

    def update(self, move: Move, rates: Rates) -> Update:
        state, action, reward, next_state, terminated = move
        pairs, coin = self.memory.pairs, self.rng.below(2)
        future = 0.0 if terminated else self.second_opinion(next_state, coin)
        alpha = self.alpha(state, action, rates)
        update = td_update(pairs[state, coin, action], reward, future, alpha, rates.gamma)
        pairs[state, coin, action] = update.new_value
        self.q.set(state, action, (pairs[state, 0, action] + pairs[state, 1, action]) / 2)
        return update

    def second_opinion(self, state: int, coin: int) -> float:
        values, best, favourite = self.memory.pairs[state, coin], -np.inf, 0
        for action in range(self.q.actions()):
            if self.q.allows(state, action):
                favourite = action if values[action] > best else favourite
                best = max(best, values[action])
        return self.memory.pairs[state, np.uint32(1 - coin), np.uint32(favourite)]

    @classmethod
    def new_memory(cls, q: Values, settings: Settings, noisy: bool) -> Estimates:
        return Estimates(np.stack([q.array, q.array], axis=1))

    def follow_table(self) -> None:
        pairs = self.memory.pairs
        changed = (pairs[:, 0] + pairs[:, 1]) / 2 != self.q.array
        np.copyto(pairs, self.q.array[:, None], where=changed[:, None])
