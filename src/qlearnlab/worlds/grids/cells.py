"""What the walker and the robot share: a map's open cells, and the cost of moving between them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.worlds.grids.layout import Tiles
from qlearnlab.worlds.grids.maps import marks_of
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.reach import outcomes_in_play
from qlearnlab.worlds.states import States
from qlearnlab.worlds.table import Grid, TableWorld

STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # In the order of HEADINGS
GOAL, COLLISION, HOLE = 1, 2, 3
GOAL_REWARD, CRASH_REWARD = 100, -10


class Cells(States):
    """(row, column) for every cell that is not a wall."""

    def __init__(
        self, tiles: Tiles, prizes: Mapping[str, float] | None = None, thin_walls: bool = False
    ) -> None:
        # An exit with a prize of its own is a goal, or a hole if the prize is below 0.
        exits = {mark: "G" if prize >= 0 else "H" for mark, prize in (prizes or {}).items()}
        self.tiles = tuple(row.translate(str.maketrans(exits)) for row in tiles)
        drawing = marks_of(self.tiles)
        clear = (drawing[1::2, 1::2] if thin_walls else drawing) != "#"
        self.places = np.argwhere(clear)
        self.spacing = 2 if thin_walls else 1  # In tiles, from one cell to the next
        self.drawn_at = 2 * self.places + 1 if thin_walls else self.places
        self.marks = drawing[*self.drawn_at.T]
        self.prizes = _prizes_on(tiles, prizes) if prizes else None
        self.rows = np.full(clear.shape, -1, np.int32)
        self.rows[clear] = here = np.arange(len(self.places), dtype=np.int32)

        # [cell, heading]: where one move leads. A wall or the edge leaves the mover where it was.
        fenced = np.pad(self.rows, 1, constant_values=-1)
        beside = np.stack([fenced[*(self.places + 1 + step).T] for step in STEPS], axis=1)
        self.blocked = beside < 0
        if thin_walls:
            self.blocked |= np.stack([drawing[*(self.drawn_at + s).T] == "#" for s in STEPS], 1)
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
                0 <= row < len(self.rows)
                and 0 <= column < len(self.rows[0])
                and self.rows[int(row), int(column)] >= 0
            ):
                return int(self.rows[int(row), int(column)])
        raise KeyError(state)

    def endings(self) -> dict[int, str]:
        """The names of the endings that this map's cells hold."""
        names = {GOAL: "goal", HOLE: "hole"}
        return {code: name for code, name in names.items() if code in self.ending}

    def grid(self, states_each: int = 1, **more: Any) -> Grid:
        places = np.repeat(self.drawn_at, states_each, axis=0)
        return Grid(self.tiles, places, prizes=self.prizes, spacing=self.spacing, **more)

    def with_prizes(self, reward: np.ndarray, entered: np.ndarray) -> np.ndarray:
        """The rewards for entering these cells, with an exit's own prize in place of the usual."""
        if self.prizes is None:
            return reward
        prize = self.prizes[*self.drawn_at.T][entered]
        return np.where(np.isnan(prize), reward, prize)


def _prizes_on(tiles: Tiles, prizes: Mapping[str, float]) -> np.ndarray:
    marks = marks_of(tiles)
    return np.select([marks == mark for mark in prizes], list(prizes.values()), np.nan)


class MapWorld(TableWorld):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if "marks" in self.options:  # Counting goals would not tell a small prize from a large one.
            self.score_name = "reward"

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


def solvable(world: TableWorld, cells: Cells) -> TableWorld:
    """The world, unless no route leads from its start to a goal."""
    table = world.transitions
    if not (outcomes_in_play(table) & (table.ending == GOAL)).any():
        start, goal = (cells.state(int(np.argmax(cells.marks == mark))) for mark in "SG")
        raise InputError(
            f"The goal at {goal} is unreachable from the start at {start}: "
            "walls or holes block every route."
        )
    return world
