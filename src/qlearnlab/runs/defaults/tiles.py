"""Defaults for tile coding."""

from typing import Any

from qlearnlab.worlds.python.bins import choose_bins
from qlearnlab.worlds.world import World

COMPILED_STEPS, STEPPED_STEPS = 4_000_000, 300_000
STEPS_PER_TILE = 25  # Of one tiling
MOST_ACROSS = 16  # The shifts give the detail, so tiles can be wider than a table's bins.

# In so few, exploring can keep every tile up to date, and finds better routes. In more, it only
# spreads the steps thin.
FEW_DIMENSIONS = 3


def for_tiles(world: World) -> dict[str, Any]:
    steps = COMPILED_STEPS if world.mode == "compiled" else STEPPED_STEPS
    usual: dict[str, Any] = {
        "steps": steps,
        "gamma": 0.999,
        "alpha": 1.0,  # Rarely met tiles must lose their initial value, or greedy play seeks them.
        "alpha_min": 0.03,
        "epsilon_start": 0.3,
        "epsilon_min": 0.001,
    }
    if bins := world.options.get("bins"):
        usual["tiles"] = _tiles(bins, steps)
        if len(bins) <= FEW_DIMENSIONS:
            usual["epsilon_min"] = 0.1
    return usual | world.tile_defaults()


def _tiles(bins: list[int], steps: int) -> tuple[int, ...]:
    """The world's bins, if they were chosen for it. Otherwise as many as the steps can fill."""
    if bins != choose_bins(None, len(bins)):
        return tuple(bins)
    with_overhang = round((steps / STEPS_PER_TILE) ** (1 / len(bins)))
    return (max(1, min(MOST_ACROSS, with_overhang - 1)),)
