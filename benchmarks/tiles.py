"""Tile coding with no other settings: `python benchmarks/tiles.py [control] [snake]`.

The defaults were chosen on seeds 0 to 7. These runs use others.
"""

import argparse
import statistics
import time

from measure import mean_in_gymnasium, show

import qlearnlab as ql

FIRST_SEED, GAMES = 100, 100
TARGETS = {"MountainCar-v0": -105, "CartPole-v1": 490, "Acrobot-v1": -95}


def trained(world, seed, **settings):
    """The run, and the CPU seconds that it took once compiled."""
    ql.train(world, steps=1, **settings)
    began = time.process_time()
    run = ql.train(world, seed=seed, progress=False, **settings)
    return run, time.process_time() - began


def control(seeds=10):
    rows = []
    for name, target in TARGETS.items():
        scores, seconds = [], []
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            run, spent = trained(name, seed, tilings=8)
            scores.append(mean_in_gymnasium(run, GAMES))
            seconds.append(spent)
        reached = f"{sum(score >= target for score in scores)} of {seeds} reach {target}"
        rows.append([name, max(seconds), statistics.mean(scores), min(scores), reached])
    show(["World", "Most CPU seconds", "Mean", "Worst seed", "Seeds"], rows)


def snake(seeds=3):
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        run, seconds = trained("snake-view", seed)
        games = run.evaluate(GAMES)
        rows.append([seed, seconds, games.mean_score, games.endings])
    show(["Seed", "CPU seconds", "Food", "Endings"], rows)


if __name__ == "__main__":
    parts = {"control": control, "snake": snake}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for part in parser.parse_args().parts:
        parts[part]()
