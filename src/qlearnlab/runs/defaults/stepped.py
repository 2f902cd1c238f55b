"""Defaults for worlds that can only be stepped, and so tell little about themselves."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.world import World

STEPS_PER_STATE = 600
FEWEST_STEPS, USUAL_STEPS, MOST_STEPS = 200_000, 1_000_000, 2_500_000


def for_stepped(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    steps = USUAL_STEPS if world.size is None else STEPS_PER_STATE * world.size
    return {
        "steps": min(MOST_STEPS, max(FEWEST_STEPS, steps)),
        "alpha": 1.0,
        "alpha_decay": "visits",
        "epsilon_start": 0.2,
        "epsilon_min": 0.05,
    }
