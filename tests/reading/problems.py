"""Problems as people write them."""
# ruff: noqa: RUF012

import random

import numpy as np


class Pits:
    """A pit that ends the walk is far easier to find than the goal."""

    actions = [(0, 1), (1, 0), (0, -1), (-1, 0)]

    def __init__(self, size=20, slip=0.0):
        self.size, self.slip, self.pits = size, slip, {(1, 1), (3, 4), (6, 2)}

    def reset(self):
        self.at = (0, 0)
        return self.at

    def step(self, action):
        if random.random() < self.slip:
            action = random.choice(self.actions)
        last = self.size - 1
        self.at = tuple(min(last, max(0, x + dx)) for x, dx in zip(self.at, action))
        if self.at in self.pits:
            return self.at, -10, True
        if self.at == (last, last):
            return self.at, 100, True
        return self.at, -1, False


class LoggedPits(Pits):
    """The same, with a step limit, a running total and a log, which most classes have."""

    def reset(self):
        self.steps, self.total, self.path = 0, 0, []
        return super().reset()

    def step(self, action):
        state, reward, done = super().step(action)
        self.steps, self.total = self.steps + 1, self.total + reward
        self.path.append(state)
        return state, reward, done or self.steps >= 200


class River:
    """RiverSwim: a small sure reward downstream, a large one against the current."""

    n_actions = 2

    def reset(self):
        self.at = 0
        return 0

    def step(self, action):
        if action == 0:
            reward, self.at = 0.005 * (self.at == 0), max(0, self.at - 1)
            return self.at, reward, False
        reward = float(self.at == 5)
        self.at = int(np.clip(self.at + np.random.choice([-1, 0, 1], p=[0.05, 0.6, 0.35]), 0, 5))
        return self.at, reward, False


class Corridor:
    actions = ["left", "right"]

    def reset(self):
        self.at = 0
        return 0

    def step(self, action):
        self.at = max(0, self.at + (1 if action == "right" else -1))
        return self.at, -1, self.at == 300


class Gambler:
    """Many noisy actions of nearly equal worth, so the largest estimate is far too high."""

    n_actions = 51

    def info(self):
        return {
            "action_mask": [0 < stake <= min(self.money, 100 - self.money) for stake in range(51)]
        }

    def reset(self):
        self.money = random.randint(1, 99)
        return self.money, self.info()

    def step(self, stake):
        self.money += stake if random.random() < 0.4 else -stake
        return self.money, int(self.money == 100), self.money in (0, 100), self.info()


class Shop:
    n_actions = 21

    def __init__(self):
        self.rng = np.random.default_rng()

    def reset(self):
        self.stock = 0
        return 0

    def step(self, order):
        self.stock = min(30, self.stock + order)
        sold = min(self.stock, int(self.rng.poisson(6)))
        self.stock -= sold
        return self.stock, 5 * sold - 2 * order - 10 * (order > 0) - 0.1 * self.stock, False


class KeyAndDoor:
    """The state leaves out `has_key`."""

    actions = [-1, 1]

    def reset(self):
        self.at, self.has_key = 2, False
        return self.at

    def step(self, action):
        self.at = max(0, min(6, self.at + action))
        self.has_key |= self.at == 0
        return self.at, -1, self.at == 6 and self.has_key


class Thermostat:
    actions = ["off", "on"]

    def reset(self):
        self.degrees, self.minute = random.uniform(15, 25), 0
        return self.degrees

    def step(self, action):
        self.degrees += 0.05 * (10 - self.degrees) + (action == "on") + np.random.normal(0, 0.1)
        self.minute += 1
        return self.degrees, -abs(self.degrees - 21) - 0.1 * (action == "on"), self.minute == 200
