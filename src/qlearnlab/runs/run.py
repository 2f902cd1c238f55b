"""A run: a world, its settings, and all that was learned in it so far."""

import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from qlearnlab.base.declared import declarations
from qlearnlab.base.files import PathLike
from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.learning.engine import ENDLESS, Engine
from qlearnlab.learning.history import History
from qlearnlab.learning.learner import TableLearner, new_learner
from qlearnlab.learning.loop import AGENT_CHOOSES, MOST_HALVING_VISITS
from qlearnlab.learning.qtable import LearnedTable
from qlearnlab.learning.schedule import alpha_schedule, epsilon_schedule
from qlearnlab.learning.settings import EPSILON_DECAY, Settings, check_given, overlay
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.evaluation import COUNT, Evaluation, Playback
from qlearnlab.runs.pacing import chunk_sizes
from qlearnlab.runs.training import Progress, finish_budget
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.sources import world as make_world
from qlearnlab.worlds.world import Scene, World

if TYPE_CHECKING:
    from qlearnlab.learning.dqn.learner import NetworkLearner


@dataclass(frozen=True)
class Step:
    """One step, and the terms of its update. In a table, new_value = value + alpha * td_error."""

    state: Any
    action: Hashable
    explored: bool
    reward: float
    next_state: Any
    ending: str | None
    value: float
    future: float  # What the next state was taken to be worth; 0 if the episode terminated
    gamma: float
    td_target: float
    td_error: float
    alpha: float
    new_value: float


class Change(NamedTuple):
    """Settings that were given part-way through a run."""

    episode: int
    step: int
    settings: dict[str, Any]
    finished: bool  # Whether the run had just spent its budget, or else was stopped for this


