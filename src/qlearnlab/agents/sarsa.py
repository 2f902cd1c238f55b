"""SARSA (Rummery and Niranjan, 1994; Sutton and Barto, 2018, section 6.4).

    Q(s, a) += α × (r + γ × Q(s', a') - Q(s, a))

a' is the action that it really takes next. So it learns the values of its own way of playing,
exploration included. Exploring by novelty is no part of that way, so there a' is the best action.
"""

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.update import Update
from qlearnlab.base.compiler import rarely

NONE = -1


class Sarsa(Agent):
    def setup(self) -> None:
        self.next_state, self.next_action = NONE, 0

    def start_episode(self) -> None:
        self.next_state = NONE

    def choose(self, state: int) -> int:
        if state == self.next_state and self.allows(state, self.next_action):
            return self.next_action
        return self.explore(state)

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update:
        future = 0.0
        if not terminated:
            self.next_state, self.next_action = next_state, self.explore(next_state)
            future = self.q[next_state, self.next_action]
            if rarely(self.explores_apart):
                future = self.best(next_state)
        return self.update(state, action, reward, future)

    def is_sound(self) -> bool:
        return 0 <= self.next_action < self.n_actions
