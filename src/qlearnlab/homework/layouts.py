"""The ways to keep a Q-table. Each is filled from, and read back into, `values[state, action]`."""

import collections
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

ROWS = 4  # States in a check's table
ROBOT_ACTIONS = ("forward", "turn_left", "turn_right", "stop")
_STATES: tuple[Sequence[Any], ...] = (
    [(0, column, "east", "far") for column in range(ROWS)],
    [tuple(int(bit == row) for bit in range(8)) for row in range(ROWS)],
    range(ROWS),
    [(0, column) for column in range(ROWS)],
    [(12 + row, 5, 0) for row in range(ROWS)],
)
_KINDS = ("dicts", "pairs", "array", "arrays", "lists")


@dataclass(frozen=True)
class Layout:
    """`dicts`, `arrays` and `lists` are the rows of a dict. `pairs` is `Q[(state, action)]`.

    `array` has a row for each index, and may be a list of lists.
    """

    kind: str
    states: Sequence[Any]
    actions: Sequence[Any]
    key: Any = None  # What turns a state into its key, such as `str`

    def new_table(self) -> Any:
        if self.kind == "array":
            return np.zeros((*np.atleast_1d(np.max(self.states, axis=0) + 1), len(self.actions)))
        zeros = [0.0] * len(self.actions)
        return collections.defaultdict(float if self.kind == "pairs" else lambda: self._row(zeros))

    def fill(self, table: Any, values: np.ndarray) -> None:
        for state, row in zip(self._keys(), values.tolist()):
            if self.kind == "pairs":
                for action, value in zip(self.actions, row):
                    table[state, action] = value
            elif self.kind == "array":
                table[state][:] = row
            else:
                table[state] = self._row(row)

    def read(self, table: Any) -> np.ndarray:
        columns = self.actions if self.kind in ("dicts", "pairs") else range(len(self.actions))
        cell = (lambda s, a: table[s, a]) if self.kind == "pairs" else (lambda s, a: table[s][a])
        return np.array([[float(cell(s, a)) for a in columns] for s in self._keys()])

    def column_of(self, action: Any) -> int | None:
        """None for what is no action."""
        if isinstance(action, np.ndarray):
            action = action.item() if action.size == 1 else tuple(action)
        return next((i for i, each in enumerate(self.actions) if _same(each, action)), None)

    def _keys(self) -> Sequence[Any]:
        return list(map(self.key, self.states)) if self.key else self.states

    def _row(self, values: list[float]) -> Any:
        if self.kind == "dicts":
            return dict(zip(self.actions, values))
        return np.array(values) if self.kind == "arrays" else list(values)


def _same(one: Any, other: Any) -> bool:
    return np.isscalar(one) == np.isscalar(other) and bool(np.all(one == other))


def layouts_for(table: Any, named: list[Sequence[Any]]) -> Iterator[Layout]:
    """Those that a table may have, the likeliest first. `named` are the file's lists of actions.

    `table` is None if it is given as an argument, and so could be of any kind.
    """
    kinds: Sequence[str] = _KINDS if table is None else [k for k in _KINDS if k != "array"]
    states = list(_STATES)
    named = named or [ROBOT_ACTIONS]
    lists = [*named, *(range(len(each)) for each in named)]
    row = None
    if isinstance(table, np.ndarray | list):
        array = np.asarray(table, object)
        if array.ndim < 2:
            return
        indices = list(itertools.islice(np.ndindex(array.shape[:-1]), ROWS))
        kinds, row = ["array"], array[indices[0]]
        states = [[index[0] for index in indices] if array.ndim == 2 else indices]
    elif table or getattr(table, "default_factory", None):
        row = next(iter(table.values())) if table else table.default_factory()
        if isinstance(row, dict):
            kinds, lists = ["dicts"], [list(row), *lists]
        else:
            kinds = [{np.ndarray: "arrays", list: "lists"}.get(type(row), "pairs")]
        keys = [key[0] if kinds == ["pairs"] and isinstance(key, tuple) else key for key in table]
        states.insert(0, list(dict.fromkeys(keys))[:ROWS])
    if isinstance(row, np.ndarray | list):
        lists = [range(len(row)), *(each for each in named if len(each) == len(row))]
    for key, some, kind, actions in itertools.product((None, str), states, kinds, lists):
        if len(some) == ROWS and len(actions) > 1:
            yield Layout(kind, some, actions, key)
