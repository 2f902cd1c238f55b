"""How a table explores, and how its alpha falls. They follow from the algorithm."""

from typing import Any

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.algorithms import Algorithm
from qlearnlab.agents.sarsa import Sarsa
from qlearnlab.runs.settings import BY_NOVELTY

AVERAGING: dict[str, Any] = {"alpha": 1.0, "alpha_decay": "reversals"}
# Under noise, Double Q must forget its early underestimates, and Dyna-Q updates far more often than
# it visits. So their alpha falls over the budget.
OVER_BUDGET = {
    "double-q": {"alpha": 0.3, "alpha_min": 0.005},
    "dyna-q": {"alpha": 0.3, "alpha_min": 0.0001},
}
ON_POLICY = {"alpha": 0.5, "alpha_min": 0.003, "epsilon_start": 1.0, "epsilon_min": 0.005}


def for_algorithm(algorithm: Algorithm, noisy: bool) -> dict[str, Any]:
    if not learns_from_any_step(algorithm):
        return dict(ON_POLICY)
    return BY_NOVELTY | (OVER_BUDGET.get(algorithm.family, AVERAGING) if noisy else AVERAGING)


def learns_from_any_step(algorithm: Algorithm) -> bool:
    """One that chooses for itself, or learns from whole episodes, must follow its own policy."""
    agent = algorithm.agent
    has_own = (agent.explore, agent.end_episode) != (Agent.explore, Agent.end_episode)
    return not (has_own or agent.delays_updates) and agent.choose in (Agent.choose, Sarsa.choose)
