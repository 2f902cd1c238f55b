"""Figure 10.2: SARSA with tile coding gets the car up the mountain, sooner at a higher alpha."""

import sys

import qlearnlab as ql

runs = int(sys.argv[1]) if sys.argv[1:] else 100
settings = {
    "algorithm": "sarsa",
    "tilings": 8,
    "tiles": 8,
    "epsilon": 0,
    "gamma": 1,
    "initial_q": 0,
}
budget = {"episodes": 500, "max_steps": 10_000, "evaluation_episodes": 1}
sweep = ql.sweep("MountainCar-v0", {"alpha": [0.1, 0.2, 0.5]}, seeds=runs, **settings, **budget)
figure = ql.plot(sweep, "curve", of="length")
figure.axes[0].set(yscale="log", ylim=(100, 1000))
figure.axes[0].set_yticks([100, 200, 400, 1000], ["100", "200", "400", "1,000"])
figure.axes[0].minorticks_off()
figure.savefig("figure-10-2.png")
