"""What pictures and exports are made of: a run, a table, a solution or a sweep."""

from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run
from qlearnlab.values.qtable import LearnedTable, QTable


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
