"""Putting a file's values into a run's table."""

import numpy as np

from qlearnlab.base.declared import Real
from qlearnlab.errors import InputError
from qlearnlab.runs.importing.masks import is_marked
from qlearnlab.runs.importing.parsed_table import ParsedTable
from qlearnlab.runs.importing.rows import place
from qlearnlab.runs.run import Run
from qlearnlab.runs.spelling import spell


def fill(run: Run, found: ParsedTable, order: list[int], notes: list[str]) -> np.ndarray:
    """`order` holds the file's column for each action. Returns the rows that were filled."""
    world, q = run.world, run.q
    rows, values = place(found, q, notes)
    values = values[:, order]
    marked, usable = is_marked(values), np.abs(values) <= Real().high
    for row, column in np.argwhere(~usable & ~marked & q.allowed[rows])[:1]:
        where = f"{spell(q.states[rows[row]]):.80} and the action {world.actions[column]!r}"
        raise InputError(f"the value for the state {where} is missing, infinite or too large.")

    usable &= ~marked
    q.array[rows] = with_rest_below(values, usable, q.initial)
    if world.has_masks and world.known_masks() is None:
        q.allowed[rows] = usable | ~usable.any(axis=1, keepdims=True)
    run.learner.refresh()
    if len(rows) < len(q) == world.size:
        counts = f"{len(rows):,} of this world's {len(q):,} states"
        notes.append(f"The table has {counts}. The rest start at {q.initial:g}.")
    return rows


def with_rest_below(values: np.ndarray, usable: np.ndarray, initial: float) -> np.ndarray:
    """The usable values, and in place of the others, one that is below all in its row.

    A huge negative number would swamp plots and further training.
    """
    lowest = values.min(axis=1, keepdims=True, where=usable, initial=initial)
    return np.where(usable, values, lowest - np.maximum(1, np.abs(lowest)))
