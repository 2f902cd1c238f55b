"""Defaults for a compiled environment. Its steps are cheap, so it takes many."""

from typing import Any

from qlearnlab.agents.algorithms import Algorithm
from qlearnlab.runs.defaults.stepped import recipe_for
from qlearnlab.worlds.world import World

STEPS_PER_STATE = 5000
FEWEST_STEPS, USUAL_STEPS, MOST_STEPS = 2_000_000, 10_000_000, 20_000_000


def for_compiled(world: World, algorithm: Algorithm) -> dict[str, Any]:
    steps = USUAL_STEPS if world.size is None else STEPS_PER_STATE * world.size
    return recipe_for(world, algorithm) | {"steps": min(MOST_STEPS, max(FEWEST_STEPS, steps))}
