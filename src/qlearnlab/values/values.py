"""What every store of values offers: `Values` to compiled code, and `Store` to Python."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from qlearnlab.base.arrays import Arrays
from qlearnlab.base.compiler import jitable
from qlearnlab.base.rng import Rng
from qlearnlab.worlds.states import States
from qlearnlab.worlds.world import Dynamics, Simulation, World


class Values(Protocol):
    """An agent reads `values[state, action]`. The loop calls the methods under "For the loop"."""

    def __getitem__(self, index: Any) -> Any: ...

    def actions(self) -> int:
        """How many there are."""

    def allows(self, state: int, action: int) -> bool:
        """Whether the world's mask allows the action there. It always allows one."""

    def best(self, state: int) -> float:
        """The highest value of the allowed actions."""

    def first_best(self, state: int) -> int:
        """The first of the allowed actions that have that value."""

    def any_best(self, state: int, coin: int, rng: Rng) -> int:
        """One of them at random. `coin` is a spare random 0 or 1."""

    # For the loop

    def see(self, world: Dynamics, row: int) -> int:
        """Take in the world's new state and its mask. Returns the number that the agent gets."""

    def latest(self, row: int) -> int:
        """What `see` last returned."""

    def has_changed(self) -> bool:
        """Whether the agent has changed more than its updates show, since this was last asked."""

    def stored(self, state: int, action: int) -> float:
        """The value, if it takes no work to read. Otherwise NaN."""

    def visits_to(self, state: int, action: int) -> int: ...

    def count_visit(self, state: int, action: int) -> None: ...


@jitable
def first_best_of(row: np.ndarray, values: Any, state: int) -> Any:
    """The first of the actions that are allowed in this state and highest in this row."""
    best, chosen = -np.inf, 0
    for action in range(values.actions()):
        if values.allows(state, action):
            chosen = chosen if row[action] <= best else action  # NaN is not passed over.
            best = max(best, row[action])
    return np.uint32(chosen)


class Store(ABC):
    """Makes a run's values, grows them, and saves them."""

    world: World
    states: States
    values: Any  # `Values`, for training. It is replaced when it grows.
    is_table: bool
    kind: str  # For messages: "a table", "tiles" or "a network"
    needs_bounds = True  # Whether measured states must have bounds first
    is_ranked = False  # Whether a table's rankings agree with its values
    gamma: float  # The discount under which they are being learned

    @abstractmethod
    def use(self, settings: Any) -> None:
        """Take a run's new settings, or raise `InputError` and stay as it is."""

    @property
    def is_readable(self) -> bool:
        """False if it came from a file, and makes sense only with a world that is missing."""
        return True

    def in_words(self) -> str | None:
        """A sentence for a summary of the run, if there is something to say."""
        return None

    def as_agents_read(self, values: Any) -> tuple[Any, Any]:
        """An agent's `q` and `visits`."""
        return values, None

    def without_spare_rows(self) -> Any:
        """Blank values of just the size that is in use, if there is room to spare. Else None."""
        return None

    def check_room(self, values: Any, agent_bytes: int) -> None:  # noqa: B027
        """Raise `InputError` if these values and an agent's arrays pass the memory limit."""

    def learned_kept(self) -> contextlib.AbstractContextManager[object]:
        """On leaving, what had been learned is put back."""
        return contextlib.nullcontext()

    @abstractmethod
    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        """A live copy of the world, which shows its states as these values need them."""

    @abstractmethod
    def state_in(self, simulation: Simulation, row: int) -> Any:
        """The present state of such a copy, as the world spells it."""

    @abstractmethod
    def played_array(self) -> np.ndarray:
        """The array that greedy play reads. When it is another, `for_playing` is out of date."""

    @abstractmethod
    def for_playing(self) -> Any:
        """`Values` for greedy play, which leaves those of training as they are."""

    @abstractmethod
    def action_values(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each action's value, and whether it is allowed; `KeyError` for a foreign observation."""

    @abstractmethod
    def make_room(self, steps: int) -> int:
        """Get ready to learn, and return how many of these steps may be taken in one go."""

    @abstractmethod
    def check(self) -> None:
        """Raise `InputError` unless the values can be trained, saved and loaded."""

    def running(self) -> contextlib.AbstractContextManager[object]:
        """Entered around training."""
        return contextlib.nullcontext()

    @abstractmethod
    def snapshot(self) -> Arrays: ...

    @abstractmethod
    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Carry on from a snapshot, once the states are restored. It may come from a file."""
