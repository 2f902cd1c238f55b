"""From the names and functions that a user gives, to sensors and rewards."""

import inspect
import itertools
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from qlearnlab.base.scripts import load_script
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.snake.sensors import SENSORS, Sensor, view_of

Functions = Mapping[str, Callable[..., Any]]


class OwnSensor(NamedTuple):
    """The user's function of `(game)`, or of `(snake, food)` as in the classroom."""

    function: Callable[..., Any]
    takes_game: bool
    help: str
    parts: Mapping[str, Sequence[Hashable]]  # Empty: its values are not known.


def functions_in(plugin: Any) -> Functions:
    """The public functions that a module defines, or a Python file, which this runs."""
    if plugin is None:
        return {}
    if not isinstance(plugin, str | os.PathLike | ModuleType):
        raise InputError(f"plugin must be the path of a Python file, not {plugin!r:.60}.")
    module = plugin if isinstance(plugin, ModuleType) else load_script(plugin)
    return {
        name: each
        for name, each in vars(module).items()
        if callable(each) and not isinstance(each, type) and not name.startswith("_")
        if getattr(each, "__module__", None) == module.__name__
    }


def sensors_in(functions: Functions) -> dict[str, OwnSensor]:
    """Those that take what a sensor takes."""
    return {name: _own(each) for name, each in functions.items() if _takes(each, 1, 2)}


def chosen_sensors(
    choices: Sequence[Any], functions: Functions, view_size: int
) -> dict[str, Sensor | OwnSensor]:
    if not choices:
        raise InputError(f"Snake needs at least one sensor. Choose from: {', '.join(SENSORS)}.")
    if view_size % 2 == 0:
        raise InputError(f"view_size must be odd, with the head in the middle, not {view_size}.")
    built_in = SENSORS | {"view": view_of(view_size)}
    chosen: dict[str, Sensor | OwnSensor] = {}
    for choice in choices:
        if callable(choice):
            chosen[_free_name(name_of(choice), [*built_in, *chosen])] = _own(choice)
        elif not isinstance(choice, str) or choice not in {*built_in, *functions}:
            raise unknown("sensor", choice, [*built_in, *sensors_in(functions)])
        elif choice not in built_in:
            chosen[choice] = _own(functions[choice])
        elif choice in sensors_in(functions):
            raise InputError(f"{choice!r} is both built in and in your plugin. Rename yours.")
        else:
            chosen[choice] = built_in[choice]
    return chosen


def chosen_reward(choice: Any, functions: Functions) -> Callable[..., Any] | None:
    """The user's own function, or None if the rewards are numbers."""
    if isinstance(choice, str):
        if not functions:
            raise InputError(
                f"rewards must be numbers by name, such as food=10, not {choice!r}. "
                "To name a function of yours, give its file as plugin."
            )
        if choice not in functions:
            raise unknown("reward function", choice, functions)
        choice = functions[choice]
    if callable(choice) and not _takes(choice, 3):
        raise InputError(f"The reward {name_of(choice)} must take (game, ate_food, died).")
    return choice if callable(choice) else None


def name_of(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def _own(function: Callable[..., Any]) -> OwnSensor:
    if not _takes(function, 1, 2):
        raise InputError(f"The sensor {name_of(function)} must take (game), or (snake, food).")
    summary = (inspect.getdoc(function) or "Your own sensor.").splitlines()[0]
    return OwnSensor(function, _takes(function, 1), summary, {})


def _takes(function: Callable[..., Any], *counts: int) -> bool:
    """Whether it can be called with any of these numbers of arguments."""
    for count in counts:
        try:
            inspect.signature(function).bind(*range(count))
        except (TypeError, ValueError):
            continue
        return True
    return False


def _free_name(name: str, taken: Sequence[str]) -> str:
    names = (f"{name}_{count}" if count > 1 else name for count in itertools.count(1))
    return next(each for each in names if each not in taken)