class Run:
    """Make one with `ql.train` or `ql.load`. `Run(world, ...)` sets one up without training it."""

    def __init__(self, world: Any, **settings: Any) -> None:
        options = {name: settings.pop(name) for name in declarations(Options) if name in settings}
        given, world = check_given(settings), make_world(world, **options)
        self._set_up(world, settings_for(world, given), given)

    @classmethod
    def with_settings(cls, world: World, settings: Settings, given: dict[str, Any]) -> "Run":
        """An untrained run with exactly these settings, whatever the defaults are today."""
        run = cls.__new__(cls)
        run._set_up(world, settings, given)
        return run

    def _set_up(self, world: World, settings: Settings, given: dict[str, Any]) -> None:
        self.world, self.settings = world, settings
        self.given = given  # The settings that were asked for at the start
        self.changes: list[Change] = []
        self.imported_from: str | None = None  # The name of the file that its table came from
        self.trained_in: str | None = None  # If it was loaded into another world, its own
        self.imported_columns: list[str] | None = None  # Their order there, if the user gave it
        self.seconds = 0.0  # Spent training
        self.learner = new_learner(world, settings)
        simulation = self.learner.simulation(stream(settings.seed, "world"), learning=True)
        self.engine = Engine(world, simulation, settings.max_steps, settings.memory_limit)
        self._apply({"alpha", "epsilon", "episodes"})

    @property
    def q(self) -> LearnedTable:
        if not isinstance(self.learner, TableLearner):
            raise InputError(f"A {self.settings.algorithm} run has a network, not a table.")
        return LearnedTable(self.learner)

    @property
    def network(self) -> "NetworkLearner":
        if isinstance(self.learner, TableLearner):
            raise InputError(f"A {self.settings.algorithm} run has a table, not a network.")
        return cast("NetworkLearner", self.learner)

    @property
    def history(self) -> History:
        return self.engine.history

    @property
    def steps(self) -> int:
        return self.engine.steps

    @property
    def episodes(self) -> int:
        return self.engine.episodes

    @property
    def epsilon(self) -> float:
        """Epsilon as it stands now."""
        return float(self.engine.now["epsilon"]["value"])

    @property
    def alpha(self) -> float:
        """Alpha as it stands now, before any decay with visits."""
        return float(self.engine.now["alpha"]["value"])

    @property
    def share_done(self) -> float:
        """How much of the budget is spent, from 0 to 1."""
        if self.finished:
            return 1.0
        return max(self.episodes / self.last_episode, self.steps / self.last_step)

    @property
    def finished(self) -> bool:
        spent = self.episodes >= self.last_episode or self.steps >= self.last_step
        return spent or bool(self.engine.settled)

    @property
    def just_finished(self) -> bool:
        """Whether it stands exactly where its budget stops it: not short of that, nor past it."""
        begun = self.episodes + (self.engine.playing and self.engine.length > 0)
        return self.finished and self.steps <= self.last_step and begun <= self.last_episode

    def resume(
        self, *, progress: Progress = None, checkpoint: PathLike | None = None, **settings: Any
    ) -> "Run":
        """Train for more `episodes` or `steps`, or else finish the budget. Settings may change."""
        self.change(**settings)
        self.learner.refresh()
        if self.world.shared:  # Or the result would depend on whether it was evaluated meanwhile.
            self.engine.abandon_episode()
        finish_budget(self, progress, checkpoint)
        return self

    def change(self, **settings: Any) -> None:
        """Use other settings from here on. A budget counts from here too."""
        given = check_given(settings)
        for name in ("seed", "initial_q"):
            if given.pop(name, getattr(self.settings, name)) != getattr(self.settings, name):
                raise InputError(f"{name} is fixed when a run starts, and cannot change.")
        if not given:
            return
        changed = overlay(vars(self.settings), given)
        if given.keys() - {"episodes", "steps", "alpha", "gamma", "epsilon"}:
            self.learner.change(changed)
        self.settings = self.learner.settings = changed
        self.changes.append(Change(self.episodes, self.steps, given, self.just_finished))
        self._apply(set(given))

    def advance(self, steps: int, until_episode: int = ENDLESS) -> None:
        """Train for at most this many steps in one uninterruptible go, whatever the budget."""
        until_episode = COUNT.check("until_episode", until_episode)
        steps, began = self.learner.prepare(COUNT.check("steps", steps)), time.perf_counter()
        within_budget = not self.finished
        self.learner.advance(self.engine, steps, until_episode)
        if within_budget and self.finished:
            self.learner.conclude(self.engine)
        self.seconds += time.perf_counter() - began

    def advance_to(self, step: int) -> None:
        """Train until this many steps have been taken in all, whatever the budget."""
        step = COUNT.check("step", step)
        self.learner.refresh()
        chunks, patience, self.engine.patience = (
            chunk_sizes(self.world),
            self.engine.patience,
            ENDLESS,
        )
        try:
            while self.steps < step:
                self.advance(min(next(chunks), step - self.steps))
        finally:
            self.engine.patience = patience

    def step(self, action: Hashable | None = None) -> Step:
        """Take one step, with this action or the agent's own, and learn from it."""
        column = AGENT_CHOOSES if action is None else self.world.column_of(action)
        self.learner.refresh()
        self.learner.prepare(1)
        if action is not None:
            self.engine.begin(self.learner.agent)
            if not self.engine.simulation.dynamics.allows(self.engine.state, column):
                raise InputError(f"The action mask forbids {action!r} in this state.")
        terms = self.learner.step(self.engine, column)
        terms["action"] = self.world.actions[int(terms["action"])]
        terms["explored"] = bool(terms["explored"])
        return Step(**terms, ending=self.engine.ending, gamma=self.settings.gamma)

    def scene(self) -> Scene:
        """The learner's world as it stands."""
        self.learner.prepare(1)
        return self.engine.scene(self.learner.agent)

    def act(self, observation: Any, action_mask: Any = None) -> Any:
        """The greedy action for a Gymnasium observation, as the environment takes it.

        Without `action_mask`, it goes by the mask that training last saw in this state.
        """
        try:
            values, allowed = self.learner.action_values(observation)
        except KeyError:
            raise InputError(f"{observation!r} is no observation of {self.world.name}.") from None
        if action_mask is not None:
            allowed = self.world.allowed_by(action_mask)
        return self.world.gymnasium_action(int(np.where(allowed, values, -np.inf).argmax()))

    def evaluate(self, episodes: int = 100, seed: int = 1) -> Evaluation:
        """Play greedily, learning nothing, on games that training never draws."""
        return Evaluation(self.learner, episodes, seed)

    def playback(self, seed: int = 1, random: bool = False) -> Playback:
        """The games that `evaluate` plays with this seed, a step at a time."""
        return Playback(self.learner, seed, random)

    def save(self, path: PathLike) -> None:
        """Write a .qrun file, replacing any that is there only once the new one is whole."""
        from qlearnlab.runs.archive import save

        save(self, path)

    def _apply(self, changed: set[str]) -> None:
        """Hand the settings to the engine. A schedule restarts only if its own have changed."""
        settings, engine, now = self.settings, self.engine, self.engine.now
        engine.max_steps, engine.megabytes = settings.max_steps, settings.memory_limit
        engine.patience, now["gamma"] = settings.patience or ENDLESS, settings.gamma
        now["quiet_episodes"] = 0
        if changed & {"episodes", "steps"}:
            episodes, steps = settings.episodes, settings.steps
            self.last_episode = ENDLESS if episodes is None else self.episodes + episodes
            self.last_step = ENDLESS if steps is None else self.steps + steps
        if changed & {"epsilon", "exploration", *EPSILON_DECAY}:
            now["epsilon"] = epsilon_schedule(settings)
        if changed & {"alpha", "alpha_min", "alpha_decay"}:
            now["alpha"] = alpha_schedule(settings)
            now["halving_visits"] = MOST_HALVING_VISITS * (settings.alpha_decay == "visits")

    def _repr_html_(self) -> str:
        from qlearnlab.views.pages.notebook import run_html

        return run_html(self)

    def __repr__(self) -> str:
        trained = f"{self.episodes:,} episodes, {self.steps:,} steps"
        where = f"{self.world.name} ({self.world.mode})"
        return f"<Run of {self.settings.algorithm} on {where}: {trained}>"


def train(
    world: Any, *, progress: Progress = None, checkpoint: PathLike | None = None, **settings: Any
) -> Run:
    """Train an agent in a world, or in anything that `ql.world` takes, with its options.

    Settings that are left out come from the world's defaults; see `ql.Settings` for all of them.
    `progress` is True or False for a bar (by default, only on a terminal), or a function to call
    with the run now and then. With `checkpoint`, the run is saved there as it goes and as it stops.
    An interrupt or an exception is raised again with the run so far as `.run`.
    """
    run = Run(world, **settings)
    finish_budget(run, progress, checkpoint)
    return run
