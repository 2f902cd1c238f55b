"""A learner owns what is learned. It makes the compiled agents, and grows and saves them."""

import functools
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.base.arrays import Arrays, arrays_in, copy_shared_rows, fill, require
from qlearnlab.base.rng import Rng, stream
from qlearnlab.errors import InputError
from qlearnlab.learning.agent import Agent, TableAgent
from qlearnlab.learning.engine import ENDLESS, Engine
from qlearnlab.learning.exploration import EpsilonGreedy, Softmax
from qlearnlab.learning.player import Player
from qlearnlab.learning.settings import ALGORITHMS, Settings
from qlearnlab.learning.values import new_values, rank_all
from qlearnlab.worlds.states import SPARE_ROWS, States
from qlearnlab.worlds.world import Simulation, World


class Learner(ABC):
    world: World
    settings: Settings
    states: States
    agent: Agent

    @abstractmethod
    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        """A live copy of the world, showing its states as this learner needs them."""

    @abstractmethod
    def player(self, rng: Rng) -> Agent:
        """An agent that plays greedily, and learns nothing."""

    @abstractmethod
    def action_values(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each action's value, and whether it is allowed; `KeyError` for a foreign observation."""

    @abstractmethod
    def prepare(self, steps: int) -> int:
        """Get ready to learn, and return how many of these steps may be taken in one go."""

    def advance(self, engine: Engine, steps: int, until_episode: int = ENDLESS) -> None:
        """Train for the steps that `prepare` allowed."""
        engine.advance(self.agent, steps, until_episode)

    def conclude(self, engine: Engine) -> None:  # noqa: B027
        """The budget has just been spent."""

    def step(self, engine: Engine, column: int) -> dict[str, Any]:
        """Train for one step, and return its terms, with states as the world spells them."""
        terms = engine.step(self.agent, column)
        return terms | {name: self.states[int(terms[name])] for name in ("state", "next_state")}

    @abstractmethod
    def change(self, settings: Settings) -> None:
        """Carry on with other settings, or raise `InputError` and stay as it is."""

    @abstractmethod
    def refresh(self) -> None:
        """Take in any values that were set from outside."""

    @abstractmethod
    def check(self) -> None:
        """Raise `InputError` unless its values can be trained, saved and loaded."""

    @abstractmethod
    def snapshot(self) -> Arrays: ...

    @abstractmethod
    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Carry on from a snapshot, once the states are restored. Check it first."""


def new_learner(world: World, settings: Settings) -> Learner:
    algorithm = _class_of(settings.algorithm)
    return (
        algorithm(world, settings)
        if issubclass(algorithm, Learner)
        else TableLearner(world, settings)
    )


class TableLearner(Learner):
    agent: TableAgent

    def __init__(self, world: World, settings: Settings) -> None:
        if world.lacks_bounds:  # It may be a real robot, so spend at most a quarter of the budget.
            steps, episodes = settings.steps, settings.episodes
            if episodes is None:
                world.find_bounds(max(1, (steps or 0) // 4), ENDLESS)
            else:
                world.find_bounds(ENDLESS if episodes >= 4 else 1, episodes // 4)
        self.world, self.settings, self.states = world, settings, world.new_states()
        self.agent = self._new_agent(settings, len(self.states) + self.states.grows)
        if (masks := world.known_masks()) is not None:
            self.agent.q.allowed[:] = masks
        self._ranked = False

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.world.simulation(rng, self.states, learning)

    def player(self, rng: Rng) -> Agent:
        self.reserve(len(self.states) + self.states.grows)
        return Player(self.agent.q.array, rng)

    def action_values(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        row, q = self.states.row(self.world.state_of(observation)), self.agent.q
        values = np.full(q.actions(), self.settings.initial_q) if row is None else q.array[row]
        masked = row is not None and self.world.has_masks
        return values, q.allowed[row] if masked else np.ones(q.actions(), bool)

    def prepare(self, steps: int) -> int:
        if self.states.grows:
            if len(self.agent.q.array) - len(self.states) < SPARE_ROWS // 2:
                self.reserve(len(self.states) * 3 // 2 + SPARE_ROWS)
            self.states.reserve(len(self.agent.q.array))
            # A step meets at most two new states: its own, and the next episode's first.
            steps = min(steps, (len(self.agent.q.array) - len(self.states)) // 2 - 1)
        if not self._ranked:
            rank_all(self.agent.q)
            self._ranked = True
        return steps

    def reserve(self, rows: int) -> None:
        if rows > len(self.agent.q.array):
            self.agent, self._ranked = self._rebuilt(self.settings, rows), False

    def change(self, settings: Settings) -> None:
        if not issubclass(_class_of(settings.algorithm), TableAgent):
            raise InputError(f"A table cannot carry on as {settings.algorithm}. Start a new run.")
        self.agent = self._rebuilt(settings, len(self.agent.q.array))
        self.settings = settings
        self.refresh()

    def refresh(self) -> None:
        self.check()
        self.agent.follow_table()
        self._ranked = False

    def check(self) -> None:
        q = self.agent.q
        if not np.isfinite(q.array).all():
            raise InputError(
                "The table holds a value that is NaN or infinite. To rule an action out, give it "
                "a very low number instead, or use an action mask."
            )
        if q.allowed.size and not q.allowed.any(axis=1).all():
            raise InputError("The table has a state in which no action is allowed.")

    def snapshot(self) -> Arrays:
        rows = len(self.states) + self.states.grows
        exact = rows == len(self.agent.q.array)
        return _stored(self.agent if exact else self._rebuilt(self.settings, rows))

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        self.agent = self._new_agent(self.settings, len(self.states) + self.states.grows)
        fill(_stored(self.agent), saved)
        self.check()
        require(self.agent.memory_is_sound(), "memory")
        self._ranked = False

    def _rebuilt(self, settings: Settings, rows: int) -> TableAgent:
        agent = self._new_agent(settings, rows)
        kept = _stored(self.agent)
        if settings.algorithm != self.settings.algorithm:
            kept = {name: array for name, array in kept.items() if not name.startswith("memory.")}
        copy_shared_rows(kept, _stored(agent))
        return agent

    def _new_agent(self, settings: Settings, rows: int) -> TableAgent:
        algorithm, world = _class_of(settings.algorithm), self.world
        rng = stream(settings.seed, "agent")
        softmax = settings.exploration == "softmax"
        explorer = Softmax(rng, settings.temperature) if softmax else EpsilonGreedy(rng)

        def make(rows: int) -> TableAgent:
            q = new_values(rows, len(world.actions), settings.initial_q, world.has_masks)
            return algorithm(q, explorer, rng, algorithm.new_memory(q, settings, world.noisy))

        megabytes = rows * sum(array.nbytes for array in arrays_in(make(1)).values()) / 10**6
        if megabytes > settings.memory_limit:
            raise InputError(
                f"The table is too large for memory: room for {rows:,} states takes "
                f"{megabytes:,.0f} MB, and memory_limit is {settings.memory_limit:,}. Use fewer "
                "sensors or bins, try algorithm='dqn', or raise memory_limit."
            )
        return make(rows)


@functools.cache
def _class_of(algorithm: str) -> Any:
    return pkgutil.resolve_name(f"qlearnlab.learning.{ALGORITHMS[algorithm]}")


def _stored(agent: TableAgent) -> Arrays:
    """The agent's arrays, less those that follow from the others."""
    derived = ("q.rankings", "explorer.rng.state")
    return {name: array for name, array in arrays_in(agent).items() if name not in derived}
