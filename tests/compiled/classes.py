"""Environments in many styles. Each compiles as it is."""
# ruff: noqa: RUF012

import enum
import math
import random
from dataclasses import dataclass
from random import choice
from typing import NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces

MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Thermostat:
    actions = ["off", "on"]

    def reset(self):
        self.degrees, self.minute = random.uniform(15, 25), 0
        return self.degrees

    def step(self, action):
        self.degrees += 0.05 * (10 - self.degrees) + (action == "on") + np.random.normal(0, 0.1)
        self.minute += 1
        return self.degrees, -abs(self.degrees - 21) - 0.1 * (action == "on"), self.minute == 200


class Battery:
    actions = ["hold", "charge", "discharge"]

    def __init__(self):
        hours = np.arange(24 * 365)
        noise = np.random.default_rng(0).normal(0, 8, len(hours))
        self.prices = (50 + 25 * np.sin((hours % 24 - 12) / 24 * 2 * np.pi) + noise).round(2)

    def observe(self):
        return (self.hour % 24, self.charge, self.prices[self.hour])

    def reset(self):
        self.hour, self.charge = 24 * np.random.randint(350), 0
        self.end = self.hour + 168
        return self.observe()

    def step(self, action):
        price, reward = self.prices[self.hour], 0.0
        if action == "charge":
            energy = min(2.5, 10 - self.charge)
            self.charge, reward = self.charge + energy, -price * energy
        if action == "discharge":
            energy = min(2.5, self.charge)
            self.charge, reward = self.charge - energy, 0.9 * price * energy
        self.hour += 1
        return self.observe(), reward, self.hour == self.end


class Maze:
    """A map in text, a dict of moves, text in the state, a list for a place, and a log."""

    actions = list(MOVES)

    def __init__(self):
        self.map = ["S..#", ".#..", "...G"]
        self.mud = {(0, 2), (2, 0)}

    def reset(self):
        self.at, self.mood, self.path = [0, 0], "fresh", []
        return tuple(self.at), self.mood

    def step(self, action):
        if random.random() < 0.1:
            action = choice(self.actions)
        old = self.at
        down, right = MOVES[action]
        self.at = [min(2, max(0, old[0] + down)), min(3, max(0, old[1] + right))]
        if self.map[self.at[0]][self.at[1]] == "#":
            self.at = old
        if tuple(self.at) in self.mud:
            self.mood = "muddy"
        self.path.append(f"went {action}")
        if self.at == [2, 3]:
            return None, 10 if self.mood == "fresh" else 2.5, True
        return (tuple(self.at), self.mood), -1, False


