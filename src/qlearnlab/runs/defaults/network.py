"""Defaults for DQN. Those in `Settings` suit a small world; these follow from the world itself."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.agents.dqn import DQN
from qlearnlab.runs.defaults.tables import for_table
from qlearnlab.runs.settings import Settings
from qlearnlab.values.network.store import bytes_per_slot
from qlearnlab.worlds.snake.world import SnakeWorld
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import World

REPLAY_MEGABYTES = 100


def for_network(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    slot = bytes_per_slot(world.features().new_reading(), len(world.actions))
    usual = {
        "steps": 100_000,
        "alpha": 0.002,
        "alpha_min": 0.0001,
        "epsilon_start": 0.5,
        "epsilon_min": 0.02,
        "replay_size": DQN.replay_size,
    }
    if isinstance(world, SnakeWorld):
        usual |= _for_snake(world)
    elif isinstance(world, TableWorld):
        largest = float(np.abs(world.transitions.reward).max())
        usual["epsilon_start"] = 1.0  # One state teaches nothing of another, so all must be found.
        usual |= {"gamma": for_table(world, given)["gamma"], "reward_unit": _unit(largest / 10)}
    megabytes = min(REPLAY_MEGABYTES, given.get("memory_limit", Settings.memory_limit) / 2)
    return usual | {"replay_size": min(usual["replay_size"], max(2, int(megabytes * 1e6 / slot)))}


def _for_snake(world: SnakeWorld) -> dict[str, Any]:
    """Steps are cheap here, and one game is much like another: take many, and update less often."""
    known = isinstance(world.options["rewards"], dict)  # Or else the user's own function
    food, death = abs(world.pay.food), abs(world.pay.death)
    # On a large board one death outweighs many foods. At its full pull, the snake never dares eat.
    dreads_death = known and death > 10 * food
    return {
        "steps": 1_200_000,
        "gamma": 0.98,
        "alpha": 0.001,
        "alpha_min": 0.00005,
        "epsilon_start": 0.1,
        "epsilon_min": 0.001,
        "hidden_layers": (128, 64),
        "replay_size": 400_000,
        "train_every": 8,
        "target_every": 500,
        "reward_unit": _unit(known * min(5 * food, max(food, death) / 2)),
        "huber_delta": max(0.1, 20 * food / death) if dreads_death else DQN.huber_delta,
        "validate_every": 100_000,
        "validation_episodes": 200,
    }


def _unit(size: float) -> float:
    return size if size >= 1e-9 else 1.0
