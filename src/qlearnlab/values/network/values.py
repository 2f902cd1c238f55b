"""A network's values, as compiled code sees them."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.values.network.layers import Network, Signals, copy, forward, new_signals
from qlearnlab.values.values import first_best_of
from qlearnlab.worlds.world import Dynamics


@compiled
class NetworkValues(NamedTuple):
    """It keeps the latest states in a ring of slots. To an agent, a state is its slot."""

    network: Network
    unit: float  # The network's outputs count in this much reward.
    readings: np.ndarray  # [slot, part]
    forbidden: np.ndarray  # [slot, action]
    seen: np.ndarray  # [how many states so far]
    outputs: Signals  # Room for one state's

    def __getitem__(self, index: Any) -> Any:
        self.run(index[0])
        return self.unit * float(self.outputs[-1][0, index[1]])

    def run(self, state: int) -> None:
        forward(self.network, self.readings[state : state + 1], self.outputs)

    def slot(self, age: int) -> int:
        """Where the state is that came this many before the newest."""
        return (self.seen[0] - 1 - age) % len(self.readings)

    def actions(self) -> int:
        return self.forbidden.shape[1]

    def allows(self, state: int, action: int) -> bool:
        return not self.forbidden[state, action]

    def best(self, state: int) -> float:
        action = self.first_best(state)
        return self.unit * float(self.outputs[-1][0, action])

    def first_best(self, state: int) -> int:
        self.run(state)
        return first_best_of(self.outputs[-1][0], self, state)

    def any_best(self, state: int, coin: int, rng: Rng) -> Any:
        return np.int64(self.first_best(state))  # A network's values hardly ever tie.

    def see(self, world: Dynamics, row: int) -> int:
        self.seen[0] += 1
        slot = self.slot(0)
        copy(world.reading, self.readings[slot])  # type: ignore[attr-defined]
        for action in range(self.actions()):
            self.forbidden[slot, action] = not world.allows(row, action)
        return slot

    def latest(self, row: int) -> int:
        return self.slot(0)

    def has_changed(self) -> bool:
        return True

    def stored(self, state: int, action: int) -> float:
        return np.nan

    def visits_to(self, state: int, action: int) -> int:
        return 0

    def count_visit(self, state: int, action: int) -> None:
        pass


def new_values(
    network: Network, unit: float, slots: int, reading: np.ndarray, actions: int
) -> NetworkValues:
    readings, forbidden = (
        np.zeros((slots, len(reading)), reading.dtype),
        np.zeros((slots, actions), bool),
    )
    return NetworkValues(
        network, unit, readings, forbidden, np.zeros(1, np.int64), new_signals(network, 1)
    )
