"""DQN can learn a game and then lose it. Validation games decide which network to keep."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from qlearnlab.base.rng import stream
from qlearnlab.learning.dqn.building import new_player
from qlearnlab.learning.dqn.network import Network
from qlearnlab.learning.engine import ENDLESS, Engine
from qlearnlab.learning.settings import Settings
from qlearnlab.worlds.features.reading import Features

VALIDATION = np.dtype(
    [("step", "i8"), ("score", "f8"), ("reward", "f8"), ("kept", "?"), ("closing", "?")]
)
CHUNK_STEPS = 1000


class Result(NamedTuple):
    """Means over the validation games. The score counts first, and the reward breaks ties."""

    score: float
    reward: float


class Judge:
    """Its work comes as generators, which pause after each chunk of play."""

    def __init__(self, features: Features, kept: Network) -> None:
        self.features, self.kept = features, kept
        self.validations = np.zeros(0, VALIDATION)
        self._to_beat: Result | None = None

    def steps_until_due(self, steps: int, settings: Settings) -> int:
        """Validations fall due at multiples of `validate_every`, however training is chunked."""
        last = int(self.validations["step"].max(initial=0, where=~self.validations["closing"]))
        return (last // settings.validate_every + 1) * settings.validate_every - steps

    def consider(self, network: Network, steps: int, settings: Settings) -> Iterator[None]:
        """Keep a copy of the network, unless the one that is kept plays better."""
        result, better = yield from self._compare(network, settings)
        if better:
            self.kept.parameters[:], self._to_beat = network.parameters, result
        self._note(steps, *result, better, False)

    def conclude(self, network: Network, steps: int, settings: Settings) -> Iterator[None]:
        """Give the last network its chance too, for as long as it stays the last."""
        if len(self.validations) and self.validations[-1]["step"] < steps:
            result, better = yield from self._compare(network, settings)
            self._note(steps, *result, better, True)

    def reopen(self) -> None:
        """Training goes on, as if it had never stopped."""
        self.validations = self.validations[~self.validations["closing"]]

    def prefers_latest(self) -> bool:
        last = self.validations[-1:]
        return len(last) == 0 or bool(last["closing"][0] and last["kept"][0])

    def forget_result(self) -> None:
        """The games may be others from now on, so the kept network must play them too."""
        self._to_beat = None

    def _compare(
        self, network: Network, settings: Settings
    ) -> Generator[None, None, tuple[Result, bool]]:
        """Its result, and whether that is as good as the kept network's."""
        if self._to_beat is None and len(self.validations):
            self._to_beat = yield from self._play(self.kept, settings)
        result = yield from self._play(network, settings)
        return result, self._to_beat is None or result >= self._to_beat

    def _note(self, *record: object) -> None:
        self.validations = np.append(self.validations, np.array(record, VALIDATION))

    def _play(self, network: Network, settings: Settings) -> Generator[None, None, Result]:
        """Always the same games, which neither training nor `evaluate` draws."""
        features, player = self.features, new_player(network, self.features)
        simulation = features.simulation(stream(settings.seed, "validation world"), learning=False)
        engine = Engine(features.world, simulation, settings.max_steps, settings.memory_limit)
        # Long games are fewer, so that judging takes about as many steps as training at most.
        # The user's own world may be a real robot, so there a game may be given up.
        most = max(1, settings.validate_every // 3) if features.shared else ENDLESS
        while engine.episodes < settings.validation_episodes and engine.steps < most:
            engine.advance(player, min(CHUNK_STEPS, most - engine.steps), engine.episodes + 1)
            yield
            if engine.ending and engine.steps >= settings.validate_every:
                break
        if not engine.episodes:
            return Result(engine.score, float(engine.now["total_reward"]))
        return Result(engine.history.scores.mean(), engine.history.rewards.mean())
