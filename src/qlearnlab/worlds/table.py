"""Worlds that are a table of transitions: they train fastest, and can be solved exactly."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays, fill
from qlearnlab.base.compiler import compiled, jitable
from qlearnlab.base.hints import rarely
from qlearnlab.base.rng import Rng
from qlearnlab.worlds.states import States
from qlearnlab.worlds.world import GOES_ON, TRUNCATED, Scene, Simulation, World

HEADINGS = ("north", "east", "south", "west")

# One thing that may happen: it does when a uniform draw falls in [low, high).
OUTCOME = np.dtype(
    [("low", "f8"), ("high", "f8"), ("reward", "f8"), ("state", "u4"), ("ending", "i4")], align=True
)


@dataclass(frozen=True)
class Transitions:
    """Everything that can happen. The first four have the shape (states, actions, outcomes)."""

    probability: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray  # The mean, where there is noise
    ending: np.ndarray  # GOES_ON, or a positive code in the world's `endings`
    start: np.ndarray  # The chance of starting in each state
    allowed: np.ndarray | None = None  # (states, actions)
    reward_noise: np.ndarray | None = None  # (states, actions): a normal's standard deviation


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
    outcomes: np.ndarray
    starts: np.ndarray
    allowed: np.ndarray  # Empty if every action is
    reward_noise: np.ndarray  # Empty if there is none
    goal: int  # The ending that scores 1; GOES_ON if the score is the total reward
    rng: Rng

    def reset(self) -> int:
        return _draw(self.starts, self.rng).state

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        outcome = _draw(self.outcomes[state, action], self.rng)
        reward = outcome.reward
        if rarely(len(self.reward_noise) > 0):
            reward += self.reward_noise[state, action] * self.rng.normal()
        return outcome.state, reward, outcome.ending

    def score(self, total_reward: float, ending: int) -> float:
        return total_reward if self.goal == GOES_ON else 1.0 * (ending == self.goal)

    def allows(self, state: int, action: int) -> bool:
        return len(self.allowed) == 0 or self.allowed[state, action]

    def mask_may_change(self) -> bool:
        return False


@jitable
def _draw(outcomes: np.ndarray, rng: Rng) -> Any:
    """Guess as if the outcomes were equally likely, as they often are, then walk to the truth."""
    if len(outcomes) == 1:
        return outcomes[0]
    chance = rng.random()
    index = np.uint32(chance * len(outcomes))
    while rarely(chance < outcomes[index].low):
        index = np.uint32(index - 1)
    while rarely(chance >= outcomes[index].high):
        index = np.uint32(index + 1)
    return outcomes[index]


class TableWorld(World):
    """A world given by its transitions. With an ending named "goal", reaching it scores 1."""

    mode = "table"
    size: int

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
        self.noisy = transitions.reward_noise is not None or bool(
            (transitions.probability.max(axis=-1) < 1).any()
        )
        self.goal = next((code for code, name in endings.items() if name == "goal"), GOES_ON)
        self.score_name = "goals" if self.goal else "reward"

    def new_states(self) -> States:
        return self.states

    def simulation(self, rng: Rng, states: States, learning: bool) -> Simulation:
        return TableSimulation(self, self._dynamics._replace(rng=rng))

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

    def state_of(self, observation: Any) -> Any:
        # The built-in tables show Gymnasium a state's row.
        is_row = isinstance(observation, int | np.integer) and 0 <= observation < self.size
        return self.states[observation] if is_row else observation

    @cached_property
    def _dynamics(self) -> TableDynamics:
        table = self.transitions
        starts = np.flatnonzero(table.start)
        allowed, noise = table.allowed, table.reward_noise
        return TableDynamics(
            outcomes=_outcomes(table.probability, table.next_state, table.reward, table.ending),
            starts=_outcomes(table.start[starts], starts, 0.0, GOES_ON),
            allowed=np.zeros((0, 0), bool)
            if allowed is None
            else np.array(allowed, bool, order="C"),
            reward_noise=np.zeros((0, 0)) if noise is None else np.array(noise, float, order="C"),
            goal=self.goal if self.score_name == "goals" else GOES_ON,
            rng=Rng(np.zeros(1, np.uint64)),
        )


def _outcomes(probability: np.ndarray, state: Any, reward: Any, ending: Any) -> np.ndarray:
    outcomes = np.zeros(probability.shape, OUTCOME)
    outcomes["state"], outcomes["reward"], outcomes["ending"] = state, reward, ending
    high = np.cumsum(probability, axis=-1)
    outcomes["high"] = high / high[..., -1:]  # Exactly 1 at the end, so that every draw lands.
    outcomes["low"][..., 1:] = outcomes["high"][..., :-1]
    return outcomes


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

    def snapshot(self) -> Arrays:
        return {"rng": self._dynamics.rng.state}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        fill(self.snapshot(), saved)
