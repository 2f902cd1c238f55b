"""Chance that cannot be followed: the clock, other libraries, or a generator out of reach."""

import copy
import datetime
import random
import sys
from collections.abc import Callable
from types import FrameType, GeneratorType, ModuleType
from typing import Any, TypeVar

import numpy as np

from qlearnlab.worlds.reading.branches import now, refuse
from qlearnlab.worlds.reading.ignored import Number
from qlearnlab.worlds.reading.refusals import Unreadable, is_users_frame, line_at, this_line

# Each has a generator of its own, or talks to something outside the program.
UNFOLLOWED = {"torch", "tensorflow", "keras", "cupy", "ctypes", "socket", "subprocess", "urllib"}
PYTHONS_OWN, NUMPYS_OWN = random._inst, np.random.mtrand._rand
_CALENDARS = (datetime, datetime.datetime, datetime.date)

Result = TypeVar("Result")


class Time(Number):
    """A reading of the clock. It may be logged, in any form."""

    def __getattr__(self, attribute: str) -> Any:
        return super().__getattr__(attribute) if attribute.startswith("__") else self

    def __call__(self, *_: Any, **__: Any) -> "Time":
        return self


def clock(real: Callable[..., Any]) -> Callable[..., Any]:
    def read(*given: Any, **named: Any) -> Any:
        if now.branch and is_users_frame(sys._getframe(1)):
            return Time(f"the clock, which {this_line()} reads")
        return real(*given, **named)

    return read


class Guard:
    """It passes for the real thing, but refuses with this problem if a branch uses it."""

    __slots__ = ("_problem", "_real")

    def __init__(self, real: Any, problem: str = "") -> None:
        self._real, self._problem = real, problem

    def _used(self) -> Any:
        return refuse(self._problem) if now.branch and self._problem else self._real

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._real if name.startswith("__") else self._used(), name)
        return clock(value) if name in ("now", "utcnow", "today") else guard_for(value) or value

    def __call__(self, *given: Any, **named: Any) -> Any:
        return self._used()(*given, **named)

    def __iter__(self) -> Any:
        return iter(self._used())

    def __next__(self) -> Any:
        return next(self._used())

    def __instancecheck__(self, thing: Any) -> bool:
        return isinstance(thing, self._real)

    def __deepcopy__(self, memo: Any) -> "Guard":
        return self


def guard_for(value: Any) -> Guard | None:
    kind = type(value)
    if kind is GeneratorType:
        return Guard(value, f"uses the generator {value.__name__}(), which cannot be rewound")
    if any(value is each for each in _CALENDARS):
        return Guard(value)
    owner = value.__name__ if issubclass(kind, ModuleType) else getattr(value, "__module__", "")
    if (library := str(owner).partition(".")[0]) in UNFOLLOWED:
        return Guard(value, f"uses {library}, which cannot be followed")
    return None


def guarded(real_import: Callable[..., Any]) -> Callable[..., Any]:
    """In place of `__import__`, for a library that is imported inside a method."""

    def load(*given: Any, **named: Any) -> Any:
        module = real_import(*given, **named)
        return (now.branch and is_users_frame(sys._getframe(1)) and guard_for(module)) or module

    return load


class Tripwire:
    """Notices a draw from a real global generator: its twin then falls out of step."""

    def __init__(self) -> None:
        self.python, self.numpy = copy.deepcopy((PYTHONS_OWN, NUMPYS_OWN))

    def watch(self, work: Callable[[], Result]) -> Result:
        """Do the work. If it drew from one, do it again line by line, to say where."""
        result = work()
        if not self._is_tripped():
            return result
        self.python.setstate(PYTHONS_OWN.getstate())
        self.numpy.set_state(NUMPYS_OWN.get_state())
        lines: dict[FrameType, int] = {}

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            if not now.branch or not is_users_frame(frame):
                return None
            if frame in lines and self._is_tripped():
                line = line_at(frame.f_code.co_filename, lines[frame])
                now.branch.stop(Unreadable(f"{line} draws in a way that cannot be followed"))
            lines[frame] = frame.f_lineno
            return trace

        tracer = sys.gettrace()
        sys.settrace(trace)
        try:
            result = work()
        finally:
            sys.settrace(tracer)
        if self._is_tripped():
            raise Unreadable("it draws in a way that cannot be followed")
        return result  # The first draw was another thread's.

    def _is_tripped(self) -> bool:
        real = PYTHONS_OWN.random(), NUMPYS_OWN.random()
        return real != (self.python.random(), self.numpy.random())
