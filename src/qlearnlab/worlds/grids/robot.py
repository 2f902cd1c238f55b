"""The grid robot: it drives forward, turns on the spot, and senses how far it is from a wall."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from qlearnlab.base.rng import Rng
from qlearnlab.worlds.grids.cells import (
    COLLISION,
    CRASH_REWARD,
    GOAL,
    GOAL_REWARD,
    HOLE,
    STEPS,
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
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.states import States
from qlearnlab.worlds.table import HEADINGS, TableSimulation, TableWorld
from qlearnlab.worlds.transitions import Transitions
from qlearnlab.worlds.world import Highlight, Scene, Simulation

# The layout and the lesson's rewards are from Kev's Robots' "Reinforcement Learning for Beginners".
LESSON_MAP = ("S..#...", ".#...#.", ".......", "#..#...", ".....#.", ".#.....", "......G")
LESSON_SETTINGS = {
    "episodes": 500,
    "alpha": 0.2,
    "gamma": 0.9,
    "epsilon_start": 1.0,
    "decay_rate": 0.995,
    "epsilon_min": 0.01,
}

ACTIONS = ("forward", "turn_left", "turn_right", "stop")
BANDS = ("near", "near", "medium", "medium", "far")  # By the number of clear cells ahead


def robot_lesson(rewards: Mapping[str, float] | None = None) -> TableWorld:
    usual = {"forward": 1, "turn": -0.1, "stop": -0.1, "goal": 50, "collision": -10}
    options = {"rewards": with_rewards(usual, rewards)}
    world = _robot("robot-lesson", Cells(LESSON_MAP), 200, options)
    world.preset = LESSON_SETTINGS
    return world


def robot(
    map: Any = LESSON_MAP,
    start: Place | None = None,
    goal: Place | None = None,
    slip: float = 0.0,
    rewards: Mapping[str, float] | None = None,
    marks: Marks | None = None,
) -> TableWorld:
    layout = layout_of(map, marks, start, goal)
    cells = Cells(*layout)
    limit = step_limit(len(HEADINGS) * len(cells))
    usual = dict.fromkeys(("forward", "turn", "stop"), step_reward(limit))
    usual |= {"goal": GOAL_REWARD, "collision": CRASH_REWARD, "hole": CRASH_REWARD}
    options = options_of(layout) | {"slip": slip, "rewards": with_rewards(usual, rewards)}
    return solvable(_robot("robot", cells, limit, options), cells)


class RobotStates(States):
    """(row, column, heading, band) for every heading on every open cell."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.clear_ahead = np.zeros(cells.blocked.shape, np.int8)  # [cell, heading]
        for _ in BANDS[1:]:
            onward = np.take_along_axis(self.clear_ahead, cells.neighbours, axis=0)
            self.clear_ahead = (onward + 1) * ~cells.blocked

    def __len__(self) -> int:
        return self.clear_ahead.size

    def state(self, row: int) -> tuple[Any, ...]:
        cell, heading = divmod(row, 4)
        return (*self.cells.state(cell), HEADINGS[heading], BANDS[self.clear_ahead[cell, heading]])

    def row(self, state: Any) -> int:
        try:
            row = 4 * self.cells.row(state[:2]) + HEADINGS.index(state[2])
        except (LookupError, TypeError, ValueError):
            raise KeyError(state) from None
        if self.state(row) != plain(state):
            raise KeyError(state)
        return row


class RobotWorld(MapWorld):
    states: RobotStates

    def simulation(self, rng: Rng, states: States, learning: bool) -> Simulation:
        return RobotSimulation(self, self._dynamics._replace(rng=rng))

    def action_towards(self, direction: str, scene: Scene, state: int) -> str:
        quarter_turns = (HEADINGS.index(direction) - HEADINGS.index(scene.heading)) % 4
        return ("forward", "turn_right", "turn_right", "turn_left")[quarter_turns]


class RobotSimulation(TableSimulation):
    world: RobotWorld

    def highlights(self, state: int) -> Iterator[Highlight]:
        """Its own cell, and the clear cells ahead, as far as it can sense."""
        yield from super().highlights(state)
        scene, states = self.scene(state), self.world.states
        step = states.cells.spacing * STEPS[HEADINGS.index(scene.heading)]
        for distance in range(1, states.clear_ahead.flat[state] + 1):
            yield {"kind": "safe", "place": scene.agent + distance * step}


def _robot(name: str, cells: Cells, limit: int, options: dict[str, Any]) -> TableWorld:
    headings = np.tile(np.arange(4), len(cells))
    return RobotWorld(
        name,
        _transitions(cells, options["rewards"], options.get("slip", 0.0)),
        RobotStates(cells),
        ACTIONS,
        cells.endings() | {COLLISION: "collision"},
        limit,
        options,
        cells.grid(len(HEADINGS), headings=headings),
    )


def _transitions(cells: Cells, rewards: Mapping[str, float], slip: float) -> Transitions:
    turns, chances = slips(slip)
    shape = (len(cells), 4, len(ACTIONS), len(turns))  # [cell, heading, action, outcome]
    here = np.arange(4 * len(cells), dtype=np.int32).reshape(-1, 4)

    # Turning and stopping never slip.
    probability = np.array([chances, *[turns == 0] * 3])
    next_state, ending = np.empty(shape, np.int32), np.zeros(shape, np.int8)
    for action, turn in ((1, -1), (2, 1), (3, 0)):
        next_state[:, :, action] = np.roll(here, -turn, axis=1)[..., None]
    reward = np.empty(shape)
    reward[:] = np.array([rewards["forward"], rewards["turn"], rewards["turn"], rewards["stop"]])[
        :, None
    ]

    # A slip keeps the heading, and only scrapes a wall. Driving into one is a collision.
    heading = np.arange(4, dtype=np.int32)[:, None]
    target = cells.neighbours[:, (heading + turns) % 4]
    collides = cells.blocked[..., None] & (turns == 0)
    next_state[:, :, 0] = 4 * target + heading
    ending[:, :, 0] = np.where(collides, COLLISION, cells.ending[target])
    for code, name in ((GOAL, "goal"), (COLLISION, "collision"), (HOLE, "hole")):
        reward[ending == code] = rewards.get(name, 0)
    reward[:, :, 0] = cells.with_prizes(reward[:, :, 0], target)

    over = cells.ending > 0  # Nothing happens after the end.
    next_state[over], reward[over] = here[over, :, None, None], 0
    ending[over] = cells.ending[over, None, None, None]

    start = np.outer(cells.marks == "S", np.equal(HEADINGS, "east"))
    by_state = (here.size, *shape[2:])
    return Transitions.from_padded(
        probability=probability,
        next_state=next_state.reshape(by_state),
        reward=reward.reshape(by_state),
        ending=ending.reshape(by_state),
        start=start.ravel() / start.sum(),
    )
