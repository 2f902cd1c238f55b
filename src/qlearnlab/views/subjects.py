"""What pictures and exports are made of: a run, a table, a solution or a sweep."""

from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.importing.filling import with_rest_below
from qlearnlab.runs.run import Run
from qlearnlab.values.qtable import LearnedTable, QTable

UNLEARNED = "? was never tried"  # For a table's key


def table_of(subject: Any) -> QTable:
    if not isinstance(q := getattr(subject, "q", subject), QTable):
        raise InputError(f"That needs a run, a Q-table or a solution, not {subject!r:.60}.")
    return q


def run_of(subject: Any, wanted: str) -> Run:
    if not isinstance(subject, Run):
        raise InputError(f"{wanted} needs a run, not {subject!r:.60}.")
    return subject


def gamma_of(subject: Any) -> float | None:
    """The discount under which its values were found, if it knows."""
    if isinstance(subject, LearnedTable):
        subject = subject.store
    return getattr(getattr(subject, "settings", subject), "gamma", None)


def visits_of(q: QTable) -> np.ndarray | None:
    """How often each state was acted in. None for a table that was never trained."""
    return q.visits.sum(axis=1) if isinstance(q, LearnedTable) and q.visits.any() else None


def unlearned(q: QTable, rows: Any = slice(None)) -> np.ndarray:
    """In these rows, the allowed actions that were never tried, and were given no value either."""
    values, allowed = q.array[rows], q.allowed[rows]
    if not isinstance(q, LearnedTable):
        return np.zeros(values.shape, bool)
    tried, is_initial = q.visits[rows] > 0, values == q.initial
    is_visited = tried.any(axis=1, keepdims=True)
    if q.initial == 0:  # In a row that was imported, 0 is a value like any other.
        is_initial &= is_visited | (is_initial | ~allowed).all(axis=1, keepdims=True)
    # `ql.fit` puts the actions that its log lacks below the rest.
    is_filler = is_visited & (values == with_rest_below(values, tried, q.initial))
    return allowed & ~tried & (is_initial | is_filler)


def has_learned_choice(q: QTable) -> np.ndarray:
    """For each row, whether its greedy action, and so the state's value, was learned."""
    if not isinstance(q, LearnedTable):
        return np.ones(len(q), bool)
    # Until a reward gets back to a row, its values tie however often they are updated.
    has_moved = (q.allowed & (q.array != q.initial)).any(axis=1)
    return has_moved & ~unlearned(q)[np.arange(len(q)), q.policy()]


def learned_values(q: QTable, rows: Any = slice(None)) -> tuple[np.ndarray, np.ndarray]:
    """These rows, with NaN for each value that was never learned; and their best actions."""
    values, unknown = q.array[rows], unlearned(q, rows)
    return np.where(unknown, np.nan, values), best_actions(values, q.allowed[rows]) & ~unknown


def leading_rows(q: QTable, most: int) -> np.ndarray:
    """The rows to show where not all fit, in order: the most visited, or else the first."""
    if (visits := visits_of(q)) is None:
        return np.arange(min(most, len(q)))
    return np.sort(np.argsort(-visits.astype(np.int64), kind="stable")[:most])


def which_rows(q: QTable, shown: int) -> str:
    if shown == len(q):
        return f"all {len(q):,} states"
    chosen = f"the first {shown:,}" if visits_of(q) is None else f"the {shown:,} most visited"
    return f"{chosen} of {len(q):,} states"


def best_actions(values: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Where each row is highest. A row whose actions are all alike has no best."""
    low = np.where(allowed, values, np.inf).min(axis=1, keepdims=True)
    high = np.where(allowed, values, -np.inf).max(axis=1, keepdims=True)
    return allowed & (values == high) & (high > low)
