"""How an environment says which actions it allows just now."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from qlearnlab.errors import InputError
from qlearnlab.worlds.plain import atoms, plain
from qlearnlab.worlds.python.old_gym import layers_of
from qlearnlab.worlds.world import checked_mask

GIVE_MASKS = ("action_masks", "action_mask", "get_action_mask", "valid_action_mask")
LIST_ACTIONS = tuple(
    f"{get}{word}_{noun}"
    for word in ("legal", "valid", "allowed", "available", "possible")
    for noun in ("actions", "moves")
    for get in ("", "get_")
)


class Masks:
    """Reads `info["action_mask"]`, the same in an observation, or a method of the environment."""

    def __init__(self, env: Any, space: Any, actions: Sequence[Any], are_chosen: bool) -> None:
        self.space, self.actions, self.are_chosen = space, actions, are_chosen
        self.columns = {plain(action): column for column, action in enumerate(actions)}
        self.name, self.ask = _method_of(env, self.columns)

    def allowed(self, observation: Any, info: Any, is_over: bool) -> np.ndarray | None:
        """For each action, whether it may be taken. None if the environment does not say."""
        for holder in (info, observation):
            if isinstance(holder, dict) and (mask := holder.get("action_mask")) is not None:
                return self.allowed_by(mask)
        if self.ask is None or is_over or (answer := self.ask(observation)) is None:
            return None
        return self.allowed_by(answer) if self.name in GIVE_MASKS else self._listed(list(answer))

    def allowed_by(self, mask: Any) -> np.ndarray:
        """A mask covers the whole action space, even if only some of its actions were chosen."""
        if isinstance(self.space, spaces.Discrete):
            return _allowed_in(self.space, mask, self.actions)
        with contextlib.suppress(TypeError, ValueError, LookupError):
            if not _is_flat(mask, len(self.actions)):
                return _allowed_in(self.space, mask, self.actions)
        return checked_mask(mask, len(self.actions))

    def _listed(self, answer: list[Any]) -> np.ndarray:
        names, count = list(map(plain, answer)), len(self.actions)
        is_mask = len(names) == count and set(names) <= {0, 1}
        if is_mask and (len(set(names)) < count or type(names[0]) is bool):
            return np.array(names, bool)
        allowed = np.zeros(count, bool)
        for name, action in zip(names, answer):
            if name in self.columns:
                allowed[self.columns[name]] = True
            elif not self.are_chosen:
                raise InputError(
                    f"{self.name} gave {action!r:.40}, which is not one of the actions "
                    f"{self.actions!r:.100}. To ignore it, give masks=False."
                )
        return allowed


def _method_of(env: Any, columns: Mapping[Any, int]) -> tuple[str, Callable[[Any], Any] | None]:
    """Its name, and a function from the state to what it says."""
    for layer in layers_of(env):
        for name in (*GIVE_MASKS, *LIST_ACTIONS):
            found = inspect.getattr_static(layer, name, None)
            is_static = isinstance(found, staticmethod | classmethod)
            if callable(found) or is_static:
                for arguments in (0, 1):
                    if _takes(getattr(layer, name), arguments):
                        return name, functools.partial(_call, getattr(layer, name), arguments)
            elif isinstance(found, property) or _lists_actions(found, name, columns):
                return name, functools.partial(_read, layer, name)
    return "", None


def _lists_actions(found: Any, name: str, columns: Mapping[Any, int]) -> bool:
    """A list of other things, such as labels for the actions, is no mask."""
    is_list = name in LIST_ACTIONS and isinstance(found, list | set)
    return is_list and all(plain(each) in columns for each in found)


def _call(method: Callable[..., Any], arguments: int, state: Any) -> Any:
    return method(state) if arguments else method()


def _read(env: Any, name: str, state: Any) -> Any:
    return getattr(env, name)


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True


def _is_flat(mask: Any, actions: int) -> bool:
    """Whether it simply has one entry for each action."""
    return not isinstance(mask, Mapping) and len(mask) == actions and np.ndim(mask[0]) == 0


def _allowed_in(space: spaces.Space[Any], mask: Any, actions: Sequence[Any]) -> np.ndarray:
    """A mask as Gymnasium's `space.sample` takes it: one for each part of an action."""
    match space:
        case spaces.Discrete():
            return checked_mask(mask, int(space.n))[np.subtract(actions, space.start)]
        case spaces.MultiBinary():  # 0 and 1 fix a part, and 2 leaves it free.
            wanted = np.reshape(mask, -1)
            return ((np.reshape(actions, (-1, len(wanted))) == wanted) | (wanted == 2)).all(axis=1)
        case spaces.MultiDiscrete():
            sizes = space.nvec.ravel()
            whole = checked_mask(list(atoms(plain(mask))), int(sizes.sum()))
            places = np.reshape(actions, (-1, len(sizes))) - space.start.ravel()
            return whole[places + sizes.cumsum() - sizes].all(axis=1)
        case spaces.Tuple() | spaces.Dict():
            keys: Any = space.keys() if isinstance(space, spaces.Dict) else range(len(space))
            parts = (_allowed_in(space[k], mask[k], [each[k] for each in actions]) for k in keys)
            return np.all(list(parts), axis=0)
    raise TypeError(space)
