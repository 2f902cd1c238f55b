"""A weak car in a valley (Moore, 1990), as in Sutton and Barto's Example 10.1."""

import math
import random

from numpy import float32

LEFT_WALL, GOAL, RIGHT_WALL = -1.2, 0.5, 0.6
ENGINE, GRAVITY, TOP_SPEED = 0.001, 0.0025, 0.07


class MountainCar:
    def __init__(self, goal_velocity: float = 0.0) -> None:
        self.goal_velocity = float(goal_velocity)

    def reset(self) -> tuple[float32, float32]:
        self.x, self.speed = random.uniform(-0.6, -0.4), 0.0
        return float32(self.x), float32(self.speed)

    def step(self, action: int) -> tuple[tuple[float32, float32], float, bool]:
        speed = self.speed + ((action - 1) * ENGINE - GRAVITY * math.cos(3 * self.x))
        speed = min(max(speed, -TOP_SPEED), TOP_SPEED)
        self.x = min(max(self.x + speed, LEFT_WALL), RIGHT_WALL)
        self.speed = 0.0 if self.x == LEFT_WALL and speed < 0 else speed
        arrived = self.x >= GOAL and self.speed >= self.goal_velocity
        return (float32(self.x), float32(self.speed)), -1.0, arrived
