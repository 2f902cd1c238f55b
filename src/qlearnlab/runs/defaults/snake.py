"""Defaults for Snake."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.snake.world import SnakeWorld

STEPS_PER_STATE = 150_000
FEWEST_STEPS, MOST_STEPS = 1_000_000, 30_000_000
HUGE = 10**7  # With more states than this, most are met once, and the table grows at every step.
SLOW_STEPS = 2_000_000  # For such a table, and for the user's own functions
LARGE_BOARD = 1200  # On a larger one, flood fills make each step slow.


def for_snake(world: SnakeWorld, given: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "steps": _budget(world),
        "gamma": 0.93,
        "alpha": 0.2,
        "alpha_decay": "visits",
        "alpha_min": 0.0005,
        "epsilon_start": 0.1,
        "epsilon_min": 0.000001,  # One random move can end a game that lasts 15,000.
    }


def _budget(world: SnakeWorld) -> int:
    if world.size is None or world.size > HUGE or world.mode == "python":
        return SLOW_STEPS
    most = MOST_STEPS * LARGE_BOARD // max(LARGE_BOARD, world.width * world.height)
    return max(FEWEST_STEPS, min(STEPS_PER_STATE * world.size, most))
