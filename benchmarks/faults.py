"""Kill training, saving and sweeps at random moments. Every file must open and resume exactly.

python benchmarks/faults.py [kills of each kind]
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import show

import qlearnlab as ql

TRAINING = {"world": "snake-repaired", "episodes": 40_000}
SWEEP = {"grid": {"epsilon": [0.05, 0.2]}, "seeds": 150, "episodes": 600, "workers": 2}

# Each says when it is under way, so that no kill is wasted on starting Python.
CHECKPOINTING = f"""
from qlearnlab.runs import checkpoints
checkpoints.CHECKPOINT_SECONDS = 0
run = ql.Run(**{TRAINING}); run.advance(1); run.save(path); print(flush=True)
run.resume(checkpoint=path)
"""
SAVING = f"""
run = ql.Run(**{TRAINING}); run.advance(3_000_000); run.save(path); print(flush=True)
while True: run.advance(100); run.save(path)
"""
SWEEPING = f"""
ql.train("snake-repaired", steps=1).evaluate(1); print(flush=True)
ql.sweep("snake-repaired", **{SWEEP}, out=path)
"""


def kill_part_way(code, path, seconds):
    """Whether it was still running."""
    script = f"import qlearnlab as ql; path = {str(path)!r}\n{code}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(seconds)
        running = process.poll() is None
        process.kill()
    return running


def trials(code, longest, resumes_exactly, count):
    chance, killed, exact = random.Random(0), 0, 0
    for _ in range(count):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "kept")
            killed += kill_part_way(code, path, chance.uniform(0, longest))
            exact += resumes_exactly(path)
    return count, killed, exact


def main(count):
    straight, whole_sweep = ql.train(**TRAINING), ql.sweep("snake-repaired", **SWEEP)

    def run_resumes(path):
        run = ql.load(path).resume()
        same_history = np.array_equal(run.history.records, straight.history.records)
        return same_history and np.array_equal(run.q.array, straight.q.array)

    def sweep_resumes(path):
        return ql.sweep("snake-repaired", **SWEEP, out=path).rows == whole_sweep.rows

    rows = [
        ("training", *trials(CHECKPOINTING, 0.15, run_resumes, count)),
        ("saving", *trials(SAVING, 0.1, run_resumes, count)),
        ("sweeping", *trials(SWEEPING, 0.4, sweep_resumes, count)),
    ]
    show(["Killed while", "Trials", "Still running when killed", "Resumed exactly"], rows)
    if any(exact < count for *_, exact in rows):
        raise SystemExit("Some did not resume exactly.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
