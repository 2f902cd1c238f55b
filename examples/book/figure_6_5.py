"""Figure 6.5: Q-learning overrates a bad bet, and Double Q-learning does not."""

import sys

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 10_000
grid = {"algorithm": ["q-learning", "double-q"]}
measure = {"share_that_go_left": lambda run: run.history.lengths == 2}
settings = {"episodes": 300, "alpha": 0.1, "epsilon": 0.1, "gamma": 1, "evaluation_episodes": 1}
sweep = ql.sweep("bias", grid, seeds=runs, measure=measure, **settings)
ql.plot(sweep, "curve", "figure-6-5.png", of="share_that_go_left")
