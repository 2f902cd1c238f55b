"""Figure 2.4: UCB beats epsilon-greedy, once it has tried each of the ten arms."""

import sys

from problems import Bandit

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 2000
grid = [{"exploration": "ucb", "confidence": 2}, {"epsilon": 0.1}]
measure = {"average_reward": lambda run: run.history.rewards}
settings = {"episodes": 1000, "alpha_decay": "average", "initial_q": 0, "evaluation_episodes": 1}
sweep = ql.sweep(Bandit, grid, seeds=runs, measure=measure, **settings)
ql.plot(sweep, "curve", "figure-2-4.png", of="average_reward")
