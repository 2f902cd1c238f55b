"""A network is shown a state as a reading, which stands for its inputs.

A reading is a short array, with one number for each part of the state. A part is a quantity, which
is an input as it stands, or a choice, which switches one of several inputs on (one-hot).
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.states import States
from qlearnlab.worlds.world import Simulation, World

QUANTITY = 0
MOST_INPUTS = 2**15  # Every update visits the weights of them all.


@compiled
class Inputs(NamedTuple):
    """Which inputs the parts of a reading feed. A part that reads 0 feeds none."""

    choices: np.ndarray  # [part]: how many besides 0, or QUANTITY
    first: np.ndarray  # [part]: its first input
    total: int

    def fed_by(self, part: int, value: Any) -> tuple[Any, np.float32]:
        """The input, and its strength."""
        if self.choices[part] == QUANTITY:
            return np.uint32(self.first[part]), np.float32(value)
        return np.uint32(self.first[part] + int(value) - 1), np.float32(1)

    def fit(self, readings: np.ndarray) -> bool:
        """Whether these readings, which may come from a file, feed only inputs that exist."""
        lowest, highest = readings.min(axis=0, initial=0), readings.max(axis=0, initial=0)
        chosen = (lowest >= 0) & (highest <= self.choices) & (readings % 1 == 0).all(axis=0)
        finite = np.isfinite(lowest) & np.isfinite(highest)
        return bool(np.where(self.choices == QUANTITY, finite, chosen).all())


def inputs_for(choices: Sequence[int]) -> Inputs:
    """Each part with inputs of its own."""
    ends = np.cumsum([0, *np.maximum(choices, 1)])
    check_count(int(ends[-1]))
    return Inputs(np.array(choices, np.int64), ends[:-1].astype(np.int64), int(ends[-1]))


def check_count(inputs: int) -> None:
    if inputs > MOST_INPUTS:
        raise InputError(
            f"This world would give a network {inputs:,} inputs, and the limit is {MOST_INPUTS:,}. "
            "A network gains nothing from an input for each state: use a table "
            "(algorithm='q-learning'), or describe the state by a few numbers."
        )


class Features(ABC):
    """One world, as a network sees it."""

    inputs: Inputs
    dtype: type = np.float32
    shared = False  # Whether all simulations play in the same environment

    def __init__(self, world: World, states: States) -> None:
        self.world, self.states = world, states

    def new_reading(self) -> np.ndarray:
        return np.zeros(len(self.inputs.first), self.dtype)

    @abstractmethod
    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        """A live copy, whose `dynamics.reading` always holds the present state's."""

    @abstractmethod
    def reading_of(self, observation: Any) -> np.ndarray:
        """`KeyError` for an observation that this world cannot give."""

    def state_in(self, simulation: Any, row: int) -> Any:
        """A simulation's present state, as the world spells it."""
        return self.states[row]

    def forbidden(self, reading: np.ndarray) -> np.ndarray:
        """The actions that are known to be masked there."""
        return np.zeros(len(self.world.actions), bool)
