"""Defaults for Snake."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.snake.world import SnakeWorld


def for_snake(world: SnakeWorld, given: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "steps": 10_000_000,
        "gamma": 0.97,
        "alpha": 0.2,
        "alpha_min": 0.002,
        "epsilon_start": 0.3,
        "epsilon_min": 0.00001,
    }
