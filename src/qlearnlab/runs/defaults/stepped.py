"""Defaults for worlds that can only be stepped, and so tell little about themselves."""

from typing import Any

from qlearnlab.agents.algorithms import Algorithm
from qlearnlab.runs.defaults.recipes import for_algorithm
from qlearnlab.worlds.world import World

STEPS_PER_STATE = 600
FEWEST_STEPS, USUAL_STEPS, MOST_STEPS = 200_000, 1_000_000, 2_500_000
NEAR_GREEDY = {"alpha": 1.0, "alpha_decay": "visits", "epsilon_start": 0.2, "epsilon_min": 0.05}


def for_stepped(world: World, algorithm: Algorithm) -> dict[str, Any]:
    steps = USUAL_STEPS if world.size is None else STEPS_PER_STATE * world.size
    return recipe_for(world, algorithm) | {"steps": min(MOST_STEPS, max(FEWEST_STEPS, steps))}


def recipe_for(world: World, algorithm: Algorithm) -> dict[str, Any]:
    """Novelty needs exact states, and episodes that end.

    What follows a bin depends on where in the bin play tends to be, so training must play much as
    the greedy policy does. And the user's own loop may never end an episode.
    """
    is_exact = "bins" not in world.options and world.mode != "loop"
    return for_algorithm(algorithm, world.noisy) if is_exact else dict(NEAR_GREEDY)
