"""DQN can learn a game and then lose it. Validation games decide which network to keep."""

import math
import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from qlearnlab.base.rng import stream
from qlearnlab.runs.engine import Engine
from qlearnlab.runs.learner import Learner, new_player
from qlearnlab.runs.loop import ENDLESS
from qlearnlab.values.network.layers import Network
from qlearnlab.values.network.store import VALIDATION, NetworkStore

CHUNK_STEPS = 1000


class Result(NamedTuple):
    """Means over the validation games. The score counts first, and the reward breaks ties."""

    score: float
    reward: float


class Validator:
    """Its games are generators, which pause after each chunk of play."""

    seconds = math.inf  # If less, `play_if_due` spreads a validation over several calls.

    def __init__(self, learner: Learner, training: Engine) -> None:
        self.learner, self.training = learner, training
        self.store: NetworkStore = learner.store
        self.restart()

    def restart(self) -> None:
        """The validation games may have changed, so the kept network must play them again."""
        self._to_beat: Result | None = None
        self._games: Iterator[None] | None = None  # A validation that is under way

    def before_training(self, steps: int, in_one_go: bool = False) -> int:
        """Returns how many of these steps may be taken before the next validation."""
        self.store.validations = self.store.validations[~self.store.validations["closing"]]
        if not self.play_if_due(in_one_go):
            return 0
        return min(steps, max(1, self._steps_until_due()))

    def play_if_due(self, in_one_go: bool = False) -> bool:
        """False if the time ran out before the validation's end."""
        shared = self.store.world.shared
        # Where there is only one environment, games must wait until the training episode ends.
        must_wait = shared and self.training.playing
        if self._games is None and self._steps_until_due() <= 0 and not must_wait:
            self.store.check()
            self._games = self._validate(closing=False)
        games, self._games = self._games, None
        deadline = math.inf if in_one_go or shared else time.monotonic() + self.seconds
        for _ in games or ():
            if time.monotonic() > deadline:
                self._games = games
                return False
        return True

    def after_training(self, is_last: bool) -> None:
        """Validate the final network. That result counts only until training continues."""
        self.play_if_due(in_one_go=is_last)
        validations = self.store.validations
        if is_last and len(validations) and validations[-1]["step"] < self.training.steps:
            for _ in self._validate(closing=True):
                pass

    def _steps_until_due(self) -> int:
        """Validations fall due at multiples of `validate_every`, however training is chunked."""
        validations, every = self.store.validations, self.learner.settings.validate_every
        last = int(validations["step"].max(initial=0, where=~validations["closing"]))
        return (last // every + 1) * every - self.training.steps

    def _validate(self, closing: bool) -> Iterator[None]:
        """Keep a copy of the network, unless the one that is kept plays better."""
        store, network = self.store, self.store.values.network
        if self._to_beat is None and len(store.validations):
            self._to_beat = yield from self._play(store.kept)
        result = yield from self._play(network)
        is_better = self._to_beat is None or result >= self._to_beat
        if is_better and not closing:
            store.kept.parameters[:], self._to_beat = network.parameters, result
        record = np.array((self.training.steps, *result, is_better, closing), VALIDATION)
        store.validations = np.append(store.validations, record)

    def _play(self, network: Network) -> Generator[None, None, Result]:
        """Always the same games, which neither training nor `evaluate` draws."""
        store, settings = self.store, self.learner.settings
        rng = stream(settings.seed, "validation world")
        player = new_player(store.for_playing(network), rng)
        engine = Engine(store.world, store.simulation(rng, learning=False), settings)
        # The user's own world may be a real robot, so there a game may be given up.
        most = max(1, settings.validate_every // 3) if store.world.shared else ENDLESS
        while engine.episodes < settings.validation_episodes and engine.steps < most:
            engine.advance(player, min(CHUNK_STEPS, most - engine.steps), engine.episodes + 1)
            yield
            # Long games are fewer, so that validation takes about as many steps as training.
            if engine.ending and engine.steps >= settings.validate_every:
                break
        if not engine.episodes:
            return Result(engine.score, engine.total_reward)
        return Result(engine.history.scores.mean(), engine.history.rewards.mean())
