"""Worlds answer for themselves: nothing follows from a world's name or class."""

import pytest

import qlearnlab as ql
from qlearnlab.worlds.world import Scene


class Corridor:
    actions = (-1, 1)

    def reset(self):
        self.at = 0
        return self.at

    def step(self, action):
        self.at = max(0, self.at + action)
        return self.at, -1, self.at == 3


@pytest.mark.parametrize("name", ["gridworld", "cliff"])
def test_a_class_named_like_a_textbook_world_does_not_get_its_gamma(name):
    assert ql.solve(type(name, (Corridor,), {})).gamma == 0.99
    assert ql.solve(name).gamma == {"gridworld": 0.9, "cliff": 1}[name]


@pytest.mark.parametrize(
    ("name", "heading", "direction", "action"),
    [
        ("snake", "east", "north", "turn_left"),
        ("snake", "east", "west", "straight"),
        ("snake-lesson", "east", "south", "down"),
        ("robot", "north", "west", "turn_left"),
        ("robot", "north", "north", "forward"),
        ("walker", None, "east", "right"),
        ("bias", None, "west", "left"),
        ("bias", None, "north", None),
    ],
)
def test_the_action_that_steers_in_a_direction(name, heading, direction, action):
    assert ql.world(name).action_towards(direction, Scene(heading=heading), 0) == action
