"""The exact solver beside QuantEcon's, and its time and memory on maps of a million cells."""

import time

import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from measure import median_seconds, peak_megabytes, show, timed
from quantecon.markov import DiscreteDP
from scipy import sparse

import qlearnlab as ql

GAMMA, ERROR = 0.99, 1e-8
# QuantEcon's methods promise values within epsilon / 2. `k` is its sweeps for each improvement.
METHODS = {
    "value iteration": {"method": "vi", "epsilon": 2 * ERROR},
    **{
        f"modified, k={k}": {"method": "mpi", "epsilon": 2 * ERROR, "k": k} for k in (5, 10, 20, 40)
    },
    "policy iteration": {"method": "pi", "max_iter": 250},
}
LARGE_MAP = """
import numpy as np, qlearnlab as ql
tiles = np.where(np.random.default_rng(0).random((1000, 1000)) < 0.2, "#", ".")
tiles[:3, :3] = tiles[-3:, -3:] = "."
tiles[0, 0], tiles[-1, -1] = "S", "G"
world = ql.world({name!r}, map=["".join(row) for row in tiles], slip={slip})
run = ql.train(world, steps=10**6)
ql.solve(world, gamma={gamma})
"""


def for_quantecon(world):
    """In its sparse form. A lake's holes and goal lead only to themselves, and pay nothing."""
    table = world.transitions
    states, actions = table.first.shape
    pairs = np.arange(states * actions)
    moves = sparse.csr_matrix(
        (table.probability, table.next_state, table.offsets), (len(pairs), states), copy=True
    )
    moves.sum_duplicates()
    rewards = table.per_pair(table.probability * table.reward).ravel()
    return DiscreteDP(rewards, moves, GAMMA, pairs // actions, pairs % actions)


def race(seed):
    world = ql.world("FrozenLake-v1", desc=generate_random_map(100, seed=seed))
    rival = for_quantecon(world)
    truth = rival.solve("vi", epsilon=1e-13, max_iter=10**6).v
    error = np.abs(ql.solve(world, gamma=GAMMA).values - truth).max()
    assert error < ERROR
    ours, theirs = median_seconds(lambda: ql.solve(world, gamma=GAMMA)), {}
    for name, settings in METHODS.items():

        def run(settings=settings):
            return rival.solve(**{"max_iter": 10**6} | settings)

        result, seconds = timed(run)
        if np.abs(result.v - truth).max() < ERROR:
            theirs[name] = seconds if seconds > 2 else median_seconds(run)
    best = min(theirs, key=theirs.get)
    return seed, ours, f"{error:.0e}", best, theirs[best], theirs[best] / ours


def large(name, slip, gamma):
    began = time.perf_counter()
    megabytes = peak_megabytes(LARGE_MAP.format(name=name, slip=slip, gamma=gamma))
    return name, slip, str(gamma), time.perf_counter() - began, round(megabytes)


if __name__ == "__main__":
    maps = [
        ("walker", 0, 0.9999),
        ("walker", 0, 1),
        ("robot", 0, 0.9999),
        ("walker", 0.2, 0.99),
        ("robot", 0.2, 0.99),
    ]
    print("A 1000×1000 map, one fifth walls, trained briefly and solved, as a whole process")
    show(("world", "slip", "gamma", "seconds", "peak MB"), [large(*each) for each in maps])
    print(f"Random 100×100 slippery lakes at gamma {GAMMA}, to {ERROR} in every state")
    headings = ("seed", "qlearnlab s", "its error", "QuantEcon's best", "QuantEcon s", "ratio")
    show(headings, [race(seed) for seed in range(3)])
