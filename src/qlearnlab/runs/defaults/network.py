"""Defaults for DQN."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.learning.settings import Settings
from qlearnlab.worlds.features import features_of
from qlearnlab.worlds.snake.world import SnakeWorld
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import World

REPLAY_MEGABYTES = 100


def for_network(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    usual = {
        "steps": 100_000,
        "alpha": 0.001,
        "alpha_min": 0.00005,
        "epsilon_start": 1.0,
        "epsilon_min": 0.02,
        "replay_size": _replay_size(world, given),
    }
    if isinstance(world, SnakeWorld):
        return usual | _for_snake(world)
    if isinstance(world, TableWorld):
        return usual | {"reward_unit": 1.0}
    return usual


def _for_snake(world: SnakeWorld) -> dict[str, Any]:
    return {
        "steps": 2_000_000,
        "gamma": 0.97,
        "alpha": 0.0005,
        "alpha_min": 0.000025,
        "epsilon_start": 0.5,
        "epsilon_min": 0.001,
        "hidden_layers": (128, 64),
        "train_every": 8,
        "target_every": 500,
        "reward_unit": abs(world.pay.food) or 1.0,
        "validate_every": 100_000,
        "validation_episodes": 200,
    }


def _replay_size(world: World, given: Mapping[str, Any]) -> int:
    """Fewer states where they are large."""
    megabytes = min(REPLAY_MEGABYTES, given.get("memory_limit", Settings.memory_limit) / 2)
    slot = features_of(world).new_reading().nbytes + len(world.actions) + 16
    return int(np.clip(megabytes * 10**6 / slot, 100, Settings.replay_size))
