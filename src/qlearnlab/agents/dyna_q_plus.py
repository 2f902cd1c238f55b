"""Dyna-Q+ (Sutton, 1990; Sutton and Barto, 2018, section 8.3).

    While planning, r becomes r + κ × √τ

τ is the number of steps since the action was really tried there. So it goes back to test what it
believes, and finds out when the world has changed.
"""

import math
from typing import Annotated, Any

import numpy as np

from qlearnlab.agents.dyna_q import DynaQ
from qlearnlab.agents.exploration import random_action
from qlearnlab.agents.update import Update
from qlearnlab.base.declared import Real


class DynaQPlus(DynaQ):
    kappa: Annotated[float, Real(0, 1e9), "The bonus for what has not been tried lately (κ)."] = (
        1e-4
    )

    def setup(self) -> None:
        super().setup()
        self.last_tried, self.clock = np.zeros(self.q.shape, np.int64), 0

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update:
        self.clock += 1
        self.last_tried[state, action] = self.clock
        update = self.q_learning(state, action, reward, next_state, terminated)
        self.remember(state, action, reward, next_state, terminated)
        for _ in range(self.planning_steps):
            self.plan()
        return update

    def plan(self) -> None:
        state = self.tried[self.rng.below(self.known)].state
        action = random_action(self.values, state, self.rng)
        bonus = self.kappa * math.sqrt(self.clock - self.last_tried[state, action])
        self.alpha = self.alpha_for(state, action)
        if self.seen[state, action]:
            past = self.recall(state, action)
            self.q_learning(state, action, past.reward + bonus, past.next_state, past.terminated)
        else:  # An action that was never tried is taken to stay put, and to pay nothing.
            self.q_learning(state, action, bonus, state, False)

    def is_sound(self) -> Any:
        is_past = (self.last_tried >= 0) & (self.last_tried <= self.clock)
        return super().is_sound() and is_past.all() and self.clock < 2**62
