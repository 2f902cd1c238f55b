"""A run's network on the Python side. Greedy play uses the best one that validation has found."""

import contextlib
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from qlearnlab.base import blas
from qlearnlab.base.arrays import Arrays, fill, require
from qlearnlab.base.compiler import kernel
from qlearnlab.base.numerals import counted
from qlearnlab.base.rng import Rng, stream
from qlearnlab.errors import InputError
from qlearnlab.values.network import layers
from qlearnlab.values.network.layers import Network, Signals, forward
from qlearnlab.values.network.values import NetworkValues, new_values
from qlearnlab.values.values import Store
from qlearnlab.worlds.world import Simulation, World

VALIDATION = np.dtype(
    [("step", "i8"), ("score", "f8"), ("reward", "f8"), ("kept", "?"), ("closing", "?")]
)
FIXED = ("algorithm", "hidden_layers", "dueling", "replay_size", "reward_unit")
CHUNK_WORK = 10**9  # Parameters times examples: about a tenth of a second
AGENT_BYTES_PER_SLOT = 15  # For the move that was made from it


class NetworkStore(Store):
    """`settings` has those that DQN declares, and the run's `seed` and `memory_limit`."""

    is_table = needs_bounds = False
    kind = "a network"
    values: NetworkValues

    def __init__(self, world: World, settings: Any) -> None:
        self.world, self.features = world, world.features()
        self.states, self.actions = self.features.states, len(world.actions)
        self._widths = (*settings.hidden_layers, self.actions + settings.dueling)
        self._fixed = {name: getattr(settings, name) for name in FIXED}
        self.use(settings)
        online = layers.new_network(self.features.inputs, self._widths, settings.dueling)
        layers.randomize(online, np.random.default_rng(stream(settings.seed, "weights").state))
        reading, unit = self.features.new_reading(), settings.reward_unit
        self.values = new_values(online, unit, settings.replay_size, reading, self.actions)
        self.kept, self.validations = layers.copy_of(online), np.zeros(0, VALIDATION)

    def use(self, settings: Any) -> None:
        for name, value in self._fixed.items():
            if getattr(settings, name) != value:
                raise InputError(f"{name} is fixed when a network's run starts. Start a new run.")
        reading = self.features.new_reading()
        parameters = layers.count_parameters(self.features.inputs, self._widths)
        sizes = {
            # Online, target and kept, the gradient, and Adam's two averages
            "hidden_layers": 6 * 4 * parameters,
            "replay_size": settings.replay_size * bytes_per_slot(reading, self.actions),
            "batch_size": settings.batch_size * (40 + 2 * reading.nbytes + 12 * sum(self._widths)),
        }
        if (megabytes := sum(sizes.values()) / 10**6) > settings.memory_limit:
            raise InputError(
                f"DQN would take {megabytes:,.0f} MB, and memory_limit is "
                f"{settings.memory_limit:,}. Lower {max(sizes, key=sizes.__getitem__)}, or raise "
                "memory_limit."
            )
        updates = 1 + CHUNK_WORK // (parameters * settings.batch_size)
        self._most_steps = updates * settings.train_every

    @property
    def is_readable(self) -> bool:
        return self.world.can_play  # The world decides the network's shape.

    @property
    def best(self) -> Network:
        last = self.validations[-1:]
        prefers_latest = len(last) == 0 or (last["closing"][0] and last["kept"][0])
        return self.values.network if prefers_latest else self.kept

    def in_words(self) -> str | None:
        if not (kept := LearnedNetwork(self).kept_step):
            return None
        count = counted(len(self.validations), "validation")
        return f"Kept the network of step {kept:,}, the best of {count}."

    def make_room(self, steps: int) -> int:
        return min(steps, self._most_steps)

    def running(self) -> contextlib.AbstractContextManager[object]:
        return blas.one_thread()

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.features.simulation(rng, learning)

    def state_in(self, simulation: Simulation, row: int) -> Any:
        return self.features.state_in(simulation, row)

    def played_array(self) -> np.ndarray:
        return self.best.parameters

    def for_playing(self, network: Network | None = None) -> NetworkValues:
        reading = self.features.new_reading()
        return new_values(network or self.best, self.values.unit, 2, reading, self.actions)

    def action_values(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        reading, outputs = self.features.reading_of(observation), layers.new_signals(self.best, 1)
        _forward(self.best, reading[None], outputs)
        values = outputs[-1][0, : self.actions].astype(float) * self.values.unit
        return values, ~self._forbidden(reading)

    def check(self) -> None:
        if not all(np.isfinite(each.parameters).all() for each in (self.values.network, self.kept)):
            raise InputError(
                "The network holds a weight that is NaN or infinite. Start a new run with a lower "
                "alpha or a higher reward_unit."
            )

    def snapshot(self) -> Arrays:
        return self._stored() | {"validations": self.validations}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        validations, seen = saved["validations"], self.values.seen
        require(validations.dtype == VALIDATION and validations.ndim == 1, "validations")
        require((validations["step"] >= 0) & (validations["step"] < 2**62), "validations")
        self.validations = validations
        if not self.is_readable:
            return
        fill({"replay.seen": seen}, saved)
        require(0 <= seen[0] < 2**62, "replay")
        fill(stored := self._stored(), saved)
        require(np.isfinite(stored["kept"]), "network")
        require(self.features.inputs.fit(stored["replay.readings"]), "replay")
        require(~stored["replay.forbidden"].all(axis=1), "masks")

    def _forbidden(self, reading: np.ndarray) -> np.ndarray:
        """An observation comes with no mask: take the one that was last seen with it."""
        ring = self.values
        used = min(int(ring.seen[0]), len(ring.readings))
        if not self.world.model and ring.forbidden[:used].any():
            slots = np.flatnonzero((ring.readings[:used] == reading).all(axis=1))
            if len(slots):
                return ring.forbidden[slots[((ring.slot(0) - slots) % used).argmin()]]
        return self.features.forbidden(reading)

    def _stored(self) -> Arrays:
        ring = self.values
        return {
            "online": ring.network.parameters,
            "kept": self.kept.parameters,
            "replay.seen": ring.seen,
            "replay.readings": ring.readings[: ring.seen[0]],
            "replay.forbidden": ring.forbidden[: ring.seen[0]],
        }


class LearnedNetwork:
    """What `run.network` gives."""

    def __init__(self, store: NetworkStore) -> None:
        self.store = store

    @property
    def validations(self) -> np.ndarray:
        """One record for each: its `step`, mean `score` and `reward`, and whether it was `kept`."""
        return self.store.validations

    @property
    def kept_step(self) -> int | None:
        """When the network that plays was kept. Before any validation, the latest one plays."""
        kept = self.validations["step"][self.validations["kept"]]
        return int(kept[-1]) if len(kept) else None

    def values(self, observation: Any) -> dict[Hashable, float]:
        """What each action is worth, for an observation or a state."""
        values = self.store.action_values(observation)[0]
        return dict(zip(self.store.world.actions, values.tolist()))


def bytes_per_slot(reading: np.ndarray, actions: int) -> int:
    return reading.nbytes + actions + AGENT_BYTES_PER_SLOT


@kernel
def _forward(network: Network, readings: np.ndarray, outputs: Signals) -> None:
    forward(network, readings, outputs)
