"""Tile coding (Albus, 1975; Sutton and Barto, 2018, section 9.5.4), as compiled code sees it.

    Q(s, a) = the sum, over the tilings, of weights[the tile that s lies in, a]

Setting a value shares the change equally among those weights. So a state teaches every other state
that has a tile in common with it, and alpha means what it does in a table.
"""

from typing import Any, NamedTuple, NoReturn

import numpy as np

from qlearnlab.base.compiler import as_tuple, compiled, compiled_with_checks, read_only
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.features.tilings import Tilings
from qlearnlab.worlds.world import Dynamics

RECENT = 1024  # How many of the latest states an agent may ask about
NO_ROWS = (
    "This algorithm keeps something for each state, and with tilings the states have no rows. Use "
    "a rule that needs only q[state, action], such as q-learning or sarsa, or give tilings=0."
)
NOT_RECENT = (
    f"With tilings, an agent can ask only about the last {RECENT} states that it was given."
)


@compiled
class TileValues(NamedTuple):
    """To an agent, a state is a count of the states before it. A ring holds the recent ones."""

    tilings: Tilings
    weights: np.ndarray  # [tile, action]
    tiles: np.ndarray  # [slot, tiling]
    forbidden: np.ndarray  # [slot, action]
    seen: np.ndarray  # [how many states so far]

    def __getitem__(self, index: Any) -> Any:
        return self.value(index[0], index[1])

    def __setitem__(self, index: Any, value: float) -> None:
        state, action = index
        tiles = self.tiles[self.slot(state)]
        share = (value - self.value(state, action)) / len(tiles)
        for tile in tiles:
            self.weights[tile, action] += share

    def value(self, state: int, action: int) -> float:
        total = 0.0
        for tile in self.tiles[self.slot(state)]:
            total += self.weights[tile, action]
        return total

    def slot(self, state: int) -> int:
        return state % RECENT

    def actions(self) -> int:
        return self.weights.shape[1]

    def allows(self, state: int, action: int) -> bool:
        return not self.forbidden[self.slot(state), action]

    def best(self, state: int) -> float:
        best = -np.inf
        for action in range(self.actions()):
            if self.allows(state, action):
                best = max(best, self.value(state, action))
        return best

    def first_best(self, state: int) -> int:
        best, chosen = -np.inf, 0
        for action in range(self.actions()):
            value = self.value(state, action)
            if self.allows(state, action) and not value <= best:  # NaN is not passed over.
                best, chosen = value, action
        return chosen

    def any_best(self, state: int, coin: int, rng: Rng) -> int:
        best, chosen, ties = -np.inf, 0, 0
        for action in range(self.actions()):
            if self.allows(state, action):
                value = self.value(state, action)
                if value == best:
                    ties += 1
                    chosen = action if rng.below(ties) == 0 else chosen
                elif not value < best:
                    best, chosen, ties = value, action, 1
        return chosen

    def see(self, world: Dynamics, row: int) -> int:
        self.seen[0] += 1
        state = self.latest(row)
        slot = self.slot(state)
        self.tilings.find(world.reading, self.tiles[slot])  # type: ignore[attr-defined]
        for action in range(self.actions()):
            self.forbidden[slot, action] = not world.allows(row, action)
        return state

    def latest(self, row: int) -> int:
        return self.seen[0] - 1

    def has_changed(self) -> bool:
        return True

    def stored(self, state: int, action: int) -> float:
        return self.value(state, action)

    def visits_to(self, state: int, action: int) -> int:
        return 0

    def count_visit(self, state: int, action: int) -> None:
        pass

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(NO_ROWS)

    @property
    def shape(self) -> NoReturn:
        """An agent asks for this, or for `size`, to make a table of its own."""
        raise InputError(NO_ROWS)

    @property
    def size(self) -> NoReturn:
        raise InputError(NO_ROWS)


@compiled_with_checks
class CheckedTileValues(TileValues):
    """For users' agents, which may pass any index, and read a whole row as `q[state]`."""

    def __getitem__(self, index: Any) -> Any:
        indices, row = as_tuple(index), np.empty(self.actions())
        for action in range(len(row)):
            row[action] = self.value(indices[0], action)
        return read_only(row)[indices[1:]]

    def slot(self, state: int) -> int:
        if not 0 < self.seen[0] - state <= RECENT:
            raise InputError(NOT_RECENT)
        return state % RECENT


class NoVisits:
    """An agent's `visits`. Tiles count none."""

    def __getitem__(self, index: Any) -> NoReturn:
        raise InputError(NO_ROWS)


def new_values(tilings: Tilings, weights: np.ndarray) -> TileValues:
    tiles = np.zeros((RECENT, tilings.number()), np.uint32)
    forbidden = np.zeros((RECENT, weights.shape[1]), bool)
    return TileValues(tilings, weights, tiles, forbidden, np.zeros(1, np.int64))
