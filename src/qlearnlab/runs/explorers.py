"""From a run's settings to its way of exploring."""

from typing import Any

import numpy as np

from qlearnlab.agents.exploration import EpsilonGreedy, Softmax
from qlearnlab.agents.given_policy import GivenPolicy
from qlearnlab.agents.novelty import new_novelty, novelty_discount
from qlearnlab.agents.ucb import UpperConfidence
from qlearnlab.runs.policies import chances_of
from qlearnlab.runs.settings import Settings
from qlearnlab.worlds.world import World


def new_explorer(settings: Settings, world: World, q: Any) -> Any:
    match settings.exploration:
        case "softmax":
            return Softmax(settings.temperature)
        case "ucb":
            return UpperConfidence(settings.confidence)
        case "novelty":
            return new_novelty(q.shape, novelty_discount(settings.gamma, settings.max_steps))
        case "policy":
            return given_policy(settings.policy, world)
    return EpsilonGreedy()


def explorer_makeup(settings: Settings) -> tuple[Any, ...]:
    """All that `new_explorer` takes from the settings."""
    is_novelty = settings.exploration == "novelty"
    discount = is_novelty and novelty_discount(settings.gamma, settings.max_steps)
    own = settings.temperature, settings.confidence, settings.policy
    return settings.exploration, discount, *own


def given_policy(policy: Any, world: World) -> GivenPolicy:
    if isinstance(policy, str) or not world.can_play:
        return GivenPolicy(np.zeros((0, 0)))
    return GivenPolicy(np.ascontiguousarray(chances_of(policy, world)))
