"""Defaults for a compiled environment. Its steps are cheap, so it takes many."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.world import World

STEPS_PER_STATE = 5000
FEWEST_STEPS, USUAL_STEPS, MOST_STEPS = 2_000_000, 10_000_000, 20_000_000


def for_compiled(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    steps = USUAL_STEPS if world.size is None else STEPS_PER_STATE * world.size
    return {
        "steps": min(MOST_STEPS, max(FEWEST_STEPS, steps)),
        "alpha": 1.0,
        "alpha_decay": "visits",
        "epsilon_start": 0.2,
        "epsilon_min": 0.05,
    }
