"""Learning curves. A run keeps its history as about 100 blocks, so that thousands of runs fit."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qlearnlab.analysis.statistics import interval
from qlearnlab.base.declared import Choice
from qlearnlab.runs.history import History

OF, BY = Choice(("score", "reward", "length")), Choice(("episodes", "steps"))  # A curve's axes
TOTALS = ("episodes", "steps", "score", "reward")  # What a block holds: sums over its episodes
BLOCK: np.dtype = np.dtype(("<f4", len(TOTALS)))
POINTS, STEP_POINTS = 100, 50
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
        nothing = np.zeros(0)
        return MeanCurve(label, nothing, nothing, nothing, nothing, window or 1)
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


def _running_totals(blocks: bytes) -> dict[str, np.ndarray]:
    sums = np.frombuffer(bytes(BLOCK.itemsize) + blocks, BLOCK).cumsum(axis=0, dtype=float)
    return dict(zip(TOTALS, sums.T))
