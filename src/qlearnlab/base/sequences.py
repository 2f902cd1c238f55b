"""Python's ways with tuples, lists and arrays that Numba lacks.

Each function has a second form for compiled code, in `jit/sequences.py`.
"""

from typing import Any

import numpy as np


def flatten_into(numbers: np.ndarray, at: int, value: Any) -> int:
    """Write the numbers in a nested value from `at` on, while they fit. Returns where they end."""
    if isinstance(value, tuple | list | range) or np.ndim(value):
        for part in value:
            at = flatten_into(numbers, at, part)
    elif value is not None:
        numbers[at : at + 1], at = value, at + 1
    return at


def same(left: Any, right: Any) -> bool:
    """As `==` compares two numbers, or two lists."""
    return np.array_equal(left, right)


def clip(value: Any, a_min: Any, a_max: Any) -> Any:
    return np.clip(value, a_min, a_max)


def only_number(value: Any) -> float:
    """A number, or the one number in an array."""
    return float(np.asarray(value).item())


def options_in(options: Any) -> Any:
    """What NumPy's `choice` picks from. A number stands for all those below it."""
    return np.arange(options) if isinstance(options, int | np.integer) else options


def shape_of(size: Any, parameters: Any) -> Any:
    """The shape of one of NumPy's draws, or None if it is a single number."""
    return (np.shape(parameters) or None) if size is None else size


def as_numbers(value: Any) -> Any:
    """An array for a tuple or a list. Anything else stays as it is."""
    return np.array(value) if isinstance(value, tuple | list) else value


def not_an_array(value: Any) -> Any:
    """The value itself. It may be no array, and compiled code refuses one."""
    return value


def new_array(value: Any, dtype: Any = None) -> np.ndarray:
    return np.array(value, dtype)


def repeated(draw: Any, size: Any, arguments: tuple[Any, ...]) -> Any:
    """One draw if `size` is None, and otherwise an array of them."""
    if size is None:
        return draw(*arguments)
    return np.array([draw(*arguments) for _ in range(np.empty(size).size)]).reshape(size)


def picked(options: Any, at: Any) -> Any:
    """The option at one place, or an array of those at several."""
    return as_numbers(options)[at] if np.ndim(at) else options[at]
