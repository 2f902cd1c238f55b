import pytest

import qlearnlab as ql


class Awkward:
    """A corridor whose every name would do harm if it were not kept as text."""

    actions = ("=1+1", "<script>alert(1)</script>", "$\\frac$", "state")
    places = ("=HYPERLINK(1)", "<img src=x onerror=alert(1)>", "$a^^$", "12", "TRUE", '-"\n\x07é')

    def reset(self):
        self.place = 0
        return self.places[0]

    def step(self, action):
        self.place += action == self.actions[self.place % 4]
        return self.places[self.place], -1.0, self.place == len(self.places) - 1


@pytest.fixture(scope="session")
def robot():
    return ql.train("robot-lesson")


@pytest.fixture(scope="session")
def snake():
    return ql.train("snake-repaired", episodes=600)


@pytest.fixture(scope="session")
def awkward():
    return ql.train(ql.world(Awkward), episodes=60, gamma=0.9)


@pytest.fixture(scope="session")
def sweep():
    grid = {"alpha": [0.1, 0.5], "gamma": [0.5, 0.9]}
    return ql.sweep("robot-lesson", grid, seeds=3, episodes=100, workers=1)
