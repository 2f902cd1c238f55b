"""Example 6.2: on a random walk, TD(0) finds the true values sooner than Monte Carlo."""

import sys

from problems import RandomWalk

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 100
grid = [{"algorithm": "sarsa", "alpha": alpha} for alpha in (0.05, 0.1, 0.15)]
grid += [{"algorithm": "monte-carlo", "alpha": alpha} for alpha in (0.01, 0.02, 0.03, 0.04)]
settings = {"policy": "random", "episodes": 100, "gamma": 1, "initial_q": 0.5}
world = ql.world(RandomWalk, mode="table")
sweep = ql.sweep(world, grid, seeds=runs, measure="value_error", measure_every=2, **settings)
ql.plot(sweep, "curve", "example-6-2.png", of="value_error")
