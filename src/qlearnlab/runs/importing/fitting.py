"""Putting the table that a file holds into a world's rows and columns."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qlearnlab.base.declared import Real
from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run
from qlearnlab.runs.spelling import parse, spell
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.states import SeenStates
from qlearnlab.worlds.world import World


@dataclass
class Found:
    """A table as a file has it. States or actions that it does not name are in our order."""

    values: np.ndarray  # NaN where one is missing
    states: Sequence[Any] | None = None
    actions: Sequence[str] | None = None  # As they are spelled
    keys: Sequence[str] | None = None  # The text that the states were read from, if another's
    is_whole: bool = False  # Whether it was written with every state that its world lists
    world: dict[str, Any] | None = None
    settings: dict[str, Any] = field(default_factory=dict)


def fill(run: Run, found: Found) -> None:
    world, q = run.world, run.q
    is_listed = len(q) == world.size
    if found.states is None:
        rows, values = _by_position(run, found.values, is_listed)
    else:
        rows, values = _by_state(run, _states(found, world), is_listed), found.values
    if found.is_whole and is_listed and len(rows) != len(q):
        raise InputError(f"it has {len(rows):,} states, and {world.name} has {len(q):,}.")
    values = values[:, _columns(found.actions, values.shape[1], world)]

    usable = np.abs(values) <= Real().high
    for row, column in np.argwhere(~usable & q.allowed[rows])[:1]:
        place = f"{spell(q.states[rows[row]]):.80} and the action {world.actions[column]!r}"
        raise InputError(f"the value for the state {place} is missing, infinite or too large.")
    q.array[rows] = np.where(usable, values, q.initial)
    run.learner.refresh()
    if is_listed and len(rows) < len(q):
        message = "The table has %s of this world's %s states. The rest start at %g."
        logging.getLogger("qlearnlab").info(message, f"{len(rows):,}", f"{len(q):,}", q.initial)


def places_of(names: Sequence[str], world: World) -> list[int] | None:
    """Where each of the world's actions stands among these names, if they all do."""
    actions = [spell(plain(action)) for action in world.actions]
    for form in (str, _loosely):
        spelled = [form(name) for name in names]
        places, counts = {name: at for at, name in enumerate(spelled)}, Counter(spelled)
        wanted = [form(action) for action in actions]
        if len(set(wanted)) == len(wanted) and all(counts[each] == 1 for each in wanted):
            return [places[each] for each in wanted]
    return None


def _loosely(name: str) -> Any:
    """So that Turn Left is turn_left, and 1.0 is 1."""
    action = parse(name.strip())
    return re.sub(r"[\s_-]+", "_", action.lower()) if isinstance(action, str) else action


def _columns(names: Sequence[str] | None, count: int, world: World) -> Sequence[int]:
    numbers = [str(column) for column in range(count)]
    if count == len(world.actions):
        if names is None:
            return range(count)
        if places := places_of(names, world):
            return places
        if set(names) == set(numbers) and all(isinstance(each, str) for each in world.actions):
            return [names.index(number) for number in numbers]
    theirs = f"{count:,} actions" if names is None else f"the actions {', '.join(names):.200}"
    ours = ", ".join(map(str, world.actions))
    raise InputError(f"it has {theirs}, and {world.name} has {ours:.200}.")


def _by_position(run: Run, values: np.ndarray, is_listed: bool) -> tuple[np.ndarray, np.ndarray]:
    """An array has a row for each state, or else an axis for each part of a state."""
    world, q, grid = run.world, run.q, getattr(run.world, "grid", None)
    actions, shape = len(world.actions), values.shape
    if is_listed and shape == (len(q), actions):
        return np.arange(len(q)), values
    if grid and grid.moves and shape == (len(grid.tiles), len(grid.tiles[0]), actions):
        return np.arange(len(q)), values[*grid.places.T]
    if len(shape) > 2 and shape[-1] == actions and values.size == (world.size or 0) * actions:
        states = list(np.ndindex(shape[:-1]))
        if list(shape[:-1]) == world.options.get("bins", list(shape[:-1])):
            return _by_state(run, states, is_listed), values.reshape(-1, actions)
    if not is_listed:
        raise InputError(
            f"its shape, {shape}, does not say which state each row is for, and {world.name} "
            "numbers states as it meets them. Use JSON, or CSV with a `state` column."
        )
    raise InputError(
        f"its shape is {shape}, and {world.name} needs {(len(q), actions)}: "
        "a row for each state, and a column for each action."
    )


def _by_state(run: Run, states: Sequence[Any], is_listed: bool) -> np.ndarray:
    rows = np.fromiter(_rows(run, states, is_listed), np.int64)
    if not len(rows):
        raise InputError("it holds no states.")
    if (counts := np.bincount(rows)).max() > 1:
        raise InputError(f"it has the state {spell(run.q.states[counts.argmax()]):.80} twice.")
    return rows


def _rows(run: Run, states: Sequence[Any], is_listed: bool) -> Iterator[int]:
    find = run.q.states.row if is_listed else run.q.add_row
    for state in states:
        try:
            if (row := find(state)) is None:
                raise KeyError(state)
        except KeyError:
            raise _foreign(state, run.world) from None
        yield row


def _states(found: Found, world: World) -> Sequence[Any]:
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
        f"{spell(state):.80} is no state of {world.name}, whose states look like "
        f"{spell(_first_state(world)):.80}. Is this the table's world, with the same options?"
    )
