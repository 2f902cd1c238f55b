"""Playing without learning: one game to watch, or many to measure."""

import math
import time
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.base.declared import Whole
from qlearnlab.base.rng import stream
from qlearnlab.learning.engine import Engine
from qlearnlab.learning.history import History
from qlearnlab.learning.learner import Learner
from qlearnlab.learning.loop import AGENT_CHOOSES
from qlearnlab.learning.player import Player
from qlearnlab.learning.settings import SEED, Settings
from qlearnlab.runs.pacing import chunk_sizes
from qlearnlab.worlds.world import Scene

EPISODES = Whole(1, 10**7)


class Playback:
    """The greedy agent, or a random one, in a world of its own. Training never notices."""

    def __init__(self, learner: Learner, max_steps: int, seed: int, random: bool = False) -> None:
        seed = SEED.check("seed", seed)
        self.learner, self.random, self.rng = learner, random, stream(seed, "evaluation agent")
        simulation = learner.simulation(stream(seed, "evaluation world"), learning=False)
        self.engine = Engine(learner.world, simulation, max_steps, Settings.memory_limit)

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
        self.engine.advance(self._agent(), steps, self.engine.episodes + games)

    def allows(self, column: int) -> bool:
        """Whether the game under way allows this action now."""
        return bool(self.engine.simulation.dynamics.allows(self.engine.state, column))

    def step(self, column: int = AGENT_CHOOSES) -> tuple[int, float]:
        """Take one step, with this action or the agent's own. Returns the action and the reward."""
        terms = self.engine.step(self._agent(), column)
        return int(terms["action"]), terms["reward"]

    def play(self, episodes: int, seconds: float = math.inf) -> History:
        """Play until this many games have ended, or one has ended after `seconds`."""
        self.engine.advance(self._agent(), steps=0, until_episode=0)  # Compile, off the clock.
        chunks, deadline = chunk_sizes(self.learner.world), time.monotonic() + seconds
        while self.engine.episodes < episodes:
            self.engine.advance(self._agent(), next(chunks), episodes)
            if time.monotonic() > deadline:
                episodes = min(episodes, max(1, self.engine.episodes + self.engine.playing))
        return self.history

    def _agent(self) -> Any:
        if self.random:
            return Player(np.zeros((0, len(self.learner.world.actions))), self.rng)
        return self.learner.player(self.rng)


class Evaluation:
    """How well an agent played. `history` holds every game, and `random` a baseline."""

    def __init__(
        self,
        learner: Learner,
        max_steps: int,
        episodes: int,
        seed: int,
        random: bool = False,
        seconds: float = math.inf,
    ) -> None:
        episodes = EPISODES.check("episodes", episodes)
        self._learner, self._max_steps, self._seconds = learner, max_steps, seconds
        self.history = games = Playback(learner, max_steps, seed, random).play(episodes, seconds)
        self.episodes, self.seed = len(games), seed
        self.rewards, self.scores, self.lengths = games.rewards, games.scores, games.lengths
        self.mean_reward, self.std_reward, self.best_reward = _summary(self.rewards)
        self.mean_score, self.std_score, self.best_score = _summary(self.scores)
        self.mean_length = float(self.lengths.mean())
        self.endings = games.count_endings()

    @cached_property
    def random(self) -> "Evaluation":
        """A random agent, on as many games. It plays when this is first asked for."""
        return Evaluation(
            self._learner,
            self._max_steps,
            self.episodes,
            self.seed,
            random=True,
            seconds=self._seconds,
        )

    def as_dict(self) -> dict[str, Any]:
        figures = [f"{kind}_{of}" for of in ("reward", "score") for kind in ("mean", "std", "best")]
        names = ("episodes", "seed", *figures, "mean_length", "endings")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return (
            f"<Evaluation of {self.episodes:,} episodes: mean_score {self.mean_score:.4g}, "
            f"mean_reward {self.mean_reward:.4g}, mean_length {self.mean_length:.4g}, "
            f"endings {self.endings}>"
        )


def _summary(values: np.ndarray) -> tuple[float, float, float]:
    return float(values.mean()), float(values.std()), float(values.max())
