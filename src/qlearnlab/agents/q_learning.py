"""Q-learning (Watkins, 1989; Sutton and Barto, 2018, section 6.5).

    Q(s, a) += α × (r + γ × max Q(s', ·) - Q(s, a))

It learns the values of the best policy, however much it explores.
"""

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.update import Update


class QLearning(Agent):
    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update:
        future = 0.0 if terminated else self.best(next_state)
        return self.update(state, action, reward, future)
