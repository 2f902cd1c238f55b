"""Worlds with arguments that JSON cannot hold. The format 1 fixtures were trained on these."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Cell:
    row: int
    column: int


class Room:
    actions = ((0, 1), (1, 0))

    def __init__(self, goal=(1, 1)):
        self.target = goal

    def reset(self):
        self.at = (0, 0)
        return Cell(*self.at)

    def step(self, action):
        self.at = (min(3, self.at[0] + action[0]), min(3, self.at[1] + action[1]))
        return Cell(*self.at), self.reward(), self.at == self.target

    def reward(self):
        return -1


class Walled(Room):
    def __init__(self, walls=None, prizes=None):
        self.target, self.blocked, self.pay = (3, 3), walls or (), prizes or {}

    def reward(self):
        return -10 if self.at in self.blocked else self.pay.get(sum(self.at), -1)
