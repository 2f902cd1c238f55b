"""Figure 2.2: on ten-armed bandits, exploring a little beats never exploring."""

import sys

from problems import Bandit

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 2000
measures = {
    "average_reward": lambda run: run.history.rewards,
    "optimal_action": lambda run: run.world.env.pulled_best,
}
settings = {"episodes": 1000, "alpha_decay": "average", "initial_q": 0, "evaluation_episodes": 1}
sweep = ql.sweep(Bandit, {"epsilon": [0.1, 0.01, 0]}, seeds=runs, measure=measures, **settings)
ql.plot(sweep, "curve", "figure-2-2-reward.png", of="average_reward")
ql.plot(sweep, "curve", "figure-2-2-optimal.png", of="optimal_action")
