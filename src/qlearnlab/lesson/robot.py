"""`robot-lesson`, in the classroom's style."""

from typing import Any

from qlearnlab.base.rng import stream
from qlearnlab.worlds.grids import robot
from qlearnlab.worlds.world import GOES_ON

ACTIONS = list(robot.ACTIONS)


class RobotEnv:
    """States are (row, column, heading, band). Actions are the names in `actions`."""

    actions = ACTIONS

    def __init__(self) -> None:
        self._world = robot.robot_lesson()
        self._simulation = self._world.simulation(stream(0, "lesson"), self._world.states, False)
        self.reset()

    def reset(self) -> Any:
        self._row = self._simulation.reset()
        return self._world.states[self._row]

    def step(self, action: str) -> tuple[Any, float, bool]:
        """Return the next state, the reward, and whether the episode is done."""
        self._row, reward, ending = self._simulation.step(self._row, self._world.column_of(action))
        return self._world.states[self._row], reward, ending != GOES_ON
