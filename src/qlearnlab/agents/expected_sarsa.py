"""Expected SARSA (van Seijen and others, 2009; Sutton and Barto, 2018, section 6.6).

    Q(s, a) += α × (r + γ × Σ π(a' | s') Q(s', a') - Q(s, a))

π is the chance of each action in training. It learns what SARSA does, with less noise.
"""

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.update import Update


class ExpectedSarsa(Agent):
    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update:
        future = 0.0 if terminated else self.expected(next_state)
        return self.update(state, action, reward, future)