class Seeker(gymnasium.Env):
    """In the style of Gymnasium's tutorial."""

    def __init__(self, size=4, render_mode=None):
        self.size, self.render_mode = size, render_mode
        place = spaces.Box(0, size - 1, (2,), int)
        self.observation_space = spaces.Dict({"agent": place, "target": place})
        self.action_space = spaces.Discrete(4)
        directions = [[1, 0], [0, 1], [-1, 0], [0, -1]]
        self._directions = dict(enumerate(map(np.array, directions)))
        self._agent = self._target = None

    def _get_obs(self):
        return {"target": self._target, "agent": self._agent}

    def _get_info(self):
        return {"distance": np.linalg.norm(self._agent - self._target, ord=1)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._agent = self.np_random.integers(0, self.size, size=2, dtype=int)
        self._target = self._agent
        while np.array_equal(self._target, self._agent):
            self._target = self.np_random.integers(0, self.size, size=2, dtype=int)
        return self._get_obs(), self._get_info()

    def step(self, action):
        assert self.action_space.contains(action)
        self._agent = np.clip(self._agent + self._directions[action], 0, self.size - 1)
        terminated = np.array_equal(self._agent, self._target)
        info = self._get_info()
        if self.render_mode == "human":
            print(self._agent)
        return self._get_obs(), 1 if terminated else 0, terminated, False, info


class Gear(enum.Enum):
    LOW, HIGH = 1, 2


@dataclass
class Physics:
    drag: float = 0.1


def gust(rng, strength):
    return strength * rng.standard_normal()


class Vehicle(gymnasium.Env):
    action_space = spaces.Discrete(3, start=-1)
    observation_space = spaces.Box(-5, 5, (2,), np.float32)
    physics = Physics()

    def reset(self, seed=None, options=None):
        self.rng = np.random.default_rng(seed)
        self.state, self.gear = self.rng.uniform([-1, 0], [1, 0.1]), Gear.LOW
        return self.state.astype(np.float32), {}

    @property
    def power(self):
        return 0.2 if self.gear is Gear.HIGH else 0.1

    def step(self, action):
        x, speed = self.state
        speed += action * self.power - self.physics.drag * speed + gust(self.rng, 0.01)
        self.gear = Gear.HIGH if abs(speed) > 0.3 else Gear.LOW
        self.state = np.array([x + speed, speed])
        info = {}
        info["gear"] = self.gear.name
        return np.array(self.state, dtype=np.float32), -math.fabs(x), False, bool(abs(x) > 4), info


class TiredVehicle(Vehicle):
    def reset(self, seed=None, options=None):
        self.fuel = 50
        return super().reset(seed=seed, options=options)

    def step(self, action):
        state, reward, _, truncated, info = super().step(action)
        self.fuel -= 0.5 if abs(state[1]) > 0.55 else 1
        return state, reward, self.fuel <= 0, truncated, info


class Gambler:
    n_actions = 6

    def info(self):
        return {"action_mask": [0 < bet <= min(self.money, 10 - self.money) for bet in range(6)]}

    def reset(self):
        self.money = random.randint(1, 9)
        return self.money, self.info()

    def step(self, stake):
        self.money += stake if random.random() < 0.4 else -stake
        return self.money, int(self.money == 10), self.money in (0, 10), self.info()


class Shelves:
    """A method lists the legal actions. The lists change in place."""

    actions = [0, 1, 2]

    def __init__(self):
        self.rng = np.random.RandomState(3)

    def legal_actions(self):
        return [shelf for shelf in self.actions if self.stock[shelf] < 3]

    def reset(self):
        self.stock = [0] * 3
        return self.stock

    def step(self, shelf):
        self.stock[shelf] += 1
        wanted = self.rng.choice(3, p=[0.5, 0.3, 0.2])
        sold = min(self.stock[wanted], self.rng.poisson(0.5))
        self.stock[wanted] -= sold
        return self.stock, sold, all(count == 3 for count in self.stock)


class Pits:
    actions = [(0, 1), (1, 0), (0, -1), (-1, 0)]

    def reset(self):
        self.at, self.last_row = (0, 0), None
        return self.at

    def step(self, action):
        is_stuck, self.last_row = self.last_row is not None and self.last_row == 5, self.at[0]
        self.at = tuple(min(5, max(0, x + dx)) for x, dx in zip(self.at, action))
        if self.at in {(1, 1), (3, 4)}:
            return self.at, -10, True
        return (
            self.at,
            100 if self.at == (5, 5) else max(float("-inf"), -1 - float(is_stuck)),
            self.at == (5, 5),
        )


class Point(NamedTuple):
    x: float
    y: float


class Boat:
    """A named tuple, a class method, and a mask that is part of the state."""

    actions = ["port", "starboard"]
    CURRENT = 0.25

    @classmethod
    def drifted(cls, at, *pushes):
        return Point(at.x + cls.CURRENT, y=at.y + sum(pushes))

    def observe(self):
        return {"at": self.at, "action_mask": (self.at.y > -1, self.at.y < 1)}

    def reset(self):
        self.at = Point(0.0, 0.0)
        return self.observe(), {}

    def step(self, action):
        self.at = self.drifted(self.at, {"port": -0.5, "starboard": 0.5}[action], 0.0)
        return self.observe(), self.at.y, self.at.x >= 2, False, {}
