"""A run's table on the Python side: it grows as states are met, and is saved and restored."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from qlearnlab.base.arrays import Arrays, copy_overlap, fill
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.values.table import FrozenTable, Table, bytes_per_row, new_table, rank_all
from qlearnlab.values.values import Store
from qlearnlab.worlds.states import SPARE_ROWS
from qlearnlab.worlds.world import Simulation, World

SAVED = ("array", "visits", "allowed")


class TableStore(Store):
    is_table = True
    kind = "a table"
    values: Table

    def __init__(self, world: World, settings: Any) -> None:
        self.world, self.initial, self.megabytes = world, settings.initial_q, settings.memory_limit
        self.states = world.new_states()
        self.values, self.is_ranked = self.new_table(self.rows_in_use), False
        if (masks := world.known_masks()) is not None:
            self.values.allowed[:] = masks

    @property
    def rows_in_use(self) -> int:
        """Where states are added as they are met, one more row stands for all the unseen ones."""
        return len(self.states) + self.states.grows

    def new_table(self, rows: int) -> Table:
        shape = len(self.world.actions), self.world.has_masks
        self.check_size(rows, rows * bytes_per_row(*shape))
        return new_table(rows, shape[0], self.initial, shape[1])

    def use(self, settings: Any) -> None:
        self.megabytes = settings.memory_limit

    def in_words(self) -> str | None:
        if not (bins := self.world.options.get("bins")):
            return None
        ranges = ", ".join(f"{low:.3g} to {high:.3g}" for low, high in self.world.options["bounds"])
        return f"States are {' x '.join(map(str, bins))} bins, over {ranges}."

    def as_agents_read(self, values: Table) -> tuple[np.ndarray, np.ndarray]:
        return values.array, values.visits

    def without_spare_rows(self) -> Table | None:
        has_spare = self.rows_in_use < len(self.values.array)
        return self.new_table(self.rows_in_use) if has_spare else None

    @contextlib.contextmanager
    def learned_kept(self) -> Iterator[None]:
        learned = self.values.array[: len(self.states)]
        before = learned.copy()
        try:
            yield
        finally:
            learned[:] = before

    def check_room(self, values: Table, agent_bytes: int) -> None:
        self.check_size(len(values.array), agent_bytes + sum(each.nbytes for each in values))

    def check_size(self, rows: int, size: float) -> None:
        if size / 10**6 > self.megabytes:
            raise InputError(
                f"The table is too large for memory: room for {rows:,} states takes "
                f"{size / 10**6:,.0f} MB, and memory_limit is {self.megabytes:,}. Use fewer "
                "sensors or bins, try algorithm='dqn', or raise memory_limit."
            )

    def reserve(self, rows: int) -> None:
        if rows > len(self.values.array):
            larger = self.new_table(rows)
            for name in SAVED:
                copy_overlap(getattr(self.values, name), getattr(larger, name))
            self.values, self.is_ranked = larger, False

    def rank(self) -> None:
        if not self.is_ranked:
            rank_all(self.values)
            self.is_ranked = True

    def make_room(self, steps: int) -> int:
        if not self.states.grows:
            return steps
        if len(self.values.array) - len(self.states) < SPARE_ROWS // 2:
            self.reserve(len(self.states) * 3 // 2 + SPARE_ROWS)
        self.states.reserve(len(self.values.array))
        # A step meets at most two new states: its own, and the next episode's first.
        return min(steps, (len(self.values.array) - len(self.states)) // 2 - 1)

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.world.simulation(rng, self.states, learning)

    def state_in(self, simulation: Simulation, row: int) -> Any:
        return self.states[row]

    def played_array(self) -> np.ndarray:
        self.reserve(self.rows_in_use)
        return self.values.array

    def for_playing(self) -> FrozenTable:
        return FrozenTable(self.played_array(), np.ones(self.values.allowed.shape[1], bool))

    def action_values(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        row, table = self.states.row(self.world.state_of(observation)), self.values
        values = np.full(table.actions(), self.initial) if row is None else table.array[row]
        masked = row is not None and self.world.has_masks
        return values, table.allowed[row] if masked else np.ones(table.actions(), bool)

    def check(self) -> None:
        if not np.isfinite(self.values.array).all():
            raise InputError(
                "The table holds a value that is NaN or infinite. To rule an action out, give it "
                "a very low number instead, or use an action mask."
            )
        if self.world.has_masks and not self.values.allowed.any(axis=1).all():
            raise InputError("The table has a state in which no action is allowed.")

    def snapshot(self) -> Arrays:
        self.reserve(self.rows_in_use)
        return {f"q.{name}": getattr(self.values, name)[: self.rows_in_use] for name in SAVED}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        self.values, self.is_ranked = self.new_table(self.rows_in_use), False
        fill(self.snapshot(), saved)
        self.check()
