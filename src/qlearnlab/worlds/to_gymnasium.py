"""The built-in worlds as Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.worlds import sources
from qlearnlab.worlds.world import GOES_ON, TRUNCATED


class WorldEnv(gymnasium.Env[Any, Any]):
    """Observations are a state's row; for Snake, the number of each sensor part's value."""

    metadata = {"render_modes": ["ansi"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, name: str, render_mode: str | None = None, **options: Any) -> None:
        self.world, self.render_mode = sources.world(name, **options), render_mode
        if self.world.size is None:
            raise InputError("Gymnasium needs a space, and your own sensors have none to give.")
        self._rng = stream(0, "gymnasium")
        self._simulation = self.world.simulation(self._rng, self.world.new_states(), learning=False)
        self._state, self._length, self._playing = 0, 0, False
        self.action_space = spaces.Discrete(len(self.world.actions))
        self.observation_space = self.world.gymnasium_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._rng.state[0] = self.np_random.integers(2**64, dtype=np.uint64)
        self._state, self._length, self._playing = self._simulation.reset(), 0, True
        return self._simulation.observe(self._state)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        if not self.action_space.contains(action):
            raise InputError(f"{action!r} is not in {self.action_space}: {self.world.actions}.")
        self._state, reward, ending = self._simulation.step(self._state, int(action))
        self._length += 1
        if ending == GOES_ON and self._length == self.world.max_steps:
            ending = TRUNCATED
        self._playing = ending == GOES_ON
        observation, info = self._simulation.observe(self._state)
        if not self._playing:
            info["ending"] = self.world.endings[ending]
        return observation, reward, ending > 0, ending < 0, info

    def render(self) -> Any:
        from qlearnlab.views.terminal.board import board_text

        return self.render_mode and board_text(self._simulation.scene(self._state)).plain
