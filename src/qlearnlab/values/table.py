"""The table of action values, as compiled code sees it."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import (
    compiled,
    compiled_with_checks,
    kernel,
    rarely,
    read_only,
    record_type,
)
from qlearnlab.base.rng import Rng
from qlearnlab.values.values import first_best_of
from qlearnlab.worlds.world import Dynamics

RANKING = record_type(
    [
        ("best", "f8"),
        ("runner_up", "f8"),
        ("leaders", "u4", 2),  # The first and the last of the best actions
        ("ties", "i8"),  # How many are best
    ]
)


@compiled
class Table(NamedTuple):
    """Keeps each state's best action at hand, so that most steps never search a row."""

    array: np.ndarray  # [state, action]
    visits: np.ndarray  # [state, action]
    allowed: np.ndarray  # [state, action]; it has no columns in a world without masks
    rankings: np.ndarray  # [state], among the allowed actions
    written: np.ndarray  # [whether a value has changed since this was last cleared]

    def __getitem__(self, index: Any) -> Any:
        return self.array[index]

    def __setitem__(self, index: Any, value: float) -> None:
        self.set(index[0], index[1], value)

    def set(self, state: int, action: int, value: float) -> None:
        ranking, old = self.rankings[state], self.array[state, action]
        if value == old:
            return
        self.array[state, action] = value
        self.note_change()
        if rarely(min(old, value) <= ranking.runner_up):
            self.rank(state)
        else:  # It led before, and still does.
            ranking.best = value

    def note_change(self) -> None:
        pass

    def has_changed(self) -> bool:
        return False

    def actions(self) -> int:
        return self.array.shape[1]

    def allows(self, state: int, action: int) -> bool:
        return self.allowed.shape[1] == 0 or self.allowed[state, action]

    def ranking(self, state: int) -> Any:
        return self.rankings[state]

    def best(self, state: int) -> float:
        return self.rankings[state].best

    def first_best(self, state: int) -> int:
        return first_best_of(self.array[state], self, state)

    def any_best(self, state: int, coin: int, rng: Rng) -> Any:
        ranking = self.ranking(state)
        if not rarely(ranking.ties > 2):
            return np.int64(ranking.leaders[coin])
        while True:
            action = rng.below(self.actions())
            # "Not below the best" holds even for NaN, so this always ends.
            if self.allows(state, action) and not self.array[state, action] < ranking.best:
                return action

    def rank(self, state: int) -> None:
        best, runner_up, first, last, ties = -np.inf, -np.inf, 0, 0, 0
        for action in range(self.actions()):
            if self.allows(state, action):
                value = self.array[state, action]
                first = action if value > best else first
                last = action if value >= best else last
                ties = 1 if value > best else ties + (value == best)
                runner_up = max(runner_up, min(best, value))
                best = max(best, value)
        ranking = self.rankings[state]
        ranking.best, ranking.runner_up, ranking.ties = best, runner_up, ties
        ranking.leaders[0], ranking.leaders[1] = first, last

    def see(self, world: Dynamics, row: int) -> Any:
        if world.mask_may_change():
            for action in range(self.actions()):
                self.allowed[row, action] = world.allows(row, action)
            self.rank(row)
        return row

    def latest(self, row: int) -> Any:
        return row

    def stored(self, state: int, action: int) -> float:
        return self.array[state, action]

    def visits_to(self, state: int, action: int) -> int:
        return self.visits[state, action]

    def count_visit(self, state: int, action: int) -> None:
        self.visits[state, action] += 1


@compiled_with_checks
class CheckedTable(Table):
    """For users' agents, which may pass any index, and change any value."""

    def __getitem__(self, index: Any) -> Any:
        return read_only(self.array)[index]  # A write to a row would leave its ranking stale.

    def note_change(self) -> None:
        self.written[0] = True

    def has_changed(self) -> bool:
        written, self.written[0] = self.written[0], False
        return written != 0


@compiled_with_checks
class OpenTable(Table):
    """For code that writes to `array` directly. It ranks a state whenever it is asked about it."""

    def set(self, state: int, action: int, value: float) -> None:
        self.array[state, action] = value

    def ranking(self, state: int) -> Any:
        self.rank(state)
        return self.rankings[state]

    def best(self, state: int) -> float:
        return self.array[state, self.first_best(state)]

    def has_changed(self) -> bool:
        """Here `written` holds the sum of the values, as it last was."""
        before, self.written[0] = self.written[0], self.array.sum()
        return before != self.written[0]


@compiled
class FrozenTable(NamedTuple):
    """A table for greedy play. It knows only the present state's mask, and changes nothing."""

    array: np.ndarray
    mask: np.ndarray  # [action]; empty in a world without masks

    def actions(self) -> int:
        return self.array.shape[1]

    def allows(self, state: int, action: int) -> bool:
        return len(self.mask) == 0 or self.mask[action]

    def first_best(self, state: int) -> int:
        return first_best_of(self.array[state], self, state)

    def has_changed(self) -> bool:
        return False

    def see(self, world: Dynamics, row: int) -> Any:
        for action in range(len(self.mask)):
            self.mask[action] = world.allows(row, action)
        return row

    def latest(self, row: int) -> Any:
        return row

    def stored(self, state: int, action: int) -> float:
        return np.nan

    def visits_to(self, state: int, action: int) -> int:
        return 0

    def count_visit(self, state: int, action: int) -> None:
        pass


def new_table(states: int, actions: int, initial: float, masked: bool) -> Table:
    """A table that must be ranked before it is used."""
    array = np.full((states, actions), initial)
    visits, allowed = np.zeros(array.shape, np.int64), np.ones((states, actions * masked), bool)
    return Table(array, visits, allowed, np.zeros(states, RANKING), np.zeros(1))


def bytes_per_row(actions: int, masked: bool) -> int:
    return actions * (16 + masked) + RANKING.itemsize


@kernel
def rank_all(table: Table) -> None:
    for state in range(len(table.array)):
        table.rank(state)
