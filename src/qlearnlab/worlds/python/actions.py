"""Finding an environment's actions."""

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from qlearnlab.errors import InputError
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.python.old_gym import as_space

MOST_ACTIONS = 10_000
ATTRIBUTES = ("action_space", "actions", "ACTIONS", "n_actions", "num_actions")


def actions_of(env: Any, given: Sequence[Any] | None) -> list[Any]:
    """The actions as `step` takes them."""
    space = as_space(getattr(env, "action_space", None))
    if given is None:
        actions = _own_actions(env)
    elif isinstance(space, spaces.Space):
        actions = [_member(space, action) for action in given]
    else:
        actions = list(given)
    _check_count(len(actions))
    if len(set(map(plain, actions))) < len(actions):
        raise InputError(f"The same action is listed twice in {actions!r:.200}.")
    return actions


def name_of(action: Any) -> Hashable:
    """An action as the table spells it."""
    return (
        action if isinstance(action, Hashable) and not isinstance(action, tuple) else plain(action)
    )


def _own_actions(env: Any) -> list[Any]:
    for name in ATTRIBUTES:
        found = as_space(getattr(env, name, None))
        if isinstance(found, spaces.Space):
            return _members(found)
        if isinstance(found, set | frozenset):
            return sorted(found, key=repr)  # A set's order changes from one process to the next.
        if isinstance(found, Iterable):
            return list(found)
        if isinstance(count := getattr(found, "n", found), int | np.integer):
            return list(range(_check_count(int(count))))
    raise InputError(
        f"{type(env).__name__} does not say what its actions are. Give it an `actions` list, "
        "or pass them: ql.world(env, actions=['left', 'right']), or --actions left,right."
    )


def _members(space: spaces.Space[Any]) -> list[Any]:
    match space:
        case spaces.Discrete():
            return [int(space.start) + offset for offset in range(_check_count(int(space.n)))]
        case spaces.MultiDiscrete():
            axes = [range(first, first + n) for first, n in zip(space.start.flat, space.nvec.flat)]
            return [_member(space, each) for each in _product(axes)]
        case spaces.MultiBinary():
            return [_member(space, each) for each in _product([(0, 1)] * math.prod(space.shape))]
        case spaces.Tuple():
            return _product([_members(part) for part in space])
        case spaces.Dict():
            return [dict(zip(space, each)) for each in _product([*map(_members, space.values())])]
    raise InputError(
        f"Q-learning needs discrete actions, and this world's are {space}. Choose a few of them: "
        "ql.world(env, actions=[-1, 0, 1]), or --actions=-1,0,1."
    )


def _member(space: spaces.Space[Any], action: Any) -> Any:
    try:
        member = np.array(action, space.dtype).reshape(space.shape) if space.shape else action
        if space.contains(member):
            return member
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"The action {action!r} is not in this world's {space}.")


def _product(axes: Sequence[Sequence[Any]]) -> list[Any]:
    _check_count(math.prod(map(len, axes)))
    return list(itertools.product(*axes))


def _check_count(count: int) -> int:
    if not 1 <= count <= MOST_ACTIONS:
        raise InputError(f"A world needs from 1 to {MOST_ACTIONS:,} actions, not {count:,}.")
    return count
