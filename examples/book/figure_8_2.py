"""Figure 8.2: the more that Dyna-Q plans, the fewer episodes it needs in the maze."""

import sys

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 30
settings = {"algorithm": "dyna-q", "episodes": 50, "alpha": 0.1, "epsilon": 0.1, "gamma": 0.95}
sweep = ql.sweep("maze", {"planning_steps": [0, 5, 50]}, seeds=runs, **settings)
figure = ql.plot(sweep, "curve", of="length")
figure.axes[0].set(xlim=(2, 50), ylim=(0, 900))  # The first episode is a random walk for them all.
figure.savefig("figure-8-2.png")
