"""Draws the book's twelve figures, at its numbers of runs, into a folder. Prints the times.

python benchmarks/book.py FOLDER [SCRIPT ...]
"""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

SCRIPTS = sorted((Path(__file__).parents[1] / "examples" / "book").glob("*_*.py"))


def cpu_seconds(script: Path, folder: str) -> float:
    """Of the script and of its workers, which it does not wait for."""
    command = [sys.executable, str(script)]
    process, used = psutil.Popen(command, cwd=folder, env=os.environ | {"MPLBACKEND": "agg"}), {}
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            for each in (process, *process.children(recursive=True)):
                used[each.pid] = sum(each.cpu_times()[:2])
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return sum(used.values())


if __name__ == "__main__":
    folder, *chosen = sys.argv[1:]
    Path(folder).mkdir(exist_ok=True)
    began, total = time.perf_counter(), 0.0
    for script in SCRIPTS:
        if script.stem in chosen or not chosen:
            total += (seconds := cpu_seconds(script, folder))
            print(f"{script.stem:12} {seconds:6.1f} s of CPU", flush=True)
    print(f"In all: {total:.0f} s of CPU, and {time.perf_counter() - began:.0f} s on the clock")
