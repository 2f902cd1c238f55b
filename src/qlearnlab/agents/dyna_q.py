"""Dyna-Q (Sutton, 1990; Sutton and Barto, 2018, section 8.2).

    Q(s, a) += α × (r + γ × max Q(s', ·) - Q(s, a))

After each real step, it applies the same update to some steps that it remembers. That is planning,
and its memory is a model of the world.
"""

from typing import Annotated, Any

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.update import Update
from qlearnlab.base.compiler import record_type
from qlearnlab.base.declared import Whole

# The textbook's model keeps each action's last outcome. In a noisy world that would plan on luck.
NOISY_OUTCOMES = 64
PAIR = record_type([("state", "u4"), ("action", "u4")])
OUTCOME = record_type([("reward", "f8"), ("next_state", "u4"), ("terminated", "?")])


class DynaQ(Agent):
    planning_steps: Annotated[int, Whole(0, 10_000), "Remembered steps after each real one."] = 10

    def setup(self) -> None:
        self.tried, self.known = np.zeros(self.q.size, PAIR), 0  # The first `known` are in use.
        self.seen = np.zeros(self.q.shape, np.int64)  # [state, action]: how many outcomes
        self.outcomes = np.zeros((*self.q.shape, NOISY_OUTCOMES if self.noisy else 1), OUTCOME)

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update:
        update = self.q_learning(state, action, reward, next_state, terminated)
        self.remember(state, action, reward, next_state, terminated)
        for _ in range(self.planning_steps):
            self.plan()
        return update

    def q_learning(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update:
        return self.update(state, action, reward, 0.0 if terminated else self.best(next_state))

    def remember(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        seen = self.seen[state, action]
        if seen == 0:
            pair = self.tried[self.known]
            pair.state, pair.action = state, action
            self.known += 1
        self.seen[state, action] += 1
        outcome = self.outcomes[state, action, seen % self.outcomes.shape[2]]
        outcome.reward, outcome.next_state, outcome.terminated = reward, next_state, terminated

    def plan(self) -> None:
        pair = self.tried[self.rng.below(self.known)]
        past = self.recall(pair.state, pair.action)
        self.alpha = self.alpha_for(pair.state, pair.action)
        self.q_learning(pair.state, pair.action, past.reward, past.next_state, past.terminated)

    def recall(self, state: int, action: int) -> Any:
        kept = min(self.seen[state, action], self.outcomes.shape[2])
        return self.outcomes[state, action, self.rng.below(kept)]

    def is_sound(self) -> Any:
        return (
            self.known == np.count_nonzero(self.seen)
            and ((self.seen >= 0) & (self.seen < 2**62)).all()
            and (self.tried["state"] < len(self.q)).all()
            and (self.tried["action"] < self.n_actions).all()
            and (self.outcomes["next_state"] < len(self.q)).all()
        )
