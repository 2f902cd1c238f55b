"""A run: a world, its settings, and all that was learned in it so far."""

import time
from collections.abc import Callable, Hashable
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from qlearnlab.base.declared import declarations
from qlearnlab.base.files import PathLike, atomic_write, typed_path
from qlearnlab.base.progress import reporter
from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.runs import run_file, saved_world
from qlearnlab.runs.callbacks import Callback, EachEpisode
from qlearnlab.runs.checkpoints import Checkpoints
from qlearnlab.runs.coverage import Coverage
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.engine import Engine
from qlearnlab.runs.evaluation import COUNT, Evaluation, Playback
from qlearnlab.runs.history import History
from qlearnlab.runs.learner import Learner
from qlearnlab.runs.loop import ENDLESS
from qlearnlab.runs.moving import check_move
from qlearnlab.runs.own_loop import OwnLoop
from qlearnlab.runs.pacing import chunk_sizes, deferred_interrupt
from qlearnlab.runs.policies import with_policy
from qlearnlab.runs.settings import Settings, algorithm_in, check_given, overlay, own_settings
from qlearnlab.runs.step import Step, terms_in
from qlearnlab.runs.validation import Validator
from qlearnlab.values.network.store import LearnedNetwork
from qlearnlab.values.qtable import LearnedTable
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.own_loop import OwnLoopWorld
from qlearnlab.worlds.python.protocol import ENDINGS
from qlearnlab.worlds.sources import world as make_world
from qlearnlab.worlds.world import Scene, World

Progress = bool | Callable[["Run"], Any] | None
OnEpisode = Callable[["Run"], Any] | None
_SAVED = (
    "given",
    "changes",
    "coverage",
    "imported_from",
    "imported_columns",
    "last_episode",
    "last_step",
    "seconds",
    "moved_at",
)


class Change(NamedTuple):
    """Settings that were given part-way through a run."""

    episode: int
    step: int
    settings: dict[str, Any]
    finished: bool  # Whether the run had just spent its budget, or else was stopped for this


