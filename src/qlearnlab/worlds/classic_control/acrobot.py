"""Two links that must swing up, with a motor between them (Sutton and Barto, 1998, section 11.3).

Each link has mass 1, length 1 and moment of inertia 1, and its centre of mass is at its middle.
"""

import math
import random

from numpy import float32

GRAVITY, SECONDS = 9.8, 0.2
TOP_SPINS = 4 * math.pi, 9 * math.pi

State = tuple[float, float, float, float]  # Both angles, and then how fast each turns


class Acrobot:
    def reset(self) -> tuple[float32, ...]:
        self.state = near_rest(), near_rest(), near_rest(), near_rest()
        return self.observe()

    def step(self, action: int) -> tuple[tuple[float32, ...], float, bool]:
        upper, lower, upper_spin, lower_spin = runge_kutta(self.state, action - 1.0)
        self.state = (
            wrapped(upper),
            wrapped(lower),
            min(max(upper_spin, -TOP_SPINS[0]), TOP_SPINS[0]),
            min(max(lower_spin, -TOP_SPINS[1]), TOP_SPINS[1]),
        )
        is_up = -math.cos(upper) - math.cos(upper + lower) > 1
        return self.observe(), 0.0 if is_up else -1.0, is_up

    def observe(self) -> tuple[float32, ...]:
        upper, lower, upper_spin, lower_spin = self.state
        return (
            float32(math.cos(upper)),
            float32(math.sin(upper)),
            float32(math.cos(lower)),
            float32(math.sin(lower)),
            float32(upper_spin),
            float32(lower_spin),
        )


def near_rest() -> float:
    return random.uniform(-0.1, 0.1)


def wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


def rates(state: State, torque: float) -> State:
    """How fast each part of the state changes."""
    upper, lower, upper_spin, lower_spin = state
    sin, cos = math.sin(lower), math.cos(lower)
    inertia, coupling = 3.5 + cos, 1.25 + cos / 2
    lower_pull = GRAVITY / 2 * math.sin(upper + lower)
    upper_pull = 1.5 * GRAVITY * math.sin(upper) + lower_pull
    upper_pull -= sin * lower_spin * (lower_spin / 2 + upper_spin)
    drive = torque + coupling / inertia * upper_pull - sin * upper_spin**2 / 2 - lower_pull
    lower_turning = drive / (1.25 - coupling**2 / inertia)
    return upper_spin, lower_spin, -(coupling * lower_turning + upper_pull) / inertia, lower_turning


def moved(state: State, rate: State, seconds: float) -> State:
    return (
        state[0] + seconds * rate[0],
        state[1] + seconds * rate[1],
        state[2] + seconds * rate[2],
        state[3] + seconds * rate[3],
    )


def runge_kutta(state: State, torque: float) -> State:
    """One step of the classic fourth-order method."""
    first = rates(state, torque)
    second = rates(moved(state, first, SECONDS / 2), torque)
    third = rates(moved(state, second, SECONDS / 2), torque)
    fourth = rates(moved(state, third, SECONDS), torque)
    state = moved(moved(state, first, SECONDS / 6), second, SECONDS / 3)
    return moved(moved(state, third, SECONDS / 3), fourth, SECONDS / 6)
