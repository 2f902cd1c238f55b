"""The Q-table as users see it: `q[state][action]`, spelled as the world spells them."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from qlearnlab.base.declared import Real
from qlearnlab.values.table_store import TableStore
from qlearnlab.worlds.states import States
from qlearnlab.worlds.world import World


class QTable(Mapping[Any, "Row"]):
    """Values for states and actions. A state that has no row yet reads `initial`."""

    initial = 0.0

    def __init__(self, world: World, states: States, array: np.ndarray) -> None:
        self.world, self.states, self._array = world, states, array

    @property
    def actions(self) -> tuple[Hashable, ...]:
        return self.world.actions

    @property
    def array(self) -> np.ndarray:
        """The values, with a row for each of `states` and a column for each of `actions`."""
        return self._array

    @property
    def allowed(self) -> np.ndarray:
        """Which actions may be taken, in the shape of `array`."""
        masks = self.world.known_masks()
        return np.broadcast_to(True, self.array.shape) if masks is None else masks

    def policy(self) -> np.ndarray:
        """For each row, the column of the first of its best actions."""
        return np.where(self.allowed, self.array, -np.inf).argmax(axis=1)

    def state_values(self) -> np.ndarray:
        """For each row, the value of its best action."""
        return np.where(self.allowed, self.array, -np.inf).max(axis=1)

    def to_pandas(self) -> Any:
        """A DataFrame with the states as its index, and the actions as its columns."""
        import pandas

        return pandas.DataFrame(self.array, list(self.states), list(self.actions), copy=True)

    def add_row(self, state: Any) -> int:
        return self.states.add(state)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.array, dtype, copy=copy)

    def __getitem__(self, state: Any) -> "Row":
        self.states.row(state)  # Raises KeyError for a state that cannot exist.
        return Row(self, state)

    def __contains__(self, state: object) -> bool:
        return state in self.states

    def __iter__(self) -> Iterator[Any]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)

    def _repr_html_(self) -> str:
        from qlearnlab.views.pages.notebook import table_html

        return table_html(self)

    def __repr__(self) -> str:
        return f"<QTable of {self.world.name}: {len(self):,} states, {len(self.actions)} actions>"


class LearnedTable(QTable):
    """A run's table. It follows the run as it trains, and setting a value changes the run."""

    def __init__(self, store: TableStore, chances: np.ndarray | None = None) -> None:
        self.store, self.world, self.states = store, store.world, store.states
        self.initial = store.initial
        self._chances = chances  # Of a policy that it follows, as `GivenPolicy` holds them

    def state_values(self) -> np.ndarray:
        """For each row, the value of its best action; or of the policy, if the run follows one."""
        if self._chances is None:
            return super().state_values()
        weights = self._chances if len(self._chances) else self.allowed
        return (self.array * weights).sum(axis=1) / weights.sum(axis=1)

    @property
    def array(self) -> np.ndarray:
        return self.store.values.array[: len(self)]

    @property
    def visits(self) -> np.ndarray:
        """How often each action was taken in each state, in the shape of `array`."""
        return self.store.values.visits[: len(self)]

    @property
    def allowed(self) -> np.ndarray:
        return self.store.values.allowed[: len(self)] if self.world.has_masks else super().allowed

    def add_row(self, state: Any) -> int:
        row = self.states.add(state)
        if self.states.grows and len(self) >= len(self.store.values.array):
            self.store.reserve(2 * len(self))
        return row


class Row(Mapping[Hashable, float]):
    """One state's values, by action."""

    def __init__(self, table: QTable, state: Any) -> None:
        self.table, self.state = table, state

    def __getitem__(self, action: Hashable) -> float:
        column, row = self._column(action), self.table.states.row(self.state)
        return self.table.initial if row is None else float(self.table.array[row, column])

    def __setitem__(self, action: Hashable, value: float) -> None:
        column, value = self._column(action), Real().check("A value", value)
        row = self.table.add_row(self.state)
        self.table.array[row, column] = value

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.table.actions)

    def __len__(self) -> int:
        return len(self.table.actions)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _column(self, action: Hashable) -> int:
        if action not in self.table.actions:
            raise KeyError(f"{action!r} is not one of {self.table.actions}")
        return self.table.actions.index(action)
