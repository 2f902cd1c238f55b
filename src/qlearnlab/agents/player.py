"""An agent that learns nothing, so that evaluation runs in the same loop as training."""

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.exploration import random_action


class Player(Agent):
    """Takes the first of the best actions; or, if `at_random`, any action."""

    at_random: bool = False

    def choose(self, state: int) -> int:
        if self.at_random:
            return random_action(self.values, state, self.rng)
        return self.best_action(state)

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        pass
