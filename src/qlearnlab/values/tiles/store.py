"""A run's tiles on the Python side."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.base.arrays import Arrays, fill, require
from qlearnlab.base.compiler import kernel
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.values.tiles.values import CheckedTileValues, NoVisits, TileValues, new_values
from qlearnlab.values.values import Store
from qlearnlab.worlds.features.tilings import Tilings
from qlearnlab.worlds.world import Simulation, World

FIXED = ("tilings", "tiles")
NEEDING_NO_VISITS = ("epsilon-greedy", "softmax")


class TileStore(Store):
    is_table = False
    kind = "tiles"
    values: TileValues

    def __init__(self, world: World, settings: Any) -> None:
        self.world, self.features = world, world.tile_features()
        self.states, self._fixed = self.features.states, {n: getattr(settings, n) for n in FIXED}
        self._shape = self.features.count_tiles(**self._fixed), len(world.actions)
        self._check_settings(settings)
        weights = np.full(self._shape, settings.initial_q / settings.tilings)
        self.values = new_values(self.features.tilings(**self._fixed), weights)
        self.use(settings)

    def use(self, settings: Any) -> None:
        self._check_settings(settings)
        cls = TileValues if settings.algorithm.is_built_in else CheckedTileValues
        if type(self.values) is not cls:
            self.values = cls(*self.values)

    @property
    def is_readable(self) -> bool:
        return self.world.can_play  # The world decides where the tiles lie.

    def in_words(self) -> str:
        tiles, tilings = self._shape[0], self._fixed["tilings"]
        return f"Values are summed over {tilings} tilings, of {tiles:,} tiles in all."

    def as_agents_read(self, values: TileValues) -> tuple[TileValues, NoVisits]:
        return values, NoVisits()

    def make_room(self, steps: int) -> int:
        return steps

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.features.simulation(rng, learning)

    def state_in(self, simulation: Simulation, row: int) -> Any:
        return self.features.state_in(simulation, row)

    def played_array(self) -> np.ndarray:
        return self.values.weights

    def for_playing(self) -> TileValues:
        return new_values(self.values.tilings, self.values.weights)

    def action_values(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        values, tiles = self.values, np.zeros_like(self.values.tiles[0])
        _find(values.tilings, self.features.reading_of(observation), tiles)
        return values.weights[tiles].sum(axis=0), np.ones(values.actions(), bool)

    def check(self) -> None:
        if not np.isfinite(self.values.weights).all():
            raise InputError(
                "A tile holds a value that is NaN or infinite. Start a new run with a lower alpha "
                "or gamma, or with algorithm='sarsa'."
            )

    def snapshot(self) -> Arrays:
        names = ("weights", "tiles", "forbidden", "seen")
        return {f"tiles.{name}": getattr(self.values, name) for name in names}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        if not self.is_readable:
            return
        values = self.values
        fill(self.snapshot(), saved)
        require(0 <= values.seen[0] < 2**62 and values.tiles < len(values.weights), "tiles")
        require(~values.forbidden.all(axis=1), "masks")
        self.check()

    def _check_settings(self, settings: Any) -> None:
        for name, value in self._fixed.items():
            if getattr(settings, name) != value:
                raise InputError(f"{name} is fixed when a run starts. Start a new run.")
        if settings.exploration not in NEEDING_NO_VISITS:
            raise InputError(
                f"exploration={settings.exploration!r} needs a row for each state, and tilings "
                f"have none. Use {' or '.join(map(repr, NEEDING_NO_VISITS))}."
            )
        tiles, actions = self._shape
        if tiles >= 2**32 or 8 * tiles * actions > settings.memory_limit * 10**6:
            raise InputError(
                f"There would be too many tiles for the memory_limit of {settings.memory_limit:,} "
                "MB. Use fewer tiles or tilings, or try algorithm='dqn'."
            )


@kernel
def _find(tilings: Tilings, reading: np.ndarray, tiles: np.ndarray) -> None:
    tilings.find(reading, tiles)
