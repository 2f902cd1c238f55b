"""Readings of the worlds that are compiled, and of one that is missing."""

from typing import Any

import numpy as np

from qlearnlab.base.rng import Rng
from qlearnlab.worlds.absent import AbsentWorld
from qlearnlab.worlds.coded import encode
from qlearnlab.worlds.features.observed import Observed, RowDynamics
from qlearnlab.worlds.features.reading import QUANTITY, Features, inputs_for
from qlearnlab.worlds.snake.world import SnakeSimulation, SnakeWorld
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import Simulation


class RowFeatures(Features):
    """A table world has an input for each state."""

    dtype = np.uint16

    def __init__(self, world: TableWorld) -> None:
        super().__init__(world, world.new_states())
        self.inputs = inputs_for([world.size])

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        inner = self.world.simulation(rng, self.states, learning)
        return Observed(inner, RowDynamics(inner.dynamics, self.new_reading()))

    def reading_of(self, observation: Any) -> np.ndarray:
        return np.array([self.states.add(self.world.state_of(observation)) + 1], self.dtype)

    def forbidden(self, reading: np.ndarray) -> np.ndarray:
        masks = self.world.known_masks()
        return super().forbidden(reading) if masks is None else ~masks[reading[0] - 1]


class SnakeFeatures(Features):
    """Each part of each sensor is a choice."""

    dtype = np.uint8
    world: SnakeWorld

    def __init__(self, world: SnakeWorld) -> None:
        super().__init__(world, world.new_states())
        self.inputs = inputs_for([len(values) - 1 for values in world.parts])

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.world.simulation(rng, self.states, learning=False)  # It needs no rows.

    def reading_of(self, observation: Any) -> np.ndarray:
        return encode(self.world.parts, self.world.state_of(observation))

    def state_in(self, simulation: SnakeSimulation, row: int) -> Any:
        return simulation.sensed()


class AbsentFeatures(Features):
    """Without its world, a network has nothing to read."""

    world: AbsentWorld

    def __init__(self, world: AbsentWorld) -> None:
        super().__init__(world, world.new_states())
        self.inputs = inputs_for([QUANTITY])

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.world.simulation(rng, self.states, learning)

    def reading_of(self, observation: Any) -> np.ndarray:
        raise self.world.refusal()
