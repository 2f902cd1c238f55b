"""Each algorithm, sensor and job, on a usual input and on a much larger one.

Pictures and exports are in views.py, sweeps in sweeps.py, and the lab in lab.py.
"""

import tempfile
from pathlib import Path

import gymnasium
import numpy as np
from measure import command, median_seconds, show, timed

import qlearnlab as ql
from qlearnlab.worlds.snake.sensors import SENSORS

TABULAR = ["q-learning", "sarsa", "expected-sarsa", "double-q", "q-lambda", "dyna-q"]
WORKLOAD = {"alpha": 0.1, "gamma": 0.99, "epsilon": 0.1, "initial_q": 0, "max_steps": 200}


def room(side):
    """A square map with a tenth of it walled, and a clear way round the edge."""
    marks = np.where(np.random.default_rng(side).random((side, side)) < 0.1, "#", ".")
    marks[0], marks[:, -1] = ".", "."
    marks[0, 0], marks[-1, -1] = "S", "G"
    return ["".join(row) for row in marks]


def nanoseconds(world, steps, **settings):
    """For each step, once the table is made and the code is compiled."""
    run = ql.train(world, steps=1, **settings)
    return median_seconds(lambda: run.resume(steps=steps), repeats=3) / steps * 1e9


def algorithms():
    worlds = [ql.world(name, masks=False) for name in ("Taxi-v4", "FrozenLake8x8-v1")]
    worlds += [ql.world("snake-repaired"), *(ql.world("walker", map=room(n)) for n in (30, 1000))]
    for algorithm in TABULAR:
        steps = 3_000_000 if algorithm == "dyna-q" else 10_000_000
        yield algorithm, *(nanoseconds(w, steps, algorithm=algorithm, **WORKLOAD) for w in worlds)


def sensors():
    for name in SENSORS:
        chosen = list(dict.fromkeys(["danger", "food", name]))
        boards = [
            ql.world("snake", width=w, height=h, sensors=chosen) for w, h in [(20, 15), (64, 48)]
        ]
        yield name, *(nanoseconds(board, 300_000, epsilon=0.001) for board in boards)


def jobs():
    wrapped = gymnasium.Wrapper(gymnasium.make("Taxi-v4"))
    cases = {
        "walker 30x30": (ql.world("walker", map=room(30)), {}),
        "walker 100x100": (ql.world("walker", map=room(100)), {}),
        "walker 1055x1055": (ql.world("walker", map=room(1055)), {"steps": 10**7}),
        "robot 30x30, slip": (ql.world("robot", map=room(30), slip=0.1), {}),
        "snake-repaired": ("snake-repaired", {}),
        "snake-repaired, long": ("snake-repaired", {"episodes": 100_000}),
        "snake, view": (ql.world("snake", sensors=["view", "food"]), {"steps": 3_000_000}),
        "CartPole": ("CartPole-v1", {"mode": "python", "steps": 100_000}),
        "Taxi, stepped": (ql.world(wrapped), {"steps": 100_000}),
    }
    for name, (world, budget) in cases.items():
        ql.diagnose(ql.train(world, steps=100))  # Compile.
        run, training = timed(ql.train, world, **budget)
        with tempfile.TemporaryDirectory() as folder:
            yield name, f"{len(run.q):,}", training, *time_jobs(run, Path(folder, "run.qrun"))


def time_jobs(run, path):
    """Each job's seconds from Python; and after the slash, as a whole command."""
    seconds = [timed(run.save, path)[1], timed(ql.load, path)[1]]
    for name, job in [
        ("evaluate", ql.Run.evaluate),
        ("diagnose", ql.diagnose),
        ("solve", ql.solve),
    ]:
        if name == "solve" and run.world.mode != "table":
            seconds.append("")
            continue
        whole = f" / {timed(command, name, path)[1]:.2f}" if run.world.portable else ""
        seconds.append(f"{timed(job, run)[1]:.3f}{whole}")
    return *seconds, timed(command, "table", path)[1]


if __name__ == "__main__":
    worlds = ["Taxi", "FrozenLake 8x8", "snake-repaired", "walker 30x30", "walker 1000x1000"]
    show(["ns a step", *worlds], algorithms())
    show(["ns a step: danger, food and", "20x15", "64x48"], sensors())
    tasks = ["train", "save", "load", "evaluate", "diagnose", "solve", "table command"]
    show(["Seconds", "States", *tasks], jobs())
