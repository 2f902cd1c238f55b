"""Tilings of a state that is a few measurements: grids, each shifted by a part of a tile."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.errors import InputError
from qlearnlab.worlds.features.python import PythonFeatures
from qlearnlab.worlds.features.reading import QUANTITY, inputs_for
from qlearnlab.worlds.features.tilings import TileFeatures
from qlearnlab.worlds.python.observations import boxes_in


@compiled
class Grids(NamedTuple):
    """A shifted grid needs one more tile along each dimension, to cover the whole range."""

    low: np.ndarray  # [dimension]
    scale: np.ndarray  # [dimension]: tiles in one unit
    across: np.ndarray  # [dimension]: tiles in the whole range
    shifts: np.ndarray  # [dimension, tiling]: in tiles, from 0 to below 1

    def number(self) -> int:
        return self.shifts.shape[1]

    def find(self, reading: np.ndarray, tiles: np.ndarray) -> None:
        for tiling in range(len(tiles)):
            tiles[tiling] = tiling
        for dimension in range(len(self.low)):
            across = self.across[dimension]
            place = (reading[dimension] - self.low[dimension]) * self.scale[dimension]
            place = min(place, across) if place > 0 else 0.0  # The outer tiles reach to infinity.
            for tiling in range(len(tiles)):
                tile = int(place + self.shifts[dimension, tiling])
                tiles[tiling] = tiles[tiling] * (across + 1) + tile


def shifted_grids(tilings: int, across: Sequence[int], bounds: Any) -> Grids:
    """Shifts go by 1, 3, 5... in successive dimensions (Miller and Glanz, 1996).

    Equal shifts would line the tiles up along the diagonal.
    """
    low, high = np.array(bounds, float).T.copy()
    odd = (each for each in range(1, 2**31, 2) if math.gcd(each, tilings) == 1)
    shifts = np.outer([next(odd) for _ in across], range(tilings)) % tilings / tilings
    return Grids(low, np.array(across) / (high - low), np.array(across, np.int64), shifts)


class MeasuredFeatures(PythonFeatures, TileFeatures):
    """The reading is the observation's own numbers. The world has `bounds` for each."""

    dtype = np.float64

    def __init__(self, world: Any) -> None:
        super().__init__(world)
        self.bounds = world.options["bounds"]
        self.inputs = inputs_for([QUANTITY] * len(self.bounds))

    def read(self, observation: Any, reading: np.ndarray, learning: bool) -> None:
        try:
            parts = boxes_in(self.world.observation_space, observation)
            numbers = np.concatenate([part for _, part in parts], axis=None, dtype=float)
            reading[:] = numbers.reshape(len(reading))
        except (TypeError, ValueError, LookupError):
            raise InputError(
                f"An observation must hold {len(reading)} numbers, not {observation!r:.80}."
            ) from None
        if math.isnan(reading.dot(reading)):
            raise InputError(f"The observation {observation!r:.80} holds NaN.")

    def count_tiles(self, tilings: int, tiles: Sequence[int] | None) -> int:
        return tilings * math.prod(count + 1 for count in self._across(tiles))

    def tilings(self, tilings: int, tiles: Sequence[int] | None) -> Grids:
        return shifted_grids(tilings, self._across(tiles), self.bounds)

    def _across(self, tiles: Sequence[int] | None) -> list[int]:
        dimensions = len(self.bounds)
        if tiles is None or len(tiles) not in (1, dimensions):
            raise InputError(f"tiles must be one number, or one for each of {dimensions}.")
        return list(tiles) * (dimensions // len(tiles))
