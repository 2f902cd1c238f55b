"""Stand-ins for attributes that may not matter, such as a step counter, a total or a log.

Every number and container is ignored at first. Its stand-in takes updates in silence, and raises
`Needed` if its value could change what happens. Then the attribute is kept from there on.
"""

import math
import operator
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from qlearnlab.worlds.reading.branches import current
from qlearnlab.worlds.reading.continuous import Continuous, is_number
from qlearnlab.worlds.reading.refusals import MightFail, Needed
from qlearnlab.worlds.reading.source import is_inside_try, is_text_only_shown

Test = Callable[[Any, Any], Any]


class Ignored:
    def __init__(self, name: str) -> None:
        self._name = name

    def needed(self, *_: Any, **__: Any) -> NoReturn:
        current().stop(Needed(self._name))

    def may_fail(self) -> None:
        if is_inside_try() and current().guess(self._name):
            raise MightFail

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        self.needed()

    def __deepcopy__(self, memo: Any) -> "Ignored":
        return self

    __copy__: Any = lambda self: self

    def __format__(self, spec: str = "") -> str:
        if not is_text_only_shown():
            self.needed()
        return "1" if current().guess(self._name) else "?"

    def __bool__(self) -> bool:
        return current().guess(self._name)

    __repr__ = __format__
    __class__ = property(needed)  # `isinstance` asks for it.
    __hash__ = __eq__ = __ne__ = __int__ = __float__ = __index__ = __iter__ = __contains__ = needed


class Number(Ignored):
    """Arithmetic on it gives another like it. A comparison is answered by a guess."""

    def calculate(self, other: Any = 0, *_: Any) -> "Number":
        if not is_numeric(other):
            self.needed()
        return Number(self._name)

    def divide(self, other: Any, *_: Any) -> "Number":
        self.may_fail()
        return self.calculate(other)

    def compare(self, test: Test, other: Any) -> bool:
        self.calculate(other)
        return current().guess(self._name)

    def __round__(self, digits: int | None = None) -> "Number":
        return self.calculate()


def _comparing(test: Test) -> Callable[[Number, Any], bool]:
    return lambda self, other: self.compare(test, other)


for _name in ("add", "radd", "sub", "rsub", "mul", "rmul", "neg", "abs"):
    setattr(Number, f"__{_name}__", Number.calculate)
for _name in ("truediv", "floordiv", "mod", "pow"):
    setattr(Number, f"__{_name}__", Number.divide)
    setattr(Number, f"__r{_name}__", Number.divide)
for _name in ("lt", "le", "gt", "ge", "eq", "ne"):
    setattr(Number, f"__{_name}__", _comparing(getattr(operator, _name)))


class StepCount(Number):
    """A whole number that moves by the same amount at each step, and may set a step limit.

    It answers as it would on an episode's first step, and notes what it was asked.
    """

    def __init__(self, name: str, value: int, asked: set[tuple[Test, int, float]]) -> None:
        self._name, self.value, self.asked = name, value, asked

    def __add__(self, other: Any) -> Number:
        if type(other) is not int:
            return self.calculate(other)
        return StepCount(self._name, self.value + other, self.asked)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Number:
        return self + -other

    def __bool__(self) -> bool:
        return self.compare(operator.ne, 0)

    def compare(self, test: Test, other: Any) -> bool:
        if is_ignored(other) or not is_number(other):
            return super().compare(test, other)
        self.asked.add((test, self.value, other))
        return bool(test(self.value, other))


def first_change(asked: set[tuple[Test, int, float]], rate: int) -> float:
    """After how many steps one of a counter's answers first changes. It may be infinite."""
    changes = [math.inf]
    for test, value, bound in asked:
        if math.isfinite(crossing := (bound - value) / rate):
            near = (max(1, math.floor(crossing) + more) for more in (0, 1))
            changes += (n for n in near if test(value + n * rate, bound) != test(value, bound))
    return min(changes)


class Log(Ignored):
    """A container that is only written to. If it holds only numbers, it may count things too."""

    def __init__(self, name: str, holds_numbers: bool) -> None:
        self._name, self.holds_numbers = name, holds_numbers

    def __deepcopy__(self, memo: Any = None) -> "Log":
        return Log(self._name, self.holds_numbers)

    copy = __copy__ = __deepcopy__

    def append(self, *_: Any) -> None:
        self.holds_numbers = False  # Or rather, that is no longer known.

    def extend(self, items: Any = (), **_: Any) -> None:
        if not is_ignored(items):
            self.append(*items)  # Making the items may change something else.
        self.append()

    add = appendleft = insert = discard = clear = append
    update = extend

    def __iadd__(self, other: Any) -> "Log":
        self.append()
        return self

    __add__ = __ior__ = __iadd__

    def __setitem__(self, key: Any, value: Any) -> None:
        self.may_fail()
        self.holds_numbers &= is_quantity(value)

    def __getitem__(self, key: Any) -> Number:
        if not self.holds_numbers or type(key) is slice:
            self.needed()
        self.may_fail()
        return Number(self._name)

    def get(self, key: Any, default: Any = None) -> Number:
        if not self.holds_numbers or not is_quantity(default):
            self.needed()
        return Number(self._name)

    __len__ = Ignored.needed


class Tally(Log):
    """An array of numbers. One index for each dimension gives a number."""

    def __init__(self, name: str, dimensions: int) -> None:
        self._name, self.holds_numbers, self.dimensions = name, True, dimensions

    def __deepcopy__(self, memo: Any = None) -> "Tally":
        return Tally(self._name, self.dimensions)

    copy = __copy__ = __deepcopy__

    def __getitem__(self, key: Any) -> Number:
        parts = key if type(key) is tuple else (key,)
        if len(parts) != self.dimensions or not all(map(is_numeric, parts)):
            self.needed()
        return super().__getitem__(key)

    __add__ = Ignored.needed


def is_ignored(value: Any) -> bool:
    return issubclass(type(value), Ignored)


def is_numeric(value: Any) -> bool:
    if is_ignored(value):
        return issubclass(type(value), Number)
    return type(value) is Continuous or is_number(value)


def is_quantity(value: Any) -> bool:
    """A plain number. True and the members of an IntEnum are not, since `is` tells them apart."""
    return issubclass(type(value), Number | Continuous | np.number) or type(value) in (int, float)


def stand_in(name: str, value: Any) -> Any:
    """What replaces this value of an ignored attribute. A value of any other kind stays."""
    kind = type(value)
    if issubclass(kind, Log):
        ignored = value.copy()
        ignored._name = name
        return ignored
    if is_quantity(value):
        return Number(name)
    if kind is np.ndarray and value.dtype.kind in "iuf":
        return Tally(name, value.ndim)
    if kind in (list, set, deque, dict, Counter, defaultdict):
        default = value.default_factory if kind is defaultdict else int
        parts = value.values() if isinstance(value, dict) else value
        return Log(name, default in (int, float) and all(map(is_quantity, parts)))
    return value
