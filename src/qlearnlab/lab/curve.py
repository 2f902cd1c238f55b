"""A learning curve of a few hundred points, kept up to date however long the history grows."""

from typing import Any

import numpy as np

from qlearnlab.runs.history import History

MOST_POINTS = 400
SMOOTHED_SHARE, SMOOTHED_EPISODES = 0.1, 100  # The trend is a mean over the less of these.


class LiveCurve:
    def __init__(self) -> None:
        self.means, self.width = np.zeros(0), 1  # Each point is the mean of `width` episodes.

    def points(self, history: History) -> dict[str, Any]:
        self._catch_up(history.scores)
        count = len(self.means)
        ends, totals = np.arange(1, count + 1), np.cumsum([0, *self.means])
        smoothed = min(SMOOTHED_SHARE * count, SMOOTHED_EPISODES / self.width)
        starts = np.maximum(0, ends - max(4, int(smoothed)))
        trend = (totals[ends] - totals[starts]) / (ends - starts)
        return {"episodes": ends * self.width, "scores": self.means, "trend": trend}

    def _catch_up(self, scores: np.ndarray) -> None:
        while len(scores) > MOST_POINTS * self.width:
            self.means, self.width = _means(self.means, 2), 2 * self.width
        news = scores[len(self.means) * self.width :]
        self.means = np.concatenate([self.means, _means(news, self.width)])


def _means(values: np.ndarray, width: int) -> np.ndarray:
    return values[: len(values) // width * width].reshape(-1, width).mean(axis=1)
