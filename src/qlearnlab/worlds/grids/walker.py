"""The walker: it goes up, right, down or left, and a wall only stops it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.worlds.grids.cells import (
    CRASH_REWARD,
    GOAL,
    GOAL_REWARD,
    HOLE,
    Cells,
    MapWorld,
    slips,
    solvable,
    step_limit,
    step_reward,
)
from qlearnlab.worlds.grids.maps import Place, layout_of, options_of
from qlearnlab.worlds.grids.marks import Marks
from qlearnlab.worlds.options import with_rewards
from qlearnlab.worlds.table import HEADINGS, TableWorld
from qlearnlab.worlds.transitions import Transitions

ACTIONS = ("up", "right", "down", "left")  # In the order of HEADINGS
USUAL_MAP = ("S..#....", ".#.#.##.", ".#...H..", ".###.#.#", "...H.#..", ".#.....G")


def walker(
    map: Any = USUAL_MAP,
    start: Place | None = None,
    goal: Place | None = None,
    slip: float = 0.0,
    rewards: Mapping[str, float] | None = None,
    marks: Marks | None = None,
) -> TableWorld:
    layout = layout_of(map, marks, start, goal)
    cells = Cells(*layout)
    step = step_reward(step_limit(len(cells)))
    rewards = with_rewards({"step": step, "goal": GOAL_REWARD, "hole": CRASH_REWARD}, rewards)
    options = options_of(layout) | {"slip": slip, "rewards": rewards}
    return solvable(Walk(cells, **rewards).world("walker", options, slip), cells)


class Walk:
    """What each move from each cell does. A world may change these rules before it is made."""

    def __init__(self, cells: Cells, step: float, goal: float = 0, hole: float = 0) -> None:
        self.cells, self.endings = cells, cells.endings()
        self.next_state = cells.neighbours.copy()  # [cell, action]
        self.ending = cells.ending.copy()  # [cell]: on entering it
        usual = np.select([self.ending == GOAL, self.ending == HOLE], [goal, hole], step)
        self.prize = cells.with_prizes(usual, np.arange(len(cells)))
        self.start = cells.marks == "S"
        self.allowed: np.ndarray | None = None  # [cell, action]

    def world(
        self, name: str, options: dict[str, Any], slip: float = 0.0, reward: Any = None
    ) -> TableWorld:
        """A move pays the prize of the cell that it enters, unless given `reward[cell, action]`."""
        next_state, over = self.next_state.copy(), np.flatnonzero(self.ending)
        reward = np.array(self.prize[next_state] if reward is None else reward, float)
        next_state[over], reward[over] = over[:, None], 0  # Nothing happens after the end.

        turns, chances = slips(slip)
        taken = (np.arange(len(ACTIONS))[:, None] + turns) % 4  # [action, outcome]
        next_state, reward = next_state.take(taken, axis=1), reward.take(taken, axis=1)
        ending, start = self.ending[next_state], self.start / self.start.sum()
        return MapWorld(
            name,
            Transitions.from_padded(chances, next_state, reward, ending, start, self.allowed),
            self.cells,
            ACTIONS,
            self.endings,
            step_limit(len(self.cells)),
            options,
            self.cells.grid(moves=HEADINGS),
        )
