"""Figure 8.4: the short route is blocked after 1,000 steps. Dyna-Q+ finds the long one sooner."""

import sys

import matplotlib.pyplot as plt
import numpy as np
from problems import BlockingMaze

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 20
settings = {"steps": 1000, "planning_steps": 50, "alpha": 1, "epsilon": 0.1, "gamma": 0.95}


def goals_by_step(algorithm, seed):
    goals = np.zeros(3001)

    def count(run):
        goals[run.steps :] += run.history.rewards[-1]

    run = ql.train(
        BlockingMaze(gap=8), algorithm=algorithm, seed=seed, on_episode=count, **settings
    )
    run.resume(world=BlockingMaze(gap=0), steps=2000, on_episode=count)
    return goals


figure, axes = plt.subplots(figsize=(8, 5), layout="constrained")
for name in ("dyna-q-plus", "dyna-q"):
    axes.plot(np.mean([goals_by_step(name, seed) for seed in range(runs)], axis=0), label=name)
axes.axvline(1000, color="grey", linestyle=":")
axes.set(xlabel="steps", ylabel="cumulative reward")
axes.legend()
figure.savefig("figure-8-4.png")
