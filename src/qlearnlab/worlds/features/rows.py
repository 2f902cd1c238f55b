"""Readings of a world whose states are numbered."""

from typing import Any

import numpy as np

from qlearnlab.base.rng import Rng
from qlearnlab.worlds.features.observed import Observed, RowDynamics
from qlearnlab.worlds.features.reading import Features, inputs_for
from qlearnlab.worlds.world import Simulation, World


class RowFeatures(Features):
    """A table world has an input for each state."""

    dtype = np.uint16

    def __init__(self, world: World) -> None:
        super().__init__(world, world.new_states())
        self.inputs = inputs_for([len(self.states)])

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        inner = self.world.simulation(rng, self.states, learning)
        return Observed(inner, RowDynamics(inner.dynamics, self.new_reading()))

    def reading_of(self, observation: Any) -> np.ndarray:
        return np.array([self.states.add(self.world.state_of(observation)) + 1], self.dtype)

    def forbidden(self, reading: np.ndarray) -> np.ndarray:
        masks = self.world.known_masks()
        return super().forbidden(reading) if masks is None else ~masks[reading[0] - 1]
