"""The settings that a run gets when it is given none. They follow from the world."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.learning.settings import Settings, overlay
from qlearnlab.runs.defaults.network import for_network
from qlearnlab.runs.defaults.presets import PRESETS
from qlearnlab.runs.defaults.snake import for_snake
from qlearnlab.runs.defaults.stepped import for_stepped
from qlearnlab.runs.defaults.tables import for_table
from qlearnlab.worlds.snake.world import SnakeWorld
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import World


def settings_for(world: World, given: Mapping[str, Any]) -> Settings:
    """The checked settings that were `given`, and this world's defaults for the rest."""
    if given.get("algorithm") == "dqn":
        usual = for_network(world, given)
    elif world.portable and world.name in PRESETS:
        usual = PRESETS[world.name]
    elif isinstance(world, TableWorld):
        usual = for_table(world, given)
    elif isinstance(world, SnakeWorld):
        usual = for_snake(world, given)
    else:
        usual = for_stepped(world, given)
    return overlay({"max_steps": world.max_steps, **usual}, given)
