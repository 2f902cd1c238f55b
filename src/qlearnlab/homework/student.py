"""One way to call a student's code, whether it is functions, a class of their own or a ql.Agent."""

import contextlib
import enum
import functools
import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

import qlearnlab as ql
from qlearnlab.homework.layouts import ROWS, Layout
from qlearnlab.homework.names import job_of, role_of, roles_in
from qlearnlab.homework.report import FaultError
from qlearnlab.homework.stand_ins import StandIn
from qlearnlab.homework.watch import Watch

_OTHER_METHOD = re.compile("sarsa|double|dqn|deep|dyna|monte|random|human", re.IGNORECASE)
STATES = 16  # In the world that a constructor is told of
# For arguments that have no default, when a check does not care about them
_USUAL = {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.5, "first_epsilon": 0.5, "floor": 0.0}
_USUAL |= {"decay": 0.5, "episodes": 100, "max_steps": 50, "episode": 0, "seed": 0}


@dataclass(frozen=True)
class Function:
    job: str
    name: str
    function: Any
    owner: type | None  # The class whose method it is

    @property
    def roles(self) -> dict[str, str | None]:
        return roles_in(self.function.__code__, self.job)

    def takes(self, role: str) -> bool:
        return role in self.roles.values()

    def __str__(self) -> str:
        return f"{self.owner.__name__}.{self.name}" if self.owner else self.name


def find_functions(module: ModuleType, watch: Watch) -> dict[str, Function]:
    """For each job, the likeliest of the functions and methods that the student wrote."""
    classes = [each for each in vars(module).values() if isinstance(each, type)]
    found = []
    for owner in (None, *reversed(classes)):  # A subclass comes before its base.
        for name in dir(owner or module):
            function = inspect.getattr_static(owner or module, name, None)
            function = inspect.unwrap(function) if callable(function) else None
            if (
                isinstance(function, FunctionType)
                and function.__code__.co_filename in watch.sources
            ):
                job, rank = job_of(name, function.__code__) or ("", 0)
                found.append((Function(job, name, function, owner), rank))
    found.sort(key=lambda pair: (bool(_OTHER_METHOD.search(str(pair[0]))), pair[1]))
    updates = [each for each, _ in found if each.job == "update"]
    if updates:
        found.sort(key=lambda pair: pair[0].owner is not updates[0].owner)
    functions = {each.job: each for each, _ in reversed(found) if each.job}
    owners = (None, *_classes_of(functions))
    return {job: each for job, each in functions.items() if each.owner in owners}


def _classes_of(functions: dict[str, Function]) -> list[type]:
    """The learner's class, and the explorer's if that is another."""
    owners = (functions[job].owner for job in ("update", "choice") if job in functions)
    return list(dict.fromkeys(filter(None, owners)))


