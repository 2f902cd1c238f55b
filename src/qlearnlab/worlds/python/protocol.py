"""What `reset` and `step` may return, in the classroom's style, old Gym's and Gymnasium's."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.worlds.world import GOES_ON, TERMINATED, TRUNCATED

ENDINGS = {TERMINATED: "terminated", TRUNCATED: "truncated"}
LARGEST_REWARD = 1e100
_TRUTHS = (bool, np.bool_)


def has_info(result: Any) -> bool:
    """Whether it looks like Gymnasium's `(observation, info)`."""
    return isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)


def unpack_step(result: Any) -> tuple[Any, Any, int, Any]:
    """The observation, the reward, the ending and the info."""
    match result:
        case (observation, reward, terminated, truncated, info):
            pass
        case (observation, reward, terminated):
            truncated, info = False, None
        case (observation, reward, terminated, bool() | np.bool_() as truncated):
            info = None
        case (observation, reward, done, info):
            truncated = done and isinstance(info, Mapping) and info.get("TimeLimit.truncated")
            terminated = done if not truncated else False
        case (observation, reward) if not isinstance(reward, _TRUTHS):  # A task with no end
            terminated, truncated, info = False, False, None
        case _:
            raise wrong_order(result)
    if not isinstance(terminated, _TRUTHS) and _is_misplaced(terminated, reward):
        raise wrong_order(result)
    ending = TERMINATED if terminated else TRUNCATED if truncated else GOES_ON
    return observation, reward, ending, info


def _is_misplaced(done: Any, reward: Any) -> bool:
    """Whether what stands in the place of `done` is more likely a score, a reward or the info."""
    if isinstance(done, numbers.Real):
        return isinstance(reward, _TRUTHS) or (done not in (0, 1) and isinstance(done, float))
    return isinstance(done, Mapping | tuple | list) or np.size(done) != 1


def is_only_a_state(result: Any, first_state: Any) -> bool:
    """Whether `step` returned something like (row, column), with no reward."""
    both_tuples = isinstance(result, tuple) and isinstance(first_state, tuple)
    return both_tuples and [*map(_form, result)] == [*map(_form, first_state)]


def _form(part: Any) -> type:
    return float if isinstance(part, numbers.Real) and not isinstance(part, bool) else type(part)


def wrong_order(result: Any) -> InputError:
    return InputError(
        "step() must return (next_state, reward, done) in that order, perhaps with info, or "
        f"Gymnasium's five values. It returned {result!r:.80}."
    )


def checked_reward(reward: Any, action: Any) -> float:
    value = np.asarray(reward, object if isinstance(reward, tuple | list) else None)
    value = np.asarray(value.item()) if value.size == 1 else value
    if value.size != 1 or value.dtype.kind not in "biuf" or not abs(value.item()) < LARGEST_REWARD:
        shown = "NaN" if value.dtype.kind == "f" and np.isnan(value).all() else f"{reward!r:.60}"
        raise InputError(
            f"step({action!r}) gave the reward {shown}. It must be a finite number, and the second "
            "of (next_state, reward, done)."
        )
    return float(value.item())
