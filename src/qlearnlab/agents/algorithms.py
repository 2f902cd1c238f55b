"""The algorithms by name, and the settings that each declares."""

import contextlib
import functools
import inspect
import itertools
import typing
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.double_q import DoubleQ
from qlearnlab.agents.dqn import DQN
from qlearnlab.agents.dyna_q import DynaQ
from qlearnlab.agents.dyna_q_plus import DynaQPlus
from qlearnlab.agents.expected_sarsa import ExpectedSarsa
from qlearnlab.agents.monte_carlo import MonteCarlo
from qlearnlab.agents.n_step_sarsa import NStepSarsa
from qlearnlab.agents.q_lambda import QLambda
from qlearnlab.agents.q_learning import QLearning
from qlearnlab.agents.sarsa import Sarsa
from qlearnlab.base.declared import Choice, Declared, Kind, Real, Switch, Text, Whole
from qlearnlab.errors import InputError

ALGORITHMS: dict[str, type[Agent]] = {
    "q-learning": QLearning,
    "sarsa": Sarsa,
    "expected-sarsa": ExpectedSarsa,
    "double-q": DoubleQ,
    "q-lambda": QLambda,
    "dyna-q": DynaQ,
    "dyna-q-plus": DynaQPlus,
    "n-step-sarsa": NStepSarsa,
    "monte-carlo": MonteCarlo,
    "dqn": DQN,
}
_FAMILIES = {"dyna-q-plus": "dyna-q"}
_NAMES = {cls: name for name, cls in ALGORITHMS.items()}
_KINDS: dict[type, Kind] = {bool: Switch(), int: Whole(-(2**62), 2**62), float: Real(), str: Text()}
_METHODS = ("learn", "choose", "setup", "start_episode", "end_episode")


class Algorithm(str):
    """An algorithm's name, which also knows its class."""

    agent: type[Agent]

    def __new__(cls, agent: type[Agent]) -> "Algorithm":
        algorithm = super().__new__(cls, _NAMES.get(agent, agent.__name__))
        algorithm.agent = agent
        return algorithm

    def __reduce__(self) -> tuple[Any, ...]:
        return Algorithm, (self.agent,)

    def __repr__(self) -> str:
        """As one gives it in Python: ours in quotes, and the user's as its class."""
        return super().__repr__() if self.is_built_in else str(self)

    @property
    def is_built_in(self) -> bool:
        return self.agent in _NAMES

    @property
    def is_missing(self) -> bool:
        """Whether it is the user's, and the run was opened without it."""
        return "is_missing" in vars(self.agent)

    @property
    def family(self) -> str:
        """The built-in algorithm that it is, extends or resembles. It gets that one's defaults."""
        name = next((_NAMES[each] for each in self.agent.__mro__ if each in _NAMES), "q-learning")
        return _FAMILIES.get(name, name)

    @functools.cached_property
    def declared(self) -> dict[str, Declared]:
        """Its class attributes that have a type and a value."""
        found = {}
        for cls in reversed(self.agent.__mro__[: self.agent.__mro__.index(Agent)]):
            for name, hint in inspect.get_annotations(cls).items():
                if name in vars(cls) and (
                    declared := _declared(_resolved(hint, cls), vars(cls)[name])
                ):
                    found[name] = declared
        return {name: each for name, each in found.items() if not name.startswith("_")}

    def set_by_user(self, names: Collection[str]) -> dict[str, Any]:
        """The values that the user's own classes give to any of these settings."""
        classes = itertools.takewhile(lambda cls: cls not in (*_NAMES, Agent), self.agent.__mro__)
        return {
            name: getattr(self.agent, name)
            for cls in classes
            for name in vars(cls)
            if name in names
        }

    @property
    def usual(self) -> dict[str, Any]:
        """The values that its class gives to those."""
        return {name: getattr(self.agent, name) for name in self.declared}


BUILT_IN = {name: Algorithm(agent) for name, agent in ALGORITHMS.items()}


class AlgorithmChoice(Choice):
    """One of our names, or a subclass of `Agent`."""

    def check(self, name: str, value: Any) -> Algorithm:
        if isinstance(value, Algorithm):
            return value
        if isinstance(value, Agent):
            raise InputError(f"Give the algorithm's class, {type(value).__name__}, with no ().")
        if isinstance(value, str) and ".py:" not in value:
            return BUILT_IN[super().check(name, value)]
        if not (isinstance(value, type) and issubclass(value, Agent)):
            raise InputError(
                f"{name} must be one of {', '.join(self.names)}, or a subclass of ql.Agent. "
                f"{getattr(value, '__name__', value)!r:.60} is neither."
            )
        _check_methods(value)
        return Algorithm(value)


def stand_in(name: str, family: str, usual: Mapping[str, Any]) -> Algorithm:
    """For a user's algorithm that a file names: it has its settings, and none of its code."""
    for setting in usual:
        if not setting.isidentifier() or setting.startswith("_") or hasattr(Agent, setting):
            raise ValueError(f"{setting!r} is no name for a setting")
    usual = {key: tuple(each) if isinstance(each, list) else each for key, each in usual.items()}
    hints = {key: Annotated[Any, Kind()] for key in usual}
    members = usual | {"__annotations__": hints, "is_missing": True, "__module__": "missing"}
    return Algorithm(type(name, (ALGORITHMS[family],), members))


def _check_methods(cls: type[Agent]) -> None:
    if cls.learn is Agent.learn:
        raise InputError(
            f"{cls.__name__} needs a method learn(self, state, action, reward, next_state, "
            "terminated)."
        )
    if cls.__init__ is not Agent.__init__:
        raise InputError(
            f"Rename {cls.__name__}.__init__ to setup(self). Settings go in the class itself, as "
            "in `boost: float = 1.0`."
        )
    for name in _METHODS:
        wanted = list(inspect.signature(getattr(Agent, name)).parameters)
        try:
            inspect.signature(getattr(cls, name)).bind(*wanted)
        except TypeError:
            raise InputError(f"{cls.__name__}.{name} must take ({', '.join(wanted)}).") from None


def _resolved(hint: Any, cls: type) -> Any:
    """With `from __future__ import annotations`, a type is only text."""
    if isinstance(hint, str):
        methods = (each for each in vars(cls).values() if inspect.isfunction(each))
        names = vars(typing) | getattr(next(methods, None), "__globals__", {})
        with contextlib.suppress(Exception):
            return eval(hint, names)
    return hint


def _declared(hint: Any, usual: Any) -> Declared | None:
    hint, *notes = typing.get_args(hint) if typing.get_origin(hint) is Annotated else (hint,)
    if typing.get_origin(hint) is typing.ClassVar:
        return None
    kind: Any = Choice(typing.get_args(hint)) if typing.get_origin(hint) is Literal else None
    kind = next((each for each in notes if isinstance(each, Kind)), kind)
    kind = kind or _KINDS.get(hint) or _KINDS.get(type(usual))
    return kind and Declared(kind, next((each for each in notes if isinstance(each, str)), ""))
