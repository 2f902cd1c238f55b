"""A partially observable table world: its states leave out some of what matters."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays, require
from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.worlds.states import ListedStates, SeenStates, States
from qlearnlab.worlds.table import TableDynamics, TableSimulation, TableWorld
from qlearnlab.worlds.world import Simulation


@compiled
class HiddenDynamics(NamedTuple):
    table: TableDynamics
    shows: np.ndarray  # For each row of the table, the state that the agent sees
    now: np.ndarray  # [the row that it is really in]
    masks_differ: bool

    def reset(self) -> int:
        self.now[0] = self.table.reset()
        return self.shows[self.now[0]]

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        row, reward, ending = self.table.step(self.now[0], action)
        self.now[0] = row
        return self.shows[row], reward, ending

    def score(self, total_reward: float, ending: int) -> float:
        return self.table.score(total_reward, ending)

    def allows(self, state: int, action: int) -> bool:
        return self.table.allows(self.now[0], action)

    def mask_may_change(self) -> bool:
        return self.masks_differ


class HiddenStateWorld(TableWorld):
    """Its transitions have a row for each state, and may have more: see `hide`."""

    def hide(self, hidden: list[tuple[int, str]], leaves_out: tuple[str, ...]) -> None:
        """For each further row, give the state that it shows, and words for what sets it apart."""
        if not hidden:
            return
        self.leaves_out = leaves_out
        self._shows = np.array([*range(self.size), *(row for row, _ in hidden)], np.uint32)
        names, counts = list(self.states), Counter[tuple[int, str]]()
        for row, words in hidden:
            counts[row, words] += 1
            number = f" ({counts[row, words]})" * (counts[row, words] > 1)
            names.append((self.states[row], words + number))
        rest = self.actions, self.endings, self.max_steps, self.options
        states = ListedStates(SeenStates(names))
        self._fully_observed = TableWorld(self.name, self.transitions, states, *rest)
        self.noisy = True

    @property
    def fully_observed(self) -> TableWorld:
        return self._fully_observed if self.leaves_out else self

    @property
    def shows(self) -> np.ndarray:
        return self._shows if self.leaves_out else super().shows

    def known_masks(self) -> np.ndarray | None:
        allowed = self.transitions.allowed
        return None if allowed is None else allowed[: self.size]

    def simulation(self, rng: Rng, states: States, learning: bool) -> Simulation:
        if not self.leaves_out:
            return super().simulation(rng, states, learning)
        table, now = self._dynamics._replace(rng=rng), np.zeros(1, np.uint32)
        masks_differ = self.has_masks and bool((table.allowed != table.allowed[self.shows]).any())
        return HiddenSimulation(self, HiddenDynamics(table, self.shows, now, masks_differ))


class HiddenSimulation(TableSimulation):
    def __init__(self, world: TableWorld, dynamics: HiddenDynamics) -> None:
        super().__init__(world, dynamics.table)
        self._hidden = dynamics

    @property
    def dynamics(self) -> HiddenDynamics:  # type: ignore[override]
        return self._hidden

    def snapshot(self) -> Arrays:
        return super().snapshot() | {"row": self._hidden.now}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        super().restore(saved)
        require(self._hidden.now[0] < len(self._hidden.shows), "hidden state")
