"""Random play in a copy of an environment, which shows what it returns and what it holds."""

import contextlib
import copy
import random
from collections import defaultdict
from typing import Any

import gymnasium
import numpy as np

from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.worlds.compiled.draws import kind_of_draws
from qlearnlab.worlds.compiled.encoding import kind_of
from qlearnlab.worlds.compiled.source import Refusal
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.protocol import checked_reward, unpack_step
from qlearnlab.worlds.world import GOES_ON

STEPS, LONGEST_EPISODE = 300, 100
_DATA = (list, tuple, np.ndarray, set, dict)


def copy_of(env: Any) -> Any:
    """A copy whose own generators are seeded, so that it plays alike in every process."""
    try:
        env = copy.deepcopy(env)
    except Exception as error:  # An object's own __reduce__ may raise anything.
        raise Refusal(f"it holds something that cannot be copied ({error})") from None
    for seed, value in enumerate(getattr(env, "__dict__", {}).values()):
        if isinstance(value, np.random.Generator):
            value.bit_generator.state = type(value.bit_generator)(seed).state
        elif kind_of_draws(value):
            value.seed(seed)
    if isinstance(env, gymnasium.Env):
        env.np_random = np.random.default_rng(0)
    return env


class Sample:
    def __init__(self, env: Any, actions: Any, masks: bool) -> None:
        self.env = copy_of(env)
        self.environment = environment = Environment(self.env, actions, masks)
        self.observations: list[Any] = []  # All but the last of each episode, which may be None
        self.is_masked = self.has_mask_in_info = self.reset_gives_info = False
        self.result: Any = None  # Of a step
        self._seen: dict[str, list[Any]] = defaultdict(list)
        with IsolatedRandom(0):
            self._play(random.Random(0))
        self.mask_method = environment.masks.name if masks else ""
        self.entries = ["reset", "step", *filter(None, [self.mask_method])]
        self.changed = {name for name, values in self._seen.items() if len(values) > 1}

    def values_of(self, name: str) -> list[Any]:
        """The values that an attribute had after a reset or a step."""
        return self._seen.get(name) or [getattr(self.env, name, None)]

    def trouble_with(self, name: str) -> str:
        """Why compiled code cannot hold an attribute, in words."""
        if not hasattr(self.env, name):
            return "was never set in random play"
        kinds = sorted(set(map(kind_of, self.values_of(name))))
        if len(kinds) > 1:
            return f"is {' or '.join(kinds)}"
        if kinds[0] in ("a list", "a tuple", "a ndarray"):
            return "changes its length, or holds more than numbers and text"
        return f"is {kinds[0]} that changes"

    def _play(self, chance: random.Random) -> None:
        environment, length = self.environment, LONGEST_EPISODE
        for step in range(STEPS):
            if length >= LONGEST_EPISODE:
                (observation, info), length = environment.reset(step, user=None), 0
                self.reset_gives_info = info is not None
                self._note_attributes()
            self.observations.append(copy.deepcopy(observation))
            allowed = environment.allowed(observation, info, GOES_ON)
            self.is_masked |= allowed is not None
            self.has_mask_in_info |= isinstance(info, dict) and "action_mask" in info
            action = environment.actions[random_column(chance, allowed, len(environment.actions))]
            self.result = self.env.step(action)
            if step == 0:
                environment.check_first_step(observation, info, self.result)
            observation, reward, ending, info = unpack_step(self.result)
            checked_reward(reward, action)
            length = length + 1 if ending == GOES_ON else LONGEST_EPISODE
            self._note_attributes()

    def _note_attributes(self) -> None:
        for name, value in getattr(self.env, "__dict__", {}).items():
            seen = self._seen[name]
            if not seen or not _is_same(seen[-1], value):
                seen.append(copy.deepcopy(value) if isinstance(value, _DATA) else value)


def random_column(chance: random.Random, allowed: np.ndarray | None, count: int) -> int:
    return chance.choice(range(count) if allowed is None else np.flatnonzero(allowed).tolist())


def _is_same(old: Any, new: Any) -> bool:
    if type(old) is not type(new):
        return False
    if isinstance(old, np.ndarray):
        return old.dtype == new.dtype and old.shape == new.shape and old.tobytes() == new.tobytes()
    with contextlib.suppress(ValueError):  # Arrays inside it cannot be compared so.
        return old is new or bool(old == new)
    return repr(old) == repr(new)