class Run:
    """Make one with `ql.train` or `ql.load`. `Run(world, ...)` sets one up without training it.

    `Run(actions=[...])` has no world. Your own loop trains it, with `choose` and `learn`.
    """

    def __init__(self, world: Any = None, **settings: Any) -> None:
        options = {name: settings.pop(name) for name in declarations(Options) if name in settings}
        given = check_given(settings)
        made = OwnLoopWorld.of(options) if world is None else make_world(world, **options)
        given = with_policy(made, given)
        if made.mode == OwnLoopWorld.mode and algorithm_in(given).agent.has_network:
            raise InputError(f"{given['algorithm']} needs a world. Without one, use a table.")
        if made.mode == OwnLoopWorld.mode and given.get("tilings"):
            raise InputError("tilings need a world, which gives the range of each measurement.")
        self._set_up(made, settings_for(made, given), given)
        if world is None:
            self._own_loop()  # It compiles now, and not when the robot is moving.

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
        self.imported_columns: list[str] | None = None  # Their order there, if the user gave it
        self.trained_in: str | None = None  # If it was loaded into another world, its own
        self.coverage: Coverage | None = None  # Of the log, if `ql.fit` made it
        self.seconds = 0.0  # Spent training
        self.moved_at: list[int] = []  # The steps at which its world was replaced
        self.measures: dict[str, list[float]] = {}  # Columns, with a row for each measurement
        self.callbacks: list[Callback] = []

        self.learner = Learner(world, settings)
        self.store, self.has_table = self.learner.store, self.learner.store.is_table
        simulation = self.store.simulation(stream(settings.seed, "world"), learning=True)
        self.engine = Engine(world, simulation, settings)
        has_network = settings.algorithm.agent.has_network
        self.validator = Validator(self.learner, self.engine) if has_network else None
        self._loop: OwnLoop | None = None
        self._use({"alpha", "epsilon", "episodes"})

    @property
    def q(self) -> LearnedTable:
        if not self.has_table:
            raise InputError(
                f"This {self.settings.algorithm} run has {self.store.kind}, not a table."
            )
        if self._loop:
            self._loop.expect_changes()
        follows_policy = self.settings.exploration == "policy"
        return LearnedTable(self.store, self.agent.explorer.chances if follows_policy else None)

    @property
    def v(self) -> dict[Any, float]:
        """Each state's value: that of its best action, or of the `policy` that it follows."""
        return dict(zip(self.q.states, self.q.state_values().tolist()))

    @property
    def network(self) -> LearnedNetwork:
        if self.validator is None:
            algorithm = self.settings.algorithm
            raise InputError(f"This {algorithm} run has {self.store.kind}, not a network.")
        return LearnedNetwork(self.store)

    @property
    def agent(self) -> Any:
        """The algorithm's object as it stands now, with all that it keeps."""
        return self.learner.agent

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
        return self.engine.epsilon

    @property
    def alpha(self) -> float:
        """Alpha as it stands now, before any decay with visits."""
        return self.engine.alpha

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
        self,
        *,
        progress: Progress = None,
        checkpoint: PathLike | None = None,
        on_episode: OnEpisode = None,
        **settings: Any,
    ) -> "Run":
        """Train for more `episodes` or `steps`, or else finish the budget.

        Settings may change, and so may the `world`.
        """
        self.world.check_can_play()
        self.change(**settings)
        self.learner.refresh()
        if self.world.shared:  # Or the result would depend on whether it was evaluated meanwhile.
            self.engine.abandon_episode()
        self.finish_budget(progress, checkpoint, on_episode=on_episode)
        return self

    def change(self, world: Any = None, **settings: Any) -> None:
        """Use other settings, or another world, from here on. A budget counts from here too."""
        given = with_policy(self.world, check_given(settings, self.settings.algorithm))
        for name in ("seed", "initial_q"):
            if given.pop(name, getattr(self.settings, name)) != getattr(self.settings, name):
                raise InputError(f"{name} is fixed when a run starts, and cannot change.")
        changed = overlay(self.settings.all_values(), given) if given else None
        if world is not None:
            self._move_to(make_world(world))
        if changed is None:
            return
        self.learner.change(changed)
        self.settings, self._loop = changed, None
        self.changes.append(Change(self.episodes, self.steps, given, self.just_finished))
        self._use(set(given))

    def finish_budget(
        self,
        progress: Progress,
        checkpoint: PathLike | None,
        save_after: float = 0,
        on_episode: OnEpisode = None,
    ) -> None:
        """A run that finishes within `save_after` seconds is not worth a checkpoint."""
        callbacks = self.callbacks + ([] if on_episode is None else [EachEpisode(on_episode, self)])
        checkpoints, title = (
            Checkpoints(checkpoint, self.save, save_after),
            f"Training {self.world.name}",
        )
        with checkpoints.reserved():
            try:
                try:
                    with reporter(progress, title, lambda run: run.share_done, _status) as report:
                        self._train(report, checkpoints, callbacks)
                finally:
                    checkpoints.save_last(is_cut_short=self.steps > 0 and not self.finished)
            except (Exception, KeyboardInterrupt) as error:
                error.run = self  # type: ignore[union-attr]
                raise

    def _train(
        self, report: Callable[["Run"], Any], checkpoints: Checkpoints, callbacks: list[Callback]
    ) -> None:
        if self.finished:
            return
        # Compile first, while Ctrl-C is immediate and the run's clock is stopped.
        self.engine.advance(self.learner.ready()[0], steps=0, until_episode=0)
        if self.has_table and self.world.may_need_bins and not len(self.store.states):
            self._bin_free_floats()
        with deferred_interrupt() as interrupted:
            for steps in chunk_sizes(self.world):
                # A Python world cannot be saved part-way through an episode.
                can_pause = self.world.mode != "python" or not self.engine.playing
                if self.finished or (interrupted.is_set() and can_pause):
                    break
                if checkpoints.is_due and can_pause:
                    checkpoints.save()
                must_pause = checkpoints.is_due or interrupted.is_set()
                last_episode = self.episodes + 1 if must_pause else self.last_episode
                stops = [each.next_stop(self) for each in callbacks]
                last_step, last_episode = map(min, zip((self.last_step, last_episode), *stops))
                self.advance(min(steps, last_step - self.steps), last_episode)
                for callback in callbacks:
                    callback(self)
                report(self)
        # The user's rule may have run off to infinity, and so may values that states share.
        if not (self.settings.algorithm.is_built_in and self.has_table):
            self.store.check()

    def _bin_free_floats(self) -> None:
        """Training's first state shows whether to look. With bins, the run is set up afresh."""
        world, changes = self.world, self.changes
        self.engine.begin(self.learner.ready()[0])
        first, taken = self.store.states[self.engine.state], world.steps_taken
        # It may be a real robot, so spend at most a quarter of the budget.
        world.bin_free_floats(first, self.last_step // 4, self.last_episode // 4)
        if world.steps_taken > taken:
            tracking = self.measures, self.callbacks
            self._set_up(world, settings_for(world, self.given), self.given)
            self.measures, self.callbacks = tracking
            for change in changes:
                self.change(**change.settings)

    def advance(self, steps: int, until_episode: int = ENDLESS) -> None:
        """Train for at most this many steps in one uninterruptible go, whatever the budget."""
        until_episode = COUNT.check("until_episode", until_episode)
        agent, steps = self.learner.ready(COUNT.check("steps", steps))
        within_budget, began = not self.finished, time.perf_counter()
        if self.validator is None:
            self.engine.advance(agent, steps, until_episode)
        elif steps := self.validator.before_training(steps):
            self.engine.advance(agent, steps, until_episode)
            self.validator.after_training(is_last=within_budget and self.finished)
        self.seconds += time.perf_counter() - began

    def advance_to(self, step: int) -> None:
        """Train until this many steps have been taken in all, whatever the budget."""
        self.world.check_can_play()
        step, chunks = COUNT.check("step", step), chunk_sizes(self.world)
        self.learner.refresh()
        patience, self.engine.patience = self.engine.patience, ENDLESS
        try:
            while self.steps < step:
                self.advance(min(next(chunks), step - self.steps))
        finally:
            self.engine.patience = patience

    def step(self, action: Hashable | None = None) -> Step:
        """Take one step, with this action or the agent's own, and learn from it."""
        self.world.check_can_play()
        column = None if action is None else self.world.column_of(action)
        self.learner.refresh()
        agent, engine = self.learner.ready()[0], self.engine
        if self.validator:
            self.validator.before_training(1, in_one_go=True)
        engine.prepare_step(agent, column)
        state = self.store.state_in(engine.simulation, engine.state)
        notes = engine.step(agent, column)
        step = Step(
            state=state,
            action=self.world.actions[notes.action],
            explored=bool(notes.explored),
            reward=float(notes.reward),
            next_state=self.store.state_in(engine.simulation, engine.state),
            ending=engine.ending,
            gamma=self.settings.gamma,
            **terms_in(notes, self.settings.gamma)._asdict(),
        )
        if self.validator:
            self.validator.play_if_due(in_one_go=True)
        return step

    def choose(self, state: Any, action_mask: Any = None) -> Any:
        """In your own loop: the action to take, exploring as the settings say."""
        return (self._loop or self._own_loop()).choose(state, action_mask)

    def learn(
        self,
        state: Any,
        action: Any,
        reward: float,
        next_state: Any,
        terminated: bool,
        truncated: bool = False,
        next_action_mask: Any = None,
    ) -> None:
        """In your own loop: learn from one step. `terminated` or `truncated` ends the episode.

        `truncated` says that it was only cut short, so that `next_state` still has a future.
        """
        loop = self._loop or self._own_loop()
        loop.learn(state, action, reward, next_state, (terminated, truncated), next_action_mask)

    def scene(self) -> Scene:
        """The learner's world as it stands."""
        return self.engine.scene(self.learner.ready()[0])

    def act(self, observation: Any, action_mask: Any = None) -> Any:
        """The greedy action for a Gymnasium observation, as the environment takes it.

        Without `action_mask`, it goes by the mask that training last saw in this state.
        """
        values, allowed = self._values_of(observation)
        if action_mask is not None:
            allowed = self.world.allowed_by(action_mask)
        return self.world.gymnasium_action(int(np.where(allowed, values, -np.inf).argmax()))

    def action_values(self, observation: Any) -> dict[Hashable, float]:
        """What each action is worth for an observation, wherever the values live."""
        return dict(zip(self.world.actions, self._values_of(observation)[0].tolist()))

    def _values_of(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        try:
            return self.store.action_values(observation)
        except KeyError:
            raise InputError(f"{observation!r} is no observation of {self.world.name}.") from None

    def evaluate(self, episodes: int = 100, seed: int = 1) -> Evaluation:
        """Play greedily, learning nothing, on games that training never draws."""
        return Evaluation(self.learner, episodes, seed)

    def playback(self, seed: int = 1, random: bool = False) -> Playback:
        """The games that `evaluate` plays with this seed, a step at a time."""
        return Playback(self.learner, seed, random)

    def save(self, path: PathLike) -> None:
        """Write a .qrun file, replacing any that is there only once the new one is whole."""
        if self.imported_from == typed_path(path).name:
            raise InputError(
                f"{path} is the table that this run imported. Save the run as a new .qrun."
            )
        with atomic_write(path) as file:
            self.write(file)

    def write(self, file: BinaryIO) -> None:
        """What `save` writes."""
        self.store.check()  # Or a good file would be replaced by one that does not open.
        given = [self.given, *(change.settings for change in self.changes)]
        algorithms = [
            *filter(None, (each.get("algorithm") for each in given)),
            self.settings.algorithm,
        ]
        header = {
            "world": saved_world.described(self.world),
            "settings": self.settings.as_dict(),
            "algorithms": {
                each: {
                    "family": each.family,
                    "usual": {n: each.usual[n] for n in own_settings(each)},
                }
                for each in algorithms
                if not each.is_built_in
            },
            **{name: getattr(self, name) for name in _SAVED},
            "measures": {name: list(map(repr, each)) for name, each in self.measures.items()},
        }
        states = self.store.states
        folders = {
            "loop": {"status": self.engine.status, "history": self.history.records},
            # Without the world, only a plain list of the states can spell the table.
            "states": states.snapshot() if self.world.portable else states.listed(),
            "agent": self.learner.snapshot(),
            "world": self.engine.simulation.snapshot(),
        }
        run_file.write(file, header, folders)

    def _own_loop(self) -> OwnLoop:
        takes_any_step = self.store.states.grows and self.world.endings == ENDINGS
        if self.world.can_play or not (self.has_table and takes_any_step):
            raise InputError(
                "choose and learn are for a table with no world, as from ql.Run(actions=[...]). "
                "With a world, use step to learn and act to play."
            )
        self.learner.refresh()
        self._loop = OwnLoop(self.learner, self.engine)
        return self._loop

    def _move_to(self, world: World) -> None:
        """The episode under way is dropped."""
        check_move(self.learner, world)
        self.learner.move_to(world)
        self.moved_at.append(self.steps)
        rng = stream(self.settings.seed, f"world after {self.steps} steps")
        self.engine.abandon_episode()
        self.world = self.engine.world = world
        self.engine.simulation = self.store.simulation(rng, learning=True)
        self._use(set())

    def _use(self, changed: set[str]) -> None:
        self.engine.train_with(self.settings, changed)
        if self.validator and changed - {"episodes", "steps", "alpha", "gamma", "epsilon"}:
            self.validator.restart()
        if changed & {"episodes", "steps"}:
            episodes, steps = self.settings.episodes, self.settings.steps
            self.last_episode = ENDLESS if episodes is None else self.episodes + episodes
            self.last_step = ENDLESS if steps is None else self.steps + steps

    def _repr_html_(self) -> str:
        from qlearnlab.views.pages.notebook import run_html

        return run_html(self)

    def __repr__(self) -> str:
        trained = f"{self.episodes:,} episodes, {self.steps:,} steps"
        if self.coverage:
            trained = f"fitted to {self.coverage.in_brief()}" + f"; {trained}" * (self.steps > 0)
        where = self.world.name + f" ({self.world.mode})" * (self.world.mode != OwnLoopWorld.mode)
        return f"<Run of {self.settings.algorithm} on {where}: {trained}>"


def train(
    world: Any,
    *,
    progress: Progress = None,
    checkpoint: PathLike | None = None,
    on_episode: OnEpisode = None,
    **settings: Any,
) -> Run:
    """Train an agent in a world, or in anything that `ql.world` takes, with its options.

    Settings that are left out come from the world's defaults; see `ql.Settings` for all of them.
    `progress` is True or False for a bar (by default, only on a terminal), or a function to call
    with the run now and then. With `checkpoint`, the run is saved there as it goes and as it stops.
    `on_episode` is a function to call with the run after each episode.
    An interrupt or an exception is raised again with the run so far as `.run`.
    """
    if world is None:
        raise InputError("Give a world to train in. For your own loop, use ql.Run(actions=[...]).")
    run = Run(world, **settings)
    run.finish_budget(progress, checkpoint, on_episode=on_episode)
    return run


def _status(run: Run) -> str:
    scores = run.history.scores[-100:]
    lately = f", {run.world.score_name} {scores.mean():.3g}" if len(scores) else ""
    return f"{run.episodes:,} episodes{lately}"
