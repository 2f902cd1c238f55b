"""Worlds that are a table of transitions: they train fastest, and can be solved exactly."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays, fill
from qlearnlab.base.compiler import compiled, jitable, rarely
from qlearnlab.base.rng import Rng
from qlearnlab.worlds.features.reading import Features
from qlearnlab.worlds.features.rows import RowFeatures
from qlearnlab.worlds.states import States
from qlearnlab.worlds.transitions import Transitions, thresholds
from qlearnlab.worlds.world import GOES_ON, TRUNCATED, Scene, Simulation, World

HEADINGS = ("north", "east", "south", "west")


@dataclass(frozen=True)
class Grid:
    """Where a table's states lie on a map, for drawing."""

    tiles: tuple[str, ...]
    places: np.ndarray  # (states, 2): row and column
    headings: np.ndarray | None = None  # (states,): places in HEADINGS
    moves: tuple[str, ...] | None = None  # For a walker, the heading in which each action goes
    prizes: np.ndarray | None = None  # (rows, columns): an exit's own prize, and NaN elsewhere
    spacing: int = 1  # In tiles, from cell to cell. It is 2 where walls are drawn between cells.

    def label(self, row: int, column: int) -> str:
        """What to write on a tile: its prize, or else its mark."""
        if self.prizes is None or np.isnan(self.prizes[row, column]):
            return self.tiles[row][column]
        return f"{self.prizes[row, column]:+g}"


@compiled
class TableDynamics(NamedTuple):
    offsets: np.ndarray  # These four are the `Transitions`' own arrays.
    next_state: np.ndarray
    reward: np.ndarray
    ending: np.ndarray
    thresholds: np.ndarray  # Of each outcome. Empty if it `is_even`.
    actions: int
    most_outcomes: int
    is_even: bool  # Whether each pair has one outcome, or that many equally likely ones
    starts: np.ndarray
    start_thresholds: np.ndarray
    allowed: np.ndarray  # Empty if every action is
    reward_noise: np.ndarray  # Empty if there is none
    goal: int  # The ending that scores 1; GOES_ON if the score is the total reward
    rng: Rng

    def reset(self) -> int:
        count = len(self.starts)
        if count == 1:
            return self.starts[0]
        chance = self.rng.random()
        return self.starts[_find(self.start_thresholds, 0, count, int(chance * count), chance)]

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        outcome = pair = np.uint32(state * self.actions + action)
        if self.most_outcomes > 1:
            chance = self.rng.random()
            first, last = self.offsets[pair], self.offsets[np.uint32(pair + 1)]
            guess = np.uint32(first + np.uint32(chance * self.most_outcomes))
            outcome = min(guess, np.uint32(last - 1))
            if not self.is_even:
                outcome = _find(self.thresholds, first, last, outcome, chance)
        reward = self.reward[outcome]
        if rarely(len(self.reward_noise) > 0):
            reward += self.reward_noise[outcome] * self.rng.normal()
        return self.next_state[outcome], reward, self.ending[outcome]

    def score(self, total_reward: float, ending: int) -> float:
        return total_reward if self.goal == GOES_ON else 1.0 * (ending == self.goal)

    def allows(self, state: int, action: int) -> bool:
        return len(self.allowed) == 0 or self.allowed[state, action]

    def mask_may_change(self) -> bool:
        return False


@jitable
def _find(thresholds: np.ndarray, first: int, last: int, guess: Any, chance: float) -> Any:
    """The last outcome whose threshold is at most `chance`. Try the guess, then bisect."""
    index, after = np.uint32(guess), np.uint32(guess + 1)
    high = thresholds[after] + (after == last)  # The next pair's 0 stands for this one's 1.
    if rarely(chance < thresholds[index]) or rarely(chance >= high):
        index, count = np.uint32(first), np.uint32(last - first)
        while count > 1:
            half = np.uint32(count >> 1)
            index = np.uint32(index + half * (chance >= thresholds[np.uint32(index + half)]))
            count = np.uint32(count - half)
    return index


