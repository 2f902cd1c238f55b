"""Defaults for worlds that can only be stepped, and so tell little about themselves."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.world import World

STEPS_PER_STATE = 600
FEWEST_STEPS, USUAL_STEPS, MOST_STEPS = 200_000, 1_000_000, 2_500_000
OWN_LOOP_EPISODES = 1000  # The user's own loop stops when it likes. This only paces the schedules.


def for_stepped(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    steps = USUAL_STEPS if world.size is None else STEPS_PER_STATE * world.size
    budget = {"steps": min(MOST_STEPS, max(FEWEST_STEPS, steps))}
    return {
        **({"episodes": OWN_LOOP_EPISODES} if world.mode == "loop" else budget),
        "alpha": 1.0,
        "alpha_decay": "visits",
        "epsilon_start": 0.2,
        "epsilon_min": 0.05,
    }
