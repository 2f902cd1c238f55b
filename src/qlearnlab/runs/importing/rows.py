"""Which of the world's states each of a file's rows belongs to."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.runs.importing.parsed_table import ParsedTable
from qlearnlab.runs.spelling import spell
from qlearnlab.values.qtable import QTable
from qlearnlab.worlds.states import SeenStates
from qlearnlab.worlds.world import World


def place(found: ParsedTable, q: QTable, notes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The table's rows in `q`, which gains any that it lacks, and the file's values for them."""
    world, is_listed = q.world, _is_listed(q)
    # The index that pandas writes counts the rows, and names no states.
    is_index = is_listed and 0 not in q and found.states == list(range(len(q)))
    if found.states is None or is_index:
        return _by_position(q, found.values, notes)
    rows = _by_state(q, _states(found, world))
    if found.is_whole and is_listed and len(rows) != len(q):
        raise InputError(f"it has {len(rows):,} states, and {world.name} has {len(q):,}.")
    return rows, found.values


def _is_listed(q: QTable) -> bool:
    return len(q) == q.world.size


def _by_position(q: QTable, values: np.ndarray, notes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """An array has a row for each state, or else an axis for each part of a state."""
    world, grid = q.world, q.world.grid
    actions, shape, axes = len(world.actions), values.shape, values.shape[:-1]
    if _is_listed(q) and shape == (len(q), actions):
        return np.arange(len(q)), values
    if grid and grid.moves and shape == (len(grid.tiles), len(grid.tiles[0]), actions):
        return np.arange(len(q)), values[*grid.places.T]
    if axes and _axes_are_states(axes, q):
        if world.size is None:
            notes.append("The rows have no names, so Q[state] is taken to hold a state's values.")
        states = np.ndindex(axes) if axes[1:] or _form(_first_state(world)) else range(axes[0])
        return _by_state(q, states), values.reshape(-1, actions)
    raise wrong_shape(shape, world)


def wrong_shape(shape: tuple[int, ...], world: World) -> InputError:
    actions = len(world.actions)
    if len(world.new_states()) == world.size:
        return InputError(
            f"its shape is {shape}, and {world.name} needs {(world.size, actions)}: "
            "a row for each state, and a column for each action."
        )
    return InputError(
        f"its shape, {shape}, does not fit {world.name}, which has {actions:,} actions and "
        f"states like {spell(_first_state(world)):.80}. An array needs an axis for each whole "
        "number in a state, and one for the actions. Or use JSON, or CSV with a `state` column."
    )


def _axes_are_states(axes: tuple[int, ...], q: QTable) -> bool:
    world = q.world
    if world.size is not None:
        fits_bins = list(axes) == world.options.get("bins", list(axes))
        is_rows = len(axes) == 1 and not isinstance(q.states, SeenStates)
        return math.prod(axes) == world.size and fits_bins and not is_rows
    first = _first_state(world)
    parts = first if isinstance(first, tuple) else (first,)
    return len(parts) == len(axes) and all(part in range(size) for part, size in zip(parts, axes))


def _by_state(q: QTable, states: Iterable[Any]) -> np.ndarray:
    rows = np.fromiter(_rows(q, states), np.int64)
    if not len(rows):
        raise InputError("it holds no states.")
    if (counts := np.bincount(rows)).max() > 1:
        raise InputError(f"it has the state {spell(q.states[counts.argmax()]):.80} twice.")
    return rows


def _rows(q: QTable, states: Iterable[Any]) -> Iterator[int]:
    is_listed = _is_listed(q)
    find = q.states.row if is_listed else q.add_row
    for state in states:
        if is_listed and isinstance(state, float) and state.is_integer():
            state = int(state)  # np.savetxt writes every number as a float.
        try:
            if (row := find(state)) is None:
                raise KeyError(state)
        except KeyError:
            raise _foreign(state, q.world) from None
        yield row


def _states(found: ParsedTable, world: World) -> Sequence[Any]:
    """A world of the user's own takes any state at all, so compare them with its first."""
    states = found.states or []
    if not states or world.size is not None or not isinstance(world.new_states(), SeenStates):
        return states
    first = _first_state(world)
    if isinstance(first, str) and found.keys:  # Then the key "12" never was a number.
        states = [s if isinstance(s, str) else key for s, key in zip(states, found.keys)]
    if _form(first) not in map(_form, states):
        raise _foreign(states[0], world)
    return states


def _form(state: Any) -> Any:
    return type(state) if isinstance(state, str | tuple) else None


def _first_state(world: World) -> Any:
    states = world.new_states()
    return states[world.simulation(stream(0, "import"), states, learning=True).reset()]


def _foreign(state: Any, world: World) -> InputError:
    return InputError(
        f"{spell(state):.80} is not a state of {world.name}, whose states look like "
        f"{spell(_first_state(world)):.80}. Is this the table's world, with the same options?"
    )
