"""What an environment object was made with, so that a run file can tell it from another."""

import contextlib
import dataclasses
import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from qlearnlab.base.literals import literal
from qlearnlab.worlds.python.old_gym import layers_of

# `gymnasium.make` adds these, and they leave the problem as it is.
USUAL_WRAPPERS = ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker")


def unusual_wrappers(env: Any) -> list[str]:
    names = [type(wrapper).__name__ for wrapper in layers_of(env)[:-1]]
    return [name for name in names if name not in USUAL_WRAPPERS]


def attributes_of(env: Any) -> dict[str, str]:
    """A digest of each attribute that holds data, and one of the wrappers around it."""
    names, inner = unusual_wrappers(env), layers_of(env)[-1]
    contents = {"wrappers": repr(names).encode(), **dict(_data_in(inner, "", depth=2))}
    return {
        name: hashlib.blake2b(data, digest_size=8).hexdigest() for name, data in contents.items()
    }


def _data_in(holder: Any, prefix: str, depth: int) -> Iterator[tuple[str, bytes]]:
    for name, value in getattr(holder, "__dict__", {}).items():
        is_own = type(value).__module__ == type(holder).__module__
        if isinstance(value, np.ndarray) and value.dtype.kind != "O":
            yield prefix + name, repr(value.shape).encode() + value.tobytes()
        elif depth and (is_own or dataclasses.is_dataclass(value)):
            yield from _data_in(value, f"{prefix}{name}.", depth - 1)
        elif name != "render_mode":
            with contextlib.suppress(ValueError, RecursionError):
                yield prefix + name, literal(value).encode(errors="replace")
