"""The best mean return when the step limit counts, by working backwards from the last step."""

import numpy as np

from qlearnlab.analysis.exact.model import Model


def best_within(model: Model, start: np.ndarray, steps: int) -> float:
    values = np.zeros(len(model))
    for _ in range(steps):
        values, later = model.action_values(values, 1.0).max(axis=1), values
        if np.array_equal(values, later):
            break
    return float(start @ values)
