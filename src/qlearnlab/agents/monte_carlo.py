"""First-visit Monte Carlo (Sutton and Barto, 2018, sections 5.3 and 5.4).

    Q(s, a) += α × (G - Q(s, a))

G is the return: all the discounted rewards that followed the episode's first visit to s and a. So
it learns only when an episode ends. If that was cut short, its own estimate stands for the rest.
"""

from typing import Annotated, Any

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.exploration import random_action
from qlearnlab.base.compiler import record_type

# A first visit, with the rewards from there to the next one, and the discount over those steps
VISIT = record_type([("reward", "f8"), ("discount", "f8"), ("state", "u4"), ("action", "u4")])


class MonteCarlo(Agent):
    exploring_starts: Annotated[bool, "Start each episode with a random action."] = False

    delays_updates = True

    def setup(self) -> None:
        self.episode, self.length = np.zeros(self.q.size, VISIT), 0  # The first `length` are used.
        self.is_visited = np.zeros(self.q.shape, np.bool_)  # In this episode
        self.updates = np.zeros(self.q.shape, np.int64)

    def start_episode(self) -> None:
        for index in range(self.length):
            visit = self.episode[index]
            self.is_visited[visit.state, visit.action] = False
        self.length = 0

    def choose(self, state: int) -> int:
        if self.exploring_starts and self.length == 0:
            self.explored = True
            return random_action(self.values, state, self.rng)
        return self.explore(state)

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        if not self.is_visited[state, action]:
            self.is_visited[state, action] = True
            visit = self.episode[self.length]
            visit.state, visit.action, visit.reward, visit.discount = state, action, 0.0, 1.0
            self.length += 1
        latest = self.episode[self.length - 1]
        latest.reward += latest.discount * reward
        latest.discount *= self.gamma
        if terminated or self.truncated:
            self.learn_returns(0.0 if terminated else self.expected(next_state))

    def learn_returns(self, future: float) -> None:
        for index in range(self.length - 1, -1, -1):
            visit = self.episode[index]
            state, action = visit.state, visit.action
            future = visit.reward + visit.discount * future
            alpha = self.alpha_after(self.updates[state, action])
            self.q[state, action] += alpha * (future - self.q[state, action])
            self.updates[state, action] += 1

    def is_sound(self) -> Any:
        visits = self.episode[: self.length]
        return (
            len(np.unique(visits[["state", "action"]])) == self.length == self.is_visited.sum()
            and (visits["state"] < len(self.q)).all()
            and (visits["action"] < self.n_actions).all()
            and self.is_visited[visits["state"], visits["action"]].all()
            and (self.updates >= 0).all()
        )
