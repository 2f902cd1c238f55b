"""A pole hinged on a cart (Barto, Sutton and Anderson, 1983), with Gymnasium's constants."""

import math
import random

from numpy import float32

GRAVITY, CART_MASS, POLE_MASS, HALF_POLE = 9.8, 1.0, 0.1, 0.5
MASS = CART_MASS + POLE_MASS
PUSH, SECONDS = 10.0, 0.02
TRACK_END, FALLEN = 2.4, math.radians(12)


class CartPole:
    # Gymnasium's space is far wider than what is ever seen.
    bounds = ((-2.4, 2.4), (-3.0, 3.0), (-0.21, 0.21), (-3.5, 3.5))

    def __init__(self, sutton_barto_reward: bool = False) -> None:
        self.standing, self.falling = (0.0, -1.0) if sutton_barto_reward else (1.0, 1.0)

    def reset(self) -> tuple[float32, ...]:
        self.x, self.speed = random.uniform(-0.05, 0.05), random.uniform(-0.05, 0.05)
        self.angle, self.spin = random.uniform(-0.05, 0.05), random.uniform(-0.05, 0.05)
        return self.observe()

    def step(self, right: int) -> tuple[tuple[float32, ...], float, bool]:
        sin, cos = math.sin(self.angle), math.cos(self.angle)
        lever = POLE_MASS * HALF_POLE / MASS
        inverse_inertia = 1 / (HALF_POLE * 4 / 3 - lever * cos * cos)
        thrust = (2 * right - 1) * (PUSH / MASS) + lever * self.spin * self.spin * sin
        turning = (GRAVITY * sin - cos * thrust) * inverse_inertia

        self.x += SECONDS * self.speed  # Euler's method
        self.speed += SECONDS * (thrust - lever * cos * turning)
        self.angle += SECONDS * self.spin
        self.spin += SECONDS * turning
        failed = abs(self.x) > TRACK_END or abs(self.angle) > FALLEN
        return self.observe(), self.falling if failed else self.standing, failed

    def observe(self) -> tuple[float32, ...]:
        return float32(self.x), float32(self.speed), float32(self.angle), float32(self.spin)
