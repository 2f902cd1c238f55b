"""Putting the table of a run that had no world, from the user's own loop or log, into a world."""

import contextlib
from pathlib import PurePath
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.importing.filling import fill, with_rest_below
from qlearnlab.runs.importing.names import ActionNames
from qlearnlab.runs.importing.parsed_table import ParsedTable
from qlearnlab.runs.run import Run
from qlearnlab.runs.spelling import FORBIDDEN, spell
from qlearnlab.values.qtable import QTable
from qlearnlab.worlds import sources
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.world import World

KEPT = ("algorithm", "seed", "gamma", "initial_q")


def in_world(old: Run, name: str, source: Any, options: dict[str, Any]) -> Run:
    """A new run with the old one's values and visits. Rows and columns are matched by name."""
    binning = old.world.options
    world = sources.with_saved_options(source, binning, options)
    for option in ("bins", "bounds"):
        if plain(then := binning.get(option)) != plain(now := world.options.get(option)):
            raise InputError(f"it was trained with {option} {then}, and {world.name} has {now}")
    run = Run(world, **{each: getattr(old.settings, each) for each in KEPT}, **old.settings.own)

    # A state in which episodes only ended has a row, and the world may have none for it.
    q, columns = old.q, _columns(old.world, world)
    known = np.flatnonzero(q.visits.any(axis=1) | (q.array != q.initial).any(axis=1))
    states = [q.states[row] if binning else _state(q.states[row], run.q) for row in known]
    values = np.full((len(known), len(world.actions)), np.nan)
    values[:, columns] = q.array[known]
    values = with_rest_below(values, ~np.isnan(values), q.initial)
    values[:, columns] = np.where(q.allowed[known], values[:, columns], FORBIDDEN)
    rows = fill(run, ParsedTable(values, states), list(range(len(world.actions))), notes=[])
    run.q.visits[rows[:, None], columns] = q.visits[known]
    run.imported_from, run.trained_in = PurePath(name).name, old.world.name
    run.coverage = old.coverage
    return run


def _state(state: Any, q: QTable) -> Any:
    """The state itself, or the one that it stands for as a Gymnasium observation."""
    with contextlib.suppress(TypeError, ValueError, LookupError):
        if state not in q:
            return q.world.state_of(np.array(state) if q.world.mode == "compiled" else state)
    return state


def _columns(old: World, new: World) -> list[int]:
    """For each of the old actions, its column in the new world, which may have more."""
    names, ours = [spell(plain(action)) for action in old.actions], ActionNames(new)
    as_sent = [spell(plain(new.gymnasium_action(column))) for column in range(len(ours))]
    if columns := ours.columns(names):
        return columns
    if set(names) <= set(as_sent):
        return list(map(as_sent.index, names))
    raise InputError(f"it has the actions {', '.join(names):.200}, and {new.name} has {ours}")
