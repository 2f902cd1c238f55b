"""How a world's states are covered by tiles. Each tiling has one tile for any state."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from qlearnlab.worlds.features.reading import Features


class Tilings(Protocol):
    """As compiled code sees them. No two tilings give their tiles the same numbers."""

    def number(self) -> int:
        """How many there are."""

    def find(self, reading: np.ndarray, tiles: np.ndarray) -> None:
        """Write into `tiles` the tile of each tiling that this reading lies in."""


class TileFeatures(Features):
    """One world, as tiles see it. `tilings` and `tiles` are the run's settings."""

    @abstractmethod
    def count_tiles(self, tilings: int, tiles: Sequence[int] | None) -> int:
        """In all the tilings together. Raises `InputError` if the settings do not fit."""

    @abstractmethod
    def tilings(self, tilings: int, tiles: Sequence[int] | None) -> Tilings: ...
