"""What an environment reaches outside itself: generators, the clock, globals and class attributes.

While it is being read, stand-ins take the place of some of these. Other threads get the real ones.
"""

import builtins
import contextlib
import itertools
import os
import random
import sys
import threading
import time
from collections.abc import Callable, Container, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from gymnasium.utils import seeding

from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.worlds.reading.branches import now, refuse
from qlearnlab.worlds.reading.fingerprints import SHARED, reachable
from qlearnlab.worlds.reading.generators import KINDS, StandIn
from qlearnlab.worlds.reading.ignored import Number
from qlearnlab.worlds.reading.refusals import is_users, this_line

CLOCKS = ("time", "time_ns", "monotonic", "perf_counter", "process_time")
_one_at_a_time = threading.RLock()
_default_rng, _RandomState, _Random = np.random.default_rng, np.random.RandomState, random.Random
_NUMPYS_OWN = np.random.mtrand._rand


class Variable(NamedTuple):
    """A global, a class's attribute, or a variable that a function closes over."""

    name: str
    holder: Any
    attribute: str

    @property
    def value(self) -> Any:
        if type(self.holder) is dict:
            return self.holder.get(self.attribute)
        if isinstance(self.holder, type):
            return vars(self.holder).get(self.attribute)
        with contextlib.suppress(ValueError):  # A closure's variable may not be set yet.
            return getattr(self.holder, self.attribute)
        return None

    def set(self, value: Any) -> None:
        if type(self.holder) is dict:
            self.holder[self.attribute] = value
        else:
            setattr(self.holder, self.attribute, value)


class Surroundings:
    """`parts` holds the ids of the environment and of the objects that belong to it."""

    def __init__(self, env: Any, parts: Container[int]) -> None:
        self.variables = list(_variables(env, parts))
        self.parts, self.seeds = parts, itertools.count()
        self.stand_ins: dict[int, Any] = {}  # By the id of the real thing
        self.undo = contextlib.ExitStack()

    def __enter__(self) -> "Surroundings":
        with contextlib.ExitStack() as self.undo:
            self.undo.enter_context(_one_at_a_time)
            self.undo.enter_context(IsolatedRandom(0))
            self.undo.callback(setattr, now, "is_reading", False)
            now.is_reading = True
            for module, name, stand_in in list(self._in_libraries()):
                self.stand_ins[id(getattr(module, name))] = stand_in
                self._replace(Variable(name, module, name), stand_in)
            for variable in self.variables + self._in_shared_objects():
                if (stand_in := self.stand_in_for(variable.value)) is not None:
                    self._replace(variable, stand_in)
            self.undo = self.undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.undo.close()

    def stand_in_for(self, value: Any) -> Any:
        """For a generator, one of its methods, or a function that is replaced. Otherwise None."""
        if id(value) in self.stand_ins:
            return self.stand_ins[id(value)]
        if issubclass(type(value), KINDS):
            # It is seeded, so that reading never depends on luck. The user's own is left as it was.
            kind = next(place for place, kind in enumerate(KINDS) if isinstance(value, kind))
            return StandIn((_Random, _RandomState, _default_rng)[kind](next(self.seeds)))
        if callable(value) and issubclass(type(owner := getattr(value, "__self__", 0)), KINDS):
            return getattr(self.stand_in_for(owner), value.__name__)
        return None

    def _replace(self, variable: Variable, stand_in: Any) -> None:
        self.undo.callback(variable.set, variable.value)
        variable.set(stand_in)

    def _in_shared_objects(self) -> list[Variable]:
        found = reachable((each.value for each in self.variables), self.parts).values()
        objects = (each for each in found if not isinstance(each, SHARED))
        holders = [vars(each) for each in objects if hasattr(each, "__dict__")]
        return [Variable(name, holder, name) for holder in holders for name in holder]

    def _in_libraries(self) -> Iterator[tuple[Any, str, Any]]:
        for module, real in ((random, random._inst), (np.random, _NUMPYS_OWN)):
            generator = StandIn(real)
            for name in module.__all__:
                if hasattr(real, name):
                    yield module, name, getattr(generator, name)
        for module, name in ((np.random, "default_rng"), (np.random, "RandomState")):
            yield module, name, self._maker(getattr(module, name))
        yield random, "Random", self._maker(random.Random)
        yield seeding, "np_random", _while_reading(seeding.np_random, self._gymnasiums)
        for module, name in ((os, "urandom"), (random, "_urandom")):
            yield module, name, _for_a_branch(getattr(module, name), _from_the_system)
        for name in CLOCKS:
            yield time, name, _clock(getattr(time, name))
        yield time, "sleep", _while_reading(time.sleep, lambda seconds: None)
        yield builtins, "print", _while_reading(print, lambda *_, **__: None)

    def _maker(self, real: Any) -> Any:
        """In place of something that makes generators. A fixed seed leaves nothing to chance."""

        def make(seed: Any = None) -> Any:
            if seed is None or type(seed) is StandIn:
                return StandIn(real(next(self.seeds)))
            return StandIn(real(seed), this_line() if now.branch else "")

        call = _while_reading(real, make)
        if not isinstance(real, type):
            return call

        class Maker(type):  # `isinstance` must still work, in every thread.
            def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
                return call(*arguments, **keywords)

            def __instancecheck__(cls, thing: Any) -> bool:
                return isinstance(thing, real)

        return Maker(real.__name__, (real,), {})

    def _gymnasiums(self, seed: Any = None) -> tuple[Any, int]:
        return self._maker(_default_rng)(seed), seed or 0


