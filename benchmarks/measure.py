"""What the benchmarks share: timing, child processes, and printing a table."""

import os
import statistics
import subprocess
import sys
import time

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


def peak_megabytes(code):
    """The most memory that a fresh Python holds while it runs this code. Not on Windows."""
    report = "\nimport resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    peak = int(subprocess.check_output([sys.executable, "-c", code + report]).split()[-1])
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def show(headings, rows):
    table = Table(*headings, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(width=160, markup=False).print(table)
