"""The best mean return when the step limit counts, and nothing is discounted."""

import numpy as np

from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.optimum import optimum

STEP_OVERHEAD = 5000  # NumPy takes as long to start a step as to read this many outcomes.


def best_within(model: Model, start: np.ndarray, steps: int, effort: float) -> float | None:
    """Work backwards from the last step. None if that reads more than `effort` outcomes."""
    if (best := _without_limit(model, start, steps)) is not None:
        return best
    distance = model.forwards.distances(start > 0)
    rows = np.flatnonzero(distance < np.inf)
    if min(steps, distance[rows].max()) * len(rows) * model.outcomes / len(model) > effort:
        return None
    model, start = model.renumbered(rows), start[rows]
    values, cost = np.zeros(len(model)), model.outcomes + STEP_OVERHEAD
    for steps_left in reversed(range(steps)):
        effort -= cost
        if effort < 0:
            return None
        values, later = model.action_values(values, 1.0).max(axis=1), values
        # No later step can change a value by more than this one did.
        change = np.abs(values - later).max()
        if change * steps_left <= model.accuracy or change <= 1e-15 * np.abs(values).max():
            break
    return float(start @ values)


def _without_limit(model: Model, start: np.ndarray, steps: int) -> float | None:
    """V* at gamma 1, where the limit plainly makes no difference, as on most maps.

    That is so if the best route fits within it, and playing until the limit would earn no more.
    """
    best_step = model.reward.max(where=~model.ends, initial=-np.inf)
    if not model.is_certain or best_step > 0:
        return None
    values, policy = optimum(model, 1.0)
    chain, starts = model.following(policy), start > 0
    length = 1 + chain.backwards.distances(chain.ends[:, 0])[starts].max()
    if length <= steps and values[starts].min() >= best_step * steps:
        return float(start[starts] @ values[starts])
    return None
