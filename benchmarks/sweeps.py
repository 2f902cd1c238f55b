"""How sweeps scale: with cores, with the number of runs, and for a classroom's question.

Each figure is a whole `qlearnlab sweep` command with a warm cache, from start to statistics,
but for the speed-up, which is of `ql.sweep` itself. Memory is the peak sum over its processes.
"""

import time

import numpy as np
from measure import QLEARNLAB, watched

import qlearnlab as ql

CLASSROOM = "snake-repaired --epsilon 0.01,0.1,0.9 --seeds 30 --episodes 2000"
ALPHAS = ",".join(f"{alpha:.2f}" for alpha in np.linspace(0.1, 1, 10))
GAMMAS = ",".join(f"{gamma:.2f}" for gamma in np.linspace(0.54, 0.99, 10))
ROBOTS = f"robot-lesson --alpha {ALPHAS} --gamma {GAMMAS}"


def command(words: str) -> tuple[float, float]:
    """Its seconds and megabytes."""
    return watched([*QLEARNLAB, "sweep", *words.split()])


def speed_up(source: str, **settings: int) -> float:
    """Two workers against one, each at its best of three turns."""

    def seconds(workers: int) -> float:
        began = time.perf_counter()
        ql.sweep(source, {"epsilon": [0.01, 0.1, 0.9]}, workers=workers, progress=False, **settings)
        return time.perf_counter() - began

    one, two = np.min([(seconds(1), seconds(2)) for _ in range(3)], axis=0)
    return one / two


def main() -> None:
    def show(what: str, measured: str, target: str = "") -> None:
        print(f"{what:<52}{measured:<28}{target}", flush=True)

    show("", "measured", "target")
    ratio = speed_up("snake-repaired", episodes=5000)
    show("Two cores against one: Snake, in threads", f"{ratio:.2f} times", "1.8 times")
    ratio = speed_up("CartPole-v1", mode="python", steps=5000)
    show("Two cores against one: CartPole, in processes", f"{ratio:.2f} times", "1.8 times")

    command(f"{ROBOTS} --seeds 1")
    seconds = np.median([command(CLASSROOM)[0] for _ in range(5)])
    show("3 epsilons, 30 seeds, 2,000 episodes (median of 5)", f"{seconds:.2f} s", "3 s")
    small, megabytes = command(f"{ROBOTS} --seeds 100")
    show("10,000 runs of robot-lesson", f"{small:.1f} s, {megabytes:.0f} MB", "20 s, 1,000 MB")
    large, megabytes = command(f"{ROBOTS} --seeds 1000")
    measured = f"{large / small:.1f} times, {megabytes:.0f} MB"
    show("100,000 runs", measured, "12 times, 2,000 MB")


if __name__ == "__main__":
    main()
