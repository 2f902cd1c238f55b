"""Defaults for DQN. Those in `Settings` suit a small world; these follow from the world itself."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.agents.dqn import DQN
from qlearnlab.runs.defaults.tables import for_table
from qlearnlab.runs.settings import Settings, algorithm_in
from qlearnlab.values.network.store import bytes_per_slot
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
    if model := world.model:
        unit = float(np.abs(model.transitions.reward).max()) / 10
        usual["epsilon_start"] = 1.0  # One state teaches nothing of another, so all must be found.
        usual["gamma"] = for_table(model, algorithm_in(given))["gamma"]
        usual["reward_unit"] = unit if unit >= 1e-9 else 1.0
    usual |= world.network_defaults()
    megabytes = min(REPLAY_MEGABYTES, given.get("memory_limit", Settings.memory_limit) / 2)
    return usual | {"replay_size": min(usual["replay_size"], max(2, int(megabytes * 1e6 / slot)))}
