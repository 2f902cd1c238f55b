"""Learning curves. A run keeps its history as about 100 blocks, so that thousands of runs fit."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qlearnlab.analysis.statistics import interval
from qlearnlab.base.declared import Choice
from qlearnlab.errors import InputError
from qlearnlab.runs.history import History

OF, BY = Choice(("score", "reward", "length")), Choice(("episodes", "steps"))  # A curve's axes
TOTALS = ("episodes", "steps", "score", "reward")  # What a block holds: sums over its episodes
BLOCK: np.dtype = np.dtype(("<f4", len(TOTALS)))
POINTS, STEP_POINTS, MOST_MEASURED = 100, 50, 10_001
_STEP_SHARES = np.arange(STEP_POINTS) / STEP_POINTS
_LARGEST = float(np.finfo(np.float32).max)


class MeanCurve(NamedTuple):
    """One configuration's mean over seeds while it trains, with the 95% band."""

    label: str
    x: np.ndarray  # Each point is a mean over the `window` episodes or steps that end here.
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    window: int


class Series(NamedTuple):
    """One run's curve of a measure, at the episodes `first`, `first + every` and so on."""

    first: int
    every: int
    values: bytes  # Of float32


def series_of(values: np.ndarray, first: int, every: int) -> Series:
    if len(values) > MOST_MEASURED:
        raise InputError(
            f"A sweep's curve may have {MOST_MEASURED:,} points, and this has {len(values):,}. "
            "Give a higher measure_every."
        )
    values = np.where(np.abs(values) <= _LARGEST, values, np.nan)
    return Series(first, every, values.astype("<f4").tobytes())


def measured_curve(label: str, runs: Sequence[Series]) -> MeanCurve:
    """It ends where the shortest run does, and has a gap where any run gave no number."""
    each = [np.frombuffer(run.values, "<f4") for run in runs]
    if not (points := min(map(len, each), default=0)):
        return _no_curve(label, 1)
    values = np.array([run[:points] for run in each], float)
    x = runs[0].first + runs[0].every * np.arange(points)
    return MeanCurve(label, x, values.mean(axis=0), *interval(values), 1)


def blocks_of(history: History) -> bytes:
    """Cut at round numbers of episodes. Early episodes may be long, so cut by steps too."""
    episodes, lengths = len(history), history.lengths
    if episodes == 0:
        return b""
    steps = lengths.cumsum()
    cuts = np.zeros(episodes, bool)
    cuts[:: round_window(episodes)] = True
    cuts[steps.searchsorted(steps[-1] * _STEP_SHARES)] = True
    columns = np.array([np.ones(episodes), lengths, history.scores, history.rewards])
    sums = np.add.reduceat(columns, cuts.nonzero()[0], axis=1)
    return sums.T.clip(-_LARGEST, _LARGEST).astype(BLOCK.base).tobytes()


def curve(label: str, runs: Sequence[bytes], by: str, of: str, window: int | None) -> MeanCurve:
    """It ends where the shortest run does: the seeds that last longer are not a fair sample."""
    totals = [_running_totals(blocks) for blocks in runs if blocks]
    ends = [int(each[by][-1]) for each in totals]
    if not min(ends, default=0):
        return _no_curve(label, window or 1)
    end = min(ends)
    window = min(end, max(window or round_window(end, STEP_POINTS), round_window(end)))
    edges = np.arange(0, end + 1, window)

    def gained(each: dict[str, np.ndarray], total: str) -> np.ndarray:
        return np.diff(np.interp(edges, each[by], each[total]))

    total = "steps" if of == "length" else of
    means = np.array([gained(each, total) / gained(each, "episodes") for each in totals])
    return MeanCurve(label, edges[1:], means.mean(axis=0), *interval(means), window)


def round_window(length: int, points: int = POINTS) -> int:
    """The least of 1, 2, 5, 10, 20, 25, 50, 100, 200... that gives no more than `points`."""
    ladder = (int(step * 10**power) for power in itertools.count() for step in (1, 2, 2.5, 5))
    return next(window for window in ladder if window * points >= length)


def _no_curve(label: str, window: int) -> MeanCurve:
    nothing = np.zeros(0)
    return MeanCurve(label, nothing, nothing, nothing, nothing, window)


def _running_totals(blocks: bytes) -> dict[str, np.ndarray]:
    sums = np.frombuffer(bytes(BLOCK.itemsize) + blocks, BLOCK).cumsum(axis=0, dtype=float)
    return dict(zip(TOTALS, sums.T))
