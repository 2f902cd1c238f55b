"""Adam (Kingma and Ba, 2015): gradient descent with a step size for each parameter."""

from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8
# An idle parameter's averages decay for ever, and processors are slow with the tiniest floats.
NEGLIGIBLE = np.float32(1e-30)


@compiled
class Adam(NamedTuple):
    means: np.ndarray  # Running averages of each parameter's gradient...
    squares: np.ndarray  # ...and of its square
    updates: np.ndarray  # [how many so far]

    def step(self, parameters: np.ndarray, gradient: np.ndarray, alpha: float) -> None:
        self.updates[0] += 1
        # The averages start at 0, so early ones are too small by these known factors.
        rate = np.float32(alpha / (1 - BETA_1 ** float(self.updates[0])))
        boost = np.float32(1 / (1 - BETA_2 ** float(self.updates[0])))
        for index in range(len(parameters)):
            slope, mean, square = gradient[index], self.means[index], self.squares[index]
            mean += np.float32(1 - BETA_1) * (slope - mean)
            square += np.float32(1 - BETA_2) * (slope * slope - square)
            parameters[index] -= rate * mean / (np.sqrt(boost * square) + np.float32(EPSILON))
            self.means[index] = mean if abs(mean) > NEGLIGIBLE else np.float32(0)
            self.squares[index] = max(square, NEGLIGIBLE)


def new_adam(parameters: np.ndarray) -> Adam:
    return Adam(np.zeros_like(parameters), np.zeros_like(parameters), np.zeros(1, np.int64))
