"""A continuous draw, kept as a range of values. Comparing it splits the range into branches."""

import itertools
import math
import operator
from collections.abc import Callable
from numbers import Real
from statistics import NormalDist
from typing import Any, NamedTuple, NoReturn

import numpy as np

from qlearnlab.worlds.reading.branches import MOST_BRANCHES, choose, current, refuse
from qlearnlab.worlds.reading.refusals import this_line
from qlearnlab.worlds.reading.source import is_text_only_shown

TAIL = 1e-15


class Distribution(NamedTuple):
    cdf: Callable[[float], float]
    low: float  # Less than TAIL lies outside these two.
    high: float
    mean: float
    deviation: float


UNIFORM = Distribution(lambda x: x, 0, 1, 0.5, 12**-0.5)
NORMAL = Distribution(NormalDist().cdf, -8, 8, 0, 1)
EXPONENTIAL = Distribution(lambda x: -math.expm1(-x), 0, -math.log(TAIL), 1, 1)


class Draw:
    """One draw, known so far to lie from `low` to `high`."""

    def __init__(self, distribution: Distribution) -> None:
        self.distribution, self.low, self.high = distribution, distribution.low, distribution.high

    def split(self, cuts: list[float]) -> int:
        """Choose one of the ranges that these rising cuts make. Return its number."""
        edges = [self.low, *(min(max(cut, self.low), self.high) for cut in cuts), self.high]
        below = [*map(self.distribution.cdf, edges)]
        part = choose([max(0, high - low) for low, high in itertools.pairwise(below)])
        self.low, self.high = edges[part : part + 2]
        return part

    def moments(self) -> tuple[float, float]:
        """Its mean and its standard deviation."""
        whole = self.distribution
        if whole is UNIFORM:
            return (self.low + self.high) / 2, (self.high - self.low) * whole.deviation
        if (self.low, self.high) != (whole.low, whole.high):
            refuse("clips or compares the noise in a reward")
        return whole.mean, whole.deviation


class Continuous:
    """A number plus some draws, each times a factor."""

    def __init__(self, constant: float, terms: dict[Draw, float]) -> None:
        self.constant, self.terms = constant, terms

    @classmethod
    def drawn(cls, distribution: Distribution) -> "Continuous":
        return cls(0.0, {Draw(distribution): 1.0})

    def moments(self) -> tuple[float, float]:
        parts = [(factor, *draw.moments()) for draw, factor in self.terms.items()]
        mean = self.constant + sum(factor * mean for factor, mean, _ in parts)
        return mean, math.hypot(*(factor * deviation for factor, _, deviation in parts))

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Continuous):
            both = self.terms | other.terms
            terms = {draw: self.terms.get(draw, 0) + other.terms.get(draw, 0) for draw in both}
            return _simplest(self.constant + other.constant, terms)
        if not is_number(other):
            return NotImplemented
        return Continuous(self.constant + float(other), self.terms)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Continuous):
            self._cannot()
        if not is_number(other):
            return NotImplemented
        terms = {draw: factor * float(other) for draw, factor in self.terms.items()}
        return _simplest(self.constant * float(other), terms)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self + -1 * other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __neg__(self) -> Any:
        return self * -1

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other)

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def _compare(self, other: Any, test: Callable[[Any, Any], Any]) -> Any:
        if not isinstance(other, Continuous) and not is_number(other):
            return NotImplemented
        if not isinstance(difference := self - other, Continuous):
            return test(difference, 0)
        draw, factor = difference._only_term()
        is_above = draw.split([-difference.constant / factor])
        return test(factor if is_above else -factor, 0)

    def __lt__(self, other: Any) -> Any:
        return self._compare(other, operator.lt)

    def __le__(self, other: Any) -> Any:
        return self._compare(other, operator.le)

    def __gt__(self, other: Any) -> Any:
        return self._compare(other, operator.gt)

    def __ge__(self, other: Any) -> Any:
        return self._compare(other, operator.ge)

    def __floor__(self) -> int:
        draw, factor = self._only_term()
        low, high = sorted(self.constant + factor * end for end in (draw.low, draw.high))
        if high - low > MOST_BRANCHES:
            refuse(f"draws one of more than {MOST_BRANCHES:,} values")
        wholes = range(math.floor(low), math.floor(high) + 1)
        part = draw.split(sorted((whole - self.constant) / factor for whole in wholes[1:]))
        return wholes[part if factor > 0 else -1 - part]

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __int__(self) -> int:
        whole = math.floor(self)
        return whole + (whole < 0)

    def __round__(self, digits: int | None = None) -> float:
        if digits is None:
            return math.floor(self + 0.5)
        return round(math.floor(self * 10**digits + 0.5) / 10**digits, digits)

    def __float__(self) -> float:
        """This must give a real float. That is safe only if it becomes the reward, untouched."""
        branch, line = current(), this_line()
        value = 1e30 if branch.guess(line) else -1e30 if branch.guess(line) else self.moments()[0]
        branch.floats.append((value, self))
        return value

    def __format__(self, spec: str = "") -> str:
        if not is_text_only_shown():
            self._cannot()
        return "1" if current().guess(this_line()) else "?"

    __repr__ = __format__

    def _only_term(self) -> tuple[Draw, float]:
        if len(self.terms) > 1:
            refuse("compares or rounds a mix of several continuous draws")
        return next(iter(self.terms.items()))

    def _cannot(self, *_: Any) -> NoReturn:
        refuse("does more with a continuous draw than add, scale, round or compare it")

    __pow__ = __rpow__ = __rtruediv__ = __mod__ = __floordiv__ = _cannot


def is_number(value: Any) -> bool:
    return type(value) in (int, float) or isinstance(value, Real | np.bool_)


def _simplest(constant: float, terms: dict[Draw, float]) -> Any:
    terms = {draw: factor for draw, factor in terms.items() if factor}
    return Continuous(constant, terms) if terms else constant