class TableWorld(World):
    """A world given by its transitions. With an ending named "goal", reaching it scores 1."""

    mode = "table"
    size: int
    textbook_gamma: float | None = None  # Where a book solves it with one, but does not learn it

    def __init__(
        self,
        name: str,
        transitions: Transitions,
        states: States,
        actions: tuple[Hashable, ...],
        endings: Mapping[int, str],
        max_steps: int,
        options: dict[str, Any],
        grid: Grid | None = None,
    ) -> None:
        self.name, self.options, self.max_steps = name, options, max_steps
        self.transitions, self.states, self.actions, self.grid = transitions, states, actions, grid
        self.endings = {TRUNCATED: "truncated", **endings}
        self.size = len(states)
        self.has_masks = transitions.allowed is not None
        self.noisy = transitions.reward_noise is not None or transitions.most_outcomes > 1
        self.goal = next((code for code, name in endings.items() if name == "goal"), GOES_ON)
        self.score_name = "goals" if self.goal else "reward"

    @property
    def model(self) -> "TableWorld":
        return self

    @property
    def fully_observed(self) -> "TableWorld":
        """The world with a state for each row of `transitions`. Its first states are these."""
        return self

    @property
    def shows(self) -> np.ndarray:
        """For each row of `transitions`, the row of the state that the agent sees."""
        return np.arange(self.size)

    def new_states(self) -> States:
        return self.states

    def simulation(self, rng: Rng, states: States, learning: bool) -> Simulation:
        return TableSimulation(self, self._dynamics._replace(rng=rng))

    def features(self) -> Features:
        return RowFeatures(self)

    def known_masks(self) -> np.ndarray | None:
        return self.transitions.allowed

    def without_masks(self) -> "TableWorld":
        if not self.options.get("masks"):
            return self
        table, options = replace(self.transitions, allowed=None), self.options | {"masks": False}
        rest = self.states, self.actions, self.endings, self.max_steps
        world = type(self)(self.name, table, *rest, options, self.grid)
        world.portable, world.attributes, world.env = self.portable, self.attributes, self.env
        return world

    def action_towards(self, direction: str, scene: Scene, state: int) -> Hashable | None:
        masks = self.known_masks()
        for column, move in enumerate((self.grid and self.grid.moves) or ()):
            if move == direction and (masks is None or masks[state, column]):
                return self.actions[column]
        return None

    def state_of(self, observation: Any) -> Any:
        # The built-in tables show Gymnasium a state's row.
        is_row = isinstance(observation, int | np.integer) and 0 <= observation < self.size
        return self.states[observation] if is_row else observation

    @cached_property
    def _dynamics(self) -> TableDynamics:
        table = self.transitions
        starts = np.flatnonzero(table.start).astype(np.uint32)
        chances = table.probability
        is_even = bool(((chances == 1) | (abs(chances - 1 / table.most_outcomes) < 1e-15)).all())
        return TableDynamics(
            table.offsets,
            table.next_state,
            table.reward,
            table.ending,
            thresholds=np.zeros(0) if is_even else thresholds(chances, table.offsets),
            actions=len(self.actions),
            most_outcomes=table.most_outcomes,
            is_even=is_even,
            starts=starts,
            start_thresholds=thresholds(table.start[starts], np.array([0, len(starts)], np.uint32)),
            allowed=np.zeros((0, 0), bool) if table.allowed is None else table.allowed,
            reward_noise=np.zeros(0) if table.reward_noise is None else table.reward_noise,
            goal=self.goal if self.score_name == "goals" else GOES_ON,
            rng=Rng(np.zeros(1, np.uint64)),
        )


class TableSimulation(Simulation):
    def __init__(self, world: TableWorld, dynamics: TableDynamics) -> None:
        self.world, self._dynamics = world, dynamics

    @property
    def dynamics(self) -> TableDynamics:
        return self._dynamics

    def scene(self, state: int) -> Scene:
        text, grid = self.world.describe(self.world.states[state]), self.world.grid
        if grid is None:
            return Scene(text=text)
        heading = None if grid.headings is None else HEADINGS[grid.headings[state]]
        return Scene(grid.tiles, tuple(grid.places[state].tolist()), heading, text=text)

    def observe(self, state: int) -> tuple[Any, dict[str, Any]]:
        return state, {"state": self.world.states[state]}

    def snapshot(self) -> Arrays:
        return {"rng": self._dynamics.rng.state}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        fill(self.snapshot(), saved)
