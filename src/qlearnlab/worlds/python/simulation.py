"""Stepping a Python environment from the compiled loop."""

import contextlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays, fill
from qlearnlab.base.callback import call_python
from qlearnlab.base.compiler import compiled, holds_gil
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.python.chance import OwnChance
from qlearnlab.worlds.python.protocol import LARGEST_REWARD, checked_reward, resetter, unpack_step
from qlearnlab.worlds.world import GOES_ON, Scene, Simulation

if TYPE_CHECKING:
    from qlearnlab.worlds.python.world import PythonWorld

REWARD, ENDING, MASKED = range(3)
_NUMBERS = frozenset({int, float, np.float64})


@holds_gil
@compiled
class PythonDynamics(NamedTuple):
    on_reset: int  # The addresses of two Python functions, which return the state's row...
    on_step: int
    results: np.ndarray  # ...and leave the REWARD, the ENDING and whether it is MASKED here
    mask: np.ndarray
    rng: Rng

    def reset(self) -> Any:
        return np.uint32(call_python(self.on_reset, self.rng.below(2**31)))

    def step(self, state: int, action: int) -> tuple[Any, float, int]:
        next_state = np.uint32(call_python(self.on_step, action))
        return next_state, self.results[REWARD], int(self.results[ENDING])

    def score(self, total_reward: float, ending: int) -> float:
        return total_reward

    def allows(self, state: int, action: int) -> bool:
        return self.mask[action]

    def mask_may_change(self) -> bool:
        return self.results[MASKED] != 0


class PythonSimulation(Simulation):
    """`locate` turns an observation into the number by which the loop knows it."""

    def __init__(self, world: "PythonWorld", rng: Rng, locate: Callable[[Any], int]) -> None:
        self.world, self.locate, self.env = world, locate, world.make_env()
        self.observation: Any = None
        self._mask, results = np.ones(len(world.actions), bool), np.zeros(3)
        self._results: Any = results.data  # A memoryview is quicker to write to than an array.
        self._reset_env = resetter(self.env)
        self._chance = OwnChance(int(rng.state[0])) if world.shared else None
        self._callbacks = (self._on_reset, self._stepper())  # Held, so that their addresses last
        on_reset, on_step = map(id, self._callbacks)
        self._dynamics = PythonDynamics(on_reset, on_step, results, self._mask, rng)
        self._started = False

    @property
    def dynamics(self) -> PythonDynamics:
        return self._dynamics

    def running(self) -> contextlib.AbstractContextManager[object]:
        return self._chance or contextlib.nullcontext()

    def can_continue(self) -> bool:
        return self._started and (not self.world.shared or self.world.last_user == id(self))

    def scene(self, state: int) -> Scene:
        return Scene(text=self.world.describe(self.world.state_of(self.observation)))

    def snapshot(self) -> Arrays:
        chance = {"chance": self._chance.snapshot()} if self._chance else {}
        return {"rng": self._dynamics.rng.state, **chance}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        fill({"rng": self._dynamics.rng.state}, saved)
        if self._chance and "chance" in saved:
            self._chance.restore(saved["chance"])

    def _on_reset(self, seed: int) -> int:
        self._started, self.world.last_user = True, id(self)
        self.observation, info = self._reset_env(seed)
        self._results[ENDING] = GOES_ON
        self._read_mask(info, GOES_ON)
        return self.locate(self.observation)

    def _stepper(self) -> Callable[[int], int]:
        """The hot path: a closure, because its variables are quicker to reach than attributes."""
        step, sent, locate, results = self.env.step, self.world.sent, self.locate, self._results

        def on_step(column: int) -> int:
            result = step(sent[column])
            if type(result) is tuple and len(result) == 3 and not result[2]:
                observation, reward, _ = result
            else:
                observation, reward, results[ENDING], info = unpack_step(result)
                self._read_mask(info, results[ENDING])
            if type(reward) in _NUMBERS and abs(reward) < LARGEST_REWARD:
                results[REWARD] = reward
            else:
                results[REWARD] = checked_reward(reward, sent[column])
            self.observation = observation
            return locate(observation)

        return on_step

    def _read_mask(self, info: Any, ending: int) -> None:
        mask = info.get("action_mask") if self.world.has_masks and isinstance(info, dict) else None
        if mask is None:
            if self._results[MASKED]:
                self._mask[:] = True
            return
        allowed = self.world.allowed_by(mask)
        if allowed.any():
            self._mask[:], self._results[MASKED] = allowed, True
        elif ending == GOES_ON:
            raise InputError("info['action_mask'] allows no action, but the episode has not ended.")