def _while_reading(real: Callable[..., Any], instead: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *given, **named: (instead if now.is_reading else real)(*given, **named)


def _for_a_branch(real: Callable[..., Any], instead: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *given: (instead if now.branch else real)(*given)


def _from_the_system(size: int) -> bytes:
    refuse("takes its chance from the operating system")


def _clock(real: Callable[[], float]) -> Callable[[], Any]:
    def read() -> Any:
        is_asked = now.branch and is_users(sys._getframe(1).f_globals.get("__name__"))
        return Number(f"the clock, which {this_line()} reads") if is_asked else real()

    return read


def _variables(env: Any, parts: Container[int]) -> Iterator[Variable]:
    """All that the environment's code names, and all that the code so named does."""
    waiting, done = list(reachable([env]).values()), set[int]()
    while waiting:
        thing = waiting.pop()
        if id(thing) not in done:
            done.add(id(thing))
            if isinstance(thing, type):
                waiting += thing.__bases__
            elif isinstance(thing, property | staticmethod | classmethod):
                waiting.append(thing.fget if isinstance(thing, property) else thing.__func__)
            elif not isinstance(thing, SHARED):
                waiting += [type(thing), getattr(thing, "__dict__", {}).get("__wrapped__")]
            for variable in _named_by(thing):
                waiting += reachable([variable.value], parts).values()
                yield variable


def _named_by(thing: Any) -> Iterator[Variable]:
    module = getattr(thing, "__module__", "") if isinstance(thing, type | FunctionType) else ""
    if isinstance(thing, FunctionType):
        module = str(thing.__globals__.get("__name__"))
    if not module or not is_users(module) or module.startswith("gymnasium."):
        return
    if isinstance(thing, type):
        for name, value in list(vars(thing).items()):
            if not name.startswith(("__", "_abc_")) or isinstance(value, FunctionType):
                yield Variable(f"{thing.__name__}.{name}", thing, name)
        return
    names = _names_in(thing.__code__)
    for name in sorted(names):  # Some may be made later.
        value = thing.__globals__.get(name)
        yield Variable(name, thing.__globals__, name)
        if isinstance(value, ModuleType) and is_users(value.__name__):
            inner = sorted(names & vars(value).keys())
            yield from (Variable(f"{name}.{each}", vars(value), each) for each in inner)
    for name, cell in zip(thing.__code__.co_freevars, thing.__closure__ or ()):
        yield Variable(name, cell, "cell_contents")
    yield Variable(f"a default argument of {thing.__name__}", thing, "__defaults__")


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
