"""The usual draws of `random` and of NumPy, all from one `Rng`.

They give the same numbers in compiled code as in Python, so the two can be compared step by step.
"""

import math
import random
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled_with_checks, jitable, jitable_with_checks
from qlearnlab.base.rng import Rng
from qlearnlab.base.sequences import (
    as_numbers,
    not_an_array,
    options_in,
    picked,
    repeated,
    shape_of,
)

SEEDING = ("seed", "Random", "default_rng", "RandomState")
OTHER_NAMES = {
    "python": {"normalvariate": "gauss"},
    "numpy": {
        **dict.fromkeys(("random_sample", "sample", "ranf", "rand"), "random"),
        **{"randn": "standard_normal", "randint": "integers"},
    },
}
LARGEST_PART = 500.0  # Of a Poisson mean: exp(-500) is still a float.


@compiled_with_checks
class PythonDraws(NamedTuple):
    rng: Rng

    def random(self) -> float:
        return self.rng.random()

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.rng.random()

    def randint(self, a: int, b: int) -> int:
        return a + below(self.rng, b + 1 - a)

    def randrange(self, start: int, stop: Any = None, step: int = 1) -> int:
        if stop is None:
            return below(self.rng, start)
        return start + step * below(self.rng, len(range(start, stop, step)))

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return mu + sigma * normal(self.rng)

    def expovariate(self, lambd: float = 1.0) -> float:
        return -math.log(1 - self.rng.random()) / lambd

    def choice(self, seq: Any) -> Any:
        return seq[below(self.rng, len(seq))]

    def choices(self, population: Any, weights: Any = None, k: int = 1) -> Any:
        return [population[index_in(self.rng, len(population), weights)] for _ in range(k)]

    def sample(self, population: Any, k: int) -> Any:
        pool = [each for each in population]  # noqa: C416 - Numba's `list` takes no tuple.
        return [pool.pop(below(self.rng, len(pool))) for _ in range(k)]

    def shuffle(self, x: Any) -> None:
        for last in range(len(x) - 1, 0, -1):
            other = below(self.rng, last + 1)
            x[last], x[other] = not_an_array(x[other]), not_an_array(x[last])


@compiled_with_checks
class NumpyDraws(NamedTuple):
    """For `np.random`, `RandomState` and `Generator` alike."""

    rng: Rng
    python: PythonDraws

    def random(self, size: Any = None) -> Any:
        return repeated(uniform, size, (self.rng,))

    def standard_normal(self, size: Any = None) -> Any:
        return repeated(normal, size, (self.rng,))

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        span = as_numbers(high) - as_numbers(low)
        return as_numbers(low) + span * self.random(shape_of(size, span))

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        mean, deviation = as_numbers(loc), as_numbers(scale)
        return mean + deviation * self.standard_normal(shape_of(size, mean + deviation))

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        return np.exp(self.normal(mean, sigma, size))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        return -scale * np.log(1 - self.random(shape_of(size, scale)))

    def integers(
        self, low: int, high: Any = None, size: Any = None, dtype: Any = None, endpoint: int = 0
    ) -> Any:
        if high is None:
            return repeated(below, size, (self.rng, low + endpoint))
        return low + repeated(below, size, (self.rng, high + endpoint - low))

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        options = options_in(a)
        if replace:
            return picked(options, repeated(index_in, size, (self.rng, len(options), p)))
        weights = np.ones(len(options)) if p is None else as_numbers(p) * np.ones(len(options))
        return picked(options, repeated(index_once, size, (self.rng, weights)))

    def shuffle(self, x: Any) -> None:
        self.python.shuffle(x)

    def permutation(self, x: Any) -> Any:
        shuffled = as_numbers(options_in(x)).copy()
        self.python.shuffle(shuffled)
        return shuffled

    def poisson(self, lam: float = 1.0, size: Any = None) -> Any:
        return repeated(poisson, size, (self.rng, not_an_array(lam)))

    def binomial(self, n: int, p: float, size: Any = None) -> Any:
        return repeated(binomial, size, (self.rng, n, not_an_array(p)))


@jitable
def uniform(rng: Rng) -> float:
    return rng.random()


@jitable
def below(rng: Rng, count: int) -> int:
    if not 0 < count <= 2**53:
        raise ValueError("There is nothing to draw from, or too much.")
    return int(rng.random() * count)


@jitable
def normal(rng: Rng) -> float:
    """Marsaglia's polar method, which is quicker than Box and Muller's."""
    while True:
        x, y = 2 * rng.random() - 1, 2 * rng.random() - 1
        square = x * x + y * y
        if 0 < square < 1:
            return x * math.sqrt(-2 * math.log(square) / square)


@jitable_with_checks
def index_in(rng: Rng, count: int, weights: Any) -> int:
    if weights is None:
        return below(rng, count)
    total, lowest = 0.0, 0.0
    for weight in weights:
        total, lowest = total + weight, min(lowest, weight)
    if len(weights) != count or lowest < 0 or not total > 0:
        raise ValueError("There must be a weight for each choice, and none below 0.")
    drawn = rng.random() * total
    for index in range(count - 1):
        drawn -= weights[index]
        if drawn < 0:
            return index
    return count - 1


@jitable_with_checks
def index_once(rng: Rng, weights: np.ndarray) -> int:
    index = index_in(rng, len(weights), weights)
    weights[index] = 0
    return index


@jitable
def poisson(rng: Rng, mean: float) -> int:
    """By inversion. A sum of Poisson counts is one too, so a large mean is taken in parts."""
    if not 0 <= mean < 1e9:
        raise ValueError("The mean of a Poisson draw must be from 0 to 1e9.")
    left, total = float(mean), 0
    while left > 0:
        part, count = min(left, LARGEST_PART), 0
        chance = math.exp(-part)
        drawn = rng.random() - chance
        while drawn > 0 and chance > 0:
            count += 1
            chance *= part / count
            drawn -= chance
        left, total = left - part, total + count
    return total


@jitable
def binomial(rng: Rng, trials: int, chance: float) -> int:
    if trials < 0 or not 0 <= chance <= 1:
        raise ValueError("A binomial draw needs n of at least 0, and p from 0 to 1.")
    successes = 0
    for _ in range(trials):
        successes += int(rng.random() < chance)
    return successes


def kind_of_draws(source: Any) -> str | None:
    """For a generator or a module of draws: "python" or "numpy"."""
    if source is random or isinstance(source, random.Random):
        return "python"
    is_numpys = isinstance(source, np.random.Generator | np.random.RandomState)
    return "numpy" if is_numpys or source is np.random else None


def draw_in(function: Any) -> tuple[str, str] | None:
    """For what `from random import choice` gives: its kind and its name."""
    name = getattr(function, "__name__", None)
    owners = (getattr(function, "__self__", None), random, np.random)
    for owner in owners if callable(function) and isinstance(name, str) else ():
        if (kind := kind_of_draws(owner)) and getattr(owner, str(name), None) == function:
            return kind, str(name)
    return None


def new_draws(rng: Rng) -> dict[str, Any]:
    return {"python": PythonDraws(rng), "numpy": NumpyDraws(rng, PythonDraws(rng))}
