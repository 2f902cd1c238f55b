"""The old `gym` package's spaces and wrappers, known by their names so that it is not imported."""

from typing import Any

import gymnasium
from gymnasium import spaces


def as_space(space: Any) -> Any:
    """Gymnasium's equal of one of old Gym's spaces. Anything else stays as it is."""
    if is_old(space, "Discrete"):
        return spaces.Discrete(space.n, start=getattr(space, "start", 0))
    if is_old(space, "Box"):
        return spaces.Box(space.low, space.high, space.shape, space.dtype)
    if is_old(space, "MultiDiscrete"):
        return spaces.MultiDiscrete(space.nvec)
    if is_old(space, "MultiBinary"):
        return spaces.MultiBinary(space.n)
    if is_old(space, "Tuple"):
        return spaces.Tuple(map(as_space, space.spaces))
    if is_old(space, "Dict"):
        return spaces.Dict([(key, as_space(part)) for key, part in space.spaces.items()])
    return space


def layers_of(env: Any) -> list[Any]:
    """Its wrappers from the outermost in, and then the environment itself."""
    is_wrapper = isinstance(env, gymnasium.Wrapper) or is_old(env, "Wrapper")
    return [env, *layers_of(env.env)] if is_wrapper else [env]


def is_old(thing: Any, class_name: str) -> bool:
    return any(
        each.__name__ == class_name and each.__module__.startswith("gym.")
        for each in type(thing).__mro__
    )
