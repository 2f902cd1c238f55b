"""The worlds of Sutton and Barto (2018) and Russell and Norvig (2010), and one about gamma."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.worlds.grids.cells import GOAL, STEPS, Cells
from qlearnlab.worlds.grids.walker import Walk
from qlearnlab.worlds.options import with_rewards
from qlearnlab.worlds.states import States
from qlearnlab.worlds.table import Grid, TableWorld
from qlearnlab.worlds.transitions import Transitions
from qlearnlab.worlds.world import GOES_ON

RewardChanges = Mapping[str, float] | None


def gridworld() -> TableWorld:
    """Figure 3.5. It never ends, and starts anywhere."""
    cells = Cells((".....",) * 5)
    walk, reward = Walk(cells, step=0), np.where(cells.blocked, -1, 0)
    walk.start[:] = True
    for source, target, prize in (((0, 1), (4, 1), 10), ((0, 3), (2, 3), 5)):
        walk.next_state[cells.row(source)], reward[cells.row(source)] = cells.row(target), prize
    world = walk.world("gridworld", {}, reward=reward)
    world.textbook_gamma = 0.9
    return world


def cliff(rewards: RewardChanges = None) -> TableWorld:
    """Example 6.6. A fall leads back to the start, and the episode goes on."""
    rewards = with_rewards({"step": -1, "cliff": -100}, rewards)
    cells = Cells((*["." * 12] * 3, "S" + "H" * 10 + "G"))
    walk = Walk(cells, step=rewards["step"], goal=rewards["step"])
    falls = cells.marks[walk.next_state] == "H"
    walk.next_state[falls], walk.endings = cells.row((3, 0)), {GOAL: "goal"}
    walk.ending[cells.marks == "H"] = GOES_ON
    reward = np.where(falls, rewards["cliff"], rewards["step"])
    world = _scored_by_reward(walk.world("cliff", {"rewards": rewards}, reward=reward))
    world.preset = {"episodes": 500, "alpha": 0.5, "gamma": 1.0, "epsilon": 0.1}
    return world


def windy() -> TableWorld:
    """Example 6.5. The wind of the column that a move leaves blows it upward."""
    wind = np.array([0, 0, 0, 1, 1, 1, 2, 2, 1, 0])
    cells = Cells((*["." * 10] * 3, "S......G..", *["." * 10] * 3))
    walk = Walk(cells, step=-1, goal=-1)
    for action, step in enumerate(STEPS):
        rows, columns = (cells.places + step).T
        rows = rows - wind[cells.places[:, 1]]
        walk.next_state[:, action] = cells.rows[rows.clip(0, 6), columns.clip(0, 9)]
    world = _scored_by_reward(walk.world("windy", {}))
    world.preset = {
        "episodes": 500,
        "alpha": 0.5,
        "gamma": 1.0,
        "epsilon": 0.1,
        "max_steps": 10_000,
    }
    return world


def _scored_by_reward(world: TableWorld) -> TableWorld:
    """Nearly every episode there ends at the goal, so counting goals would draw a flat curve."""
    world.score_name = "reward"
    return world


def maze() -> TableWorld:
    """Example 8.1."""
    tiles = (".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", ".........")
    world = Walk(Cells(tiles), step=0, goal=1).world("maze", {})
    world.preset = {
        "episodes": 50,
        "alpha": 0.1,
        "gamma": 0.95,
        "epsilon": 0.1,
        "max_steps": 10_000,
    }
    return world


def four_by_three(slip: float = 0.2, rewards: RewardChanges = None) -> TableWorld:
    """Russell and Norvig's, in the 3rd edition. The goal and the hole pay on top of the step."""
    rewards = with_rewards({"step": -0.04, "goal": 1, "hole": -1}, rewards)
    step, goal, hole = rewards["step"], rewards["goal"], rewards["hole"]
    walk = Walk(Cells(("...G", ".#.H", "S...")), step, step + goal, step + hole)
    world = walk.world("four-by-three", {"slip": slip, "rewards": rewards}, slip)
    world.textbook_gamma = 1.0
    return world


def near_far(rewards: RewardChanges = None) -> TableWorld:
    """1 after two steps, or 10 after eight. The far one is better when gamma is above 0.6813."""
    rewards = with_rewards({"near": 1, "far": 10}, rewards)
    walk = Walk(Cells(("G.S.......G",)), step=0.0)
    walk.allowed = ~walk.cells.blocked  # Else, at gamma 1, bumping a wall for ever ties for best.
    walk.endings = {1: "near", 2: "far"}
    walk.ending[[0, -1]], walk.prize[[0, -1]] = (1, 2), (rewards["near"], rewards["far"])
    return walk.world("near-far", {"rewards": rewards})


class NamedStates(States):
    def __init__(self, *names: str) -> None:
        self.names = names

    def __len__(self) -> int:
        return len(self.names)

    def state(self, row: int) -> str:
        return self.names[row]

    def row(self, state: Any) -> int:
        if not isinstance(state, str) or state not in self.names:
            raise KeyError(state)
        return self.names.index(state)


def bias() -> TableWorld:
    """Example 6.7. From A, right ends with 0; left leads to B, where ten bets pay N(-0.1, 1)."""
    states = NamedStates("A", "B", "left end", "right end")
    actions = ("left", "right", *(f"bet_{number}" for number in range(1, 11)))
    a, b, left_end, right_end = range(len(states))

    bets = np.zeros((len(states), len(actions)), bool)
    bets[b, 2:] = True
    allowed = bets.copy()
    allowed[[a, left_end, right_end], :2] = True
    next_state = np.repeat([[right_end], [left_end], [left_end], [right_end]], len(actions), 1)
    next_state[a, 0] = b
    table = Transitions.from_padded(
        probability=1,
        next_state=next_state[..., None],
        reward=np.where(bets, -0.1, 0)[..., None],
        ending=np.where(next_state == b, GOES_ON, 1).astype(np.int8)[..., None],
        start=np.eye(len(states))[a],
        allowed=allowed,
        reward_noise=bets[..., None],
    )
    places = np.array([(0, 2), (0, 1), (0, 0), (0, 3)])
    grid = Grid(("G.SG",), places, moves=("west", "east", *["west"] * 10))
    world = TableWorld("bias", table, states, actions, {1: "terminated"}, 2, {}, grid)
    world.preset = {"episodes": 300, "alpha": 0.1, "gamma": 1.0, "epsilon": 0.1}
    return world
