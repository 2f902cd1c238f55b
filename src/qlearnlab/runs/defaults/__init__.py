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
    built_in = world.portable or isinstance(world, SnakeWorld)  # Perhaps with the user's sensors
    usual = PRESETS.get(world.name) if built_in else None
    if usual and given.get("algorithm") == "dqn":  # It keeps the problem, and not the recipe.
        problem = {name: usual[name] for name in ("gamma", "max_steps") if name in usual}
        usual = for_network(world, given) | problem
    usual = usual or best_known(world, given)
    return overlay({"max_steps": world.max_steps, **usual}, given)


def best_known(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    """What learns well in a world like this, whatever its lesson or its textbook uses."""
    if given.get("algorithm") == "dqn":
        return for_network(world, given)
    if isinstance(world, TableWorld):
        return for_table(world, given)
    if isinstance(world, SnakeWorld):
        return for_snake(world, given)
    return for_stepped(world, given)
