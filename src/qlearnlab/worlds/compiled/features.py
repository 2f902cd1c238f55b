"""A compiled environment's measurements, which tiles read with no call to Python."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, rarely
from qlearnlab.base.rng import Rng
from qlearnlab.worlds.compiled.states import NO_ROW
from qlearnlab.worlds.features.measured import MeasuredFeatures
from qlearnlab.worlds.features.observed import Observed, ReadDynamics
from qlearnlab.worlds.world import Simulation


@compiled
class NoRows(NamedTuple):
    """It only passes a state's numbers on."""

    reading: np.ndarray

    def row(self, numbers: np.ndarray) -> int:
        for at in range(len(numbers)):
            if rarely(numbers[at] != numbers[at]):
                return NO_ROW
            self.reading[at] = numbers[at]
        return 0


class CompiledFeatures(MeasuredFeatures):
    world: Any  # A `CompiledWorld`

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        rows = NoRows(self.new_reading())
        if len(self.world.program.arrays["state_"]) != len(rows.reading):  # As with a dict's keys
            return super().simulation(rng, learning)
        inner = self.world.playing(rng, lambda: rows)
        return Observed(inner, ReadDynamics(inner.dynamics, rows.reading))
