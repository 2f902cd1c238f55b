"""Double Q-learning (van Hasselt, 2010; Sutton and Barto, 2018, section 6.7).

    A(s, a) += α × (r + γ × B(s', argmax A(s', ·)) - A(s, a))

It keeps two estimates, and a coin says which one is A. A picks the next action and B values it, so
an action that was only lucky for A is not overrated. The table holds their mean.
"""

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.update import Update, td_update
from qlearnlab.values.values import first_best_of


class DoubleQ(Agent):
    def setup(self) -> None:
        self.pairs = np.stack([self.q, self.q], axis=1)  # [state, which estimate, action]

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update:
        pairs, coin, future = self.pairs, self.rng.below(2), 0.0
        if not terminated:
            next_action = first_best_of(pairs[next_state, coin], self.values, next_state)
            future = pairs[next_state, 1 - coin, next_action]
        update = td_update(pairs[state, coin, action], reward, future, self.alpha, self.gamma)
        pairs[state, coin, action] = update.new_value
        self.q[state, action] = (pairs[state, 0, action] + pairs[state, 1, action]) / 2
        return update

    def follow_q(self) -> None:
        was_set = (self.pairs[:, 0] + self.pairs[:, 1]) / 2 != self.q
        np.copyto(self.pairs, self.q[:, None], where=was_set[:, None])
