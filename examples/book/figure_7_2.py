"""Figure 7.2: on a 19-state random walk, n-step TD does best with an n in between."""

import sys

import matplotlib.pyplot as plt
from problems import RandomWalk

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 100
grid = {
    "return_steps": [2**k for k in range(10)],
    "alpha": [0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1],
}
settings = {"algorithm": "n-step-sarsa", "episodes": 10, "gamma": 1, "initial_q": 0}
settings |= {"epsilon": 0, "evaluation_episodes": 1}
world = ql.world(RandomWalk, states=19, left_reward=-1, mode="table")
sweep = ql.sweep(world, grid, seeds=runs, measure="value_error", measure_every=1, **settings)
errors = [curve.mean[1:].mean() for curve in sweep.curves(of="value_error")]

figure, axes = plt.subplots(figsize=(9, 5), layout="constrained")
for row, n in enumerate(grid["return_steps"]):
    axes.plot(grid["alpha"], errors[10 * row : 10 * row + 10], label=f"n = {n}")
axes.set(xlabel="alpha", ylabel="RMS error over the first 10 episodes", ylim=(0.25, 0.55))
figure.legend(loc="outside right center")
figure.savefig("figure-7-2.png")
