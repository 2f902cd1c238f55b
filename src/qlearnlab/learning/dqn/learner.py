"""The Python side of DQN: it builds the agent, has it validated, and saves and restores it."""

import math
import time
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from qlearnlab.base.arrays import Arrays, arrays_in, fill, require
from qlearnlab.base.compiler import kernel
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.learning.dqn import blas
from qlearnlab.learning.dqn.agent import DQN, NetworkPlayer, best_of
from qlearnlab.learning.dqn.building import new_agent, new_player, replanned
from qlearnlab.learning.dqn.judge import VALIDATION, Judge
from qlearnlab.learning.dqn.network import Network, Signals, copy_of, forward, new_signals
from qlearnlab.learning.engine import ENDLESS, Engine
from qlearnlab.learning.learner import Learner
from qlearnlab.learning.settings import Settings
from qlearnlab.worlds.absent import AbsentWorld
from qlearnlab.worlds.features import features_of
from qlearnlab.worlds.world import Simulation, World

FIXED = ("algorithm", "hidden_layers", "replay_size", "reward_unit")
CHUNK_WORK = 10**9  # Parameters times examples: about a tenth of a second


class NetworkLearner(Learner):
    """What `run.network` gives. Greedy play uses the best network that validation has found."""

    agent: DQN
    validation_seconds = math.inf  # If less, `advance` spreads a validation over several calls.

    def __init__(self, world: World, settings: Settings) -> None:
        self.world, self.settings, self.features = world, settings, features_of(world)
        self.states = self.features.states
        self.agent = new_agent(self.features, settings)
        self.judge = Judge(self.features, copy_of(self.agent.online))
        self._games: Iterator[None] | None = None  # A validation that is under way
        self._unread: Arrays | None = None

    @property
    def validations(self) -> np.ndarray:
        """One record for each: its `step`, mean `score` and `reward`, and whether it was `kept`."""
        return self.judge.validations

    @property
    def kept_step(self) -> int | None:
        """When the network that plays was kept. Before any validation, the latest one plays."""
        kept = self.validations["step"][self.validations["kept"]]
        return int(kept[-1]) if len(kept) else None

    @property
    def best(self) -> Network:
        return self.agent.online if self.judge.prefers_latest() else self.judge.kept

    def values(self, observation: Any) -> dict[Hashable, float]:
        """What each action is worth, for an observation or a state."""
        values = self._values(self.best, self.features.reading_of(observation))
        return dict(zip(self.world.actions, values.tolist()))

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.features.simulation(rng, learning)

    def player(self, rng: Rng) -> NetworkPlayer:
        return new_player(self.best, self.features)

    def action_values(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        reading = self.features.reading_of(observation)
        return self._values(self.best, reading), ~self._forbidden(reading)

    def prepare(self, steps: int) -> int:
        settings = self.settings
        updates = 1 + CHUNK_WORK // (len(self.agent.online.parameters) * settings.batch_size)
        due = self.judge.steps_until_due(int(self.agent.steps[0]), settings)
        return min(steps, updates * settings.train_every, max(due, 1))

    def advance(self, engine: Engine, steps: int, until_episode: int = ENDLESS) -> None:
        self.judge.reopen()
        if self._validate(engine, self.validation_seconds):
            with blas.one_thread():
                engine.advance(self.agent, steps, until_episode)
            self._validate(engine, self.validation_seconds)

    def step(self, engine: Engine, column: int) -> dict[str, Any]:
        """The terms are those of the move's one-step target, by the networks as it found them."""
        self.judge.reopen()
        self._validate(engine)
        engine.begin(self.agent)
        online, target = copy_of(self.agent.online), copy_of(self.agent.target)
        replay = self.agent.replay
        state = self.features.state_in(engine.simulation, engine.state)
        alpha = float(engine.now["alpha"]["value"])
        with blas.one_thread():
            terms: dict[str, Any] = engine.step(self.agent, column)

        before, after, action = replay.slot(1), replay.slot(0), int(terms["action"])
        reading, next_reading, future = replay.readings[before], replay.readings[after], 0.0
        if not replay.moves[before]["terminated"]:
            next_action = best_of(self._values(online, next_reading), replay.forbidden[after])
            future = float(self._values(target, next_reading)[next_action])
        value = float(self._values(online, reading)[action])
        td_target = terms["reward"] + float(engine.now["gamma"]) * future
        terms |= {
            "state": state,
            "next_state": self.features.state_in(engine.simulation, engine.state),
            "value": value,
            "future": future,
            "td_target": td_target,
            "td_error": td_target - value,
            "alpha": alpha,
            "new_value": float(self._values(self.agent.online, reading)[action]),
        }
        self._validate(engine)
        return terms

    def conclude(self, engine: Engine) -> None:
        self._validate(engine)
        for _ in self.judge.conclude(self.agent.online, int(self.agent.steps[0]), self.settings):
            pass

    def change(self, settings: Settings) -> None:
        for name in FIXED:
            if getattr(settings, name) != getattr(self.settings, name):
                raise InputError(f"{name} is fixed when a dqn run starts. Start a new run.")
        self.agent, self.settings = replanned(self.agent, self.features, settings), settings
        self.judge.forget_result()
        self._games = None

    def refresh(self) -> None:
        self.check()

    def check(self) -> None:
        if not all(np.isfinite(each.parameters).all() for each in (self.agent.online, self.best)):
            raise InputError(
                "The network holds a weight that is NaN or infinite. Start a new run with a lower "
                "alpha or a higher reward_unit."
            )

    def snapshot(self) -> Arrays:
        return self._unread or self._stored() | {"validations": self.validations}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        validations, replay = saved["validations"], self.agent.replay
        require(validations.dtype == VALIDATION and validations.ndim == 1, "validations")
        self.judge.validations = validations
        if isinstance(self.world, AbsentWorld):  # Nothing can be played, but it can be saved again.
            self._unread = dict(saved)
            return
        fill({"replay.seen": replay.seen}, saved)
        require(0 <= replay.seen[0] < ENDLESS, "replay")
        stored = self._stored()
        fill(stored, saved)
        require(np.isfinite(stored["kept"]), "network")
        require(self.features.inputs.fit(stored["replay.readings"]), "replay")
        require(stored["replay.moves"]["action"] < len(self.world.actions), "replay")
        require(~stored["replay.forbidden"].all(axis=1), "masks")
        for count in (self.agent.steps[0], self.agent.adam.updates[0], *validations["step"]):
            require(0 <= count < ENDLESS, "steps")

    def _validate(self, engine: Engine, seconds: float = math.inf) -> bool:
        """Play the validation that is due, if any. False if the time ran out before its end."""
        steps, shared = int(self.agent.steps[0]), self.features.shared
        due = self.judge.steps_until_due(steps, self.settings) <= 0
        # Where there is only one environment, games must wait until training has let go of it.
        if self._games is None and due and not (shared and engine.playing):
            self.refresh()
            self._games = self.judge.consider(self.agent.online, steps, self.settings)
        games, self._games, deadline = self._games, None, time.monotonic() + seconds
        for _ in games or ():
            if time.monotonic() > deadline and not shared:
                self._games = games
                return False
        return True

    def _values(self, network: Network, reading: np.ndarray) -> np.ndarray:
        outputs = new_signals(network, 1)
        _forward(network, reading[None], outputs)
        return outputs[-1][0, :-1].astype(float) * self.settings.reward_unit

    def _forbidden(self, reading: np.ndarray) -> np.ndarray:
        """An observation comes with no mask: take the one that was last seen with it."""
        replay = self.agent.replay
        used = min(int(replay.seen[0]), len(replay.moves))
        if self.world.mode == "python" and replay.forbidden[:used].any():
            slots = np.flatnonzero((replay.readings[:used] == reading).all(axis=1))
            if len(slots):
                return replay.forbidden[slots[((replay.slot(0) - slots) % used).argmin()]]
        return self.features.forbidden(reading)

    def _stored(self) -> Arrays:
        """All that lasts from one step to the next, less the replay's empty slots."""
        agent, replay = self.agent, self.agent.replay
        slots = {name: getattr(replay, name) for name in ("readings", "forbidden", "moves")}
        return {
            "online": agent.online.parameters,
            "target": agent.target.parameters,
            "kept": self.judge.kept.parameters,
            "rng": agent.rng.state,
            "steps": agent.steps,
            "replay.seen": replay.seen,
            **{f"replay.{name}": array[: replay.seen[0]] for name, array in slots.items()},
            **arrays_in(agent.adam, "adam."),
        }


@kernel
def _forward(network: Network, readings: np.ndarray, outputs: Signals) -> None:
    forward(network, readings, outputs)
