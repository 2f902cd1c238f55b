"""What an environment reaches outside itself: generators, the clock, globals and class attributes.

While it is being read, stand-ins take the place of some of these. Other threads get the real ones.
"""

import builtins
import contextlib
import itertools
import logging
import os
import random
import sys
import threading
import time
import timeit
from collections.abc import Callable, Container, Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from gymnasium.utils import seeding

from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.base.scripts import codes_in
from qlearnlab.worlds.reading.branches import now, refuse
from qlearnlab.worlds.reading.elsewhere import NUMPYS_OWN, PYTHONS_OWN, clock, guard_for, guarded
from qlearnlab.worlds.reading.fingerprints import SHARED, reachable
from qlearnlab.worlds.reading.generators import KINDS, StandIn
from qlearnlab.worlds.reading.refusals import is_users, this_line
from qlearnlab.worlds.reading.source import asked_by_identity

TIMERS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
CALENDARS = ("localtime", "gmtime", "ctime", "asctime", "strftime")
CLOCKS = (*TIMERS, *(f"{name}_ns" for name in TIMERS), *CALENDARS)
ALIASES = {"sample": "random_sample", "ranf": "random_sample"}  # In `np.random`
_one_at_a_time = threading.RLock()
_default_rng, _RandomState, _Random = np.random.default_rng, np.random.RandomState, random.Random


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
        functions = (each.value for each in self.variables if type(each.value) is FunctionType)
        codes = {code for each in functions if _is_rules(each) for code in codes_in(each.__code__)}
        # No stand-in can take the place of an attribute with one of these names.
        self.identities = {name for code in codes for name in asked_by_identity(code)}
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
        if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
            return value.py_func  # Compiled, it would draw from Numba's own generator.
        return guard_for(value)

    def _replace(self, variable: Variable, stand_in: Any) -> None:
        self.undo.callback(variable.set, variable.value)
        variable.set(stand_in)

    def _in_shared_objects(self) -> list[Variable]:
        found = reachable((each.value for each in self.variables), self.parts).values()
        objects = (each for each in found if not isinstance(each, SHARED))
        holders = [vars(each) for each in objects if hasattr(each, "__dict__")]
        return [Variable(name, holder, name) for holder in holders for name in holder]

    def _in_libraries(self) -> Iterator[tuple[Any, str, Any]]:
        for module, real in ((random, PYTHONS_OWN), (np.random, NUMPYS_OWN)):
            generator = StandIn(real)
            for name in module.__all__:
                if hasattr(
                    real, method := ALIASES.get(name, name) if module is np.random else name
                ):
                    yield module, name, getattr(generator, method)
        for module, name in ((np.random, "default_rng"), (np.random, "RandomState")):
            yield module, name, self._maker(getattr(module, name))
        yield random, "Random", self._maker(random.Random)
        yield seeding, "np_random", _while_reading(seeding.np_random, self._gymnasiums)
        if "scipy.stats" in sys.modules:
            base = sys.modules["scipy.stats._distn_infrastructure"].rv_generic
            yield base, "rvs", _drawing_from(StandIn(_RandomState(next(self.seeds))), base.rvs)
        for module, name in ((os, "urandom"), (random, "_urandom"), (os, "getrandom")):
            if source := getattr(module, name, None):
                yield module, name, _refusing(source, "takes its chance from the operating system")
        yield builtins, "__import__", guarded(__import__)
        yield builtins, "input", _refusing(input, "asks for input")
        for module, name in (*((time, name) for name in CLOCKS), (timeit, "default_timer")):
            yield module, name, clock(getattr(module, name))
        yield time, "sleep", _while_reading(time.sleep, lambda seconds: None)
        yield logging.Logger, "_log", _while_reading(logging.Logger._log, lambda *_, **__: None)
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


def _refusing(real: Callable[..., Any], problem: str) -> Callable[..., Any]:
    return lambda *given, **named: refuse(problem) if now.branch else real(*given, **named)


def _drawing_from(generator: StandIn, rvs: Callable[..., Any]) -> Callable[..., Any]:
    """SciPy's distributions hold on to NumPy's real generator, unless they are given another."""

    def draw(*given: Any, random_state: Any = None, **named: Any) -> Any:
        is_ours = random_state is None and now.is_reading
        return rvs(*given, random_state=generator if is_ours else random_state, **named)

    return draw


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


def _is_rules(thing: Any) -> bool:
    """Whether it is a class or function that may hold the environment's own rules."""
    module = getattr(thing, "__module__", "") if isinstance(thing, type) else ""
    if isinstance(thing, FunctionType):
        module = str(thing.__globals__.get("__name__"))
    return bool(module) and is_users(module) and not module.startswith("gymnasium.")


def _named_by(thing: Any) -> Iterator[Variable]:
    if not _is_rules(thing):
        return
    if isinstance(thing, type):
        for name, value in list(vars(thing).items()):
            if not name.startswith(("__", "_abc_")) or isinstance(value, FunctionType):
                yield Variable(f"{thing.__name__}.{name}", thing, name)
        return
    names = {name for code in codes_in(thing.__code__) for name in code.co_names}
    for name in sorted(names):  # Some may be made later.
        value = thing.__globals__.get(name)
        yield Variable(name, thing.__globals__, name)
        if isinstance(value, ModuleType) and is_users(value.__name__):
            inner = sorted(names & vars(value).keys())
            yield from (Variable(f"{name}.{each}", vars(value), each) for each in inner)
    for name, cell in zip(thing.__code__.co_freevars, thing.__closure__ or ()):
        yield Variable(name, cell, "cell_contents")
    yield Variable(f"a default argument of {thing.__name__}", thing, "__defaults__")
    yield from (Variable(f"{thing.__name__}.{name}", vars(thing), name) for name in vars(thing))
