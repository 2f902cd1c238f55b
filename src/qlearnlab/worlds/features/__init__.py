"""How each kind of world shows its states to a network."""

import contextlib

from qlearnlab.worlds.absent import AbsentWorld
from qlearnlab.worlds.features.built_in import AbsentFeatures, RowFeatures, SnakeFeatures
from qlearnlab.worlds.features.python import PlainFeatures, SpaceFeatures
from qlearnlab.worlds.features.reading import Features
from qlearnlab.worlds.python.world import PythonWorld
from qlearnlab.worlds.snake.own import OwnSnakeWorld
from qlearnlab.worlds.snake.world import SnakeWorld
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import World


def features_of(world: World) -> Features:
    if isinstance(world, TableWorld):
        return RowFeatures(world)
    if isinstance(world, OwnSnakeWorld) and world.own:
        return PlainFeatures(world)
    if isinstance(world, SnakeWorld):
        return SnakeFeatures(world)
    if isinstance(world, AbsentWorld):
        return AbsentFeatures(world)
    assert isinstance(world, PythonWorld), "a new kind of world needs features of its own"
    with contextlib.suppress(NotImplementedError):  # A space of its own, as MiniGrid's mission is
        if world.observation_space is not None and world.observation_space.is_np_flattenable:
            return SpaceFeatures(world)
    return PlainFeatures(world)
