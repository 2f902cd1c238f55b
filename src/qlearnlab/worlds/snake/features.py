"""Snake's sensors as a reading, for values that keep no row for each state."""

from typing import TYPE_CHECKING, Any

import numpy as np

from qlearnlab.base.rng import Rng
from qlearnlab.worlds.coded import encode
from qlearnlab.worlds.features.reading import Features, inputs_for
from qlearnlab.worlds.world import Simulation

if TYPE_CHECKING:
    from qlearnlab.worlds.snake.world import SnakeWorld


class SnakeFeatures(Features):
    """Each part of each sensor is a choice."""

    dtype = np.uint8
    world: "SnakeWorld"

    def __init__(self, world: "SnakeWorld") -> None:
        super().__init__(world, world.new_states())
        self.inputs = inputs_for([len(values) - 1 for values in world.parts])

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.world.simulation(rng, self.states, learning=False)  # It needs no rows.

    def reading_of(self, observation: Any) -> np.ndarray:
        return encode(self.world.parts, self.world.state_of(observation))

    def state_in(self, simulation: Any, row: int) -> Any:
        return simulation.sensed()
