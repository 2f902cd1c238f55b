"""What the benchmarks share: timing, child processes, and printing a table."""

import contextlib
import os
import statistics
import subprocess
import sys
import time

import psutil
from rich import box
from rich.console import Console
from rich.table import Table

QLEARNLAB = [sys.executable, "-m", "qlearnlab"]


def timed(function, *args, **kwargs):
    """The function's result, and the seconds that it took."""
    began = time.perf_counter()
    result = function(*args, **kwargs)
    return result, time.perf_counter() - began


def median_seconds(function, repeats=5):
    return statistics.median(timed(function)[1] for _ in range(repeats))


def command(*words, **environment):
    """Run `qlearnlab` as a whole process, and return what it printed."""
    line = [*QLEARNLAB, *map(str, words)]
    done = subprocess.run(line, env=os.environ | environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def watched(line, every=0.1):
    """Run a command. Return its seconds, and the most megabytes that its processes held at once."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        with contextlib.suppress(psutil.TimeoutExpired):
            assert process.wait(every) == 0, f"{line} failed."
            return time.perf_counter() - began, peak / 1e6


def peak_megabytes(code):
    """The most memory that a fresh Python is seen to hold while it runs this code."""
    return watched([sys.executable, "-c", code], every=0.005)[1]


def show(headings, rows):
    table = Table(*headings, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(width=160, markup=False).print(table)


def mean_in_gymnasium(run, episodes):
    """The mean total reward of greedy games in Gymnasium's own environment."""
    import gymnasium

    env, total = gymnasium.make(run.world.name), 0
    for seed in range(episodes):
        observation, is_over = env.reset(seed=seed)[0], False
        while not is_over:
            observation, reward, terminated, truncated, _ = env.step(run.act(observation))
            total, is_over = total + reward, terminated or truncated
    return total / episodes
