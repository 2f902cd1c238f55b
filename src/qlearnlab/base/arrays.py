"""The arrays inside a compiled named tuple: listing them, and filling them from others."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.errors import InputError

Arrays = dict[str, np.ndarray]


def arrays_in(part: Any, prefix: str = "") -> Arrays:
    """Every array in a named tuple and in those it holds, by dotted name."""
    found: Arrays = {}
    for name, value in zip(part._fields, part):
        if isinstance(value, np.ndarray):
            found[prefix + name] = value
        elif hasattr(value, "_fields"):
            found |= arrays_in(value, f"{prefix}{name}.")
    return found


def copy_overlap(source: np.ndarray, target: np.ndarray) -> None:
    """Copy as much as fits, along every axis."""
    shared = tuple(slice(min(sizes)) for sizes in zip(source.shape, target.shape))
    target[shared] = source[shared]


def fill(target: Arrays, saved: Mapping[str, np.ndarray]) -> None:
    """Fill arrays from a file's, which must have the same shapes and types."""
    for name, array in target.items():
        require(saved[name].shape == array.shape and saved[name].dtype == array.dtype, name)
        array[...] = saved[name]


def require(sound: Any, name: str) -> None:
    """Refuse invalid data from a file. Compiled code does not check its indexes."""
    if not np.all(sound):
        raise InputError(f"its {name!r} does not fit this world")
