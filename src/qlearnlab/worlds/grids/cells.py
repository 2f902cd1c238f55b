"""What the walker and the robot share: a map's open cells, and the price of moving among them."""

import math
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.worlds.grids.maps import Tiles, marks_of
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.reach import outcomes_in_play
from qlearnlab.worlds.states import States
from qlearnlab.worlds.table import TableWorld

STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # In the order of HEADINGS
GOAL, COLLISION, HOLE = 1, 2, 3
GOAL_REWARD, CRASH_REWARD = 100, -10


class Cells(States):
    """(row, column) for every cell that is no wall."""

    def __init__(self, tiles: Tiles) -> None:
        marks = marks_of(tiles)
        clear = marks != "#"
        self.tiles, self.marks, self.places = tiles, marks[clear], np.argwhere(clear)
        self.rows = np.full(clear.shape, -1, np.int32)
        self.rows[clear] = here = np.arange(len(self.places), dtype=np.int32)

        # [cell, heading]: where one move leads. A wall or the edge leaves the mover where it was.
        fenced = np.pad(self.rows, 1, constant_values=-1)
        beside = np.stack([fenced[*(self.places + 1 + step).T] for step in STEPS], axis=1)
        self.blocked = beside < 0
        self.neighbours = np.where(self.blocked, here[:, None], beside)
        # [cell]: how entering it ends the episode
        self.ending = (GOAL * (self.marks == "G") + HOLE * (self.marks == "H")).astype(np.int8)

    def __len__(self) -> int:
        return len(self.places)

    def state(self, row: int) -> tuple[int, int]:
        return tuple(self.places[row].tolist())

    def row(self, state: Any) -> int:
        match plain(state):
            case (int(row), int(column)) if (
                0 <= row < len(self.tiles)
                and 0 <= column < len(self.tiles[0])
                and self.tiles[row][column] != "#"
            ):
                return int(self.rows[int(row), int(column)])
        raise KeyError(state)

    def endings(self) -> dict[int, str]:
        """The names of the endings that this map's cells hold."""
        names = {GOAL: "goal", HOLE: "hole"}
        return {code: name for code, name in names.items() if code in self.ending}


class MapWorld(TableWorld):
    def describe(self, state: Any) -> str:
        row, column, *sensed = state
        facing = ", facing {}, wall {}".format(*sensed) if sensed else ""
        return f"row {row}, column {column}{facing}"


def step_limit(states: int) -> int:
    """No shortest route visits a state twice. The rest is room to explore and to slip."""
    return max(200, 4 * states)


def step_reward(limit: int) -> float:
    """So small that a crash costs more than walking for a whole episode, and so is never a
    short cut: -0.01, or a tenth of that for each tenfold step limit above 1,000."""
    return CRASH_REWARD / 10 ** max(3, math.ceil(math.log10(limit)))


def slips(slip: float) -> tuple[np.ndarray, np.ndarray]:
    """The quarter turns by which a move may go astray, and the chance of each."""
    if slip == 0:
        return np.array([0]), np.array([1.0])
    return np.array([-1, 0, 1]), np.array([slip / 2, 1 - slip, slip / 2])


def solvable(world: TableWorld) -> TableWorld:
    """The world, unless no route leads from its start to a goal."""
    table, grid = world.transitions, world.grid
    if grid is not None and not (outcomes_in_play(table) & (table.ending == GOAL)).any():
        start, goal = (np.argwhere(marks_of(grid.tiles) == mark)[0].tolist() for mark in "SG")
        raise InputError(
            f"The goal at {tuple(goal)} is unreachable from the start at {tuple(start)}: "
            "walls or holes block every route."
        )
    return world
