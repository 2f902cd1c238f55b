"""A user's own Q-learning beside ours: compiled, and as plain Python."""

import statistics
import time
from pathlib import Path

import qlearnlab as ql
from qlearnlab.base.scripts import load_script

WORLDS = ("Taxi-v4", "FrozenLake8x8-v1", "robot")
SETTINGS = {"alpha": 0.1, "gamma": 0.99, "epsilon": 0.1}
Mine = load_script(Path(__file__).parents[1] / "tests/agents/mine.py").Mine


class WithDict(Mine):
    def setup(self):
        self.endings = {}

    def end_episode(self):
        self.endings[self.truncated] = self.endings.get(self.truncated, 0) + 1


def speed(world, algorithm, steps):
    ql.train(world, algorithm=algorithm, steps=10, **SETTINGS)
    began = time.process_time()
    ql.train(world, algorithm=algorithm, steps=steps, **SETTINGS)
    return steps / (time.process_time() - began) / 1e6


if __name__ == "__main__":
    print("Millions of steps a CPU second: medians of 7 alternating runs")
    contenders = {"q-learning": 10**7, Mine: 10**7, WithDict: 10**5}
    for world in map(ql.world, WORLDS):
        rounds = [[speed(world, *each) for each in contenders.items()] for _ in range(7)]
        ours, mine, plain = map(statistics.median, zip(*rounds))
        print(
            f"{world.name}: ours {ours:.1f}, Mine {mine:.1f} ({mine / ours:.0%}), plain {plain:.2f}"
        )