class Student:
    """`prepare` makes new objects with some settings and values. `call` then calls a function."""

    def __init__(self, module: ModuleType, functions: dict[str, Function], watch: Watch) -> None:
        self.module, self.functions, self.watch = module, functions, watch
        self.layout = Layout("dicts", range(ROWS), next(iter(self._global_actions()), range(4)))
        self.table_name: str | None = None  # None if the table is an argument
        self.table: Any = None
        self.rng = np.random.default_rng(0)
        self.classes = _classes_of(functions)
        self.objects: dict[type, Any] = {}
        self.settings: dict[str, float] = {}
        self.first_globals = {name: v for name, v in vars(module).items() if isinstance(v, Real)}

    def prepare(self, values: np.ndarray | None = None, **settings: float) -> None:
        vars(self.module).update(self.first_globals)
        if "epsilon" in settings:
            settings = {"first_epsilon": settings["epsilon"], "floor": 0.0} | settings
        self.settings, self.objects, self.table = settings, {}, None
        self._set(self.module, settings)
        if isinstance(vars(self.module).get("env", StandIn("")), StandIn | SimpleNamespace):
            vars(self.module)["env"] = self._surroundings()["env"]  # Its own was never made.
        for owner in self.classes:
            self.objects[owner] = self._new(owner)
        if values is not None:
            self.table = self.own_table() if self.table_name else self.layout.new_table()
            self.layout.fill(self.table, values)

    def call(self, job: str, most_steps: int = 0, **given: Any) -> Any:
        function = self.functions[job]
        holder = self.objects[function.owner] if function.owner else self.module
        return self._call(function, getattr(holder, function.name), given, most_steps)

    def values(self) -> np.ndarray:
        return self.layout.read(self.own_table() if self.table_name else self.table)

    def own_table(self) -> Any:
        return next(value for name, value in self.variables() if name == self.table_name)

    def variables(self) -> Iterator[tuple[str, Any]]:
        """The attributes of the student's objects, and then the file's globals."""
        for holder in (*self.objects.values(), self.module):
            yield from _attributes(holder).items()

    def setting(self, role: str) -> float | None:
        """As it stands in an attribute or a global."""
        holders = (each for top in (*self.objects.values(), self.module) for each in _holders(top))
        pairs = (pair for holder in holders for pair in _attributes(holder).items())
        return next((float(v) for name, v in pairs if _is_setting(name, v, role)), None)

    def has(self, job: str, role: str) -> bool:
        """Whether a check can give this setting to a function. If not, it is written into it."""
        made = (_constructor(owner) for owner in self.objects)
        takes = any(each and each.takes(role) for each in (self.functions[job], *made))
        return takes or self.setting(role) is not None

    def action_lists(self) -> list[Sequence[Any]]:
        """What the file says that the actions are."""
        lists = [_as_actions(name, value) for name, value in self.variables()]
        return [each for each in lists if each]

    def numbers(self) -> list[tuple[Any, str, Any]]:
        """Its counters and settings as they stand, each with what holds it."""
        holders = (*self.objects.values(), self.module)
        pairs = ((each, pair) for each in holders for pair in getattr(each, "__dict__", {}).items())
        return [(each, name, value) for each, (name, value) in pairs if isinstance(value, Real)]

    def _global_actions(self) -> Iterator[Sequence[Any]]:
        return filter(None, (_as_actions(*pair) for pair in vars(self.module).items()))

    def _new(self, owner: type) -> Any:
        if any(base.__module__ == "qlearnlab.agents.agent" for base in owner.__mro__):
            make_run = ql.Run  # Imported before the clock starts
            with self.watch.running():
                made = make_run("gridworld", algorithm=owner).learner.ready()[0].agent
            self._set(made, self.settings)
            return made
        constructor = _constructor(owner)
        made = self._call(constructor, owner, {}) if constructor else owner()
        taken = set(constructor.roles.values()) if constructor else set()
        # What the constructor took is left where it put it, since that may be the mistake.
        self._set(made, {role: v for role, v in self.settings.items() if role not in taken})
        return made

    def _set(self, top: Any, settings: dict[str, float]) -> None:
        for holder in _holders(top):
            for name, value in _attributes(holder).items():
                if (role := role_of(name)) in settings and _is_setting(name, value, role):
                    with contextlib.suppress(AttributeError):  # It is computed from the others.
                        _assign(holder, name, settings[role])

    def _call(self, function: Function, target: Any, given: Any, most_steps: int = 0) -> Any:
        given = self._surroundings() | self.settings | given
        own = self.watch.constructed.get(function.function.__code__, {})
        positional, keywords = [], {}
        for name, parameter in _parameters(function).items():
            role = function.roles[name]
            if name in own and role not in (*_USUAL, "table"):
                value = own[name]
            elif role in given:
                value = given[role]
            elif parameter.default is not parameter.empty:
                value = parameter.default
            elif role in _USUAL or (role is None and function.job == "constructor"):
                value = _USUAL.get(role or "", 1)
            else:
                raise FaultError("cannot-check", f"It is not clear what {function}'s `{name}` is.")
            if parameter.kind is parameter.KEYWORD_ONLY:
                keywords[name] = value
            else:
                positional.append(value)
        with self.watch.running(most_steps):
            return target(*positional, **keywords)

    def _surroundings(self) -> dict[str, Any]:
        actions = self.layout.actions
        action_space, state_space = space(len(actions)), space(STATES)
        env = SimpleNamespace(action_space=action_space, observation_space=state_space)
        env.actions, env.nA, env.nS = list(actions), len(actions), STATES
        return {
            **{"env": env, "action_space": action_space, "state_space": state_space},
            **{"actions": list(actions), "n_actions": len(actions), "n_states": STATES},
            **{"rng": self.rng, "agent": next(iter(self.objects.values()), None)},
            **({} if self.table is None else {"table": self.table}),
        }


@functools.cache
def space(size: int) -> Discrete:
    """Shared, since a new one with the same seed would repeat its draws."""
    return Discrete(size, seed=0)


def default_of(function: Function, role: str) -> Any:
    defaults = (
        p.default for name, p in _parameters(function).items() if function.roles[name] == role
    )
    return next((each for each in defaults if isinstance(each, Real)), None)


@functools.cache
def _parameters(function: Function) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function.function).parameters
    return {name: parameters[name] for name in function.roles}


def _constructor(owner: Any) -> Function | None:
    is_written = isinstance(owner.__init__, FunctionType)
    return Function("constructor", "__init__", owner.__init__, owner) if is_written else None


def _attributes(holder: Any) -> dict[str, Any]:
    if isinstance(holder, dict):
        return {name: value for name, value in holder.items() if isinstance(name, str)}
    names = (name for name in dir(holder) if not name.startswith("__"))
    return {name: getattr(holder, name, None) for name in names}


def _holders(top: Any) -> list[Any]:
    """An object or a module, and whatever in it may be a bundle of settings."""
    names = re.compile(r"_?(config|cfg|conf|(hyper_?)?param(eter)?s|settings|args|hp)", re.I)
    return [top, *(value for name, value in _attributes(top).items() if names.fullmatch(name))]


def _assign(holder: Any, name: str, value: float) -> None:
    if isinstance(holder, dict):
        holder[name] = value
    elif isinstance(holder, type):
        setattr(holder, name, value)
    else:
        object.__setattr__(holder, name, value)  # It may be frozen.


def _is_setting(name: str, value: Any, role: str | None) -> bool:
    return role_of(name) == role and isinstance(value, Real)


def _as_actions(name: str, value: Any) -> Sequence[Any]:
    role = role_of(name)
    if role in ("actions", "action", "action_space") and isinstance(
        value, list | tuple | range | dict | set | np.ndarray | enum.EnumType
    ):
        return list(value) if role != "action" or isinstance(value, enum.EnumType) else ()
    space = getattr(value, "action_space", None) if role == "env" else value
    if isinstance(space, Discrete) and role in ("env", "action_space"):
        return range(space.n)
    return range(value) if role == "n_actions" and isinstance(value, int | np.integer) else ()
