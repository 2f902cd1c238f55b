"""Playing without learning: one game to watch, or many to measure."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.agents.compiling import ReadyAgent
from qlearnlab.base.declared import Whole
from qlearnlab.base.rng import stream
from qlearnlab.runs.engine import Engine
from qlearnlab.runs.history import History
from qlearnlab.runs.learner import Learner, new_player
from qlearnlab.runs.loop import ENDLESS
from qlearnlab.runs.pacing import chunk_sizes
from qlearnlab.runs.settings import SEED
from qlearnlab.worlds.world import Scene

EPISODES, COUNT = Whole(1, 10**7), Whole(0, ENDLESS)
USUAL_GAMES, USUAL_SEED = 100, 1
# A quick evaluation starts no game after this many steps: with a compiled table, and otherwise.
QUICK_STEPS, SLOW_STEPS = 3_000_000, 100_000


class OutOfStepsError(Exception):
    """The steps allowed for extra play in the user's world have run out."""


class Playback:
    """The greedy agent, or a random one, in its own copy of the world. Training is unaffected.

    It raises `OutOfStepsError` rather than take more than `most_steps` in all.
    """

    def __init__(
        self, learner: Learner, seed: int, random: bool = False, most_steps: int = ENDLESS
    ) -> None:
        seed, self.most_steps = SEED.check("seed", seed), most_steps
        self.store, self.world, self.random = learner.store, learner.store.world, random
        simulation = self.store.simulation(stream(seed, "evaluation world"), learning=False)
        self.engine = Engine(self.world, simulation, learner.settings)
        self._rng = stream(seed, "evaluation agent")
        self._player: ReadyAgent | None = None
        self._source: Any = None

    @property
    def history(self) -> History:
        """The games that have ended."""
        return self.engine.history

    @property
    def length(self) -> int:
        return self.engine.length

    @property
    def ending(self) -> str | None:
        """How the game has just ended, or None."""
        return self.engine.ending

    @property
    def score(self) -> float:
        return self.engine.score

    def scene(self) -> Scene:
        return self.engine.scene(self._agent())

    def advance(self, steps: int = 1, games: int = 1) -> None:
        """Take some steps, stopping early once `games` have ended. The next call starts another."""
        steps, games = COUNT.check("steps", steps), COUNT.check("games", games)
        until = min(ENDLESS, self.engine.episodes + games)
        self.engine.advance(self._agent(), self._within_limit(steps), until)

    def allows(self, column: int) -> bool:
        """Whether the game under way allows the action at this place in `world.actions`."""
        return bool(
            self.engine.simulation.dynamics.allows(self.engine.state, self._checked(column))
        )

    def step(self, column: int | None = None) -> tuple[int, float]:
        """Take one step, with this action or the agent's own. Returns the action and the reward."""
        self._within_limit(1)
        column = None if column is None else self._checked(column)
        self.engine.prepare_step(self._agent(), column)
        notes = self.engine.step(self._agent(), column)
        return int(notes.action), float(notes.reward)

    def play(self, episodes: int, steps: int = ENDLESS) -> History:
        """Play until this many games have ended. None is started after `steps` in all."""
        engine, episodes = self.engine, COUNT.check("episodes", episodes)
        chunks, steps = chunk_sizes(self.world), COUNT.check("steps", steps)
        while engine.episodes < episodes and engine.steps < steps:
            self.advance(min(next(chunks), steps - engine.steps), episodes - engine.episodes)
        while engine.episodes < episodes and engine.playing and engine.length:
            self.advance(next(chunks))
        return self.history

    def _within_limit(self, steps: int) -> int:
        if steps and self.engine.steps >= self.most_steps:
            raise OutOfStepsError
        return min(steps, self.most_steps - self.engine.steps)

    def _checked(self, column: Any) -> int:
        return Whole(0, len(self.world.actions) - 1).check("An action's place", column)

    def _agent(self) -> ReadyAgent:
        """It follows the run, whose values may move to a larger table or a better network."""
        source = self.store.played_array()
        if self._player is None or source is not self._source:
            self._player = new_player(self.store.for_playing(), self._rng, self.random)
            self._source = source
        return self._player


class Evaluation:
    """How well an agent played. `history` holds every game, and `random` a baseline."""

    def __init__(
        self,
        learner: Learner,
        episodes: int,
        seed: int,
        random: bool = False,
        steps: int = ENDLESS,
        most_steps: int = ENDLESS,
    ) -> None:
        """No game starts after `steps`, and one that goes past `most_steps` is given up."""
        episodes, games = (
            EPISODES.check("episodes", episodes),
            Playback(learner, seed, random, most_steps),
        )
        try:
            games.play(episodes, steps)
        except OutOfStepsError:
            if not len(games.history):
                raise
        self._learner, self._limits = learner, (steps, most_steps)
        self.history = history = games.history
        self.episodes, self.seed = len(history), seed
        self.rewards, self.scores, self.lengths = history.rewards, history.scores, history.lengths
        self.mean_reward, self.std_reward, self.best_reward = _summary(self.rewards)
        self.mean_score, self.std_score, self.best_score = _summary(self.scores)
        self.mean_length = float(self.lengths.mean())
        self.endings = history.count_endings()

    @cached_property
    def random(self) -> "Evaluation":
        """A random agent, on as many games. It plays when this is first asked for."""
        return Evaluation(self._learner, self.episodes, self.seed, True, *self._limits)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of `mean_score`. One game gives none."""
        world = self._learner.store.world
        if self.episodes < 2:
            return None
        if world.score_name == "goals" and world.noisy:
            return _interval_of_wins(self.mean_score, self.episodes)
        if np.ptp(self.scores) == 0:
            return self.mean_score, self.mean_score
        from scipy.special import stdtrit

        reach = stdtrit(self.episodes - 1, 0.975) * self.std_score / math.sqrt(self.episodes - 1)
        return self.mean_score - float(reach), self.mean_score + float(reach)

    def as_dict(self) -> dict[str, Any]:
        figures = [f"{kind}_{of}" for of in ("reward", "score") for kind in ("mean", "std", "best")]
        names = ("episodes", "seed", *figures, "interval", "mean_length", "endings")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        interval = (
            " (95% interval {:.4g} to {:.4g})".format(*self.interval) if self.interval else ""
        )
        return (
            f"<Evaluation of {self.episodes:,} episodes with seed {self.seed}: "
            f"mean_score {self.mean_score:.4g}{interval}, mean_reward {self.mean_reward:.4g}, "
            f"mean_length {self.mean_length:.4g}, endings {self.endings}>"
        )


def quick_evaluation(learner: Learner, most_steps: int = ENDLESS) -> Evaluation:
    """`run.evaluate()`, on fewer games if they are long. A limit in steps is repeatable."""
    is_quick = learner.store.world.mode != "python" and learner.store.is_table
    steps = QUICK_STEPS if is_quick else SLOW_STEPS
    return Evaluation(learner, USUAL_GAMES, USUAL_SEED, steps=steps, most_steps=most_steps)


def _summary(values: np.ndarray) -> tuple[float, float, float]:
    return float(values.mean()), float(values.std()), float(values.max())


def _interval_of_wins(share: float, games: int) -> tuple[float, float]:
    """Wilson's interval. Student's would say that 100 wins of 100 rule out any loss."""
    pull = 1.959964**2 / games
    middle, reach = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0.0, (middle - reach) / (1 + pull)), min(1.0, (middle + reach) / (1 + pull))
