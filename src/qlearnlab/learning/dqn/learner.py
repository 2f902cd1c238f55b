"""The Python side of DQN: it builds the agent, has it validated, and saves and restores it."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from qlearnlab.base.arrays import Arrays, arrays_in, fill, require
from qlearnlab.base.compiler import kernel
from qlearnlab.base.rng import Rng, stream
from qlearnlab.errors import InputError
from qlearnlab.learning.dqn import blas
from qlearnlab.learning.dqn.adam import new_adam
from qlearnlab.learning.dqn.agent import DQN, EXAMPLE, Batch, NetworkPlayer, Plan, best_of
from qlearnlab.learning.dqn.judge import VALIDATION, Judge, new_player
from qlearnlab.learning.dqn.network import (
    Network,
    Signals,
    count_parameters,
    forward,
    new_network,
    new_signals,
    randomize,
)
from qlearnlab.learning.dqn.replay import bytes_per_slot, new_replay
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

    def __init__(self, world: World, settings: Settings) -> None:
        self.world, self.settings, self.features = world, settings, features_of(world)
        self.states = self.features.states
        self._widths = (*settings.hidden_layers, len(world.actions) + 1)
        self._check_memory(settings)
        online, target, rng = (
            self._new_network(),
            self._new_network(),
            stream(settings.seed, "agent"),
        )
        randomize(online, np.random.default_rng(stream(settings.seed, "weights").state))
        target.parameters[:] = online.parameters
        self.agent = DQN(
            online=online,
            target=target,
            adam=new_adam(online.parameters),
            replay=new_replay(
                settings.replay_size, self.features.new_reading(), len(world.actions)
            ),
            plan=_plan(settings),
            rng=rng,
            steps=np.zeros(1, np.int64),
            batch=self._new_batch(settings.batch_size),
            outputs=new_signals(online, 1),
        )
        self.judge = Judge(self.features, self._new_network())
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
        self._carry_on(engine)
        with blas.one_thread():
            engine.advance(self.agent, steps, until_episode)
        self._validate_if_due(engine)

    def step(self, engine: Engine, column: int) -> dict[str, Any]:
        """The terms are those of the move's one-step target, by the networks as it found them."""
        self._carry_on(engine)
        engine.begin(self.agent)
        online, target, replay = self._new_network(), self._new_network(), self.agent.replay
        online.parameters[:] = self.agent.online.parameters
        target.parameters[:] = self.agent.target.parameters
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
        self._validate_if_due(engine)
        return terms

    def conclude(self) -> None:
        self.refresh()
        self.judge.conclude(self.agent.online, int(self.agent.steps[0]), self.settings)

    def change(self, settings: Settings) -> None:
        for name in FIXED:
            if getattr(settings, name) != getattr(self.settings, name):
                raise InputError(f"{name} is fixed when a dqn run starts. Start a new run.")
        self._check_memory(settings)
        batch = self._new_batch(settings.batch_size)
        self.agent, self.settings = self.agent._replace(plan=_plan(settings), batch=batch), settings
        self.judge.forget_result()

    def refresh(self) -> None:
        if not np.isfinite(self.agent.online.parameters).all():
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

    def _carry_on(self, engine: Engine) -> None:
        self.judge.reopen()
        self._validate_if_due(engine)  # Only if the last one was interrupted

    def _validate_if_due(self, engine: Engine) -> None:
        steps = int(self.agent.steps[0])
        # Where there is only one environment, games must wait until training has let go of it.
        busy = self.features.shared and engine.playing
        if self.judge.steps_until_due(steps, self.settings) <= 0 and not busy:
            self.refresh()
            self.judge.consider(self.agent.online, steps, self.settings)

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

    def _new_network(self) -> Network:
        return new_network(self.features.inputs, self._widths)

    def _new_batch(self, size: int) -> Batch:
        gradient, readings = self._new_network(), np.tile(self.features.new_reading(), (size, 1))
        outputs, next_outputs, slopes = (new_signals(gradient, size) for _ in range(3))
        examples = np.zeros(size, EXAMPLE)
        return Batch(examples, readings, readings.copy(), outputs, next_outputs, slopes, gradient)

    def _check_memory(self, settings: Settings) -> None:
        reading = self.features.new_reading()
        example = 2 * reading.nbytes + 3 * 4 * sum(self._widths) + EXAMPLE.itemsize
        sizes = {
            # Online, target and kept, the gradient, and Adam's two averages
            "hidden_layers": 6 * 4 * count_parameters(self.features.inputs, self._widths),
            "replay_size": settings.replay_size * bytes_per_slot(reading, len(self.world.actions)),
            "batch_size": settings.batch_size * example,
        }
        if (megabytes := sum(sizes.values()) / 10**6) > settings.memory_limit:
            largest = max(sizes, key=sizes.__getitem__)
            raise InputError(
                f"DQN would take {megabytes:,.0f} MB, and memory_limit is "
                f"{settings.memory_limit:,}. Lower {largest}, or raise memory_limit."
            )


def _plan(settings: Settings) -> Plan:
    return Plan(*(getattr(settings, name) for name in Plan._fields))


@kernel
def _forward(network: Network, readings: np.ndarray, outputs: Signals) -> None:
    forward(network, readings, outputs)
