"""Figure 5.2: Blackjack's best policy and its values, by Monte Carlo with exploring starts."""

import sys

from problems import Blackjack

import qlearnlab as ql

episodes = int(sys.argv[1]) if sys.argv[1:] else 10_000_000
settings = {"exploring_starts": True, "epsilon": 0, "alpha_decay": "average", "initial_q": 0}
world = ql.world(Blackjack, mode="table")
run = ql.train(world, algorithm="monte-carlo", episodes=episodes, gamma=1, **settings)
print(ql.measure(run, ["optimal_states", "value_error"]))
ql.plot(run, "policy", "figure-5-2.png", labels=["player's sum", "dealer's card", "usable ace"])
