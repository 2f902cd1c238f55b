"""Example 6.6: Q-learning finds the cliff's edge, and SARSA earns more by keeping away from it."""

import sys

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 100
settings = {"episodes": 500, "alpha": 0.5, "epsilon": 0.1, "gamma": 1}
sweep = ql.sweep("cliff", {"algorithm": ["sarsa", "q-learning"]}, seeds=runs, **settings)
figure = ql.plot(sweep, "curve", of="reward")
figure.axes[0].set_ylim(-100, 0)
figure.savefig("example-6-6.png")
