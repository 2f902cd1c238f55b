"""Readings of Gymnasium environments and of plain classes. Nothing is sorted into bins."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from gymnasium import spaces

from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.features.observed import Observed, ReadDynamics
from qlearnlab.worlds.features.reading import QUANTITY, Features, Inputs, check_count, inputs_for
from qlearnlab.worlds.plain import atoms as atoms_of
from qlearnlab.worlds.python.bins import UNBOUNDED
from qlearnlab.worlds.states import SeenStates
from qlearnlab.worlds.world import Simulation

MOST_WORDS = 1024
ZOOM = 3


class PythonFeatures(Features):
    world: Any  # It has `observing` and `sample`, as `PythonWorld` does.

    def __init__(self, world: Any) -> None:
        super().__init__(world, SeenStates())
        self.shared = world.shared

    @abstractmethod
    def read(self, observation: Any, reading: np.ndarray, learning: bool) -> None:
        """Fill the reading in."""

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        reading = self.new_reading()

        def locate(observation: Any) -> int:
            self.read(observation, reading, learning)
            return 0  # States have no rows here.

        inner = self.world.observing(rng, locate)
        return Observed(inner, ReadDynamics(inner.dynamics, reading))

    def reading_of(self, observation: Any) -> np.ndarray:
        reading = self.new_reading()
        self.read(observation, reading, learning=False)
        return reading

    def state_in(self, simulation: Any, row: int) -> Any:
        return self.world.plain(simulation.inner.observation)


class SpaceFeatures(PythonFeatures):
    """Gymnasium's `flatten`, scaled by the bounds where there are any, and then by arcsinh.

    Bounds are usually far wider than what is seen. arcsinh leaves the middle in detail, and keeps
    the rest small.
    """

    def __init__(self, world: Any, space: spaces.Space[Any]) -> None:
        super().__init__(world)
        self.space = space
        check_count(spaces.flatdim(self.space))
        box: Any = spaces.flatten_space(self.space)
        low, high = box.low.astype(float), box.high.astype(float)
        unbounded = (low <= -UNBOUNDED) | (high >= UNBOUNDED)
        self.origin = np.clip(0, low, high)  # 0 stays 0, which costs the network nothing.
        reach = np.maximum(high - self.origin, self.origin - low)
        self.scale = np.where(unbounded | (reach == 0), 1, reach) / ZOOM
        self.inputs = inputs_for([QUANTITY] * len(low))

    def read(self, observation: Any, reading: np.ndarray, learning: bool) -> None:
        try:
            numbers = np.asarray(spaces.flatten(self.space, observation)).reshape(len(reading))
        except (TypeError, ValueError, LookupError, OverflowError):
            raise InputError(
                f"The observation {observation!r:.80} is not in {self.space}."
            ) from None
        reading[:] = np.arcsinh((numbers - self.origin) / self.scale)
        if not math.isfinite(reading.dot(reading)):
            raise _not_finite(observation)


class PlainFeatures(PythonFeatures):
    """Without an observation space, a state is split into its numbers and its text.

    A number is a quantity. Text is a word, which gets an input when training first meets it; so is
    a whole number, while inputs last. A state of another length than the first is one word.
    """

    def __init__(self, world: Any) -> None:
        super().__init__(world)
        atoms = list(atoms_of(world.plain(world.sample(1)[0])))
        self.length = len(atoms)
        check_count(self.length + MOST_WORDS)
        only_floats = bool(atoms) and all(type(atom) is float for atom in atoms)
        self.most_words = 0 if only_floats else MOST_WORDS
        word_parts = 0 if only_floats else max(1, self.length)
        self.inputs = Inputs(  # The parts that hold words share their inputs.
            np.array([QUANTITY] * self.length + [self.most_words] * word_parts, np.int64),
            np.array([*range(self.length)] + [self.length] * word_parts, np.int64),
            self.length + self.most_words,
        )

    def read(self, observation: Any, reading: np.ndarray, learning: bool) -> None:
        state = self.world.plain(observation)
        atoms = list(atoms_of(state))
        reading[:] = 0
        if len(atoms) != self.length:
            reading[-1] = self._word(("whole", state), learning, needed=True)
            return
        for place, atom in enumerate(atoms):
            is_number = isinstance(atom, int | float)
            if atom in ("nan", math.inf, -math.inf):  # As `plain` spells them
                raise _not_finite(observation)
            if is_number:
                reading[place] = math.asinh(max(-1e30, min(atom, 1e30)))
            if type(atom) is not float and (
                word := self._word((place, atom), learning, not is_number)
            ):
                reading[self.length + place] = word

    def _word(self, word: tuple[Any, Any], learning: bool, needed: bool) -> int:
        """Its number, from 1; or 0 if it has none. Whole numbers leave room for those `needed`."""
        row = self.states.row(word)
        if row is None and (learning or self.most_words == 0):
            if len(self.states) < (self.most_words if needed else self.most_words // 2):
                row = self.states.add(word)
            elif needed:
                raise InputError(
                    f"A network has no input left for {word[1]!r:.60}. Make each state of "
                    f"{self.world.name} the same count of numbers, with little or no text."
                )
        return 0 if row is None or row >= self.most_words else row + 1


def _not_finite(observation: Any) -> InputError:
    return InputError(f"The observation {observation!r:.80} holds NaN or infinity.")
