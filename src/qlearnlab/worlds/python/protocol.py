"""What `reset` and `step` may return, in the classroom's style, old Gym's and Gymnasium's."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.worlds.world import GOES_ON, TRUNCATED

TERMINATED = 1
ENDINGS = {TERMINATED: "terminated", TRUNCATED: "truncated"}
LARGEST_REWARD = 1e100


def resetter(env: Any) -> Callable[[int], tuple[Any, Any]]:
    """A function from a seed to the first observation and its info."""
    parameters = inspect.signature(env.reset).parameters
    takes_seed = "seed" in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())

    def reset(seed: int) -> tuple[Any, Any]:
        result = env.reset(seed=seed) if takes_seed else env.reset()
        if result is None:
            raise InputError("reset() must return the first state, but it returned None.")
        with_info = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)
        return result if with_info else (result, None)

    return reset


def unpack_step(result: Any) -> tuple[Any, Any, int, Any]:
    """The observation, the reward, the ending and the info."""
    match result:
        case (observation, reward, done):
            return observation, reward, TERMINATED if done else GOES_ON, None
        case (observation, reward, terminated, truncated, info):
            ending = TERMINATED if terminated else TRUNCATED if truncated else GOES_ON
            return observation, reward, ending, info
        case (observation, reward, terminated, bool() | np.bool_() as truncated):
            return unpack_step((observation, reward, terminated, truncated, None))
        case (observation, reward, done, info):
            timed_out = done and isinstance(info, Mapping) and info.get("TimeLimit.truncated")
            return unpack_step((observation, reward, done and not timed_out, timed_out, info))
    raise InputError(
        "step() must return (next_state, reward, done), perhaps with info, or Gymnasium's "
        f"five values. It returned {result!r:.80}."
    )


def checked_reward(reward: Any, action: Any) -> float:
    value = np.asarray(reward)
    if value.size != 1 or value.dtype.kind not in "biuf" or not abs(value.item()) < LARGEST_REWARD:
        shown = "NaN" if value.dtype.kind == "f" and np.isnan(value).all() else f"{reward!r:.60}"
        raise InputError(f"step({action!r}) gave the reward {shown}. It must be a finite number.")
    return float(value.item())
