"""A compiled environment, as the loop plays it."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays, fill
from qlearnlab.base.compiler import compiled, rarely
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.compiled.program import Program
from qlearnlab.worlds.compiled.states import NO_ROW
from qlearnlab.worlds.python.protocol import LARGEST_REWARD
from qlearnlab.worlds.world import GOES_ON, TERMINATED, TRUNCATED, Scene, Simulation

BAD_STATE = (
    "The world gave a state that holds NaN or a number past 2**53, lies outside its "
    'observation_space, or is not the usual count of numbers. Use mode="python" to see it.'
)
BAD_REWARD = 'step gave a reward that is NaN or infinite. Run it with mode="python" to see it.'
BAD_MASK = "An action mask must hold one entry for each action. To ignore masks, give masks=False."
EMPTY_MASK = "The action mask allows no action, but the episode has not ended."
HELD = "env."  # In a snapshot


@compiled
class CompiledDynamics(NamedTuple):
    env: Any  # The translated object
    rows: Any  # Finds the row of a state's numbers
    started: np.ndarray  # [whether an episode has begun]
    masked: bool

    def reset(self) -> Any:
        count, entries = self.env.reset_()
        self.started[0] = True
        return self.reached(0, count, entries, GOES_ON)

    def step(self, state: int, action: int) -> tuple[Any, float, int]:
        count, entries, reward, terminated, truncated = self.env.step_(np.uint32(action))
        if rarely(not abs(reward) < LARGEST_REWARD):
            raise InputError(BAD_REWARD)
        ending = TERMINATED if terminated else TRUNCATED if truncated else GOES_ON
        return self.reached(state, count, entries, ending), reward, ending

    def reached(self, before: int, count: int, entries: int, ending: int) -> Any:
        numbers = self.env.state_
        row = self.rows.row(numbers) if count == len(numbers) else NO_ROW
        if rarely(self.masked):
            self.check_mask(entries, ending)
        if not rarely(row == NO_ROW):
            return np.uint32(row)
        if ending == GOES_ON:
            raise InputError(BAD_STATE)
        return np.uint32(before)  # The last state is often None.

    def check_mask(self, entries: int, ending: int) -> None:
        mask, allowed = self.env.mask_, 0
        if entries != 0 and entries != len(mask):
            raise InputError(BAD_MASK)
        for action in range(entries):
            allowed += mask[action] != 0
        if allowed == 0:
            if entries != 0 and ending == GOES_ON:
                raise InputError(EMPTY_MASK)
            for action in range(len(mask)):
                mask[action] = 1

    def score(self, total_reward: float, ending: int) -> float:
        return total_reward

    def allows(self, state: int, action: int) -> bool:
        return not self.masked or self.env.mask_[action] != 0

    def mask_may_change(self) -> bool:
        return self.masked


class CompiledSimulation(Simulation):
    """`rows` gives what finds the rows just now, and `describe` puts an observation in words."""

    def __init__(
        self,
        program: Program,
        rng: Rng,
        masked: bool,
        rows: Callable[[], Any],
        describe: Callable[[Any], str],
    ) -> None:
        self.program, self.instance, self.rng = program, program.instance(rng), rng
        self.masked, self.rows, self.describe = masked, rows, describe
        self.started = np.zeros(1, bool)

    @property
    def dynamics(self) -> CompiledDynamics:
        return CompiledDynamics(self.instance.for_loop, self.rows(), self.started, self.masked)

    @property
    def observation(self) -> Any:
        numbers = iter(self.instance["state_"].tolist())
        return self.program.words.decoded(numbers, self.program.state)

    def running(self) -> contextlib.AbstractContextManager[object]:
        return self.instance.running()

    def can_continue(self) -> bool:
        return bool(self.started[0])

    def scene(self, state: int) -> Scene:
        return Scene(text=self.describe(self.observation))

    def snapshot(self) -> Arrays:
        held = {HELD + name: value for name, value in self.instance.snapshot().items()}
        return {"rng": self.rng.state, "started": self.started, **held}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        fill({"rng": self.rng.state, "started": self.started}, saved)
        held = {n.removeprefix(HELD): v for n, v in saved.items() if n.startswith(HELD)}
        self.started &= self.instance.restore(held)
