"""Tidy CSV: one row for each episode or run, and one column for each fact about it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from qlearnlab.analysis.sweeps.design import spelled
from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.errors import InputError
from qlearnlab.runs.spelling import spell
from qlearnlab.views.subjects import run_of

CHUNK = 50_000  # Rows turned into Python's objects at a time


def write_history(subject: Any, file: BinaryIO) -> None:
    history = run_of(subject, "A history").history
    names = {name: as_text(name) for name in history.ending_names.values()}
    columns = {
        "episode": range(1, len(history) + 1),
        "total_steps": listed(np.cumsum(history.lengths)),
        "length": listed(history.lengths),
        "reward": listed(history.rewards),
        "score": listed(history.scores),
        "epsilon": listed(history.epsilons),
        "ending": map(names.get, history.endings),
    }
    write_rows(file, list(columns), zip(*columns.values()))


def write_runs(sweep: Sweep, file: BinaryIO) -> None:
    if not sweep.rows:
        raise InputError("No run of this sweep has ended yet.")
    write_rows(
        file, list(map(as_text, sweep.rows[0])), (map(_cell, row.values()) for row in sweep.rows)
    )


def write_curves(sweep: Sweep, file: BinaryIO) -> None:
    """The mean score while exploring, with its 95% interval."""
    rows = (
        [as_text(curve.label), *map(_cell, configuration.values()), *map(_cell, point)]
        for configuration, curve in zip(sweep.configurations, sweep.curves())
        for point in zip(*map(listed, (curve.x, curve.mean, curve.low, curve.high)))
    )
    write_rows(
        file, ["configuration", *map(as_text, sweep.grid), "episode", "mean", "low", "high"], rows
    )


def write_rows(file: BinaryIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(rows)
    text.detach()  # The file is its caller's to close.


def listed(array: np.ndarray) -> Iterator[Any]:
    for first in range(0, len(array), CHUNK):
        yield from array[first : first + CHUNK].tolist()


def as_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula, or could not hold, is put in quotes."""
    is_safe = text.isprintable() and not text.lstrip().startswith(("=", "+", "-", "@"))
    return text if is_safe else spell(text)


def _cell(value: Any) -> Any:
    if isinstance(value, str | list | dict):
        return as_text(spelled(value))
    return None if value != value else value  # NaN is left blank.
