"""The settings that a run is not given. They follow from the world and the algorithm."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.runs.defaults.compiled import for_compiled
from qlearnlab.runs.defaults.network import for_network
from qlearnlab.runs.defaults.prediction import for_prediction
from qlearnlab.runs.defaults.stepped import for_stepped
from qlearnlab.runs.defaults.tables import for_table
from qlearnlab.runs.defaults.tiles import for_tiles
from qlearnlab.runs.policies import with_policy
from qlearnlab.runs.settings import Settings, algorithm_in, check_given, known_settings, overlay
from qlearnlab.worlds.world import World


def settings_for(world: World, given: Mapping[str, Any]) -> Settings:
    """The checked settings that were `given`, and defaults for the rest.

    Those of the user's own algorithm come first, and then the world's.
    """
    given = with_policy(world, given)
    if is_prediction := given.get("exploration") == "policy":
        given = {"algorithm": "expected-sarsa", **given}
    algorithm = algorithm_in(given)
    of_class = {"algorithm": algorithm, **algorithm.set_by_user(known_settings(algorithm))}
    of_class = check_given(of_class)
    usual = {"max_steps": world.max_steps, **_usual(world, of_class | dict(given))}
    if is_prediction and not (usual | given).get("tilings"):
        usual = for_prediction(usual)
    return overlay(usual if len(of_class) == 1 else overlay(usual, of_class).all_values(), given)


def _usual(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    preset = dict(world.preset)
    if preset and algorithm_in(given).agent.has_network:  # Its alpha would be far too high.
        problem = {name: preset[name] for name in ("gamma", "max_steps") if name in preset}
        return for_network(world, given) | problem
    if world.mode == "loop":  # The user's loop stops when it likes. This only paces the schedules.
        return best_known(world, given) | {"steps": None, "episodes": 1000}
    return preset or best_known(world, given)


def best_known(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    """What learns well in a world like this, whatever its lesson or its textbook uses."""
    algorithm = algorithm_in(given)
    if algorithm.agent.has_network:
        return for_network(world, given)
    if given.get("tilings", world.tile_defaults().get("tilings")):
        return for_tiles(world)
    if world.model:
        return for_table(world.model, algorithm)
    usual = for_compiled if world.mode == "compiled" else for_stepped
    return world.table_defaults() or usual(world, algorithm)
