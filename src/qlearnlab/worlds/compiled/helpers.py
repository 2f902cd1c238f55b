"""What translated code calls in place of the Python that Numba lacks."""

from typing import Any

import numpy as np

from qlearnlab.base.compiler import jitable_with_checks
from qlearnlab.base.sequences import as_numbers, same
from qlearnlab.worlds.compiled.encoding import NONE


@jitable_with_checks
def assign(array: np.ndarray, value: Any, is_whole: bool) -> None:
    """`self.array = value`. Compiled code keeps the one array, and copies into it."""
    given = as_numbers(value)
    if given.shape != array.shape:
        raise ValueError("A list or an array that compiled code keeps cannot change its shape.")
    for index, number in enumerate(given.copy().flat):
        array.flat[index] = whole(number) if is_whole else number


@jitable_with_checks
def whole(number: Any) -> Any:
    """For a list of whole numbers, which would drop a fraction."""
    if number != int(number):
        raise ValueError("This held only whole numbers when it was compiled. Start it as floats.")
    return number


@jitable_with_checks
def or_none(value: Any) -> Any:
    """As an attribute holds it."""
    return NONE if value is None else value


@jitable_with_checks
def find(items: Any, wanted: Any) -> int:
    """Its place, or -1."""
    for index, item in enumerate(items):
        if same(item, wanted):
            return index
    return -1


@jitable_with_checks
def look_up(keys: Any, values: Any, key: Any) -> Any:
    index = find(keys, key)
    if index < 0:
        raise KeyError("The dict has no such key.")
    return values[index]


@jitable_with_checks
def get(keys: Any, values: Any, key: Any, default: Any = None) -> Any:
    index = find(keys, key)
    return default if index < 0 else values[index]


@jitable_with_checks
def any_of(items: Any) -> bool:
    return len([1 for item in items if item]) > 0


@jitable_with_checks
def all_of(items: Any) -> bool:
    return len([1 for item in items if not item]) == 0


@jitable_with_checks
def list_of(items: Any) -> Any:
    return [item for item in items]  # noqa: C416 - Numba's `list` takes no tuple.
