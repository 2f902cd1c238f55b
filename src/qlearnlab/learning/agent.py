"""What the loop asks of an agent, and what all agents with a table share."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from qlearnlab.base.hints import rarely
from qlearnlab.base.rng import Rng
from qlearnlab.learning.exploration import EpsilonGreedy, Softmax
from qlearnlab.learning.settings import Settings
from qlearnlab.learning.update import Move, Rates, Update, td_update
from qlearnlab.learning.values import Values
from qlearnlab.worlds.world import Dynamics


class Agent(Protocol):
    def begin(self) -> None:
        """An episode starts."""

    def see(self, world: Dynamics, state: int) -> None:
        """The world has just reached this state."""

    def choose(self, world: Dynamics, state: int, rates: Rates) -> tuple[int, bool]:
        """An action, and whether it was chosen to explore."""

    def update(self, move: Move, rates: Rates) -> Update:
        """Learn from one step."""

    def count_visit(self, move: Move) -> None:
        """Called after each `update`."""


class TableAgent(NamedTuple):
    """An algorithm subclasses this, and writes `update`."""

    q: Values
    explorer: EpsilonGreedy | Softmax
    rng: Rng
    memory: Any  # Whatever else the algorithm keeps: arrays, in a named tuple

    def begin(self) -> None:
        pass

    def see(self, world: Dynamics, state: int) -> None:
        if world.mask_may_change():
            for action in range(self.q.actions()):
                self.q.allowed[state, action] = world.allows(state, action)
            self.q.rank(state)

    def choose(self, world: Dynamics, state: int, rates: Rates) -> tuple[int, bool]:
        return self.explorer.choose(self.q, state, rates.epsilon)

    def update(self, move: Move, rates: Rates) -> Update:
        raise NotImplementedError

    def learn(self, move: Move, future: float, rates: Rates) -> Update:
        """Update the move's value, given what its next state is worth."""
        value, alpha = (
            self.q.array[move.state, move.action],
            self.alpha(move.state, move.action, rates),
        )
        update = td_update(value, move.reward, future, alpha, rates.gamma)
        self.q.set(move.state, move.action, update.new_value)
        return update

    def alpha(self, state: int, action: int, rates: Rates) -> float:
        if not rarely(rates.halving_visits > 0):
            return rates.alpha
        share = rates.halving_visits / (rates.halving_visits + self.q.visits[state, action])
        return max(rates.alpha_min, rates.alpha * share)

    def count_visit(self, move: Move) -> None:
        self.q.visits[move.state, move.action] += 1

    # These run in Python, between calls to the loop.

    @classmethod
    def new_memory(cls, q: Values, settings: Settings, noisy: bool) -> Any:
        """An empty memory. An array with a row for each state grows with the table."""
        return NoMemory(np.zeros(0))

    def memory_is_sound(self) -> Any:
        """Whether a memory that came from a file holds only indices that exist."""
        return True

    def follow_table(self) -> None:
        """The table's values were set from outside."""


class NoMemory(NamedTuple):
    nothing: np.ndarray
