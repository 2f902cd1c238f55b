"""CPU seconds for each picture, export and import, on a large input and on one ten times as large.

python benchmarks/views.py [SCALE]. At a scale of 20, the larger inputs hold a million of each.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import show

import qlearnlab as ql


def with_episodes(count):
    return ql.train("robot-lesson", episodes=count)


def with_states(count):
    """A walker on an open square, with a table of noise: the costliest kind to write and read."""
    side = round(count**0.5)
    rows = ["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"]
    run = ql.train(ql.world("walker", map=rows), episodes=5, max_steps=count)
    run.q.array[:] = np.random.default_rng(0).normal(size=run.q.array.shape)
    return run


def jobs(folder):
    """For each kind of input, what is done with it."""

    def export(name, what=None):
        return lambda run: ql.export(run, folder / name, what)

    def plot(name):
        return lambda run: ql.plot(run, Path(name).stem, folder / name)

    def load(name):
        return lambda run: ql.load(folder / name, run.world)

    def report(run):
        ql.report(run, folder / "report.html")

    pictures = ("policy.png", "policy.svg", "table.png", "replay.gif")
    tables = [f"table.{format}" for format in ("npy", "json", "csv")]
    return {
        with_episodes: {f"plot {name}": plot(name) for name in ("curve.png", "curve.svg")}
        | {"export history.csv": export("history.csv", "history"), "report": report},
        with_states: {f"plot {name}": plot(name) for name in pictures}
        | {f"export {name}": export(name) for name in (*tables, "table.xlsx", "policy.py")}
        | {f"import {name}": load(name) for name in tables}
        | {"report": report},
    }


def cpu_seconds(job, run):
    began = time.process_time()
    try:
        job(run)
    except ql.InputError as error:
        assert "takes up to" in str(error), error
        return "over its limit"
    return time.process_time() - began


def main(scale=1):
    sizes, rows = (5000 * scale, 50_000 * scale), []
    with tempfile.TemporaryDirectory() as folder:
        for make, tasks in jobs(Path(folder)).items():
            runs = map(make, (100, *sizes))  # The first pays for imports and compiling.
            _, *columns = ([cpu_seconds(job, run) for job in tasks.values()] for run in runs)
            rows += zip(tasks, [make.__name__.removeprefix("with_")] * len(tasks), *columns)
    show(["job", "of", *(f"{size:,}" for size in sizes)], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
