"""Tilings for Snake: each is a small table that looks at one patch of the cells around the head.

One table of all those cells would never meet the same state twice. A patch recurs all the time.
A cell is written (ahead, right), counted from the head.
"""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.errors import InputError
from qlearnlab.worlds.features.tilings import TileFeatures
from qlearnlab.worlds.snake.features import SnakeFeatures
from qlearnlab.worlds.snake.sensors import BLOCKED, FLOW_MARKS, FLOW_SIZE

if TYPE_CHECKING:
    from qlearnlab.worlds.snake.world import SnakeWorld

SENSORS_USED, SMALLEST_VIEW = ("view", "body_flow", "food", "tail", "length"), 7
HEAD_AND_NECK = ((0, 0), (-1, 0))  # They always look the same.

Cell = tuple[int, int]


class Patch(NamedTuple):
    blocked: Sequence[Cell] = ()  # It sees whether these cells are blocked,
    flow: Sequence[Cell] = ()  # which way the body runs in these,
    sensors: Sequence[str] = ()  # and all that these sensors say.


def _block(ahead: range, right: range) -> list[Cell]:
    return [cell for cell in itertools.product(ahead, right) if cell not in HEAD_AND_NECK]


LEFT, AHEAD, RIGHT = (0, -1), (1, 0), (0, 1)
ARC = (LEFT, (1, -1), AHEAD, (1, 1), RIGHT)
# The cells that the head would touch after each move
PAST = {
    AHEAD: ((1, -1), (2, -1), (2, 0), (2, 1), (1, 1)),
    LEFT: ((1, -1), (1, -2), (0, -2), (-1, -2), (-1, -1)),
    RIGHT: ((1, 1), (1, 2), (0, 2), (-1, 2), (-1, 1)),
}
# The back left corners of blocks of 4x4 cells
CORNERS = ((-2, -2), (-2, -1), (0, -3), (0, 0))
PATCHES = (
    Patch(_block(range(-1, 2), range(-1, 2)), sensors=("food", "length")),
    Patch(flow=ARC, sensors=("tail",)),
    Patch(flow=ARC, sensors=("food", "length")),
    Patch([LEFT, AHEAD, RIGHT], sensors=("food", "tail", "length")),
    *(Patch([move], cells, ["length"]) for move, cells in PAST.items()),
    *(Patch([move], cells, ["food"]) for move, cells in PAST.items()),
    *(Patch(_block(range(back, back + 4), range(left, left + 4))) for back, left in CORNERS),
)


@compiled
class PatchTilings(NamedTuple):
    """A tile's number has a digit for each thing that its patch sees. Those lie end to end here."""

    first: np.ndarray  # [patch]: its first tile
    edges: np.ndarray  # Where each patch's digits start, and where the last ones stop
    parts: np.ndarray  # [digit]: the part of the reading that gives it
    worth: np.ndarray  # [digit, what that part reads]: what it adds to the tile's number

    def number(self) -> int:
        return len(self.first)

    def find(self, reading: np.ndarray, tiles: np.ndarray) -> None:
        for patch in range(len(tiles)):
            tile = self.first[patch]
            for digit in range(self.edges[patch], self.edges[patch + 1]):
                tile += self.worth[digit, reading[self.parts[digit]]]
            tiles[patch] = tile


def fits(world: "SnakeWorld") -> bool:
    """Whether it has just the sensors that the patches read."""
    return {*world.sensors} == {*SENSORS_USED} and world.options["view_size"] >= SMALLEST_VIEW


class PatchFeatures(SnakeFeatures, TileFeatures):
    """A run takes the first `tilings` of the patches."""

    def count_tiles(self, tilings: int, tiles: Sequence[int] | None) -> int:
        if tilings > len(PATCHES) or tiles is not None:
            raise InputError(
                f"Snake's tilings are {len(PATCHES)} patches of fixed shapes. Give tilings up to "
                f"{len(PATCHES)}, and leave tiles out."
            )
        return self._laid_out(tilings)[1]

    def tilings(self, tilings: int, tiles: Sequence[int] | None) -> PatchTilings:
        return self._laid_out(tilings)[0]

    def _laid_out(self, tilings: int) -> tuple[PatchTilings, int]:
        first, edges, parts, worth = [0], [0], [], []
        for patch in PATCHES[:tilings]:
            size = 1
            for part, digits in self._digits(patch):
                parts.append(part)
                worth.append(size * np.resize(digits, len(FLOW_MARKS)))
                size *= max(digits) + 1
            first.append(first[-1] + size)
            edges.append(len(parts))
        arrays = (np.array(each, np.uint32) for each in (first[:-1], edges, parts, worth))
        return PatchTilings(*arrays), first[-1]

    def _digits(self, patch: Patch) -> list[tuple[int, list[int]]]:
        """The parts of the reading that it sees, each with a digit for each thing it may read."""
        world = self.world

        def place(sensor: str, size: int, cell: Cell) -> int:
            return world.spans[sensor].start + (size // 2 - cell[0]) * size + size // 2 + cell[1]

        viewed = [place("view", world.options["view_size"], cell) for cell in patch.blocked]
        whole = [place("body_flow", FLOW_SIZE, cell) for cell in patch.flow]
        for name in patch.sensors:
            whole += range(len(world.parts))[world.spans[name]]
        is_blocked = [int(seen == BLOCKED) for seen in range(3)]
        return [(part, is_blocked) for part in viewed] + [
            (part, [*range(len(world.parts[part]))]) for part in whole
        ]
