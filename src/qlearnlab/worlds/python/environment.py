"""A user's environment object, behind one way to reset it and to ask for its masks."""

import copy
import inspect
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.errors import InputError
from qlearnlab.worlds.python.actions import actions_of
from qlearnlab.worlds.python.attributes import attributes_of
from qlearnlab.worlds.python.masks import Masks
from qlearnlab.worlds.python.old_gym import as_space, layers_of
from qlearnlab.worlds.python.protocol import has_info, is_only_a_state, unpack_step, wrong_order
from qlearnlab.worlds.world import GOES_ON


class Environment:
    def __init__(self, env: Any, actions: Sequence[Any] | None, masks: bool) -> None:
        self.env, self.actions = env, actions_of(env, actions)  # As `step` takes them
        space = as_space(getattr(env, "action_space", None))
        self.masks = Masks(env, space, self.actions, are_chosen=actions is not None)
        self.reads_masks = masks
        self.steps = np.zeros(1, np.int64)  # [calls to `step` so far]
        self.last_user: object = None  # Whoever started the episode that is under way

        self._takes_seed = all(map(_takes_seed, layers_of(env)))
        self._has_old_seeding = _has_old_seeding(env)
        self._returns_info: bool | None = None  # Whether a pair from `reset` is (state, info)
        self._watched: dict[str, str] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts as if it had never been used."""
        return vars(self) | {"steps": np.zeros(1, np.int64), "last_user": None}

    def watch(self, attributes: dict[str, str]) -> None:
        """Remove those that the next reset changes: they are its state, and not its set-up."""
        self._watched = attributes

    def reset(self, seed: int | None, user: object) -> tuple[Any, Any]:
        """The first observation, and its info."""
        self.last_user = user
        result = self._reset(seed)
        if not has_info(result):
            return result, None
        if self._returns_info is None:
            self._returns_info = self._takes_seed or "action_mask" in result[1]
            if not self._returns_info:  # Only a step can show whether (position, {...}) is a state.
                with IsolatedRandom(0):
                    state, info = self._reset(0)
                    next_state = self._random_step(state, info, random.Random(0))[0]
                self._returns_info = has_info(result[0]) or not has_info(next_state)
                return self.reset(seed, user)
        return result if self._returns_info else (result, None)

    def check_first_step(self, first_state: Any, info: Any, result: Any) -> None:
        if is_only_a_state(result, first_state):
            raise wrong_order(result)
        if info is not None and has_info(unpack_step(result)[0]) and not has_info(first_state):
            raise InputError(
                "The state ends in a dict, and reset() seems to return (state, info). "
                "Make reset() return the pair (state, {})."
            )

    def try_a_step(self) -> None:
        """Check that `reset` and `step` return what they should."""
        state, info = self.reset(0, user=None)
        allowed = self.allowed(state, info, GOES_ON)
        result = self.env.step(self.actions[0 if allowed is None else allowed.argmax()])
        self.check_first_step(state, info, result)
        unpack_step(result)

    def allowed(self, observation: Any, info: Any, ending: int) -> np.ndarray | None:
        """Which actions may be taken next. None if all may."""
        if not self.reads_masks:
            return None
        allowed = self.masks.allowed(observation, info, is_over=ending > 0)
        if allowed is None or allowed.any():
            return allowed
        if ending == GOES_ON:
            raise InputError("The action mask allows no action, but the episode has not ended.")
        return None

    def sample(self, steps: int, episodes: int, max_steps: int) -> list[Any]:
        """Observations from random play, the same every time. It stops at either limit."""
        chance, seen = random.Random(0), list[Any]()
        with IsolatedRandom(0):
            for _ in range(episodes):
                observation, info = self.reset(len(seen), user=None)
                seen.append(copy.deepcopy(observation))
                for _ in range(min(max_steps, steps - len(seen))):
                    observation, _, ending, info = self._random_step(observation, info, chance)
                    seen.append(copy.deepcopy(observation))
                    if ending != GOES_ON:
                        break
                if len(seen) >= steps:
                    break
        return seen

    def _reset(self, seed: int | None) -> Any:
        if self._takes_seed:
            result = self.env.reset(seed=seed)
        else:
            if seed is not None and self._has_old_seeding:
                self.env.seed(seed)
            result = self.env.reset()
        if result is None:
            raise InputError("reset() must return the first state, but it returned None.")
        if self._watched:
            for name, _ in self._watched.items() - attributes_of(self.env).items():
                del self._watched[name]
            self._watched = {}
        return result

    def _random_step(self, observation: Any, info: Any, chance: random.Random) -> Any:
        allowed = self.allowed(observation, info, GOES_ON)
        columns = range(len(self.actions)) if allowed is None else np.flatnonzero(allowed).tolist()
        self.steps[0] += 1
        return unpack_step(self.env.step(self.actions[chance.choice(columns)]))


def _takes_seed(layer: Any) -> bool:
    parameters = inspect.signature(layer.reset).parameters
    return "seed" in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def _has_old_seeding(env: Any) -> bool:
    seed = getattr(env, "seed", None)
    return inspect.ismethod(seed) and seed.__func__.__code__.co_argcount > 1
