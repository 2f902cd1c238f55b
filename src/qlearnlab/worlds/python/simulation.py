"""Stepping a Python environment from the compiled loop."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays, fill
from qlearnlab.base.compiler import call_python, compiled, holds_gil
from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.protocol import LARGEST_REWARD, checked_reward, unpack_step
from qlearnlab.worlds.world import GOES_ON, Scene, Simulation

REWARD, ENDING, MASKED = range(3)
_NUMBERS = frozenset({int, float, np.float64})


@holds_gil
@compiled
class PythonDynamics(NamedTuple):
    on_reset: int  # The addresses of two Python functions, which return the state's row...
    on_step: int
    results: np.ndarray  # ...and leave the REWARD, the ENDING and whether it is MASKED here
    mask: np.ndarray
    steps: np.ndarray  # [how many the environment has taken]
    rng: Rng

    def reset(self) -> Any:
        return np.uint32(call_python(self.on_reset, self.rng.below(2**31)))

    def step(self, state: int, action: int) -> tuple[Any, float, int]:
        self.steps[0] += 1
        next_state = np.uint32(call_python(self.on_step, action))
        return next_state, self.results[REWARD], int(self.results[ENDING])

    def score(self, total_reward: float, ending: int) -> float:
        return total_reward

    def allows(self, state: int, action: int) -> bool:
        return self.mask[action]

    def mask_may_change(self) -> bool:
        return self.results[MASKED] != 0


class PythonSimulation(Simulation):
    """`locate` turns an observation into the loop's number for it, and `describe` into words.

    An environment that is `shared` is the user's own, and may draw from the global generators.
    """

    def __init__(
        self,
        environment: Environment,
        shared: bool,
        rng: Rng,
        locate: Callable[[Any], int],
        describe: Callable[[Any], str],
    ) -> None:
        self.environment, self.locate, self.describe = environment, locate, describe
        self.observation: Any = None
        self._ticket = object()  # The environment holds it while the episode is this one's.
        self._first: tuple[Any, Any] | None = None  # What `reset` gave, until a step is checked
        self._is_checked = self._is_simple = False  # It is simple if no step needs a mask read.
        self._mask, results = np.ones(len(environment.actions), bool), np.zeros(3)
        self._results: Any = results.data  # A memoryview is quicker to write to than an array.
        self._chance = IsolatedRandom(int(rng.state[0])) if shared else None
        self._callbacks = (self._on_reset, self._stepper())  # Held, so that their addresses last
        on_reset, on_step = map(id, self._callbacks)
        self._dynamics = PythonDynamics(
            on_reset, on_step, results, self._mask, environment.steps, rng
        )

    @property
    def dynamics(self) -> PythonDynamics:
        return self._dynamics

    def running(self) -> contextlib.AbstractContextManager[object]:
        return self._chance or contextlib.nullcontext()

    def can_continue(self) -> bool:
        return self.environment.last_user is self._ticket

    def scene(self, state: int) -> Scene:
        return Scene(text=self.describe(self.observation))

    def snapshot(self) -> Arrays:
        chance = {"chance": self._chance.snapshot()} if self._chance else {}
        return {"rng": self._dynamics.rng.state, **chance}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        fill({"rng": self._dynamics.rng.state}, saved)
        if self._chance and "chance" in saved:
            self._chance.restore(saved["chance"])

    def _on_reset(self, seed: int) -> int:
        self.observation, info = self.environment.reset(seed, user=self._ticket)
        self._first = None if self._is_checked else (self.observation, info)
        self._results[ENDING] = GOES_ON
        self._read_mask(self.observation, info, GOES_ON)
        return self.locate(self.observation)

    def _stepper(self) -> Callable[[int], int]:
        """The hot path: a closure, because its variables are quicker to reach than attributes."""
        environment, locate, results = self.environment, self.locate, self._results
        step, sent = environment.env.step, environment.actions

        def on_step(column: int) -> int:
            result = step(sent[column])
            if (
                self._is_simple
                and type(result) is tuple
                and len(result) == 3
                and result[2] is False
            ):
                observation, reward, _ = result
            else:
                observation, reward, results[ENDING], info = self._unpack(result)
                self._read_mask(observation, info, results[ENDING])
            if type(reward) in _NUMBERS and abs(reward) < LARGEST_REWARD:
                results[REWARD] = reward
            else:
                results[REWARD] = checked_reward(reward, sent[column])
            try:
                row = locate(observation)
            except (InputError, TypeError, LookupError):
                if results[ENDING] == GOES_ON:
                    raise
                return locate(self.observation)  # The last state is often None, or a word.
            self.observation = observation
            return row

        return on_step

    def _unpack(self, result: Any) -> tuple[Any, Any, int, Any]:
        if self._first:
            self.environment.check_first_step(*self._first, result)
            self._first, self._is_checked = None, True
        return unpack_step(result)

    def _read_mask(self, observation: Any, info: Any, ending: int) -> None:
        if (allowed := self.environment.allowed(observation, info, ending)) is not None:
            self._mask[:], self._results[MASKED] = allowed, True
        elif self._results[MASKED]:
            self._mask[:] = True
        may_mask = self._results[MASKED] or self.environment.masks.ask
        self._is_simple = self._is_checked and not may_mask
