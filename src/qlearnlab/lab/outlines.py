"""What the page needs to know of a world."""

from typing import Any

from qlearnlab.lab.senses import landmarks
from qlearnlab.worlds.world import World


def outline(world: World) -> dict[str, Any]:
    return {
        "name": world.name,
        "is_snake": bool(world.sensor_help),  # The page then offers its sensor designer.
        "solvable": world.model is not None,
        "actions": world.actions,
        "score_name": world.score_name,
        "size": countable(world.size),
        "options": world.options,
        "landmarks": landmarks(world),
    }


def countable(size: int | None) -> float | None:
    """A number of states that JavaScript can hold."""
    return None if size is None else float(min(size, 10**300))
