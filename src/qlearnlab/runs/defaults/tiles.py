"""Defaults for tile coding."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.world import World

MOST_ACROSS = 10  # The shifts give the detail, so tiles can be wider than a table's bins.
COMPILED_STEPS, STEPPED_STEPS = 3_000_000, 300_000


def for_tiles(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "steps": COMPILED_STEPS if world.mode == "compiled" else STEPPED_STEPS,
        "tiles": tuple(min(count, MOST_ACROSS) for count in world.options.get("bins", ())) or None,
        "alpha": 0.3,
        "alpha_min": 0.005,
        "epsilon_start": 0.2,
        "epsilon_min": 0.01,
    } | world.tile_defaults()
