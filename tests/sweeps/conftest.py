import sys

import pytest

WORLD = """
import functools
import random

from corridor_rules import slips

LENGTH = 4
VISITS = []


@functools.cache
def distance(place):
    return 0 if place == LENGTH else 1 + distance(place + 1)


class Corridor:
    actions = ["left", "right"]

    def __init__(self, prize=1.0, fragile=False):
        self.prize, self.fragile, self.resets = prize, fragile, 0

    def reset(self):
        self.place, self.resets = 0, self.resets + 1
        VISITS.append(1)
        if self.fragile and self.resets == 1 and random.random() < 0.5:
            print("about to fail")
            raise RuntimeError("the floor gave way")
        return self.place

    def step(self, action):
        forward = (action == "right") != slips()
        self.place = max(0, self.place + (1 if forward else -1))
        done = distance(self.place) == 0
        return self.place, self.prize * done - 0.01 - (self.resets + len(VISITS)) / 1e6, done
"""


@pytest.fixture
def own_world(tmp_path, monkeypatch):
    """A user's file that imports its neighbour, draws from `random`, and remembers old runs."""
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "corridor.py").write_text(WORLD)
    rules = "import random\n\ndef slips():\n    return random.random() < 0.2\n"
    (folder / "corridor_rules.py").write_text(rules)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield folder / "corridor.py"
    for name in ("corridor_rules", "your_corridor"):
        sys.modules.pop(name, None)


PLUGIN = """
best = 0


def side(game):
    return game.food.x > game.snake.body[0][0]


def records(game, ate_food, died):
    global best
    reward, best = 10 * (game.score > best) + ate_food - died, max(best, game.score)
    return reward
"""


@pytest.fixture
def plugin_sweep(tmp_path):
    """The words of a sweep over a user's sensor, with a reward that keeps a global variable."""
    (tmp_path / "senses.py").write_text(PLUGIN)
    own = "--plugin senses.py --sensors danger+side,danger --rewards records"
    yield f"sweep snake {own} --width 6 --height 6 --episodes 30 --seeds 3 --json".split()
    sys.modules.pop("your_senses", None)
