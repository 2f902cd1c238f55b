"""Gymnasium's stepped worlds with no settings, on ten seeds. About half an hour on one core."""

import sys
import time

from measure import show

import qlearnlab as ql

# The games to judge on, and the greedy mean to reach.
WORLDS = {
    "Blackjack-v1": (1_000_000, -0.05),
    "MountainCar-v0": (200, -130),
    "CartPole-v1": (200, 400),
}


def measure(world):
    games, target = WORLDS[world]
    means, times = [], []
    for seed in range(10):
        began = time.process_time()
        run = ql.train(world, seed=seed, progress=False)
        seconds = time.process_time() - began
        means.append(run.evaluate(games, seed=seed).mean_reward)
        times.append(seconds)
        print(f"{world}, seed {seed}: {means[-1]:.4g} after {seconds:.1f} s", file=sys.stderr)
    return (
        world,
        target,
        sum(mean >= target for mean in means),
        min(means),
        sum(means) / 10,
        max(times),
    )


if __name__ == "__main__":
    headings = ["World", "Target", "Seeds that reach it", "Worst", "Mean", "Longest (CPU s)"]
    show(headings, map(measure, sys.argv[1:] or WORLDS))
