"""Dyna-Q: after each real step, learn again from some remembered ones."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.learning.agent import TableAgent
from qlearnlab.learning.settings import Settings
from qlearnlab.learning.update import Move, Rates, Update
from qlearnlab.learning.values import Values

# The textbook's model keeps each move's last outcome. Under noise that would plan on luck.
NOISY_OUTCOMES = 64
PAIR = np.dtype([("state", "u4"), ("action", "u4")], align=True)
OUTCOME = np.dtype([("reward", "f8"), ("next_state", "u4"), ("terminated", "?")], align=True)


class Model(NamedTuple):
    planning_steps: int
    known: np.ndarray  # [how many moves were ever tried]
    tried: np.ndarray  # Those moves, filled from the front
    seen: np.ndarray  # [state, action]: how many outcomes
    outcomes: np.ndarray  # [state, action]: the latest few


@compiled
class DynaQ(TableAgent):
    """Sutton (1990); Sutton and Barto (2018), section 8.2."""

    def update(self, move: Move, rates: Rates) -> Update:
        update = self.q_learning(move, rates)
        self.remember(move)
        for _ in range(self.memory.planning_steps):
            self.q_learning(self.recall(), rates)
        return update

    def q_learning(self, move: Move, rates: Rates) -> Update:
        future = 0.0 if move.terminated else self.q.best(move.next_state)
        return self.learn(move, future, rates)

    def remember(self, move: Move) -> None:
        model = self.memory
        seen = model.seen[move.state, move.action]
        if seen == 0:
            pair = model.tried[model.known[0]]
            pair.state, pair.action = move.state, move.action
            model.known[0] += 1
        model.seen[move.state, move.action] += 1
        outcome = model.outcomes[move.state, move.action, seen % model.outcomes.shape[2]]
        outcome.reward, outcome.next_state = move.reward, move.next_state
        outcome.terminated = move.terminated

    def recall(self) -> Move:
        model = self.memory
        pair = model.tried[self.rng.below(model.known[0])]
        kept = min(model.seen[pair.state, pair.action], model.outcomes.shape[2])
        outcome = model.outcomes[pair.state, pair.action, self.rng.below(kept)]
        return Move(pair.state, pair.action, outcome.reward, outcome.next_state, outcome.terminated)

    @classmethod
    def new_memory(cls, q: Values, settings: Settings, noisy: bool) -> Model:
        return Model(
            planning_steps=settings.planning_steps,
            known=np.zeros(1, np.int64),
            tried=np.zeros(q.array.size, PAIR),
            seen=np.zeros(q.array.shape, np.int64),
            outcomes=np.zeros((*q.array.shape, NOISY_OUTCOMES if noisy else 1), OUTCOME),
        )

    def memory_is_sound(self) -> Any:
        model, (states, actions) = self.memory, self.q.array.shape
        return (
            model.known[0] == np.count_nonzero(model.seen)
            and ((model.seen >= 0) & (model.seen < 2**62)).all()
            and (model.tried["state"] < states).all()
            and (model.tried["action"] < actions).all()
            and (model.outcomes["next_state"] < states).all()
        )
