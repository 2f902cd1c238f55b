"""n-step SARSA (Sutton and Barto, 2018, section 7.2).

    Q(s, a) += α × (r₁ + γ r₂ + ... + γⁿ⁻¹ rₙ + γⁿ Q(sₙ, aₙ) - Q(s, a))

Each step waits for n rewards before it is learned from. With n = 1 this is SARSA, and as n grows
it comes closer to Monte Carlo.
"""

from typing import Annotated, Any

import numpy as np

from qlearnlab.agents.sarsa import NONE, Sarsa
from qlearnlab.base.compiler import record_type
from qlearnlab.base.declared import Whole

MOST_STEPS = 1000
STEP = record_type([("reward", "f8"), ("state", "u4"), ("action", "u4")])


class NStepSarsa(Sarsa):
    return_steps: Annotated[int, Whole(1, MOST_STEPS), "Real rewards in each target (n-step)."] = 4

    delays_updates = True

    def setup(self) -> None:
        super().setup()
        self.steps = np.zeros(MOST_STEPS, STEP)  # A ring, with the episode's latest steps
        self.taken = self.learned = 0  # Of this episode's steps
        self.updates = np.zeros(self.q.shape, np.int64)

    def start_episode(self) -> None:
        self.taken = self.learned = 0
        self.next_state = NONE

    def learn(  # type: ignore[override]
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        step = self.steps[self.taken % MOST_STEPS]
        step.state, step.action, step.reward = state, action, reward
        self.taken += 1
        if not terminated:
            self.next_state, self.next_action = next_state, self.explore(next_state)
        may_wait = 0 if terminated or self.truncated else self.return_steps - 1
        while self.taken - self.learned > may_wait:
            self.learn_oldest(0.0 if terminated else self.q[next_state, self.next_action])

    def learn_oldest(self, future: float) -> None:
        for index in range(self.taken - 1, self.learned - 1, -1):
            future = self.steps[index % MOST_STEPS].reward + self.gamma * future
        oldest = self.steps[self.learned % MOST_STEPS]
        state, action = oldest.state, oldest.action
        alpha = self.alpha_after(self.updates[state, action])
        self.q[state, action] += alpha * (future - self.q[state, action])
        self.updates[state, action] += 1
        self.learned += 1

    def is_sound(self) -> Any:
        return (
            super().is_sound()
            and 0 <= self.learned <= self.taken < min(self.learned + MOST_STEPS, 2**62)
            and (self.steps["state"] < len(self.q)).all()
            and (self.steps["action"] < self.n_actions).all()
            and (self.updates >= 0).all()
        )
