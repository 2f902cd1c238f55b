"""The grid robot: it drives forward, turns on the spot, and senses how far it is from a wall."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.worlds.options import with_rewards
from qlearnlab.worlds.states import States, plain
from qlearnlab.worlds.table import HEADINGS, Grid, TableWorld, Transitions
from qlearnlab.worlds.world import GOES_ON

# The layout and the lesson's rewards are from Kev's Robots' "Reinforcement Learning for Beginners".
LESSON_MAP = ("S..#...", ".#...#.", ".......", "#..#...", ".....#.", ".#.....", "......G")

ACTIONS = ("forward", "turn_left", "turn_right", "stop")
BANDS = ("near", "near", "medium", "medium", "far")  # By the number of clear cells ahead
STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
GOAL, COLLISION = 1, 2


def robot_lesson(rewards: Mapping[str, float] | None = None) -> TableWorld:
    usual = {"forward": 1, "turn": -0.1, "stop": -0.1, "goal": 50, "collision": -10}
    return _robot("robot-lesson", LESSON_MAP, with_rewards(usual, rewards), 200)


def robot(rewards: Mapping[str, float] | None = None) -> TableWorld:
    usual = {"forward": -1, "turn": -1, "stop": -1, "goal": 50, "collision": -200}
    return _robot("robot", LESSON_MAP, with_rewards(usual, rewards), 800)


class RobotStates(States):
    """(row, column, heading, band) for every heading on every clear cell."""

    def __init__(self, clear: np.ndarray) -> None:
        cells = np.argwhere(clear)
        self.first_row = np.full(clear.shape, -1)
        self.first_row[clear] = 4 * np.arange(len(cells))
        self.places = np.repeat(cells, 4, axis=0)
        self.headings = np.tile(np.arange(4), len(cells))

        padded, reach = np.pad(clear, len(BANDS)), np.arange(1, len(BANDS))
        ahead = [self.places + len(BANDS) + far * STEPS[self.headings] for far in reach]
        self.clear_ahead = np.cumprod([padded[*cell.T] for cell in ahead], axis=0).sum(axis=0)

    def __len__(self) -> int:
        return len(self.places)

    def state(self, row: int) -> tuple[Any, ...]:
        return (
            *self.places[row].tolist(),
            HEADINGS[self.headings[row]],
            BANDS[self.clear_ahead[row]],
        )

    def row(self, state: Any) -> int:
        try:
            row = int(self.first_row[state[0], state[1]]) + HEADINGS.index(state[2])
        except (IndexError, TypeError, ValueError):
            raise KeyError(state) from None
        if self.state(row) != plain(state):
            raise KeyError(state)
        return row


def _robot(name: str, tiles: tuple[str, ...], pay: dict[str, float], limit: int) -> TableWorld:
    marks = np.array([list(row) for row in tiles])
    states = RobotStates(marks != "#")
    here, heading = np.arange(len(states)), states.headings

    blocked = states.clear_ahead == 0
    target = states.places + STEPS[heading] * ~blocked[:, None]
    arrives = marks[*target.T] == "G"
    forward = states.first_row[*target.T] + heading
    left, right = (here - heading + (heading + turn) % 4 for turn in (-1, 1))

    next_state = np.stack([forward, left, right, here], axis=1)[..., None]
    reward = np.empty(next_state.shape)
    reward[..., 0] = pay["forward"], pay["turn"], pay["turn"], pay["stop"]
    ending = np.full(next_state.shape, GOES_ON, np.int8)
    reward[arrives, 0], ending[arrives, 0] = pay["goal"], GOAL
    reward[blocked, 0], ending[blocked, 0] = pay["collision"], COLLISION

    start = (marks[*states.places.T] == "S") & (heading == HEADINGS.index("east"))
    return TableWorld(
        name,
        Transitions(np.ones(next_state.shape), next_state, reward, ending, start / start.sum()),
        states,
        ACTIONS,
        {GOAL: "goal", COLLISION: "collision"},
        limit,
        {"rewards": pay},
        Grid(tiles, states.places, heading),
    )
