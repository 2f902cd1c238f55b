"""Algorithms as users write them."""

import random
from collections import defaultdict

import numpy as np

import qlearnlab as ql


class Mine(ql.Agent):
    boost: float = 1.0

    def learn(self, state, action, reward, next_state, terminated):
        future = 0.0 if terminated else self.best(next_state)
        td_error = self.boost * reward + self.gamma * future - self.q[state, action]
        self.q[state, action] += self.alpha * td_error


class Curious(ql.Agent):
    """It has a setting, an array, a count, and its own way of choosing."""

    bonus: float = 0.5

    def setup(self):
        self.tries = np.zeros(self.q.shape)
        self.returns = 0  # A whole number at first, and later a float

    def choose(self, state):
        if self.rng.random() < self.epsilon:
            return self.explore(state)
        chosen, highest = 0, -np.inf
        for action in range(self.n_actions):
            worth = self.q[state, action] + self.bonus / (1 + self.tries[state, action])
            if worth > highest and self.allows(state, action):
                chosen, highest = action, worth
        return chosen

    def learn(self, state, action, reward, next_state, terminated):
        self.tries[state, action] += 1
        self.returns += reward / 3
        return self.update(state, action, reward, 0.0 if terminated else self.best(next_state))


class Replaying(ql.Agent):
    """It keeps containers and uses `random`, so it runs as plain Python."""

    def setup(self):
        self.outcomes, self.pairs = defaultdict(list), []

    def learn(self, state, action, reward, next_state, terminated):
        if not self.outcomes[state, action]:
            self.pairs.append((state, action))
        self.outcomes[state, action].append((reward, next_state, terminated))
        update = self.update(state, action, reward, 0.0 if terminated else self.best(next_state))
        state, action = random.choice(self.pairs)
        reward, next_state, terminated = random.choice(self.outcomes[state, action])
        self.update(state, action, reward, 0.0 if terminated else self.best(next_state))
        return update
