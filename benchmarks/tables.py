"""How well, and how fast, table worlds are learned with no settings given.

python benchmarks/tables.py [--seeds 10] [--algorithm sarsa]
"""

import argparse
import time

import numpy as np

import qlearnlab as ql

SIDE = 50
TOY_TEXT = [
    ("Taxi-v4", {}),
    ("Taxi-v4", {"is_rainy": True}),
    ("FrozenLake-v1", {}),
    ("FrozenLake-v1", {"is_slippery": False}),
    ("FrozenLake8x8-v1", {}),
    ("FrozenLake8x8-v1", {"is_slippery": False}),
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
]


def room(side, rng):
    return np.full((side, side), ".")


def scattered(side, rng):
    return rng.choice([".", "#"], (side, side), p=[0.7, 0.3])


def lake(side, rng):
    return rng.choice([".", "H"], (side, side), p=[0.9, 0.1])


def serpentine(side, rng):
    marks = room(side, rng)
    marks[1:-1:2] = "#"
    marks[1::4, -1] = marks[3::4, 0] = "."
    return marks


def maze(side, rng):
    """Dug depth first, which makes long routes."""
    marks, trail = np.full((side, side), "#"), [np.array([0, 0])]
    marks[0, 0] = "."
    while trail:
        onward = trail[-1] + rng.permutation([(0, 2), (2, 0), (0, -2), (-2, 0)])
        fresh = [to for to in onward if min(to) >= 0 and max(to) < side and marks[*to] == "#"]
        if fresh:
            marks[*fresh[0]] = marks[*(fresh[0] + trail[-1]) // 2] = "."
            trail.append(fresh[0])
        else:
            trail.pop()
    marks[-1, -2:] = "."
    return marks


def staircases(side, rng):
    """Diagonal corridors joined end to end: the robot must turn after every move."""
    diagonal = np.add.outer(range(side), range(side))
    marks = np.where(diagonal % 3 == 2, "#", ".")
    for wall in range(2, 2 * side - 1, 3):
        marks[*np.argwhere(diagonal == wall)[-(wall % 2)]] = "."
    return marks


def on_map(name, layout, side, seed, **options):
    """A solvable world of this layout, from corner to corner."""
    rng = np.random.default_rng(seed)
    while True:
        marks = layout(side, rng)
        marks[0, 0], marks[-1, -1] = "S", "G"
        try:
            return ql.world(name, map=["".join(row) for row in marks], **options)
        except ql.InputError:
            continue


def timed(world, **settings):
    began = time.process_time()
    return ql.train(world, **settings), time.process_time() - began


def shortest_route(world):
    """Breadth first, without the solver."""
    table = world.transitions
    ending, next_state = table.ending[table.first], table.next_state[table.first]
    seen = frontier = set(np.flatnonzero(table.start).tolist())
    steps = 1
    while not (ending[list(frontier)] == world.goal).any():
        rows = list(frontier)
        frontier = set(next_state[rows][ending[rows] == 0].tolist()) - seen
        seen, steps = seen | frontier, steps + 1
    return steps


def takes_shortest_route(run):
    game = run.evaluate(1)
    return game.mean_score == 1 and game.mean_length == shortest_route(run.world)


def share_lost(run):
    """V* less the policy's exact value, as a share of V*."""
    solution = ql.solve(run.world, gamma=run.settings.gamma)
    return solution.gap(run) / abs(solution.start_value)


def report(label, worlds, algorithm):
    """Each world is learned with another seed."""
    results = [timed(world, algorithm=algorithm, seed=seed) for seed, world in enumerate(worlds)]
    runs, seconds = zip(*results)
    if worlds[0].noisy or worlds[0].name not in ("walker", "robot"):
        lost = np.array([share_lost(run) for run in runs])
        passed, goal = (lost <= 0.01).sum(), f"within 1% of V* (worst {lost.max():.2%})"
    else:
        longest = max(map(shortest_route, worlds))
        passed, goal = sum(map(takes_shortest_route, runs)), f"shortest route (up to {longest})"
    steps = max(run.steps for run in runs)
    print(f"{label:40} {passed:3}/{len(runs):<3} {goal:33} {steps:12,} {max(seconds):6.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--algorithm", default="q-learning")
    given = parser.parse_args()
    seeds, algorithm = range(given.seeds), given.algorithm

    ql.train("robot", algorithm=algorithm)  # Compile first.
    print(f"{'world':40} {'seeds':>7} {'':33} {'most steps':>12} {'CPU s':>6}")
    report("robot", [ql.world("robot")] * 100, algorithm)
    for name in ("walker", "robot"):
        for layout in (room, scattered, lake, serpentine, maze, staircases):
            worlds = [on_map(name, layout, SIDE, seed) for seed in seeds]
            report(f"{name}, {layout.__name__} {SIDE}x{SIDE}", worlds, algorithm)
    for name, options in TOY_TEXT:
        label = " ".join([name, *(f"{key}={value}" for key, value in options.items())])
        report(label, [ql.world(name, **options)] * len(seeds), algorithm)
    for name in ("walker", "robot"):
        for layout in (lake, maze):
            worlds = [on_map(name, layout, 20, seed, slip=0.2) for seed in seeds]
            report(f"{name}, {layout.__name__} 20x20, slip 0.2", worlds, algorithm)


if __name__ == "__main__":
    main()
