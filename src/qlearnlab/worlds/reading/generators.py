"""Stand-ins for random generators. Inside a branch their draws choose; outside, they are real."""

import functools
import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from qlearnlab.worlds.reading.branches import MOST_BRANCHES, below, choose, current, now, refuse
from qlearnlab.worlds.reading.continuous import EXPONENTIAL, NORMAL, TAIL, UNIFORM, Continuous
from qlearnlab.worlds.reading.refusals import Unreadable

KINDS = (random.Random, np.random.RandomState, np.random.Generator)
SEEDS = "seeds a generator, so its draws are not left to chance"

_Counts = tuple[int, list[float]]  # The lowest, and the chance of each from there


class StandIn:
    def __init__(self, real: Any, seeded_at: str = "") -> None:
        self.real, self.seeded_at = real, seeded_at  # The line that gave it a fixed seed, if any

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # For `isinstance`
        return type(self.real)

    def __deepcopy__(self, memo: Any) -> "StandIn":
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not callable(real := getattr(self.real, name)):
            return object.__getattribute__(self.real, name)
        followed = (_PYTHON if isinstance(self.real, random.Random) else _NUMPY).get(name)

        def draw(*arguments: Any, **keywords: Any) -> Any:
            if now.branch is None:
                return real(*arguments, **keywords)
            if self.seeded_at:
                current().stop(Unreadable(f"{self.seeded_at} {SEEDS}"))
            if followed is None:
                refuse(f"calls {name}(), and that draw cannot be followed")
            return followed(*arguments, **keywords)

        setattr(self, name, draw)
        return draw


def _seed(seed: Any = None, *_: Any) -> None:
    if seed is not None:
        refuse(SEEDS)


def _counts(chance: Callable[[int], float], mean: float, deviation: float, most: float) -> _Counts:
    """The whole numbers from 0 to `most` that count, given the logarithm of each one's chance."""
    low, high = max(0, int(mean - 9 * deviation)), int(min(most, mean + 9 * deviation + 30))
    if high - low > MOST_BRANCHES:
        refuse(f"draws one of more than {MOST_BRANCHES:,} values")
    chances = {count: math.exp(chance(count)) for count in range(low, high + 1)}
    counts = [count for count in chances if chances[count] > TAIL]
    return counts[0], [chances[count] for count in counts]


@functools.lru_cache(1024)
def _poisson_counts(lam: float) -> _Counts:
    def chance(count: int) -> float:
        return count * math.log(lam) - lam - math.lgamma(count + 1)

    return _counts(chance, lam, math.sqrt(lam), math.inf) if lam else (0, [1])


@functools.lru_cache(1024)
def _binomial_counts(n: int, p: float) -> _Counts:
    def chance(k: int) -> float:
        ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
        return ways + k * math.log(p) + (n - k) * math.log1p(-p)

    if p in (0, 1):
        return int(n * p), [1]
    return _counts(chance, n * p, math.sqrt(n * p * (1 - p)), n)


def _poisson(lam: float) -> int:
    lowest, chances = _poisson_counts(float(lam))
    return lowest + choose(chances)


def _binomial(n: int = 1, p: float = 0.5) -> int:
    lowest, chances = _binomial_counts(int(n), float(p))
    return lowest + choose(chances)


def _geometric(p: float) -> int:
    return 1 if p == 1 else math.ceil(Continuous.drawn(EXPONENTIAL) / -math.log1p(-p))


def _normal(mu: float = 0.0, sigma: float = 1.0) -> Any:
    return Continuous.drawn(NORMAL) * sigma + mu


class _Python(random.Random):
    """Python builds `choice`, `randint`, `shuffle` and the rest on these two."""

    def random(self) -> Any:
        return Continuous.drawn(UNIFORM)

    def _randbelow(self, count: int) -> int:
        return below(count)


_INHERITED = ("random", "uniform", "randrange", "randint", "choice", "choices", "shuffle", "sample")
_PYTHON: dict[str, Callable[..., Any]] = {name: getattr(_Python(), name) for name in _INHERITED} | {
    "seed": _seed,
    "getrandbits": lambda k: below(2**k),
    "gauss": _normal,
    "normalvariate": _normal,
    "expovariate": lambda lambd=1.0: Continuous.drawn(EXPONENTIAL) / lambd,
    "binomialvariate": _binomial,
}


def _each(draw: Callable[..., Any], size: Any, *parameters: Any) -> Any:
    """One draw, or an array of them, as NumPy broadcasts its parameters."""
    if size is None and all(type(each) in (int, float) or not np.ndim(each) for each in parameters):
        return draw(*parameters)
    shape = np.broadcast_shapes(*map(np.shape, parameters)) if size is None else size
    places = np.empty(shape)
    columns = (np.broadcast_to(each, places.shape).ravel().tolist() for each in parameters)
    return np.array([draw(*row) for _, *row in zip(places.flat, *columns)]).reshape(places.shape)


def _uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    return _each(lambda low, high: Continuous.drawn(UNIFORM) * (high - low) + low, size, low, high)


def _integers(
    low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
) -> Any:
    low, high = (0, low) if high is None else (low, high)
    drawn = _each(lambda low, high: int(low) + below(int(high - low) + endpoint), size, low, high)
    return drawn if dtype is int else np.asarray(drawn, dtype)[()]


def _choice(a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
    options = np.asarray(a)
    weights = np.ones(len(options) if options.ndim else a) if p is None else np.array(p, float)
    if p is not None and abs(weights.sum() - 1) > 1e-3:
        raise ValueError("probabilities do not sum to 1")

    def draw() -> int:
        place = choose(weights)
        weights[place] *= replace
        return place

    places = _each(draw, size)
    return options[places] if options.ndim else places


def _permutation(x: Any) -> np.ndarray:
    options = np.asarray(x) if np.ndim(x) else np.arange(x)
    return options[_choice(len(options), len(options), replace=False)]


def _shuffle(x: Any) -> None:
    order = _permutation(len(x))
    x[:] = x[order] if isinstance(x, np.ndarray) else [x[place] for place in order]


def _multinomial(n: int, pvals: Any) -> np.ndarray:
    chances = [*pvals[:-1], max(0, 1 - sum(pvals[:-1]))]  # NumPy gives the last one all the rest.
    return np.bincount([choose(chances) for _ in range(n)], minlength=len(pvals))


_NUMPY: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("random", "random_sample"), lambda size=None: _uniform(size=size)),
    "seed": _seed,
    "rand": lambda *shape: _uniform(size=shape or None),
    "uniform": _uniform,
    "integers": _integers,
    "randint": lambda low, high=None, size=None, dtype=int: _integers(low, high, size, dtype),
    "choice": _choice,
    "permutation": _permutation,
    "shuffle": _shuffle,
    "multinomial": _multinomial,
    "poisson": lambda lam=1.0, size=None: _each(_poisson, size, lam),
    "binomial": lambda n, p, size=None: _each(_binomial, size, n, p),
    "geometric": lambda p, size=None: _each(_geometric, size, p),
    "normal": lambda loc=0.0, scale=1.0, size=None: _each(_normal, size, loc, scale),
    "standard_normal": lambda size=None: _each(_normal, size),
    "randn": lambda *shape: _each(_normal, shape or None),
    "exponential": lambda scale=1.0, size=None: _each(
        lambda scale: Continuous.drawn(EXPONENTIAL) * scale, size, scale
    ),
}
