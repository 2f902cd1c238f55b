"""Spoil runs on purpose, and count how often the diagnosis notices and mends them.

python benchmarks/diagnosis.py [table|stepped] [tuning|reporting] [use every nth problem]

A run is bad if it gets under two thirds of the way from random play to the best, by exact value,
and healthy if it gets 90%. A suggestion mends a run if following it, with another seed than the
one that it was tried with, gives a healthy run.
"""

import sys
import time
from collections import Counter
from typing import NamedTuple

import generated
import numpy as np
from measure import show

import qlearnlab as ql

BAD, HEALTHY = 2 / 3, 0.9
STEPPED_BUDGET = 100_000  # A tenth of the default, to save time


def spoilers(problem):
    """Mistakes that people make. Not all of them spoil every problem."""
    return {
        "a short budget": {"steps": 2000},
        "few episodes": {"episodes": 30},
        "no exploring": {"epsilon": 0.0},
        "a classroom's settings": {"alpha": 0.1, "epsilon": 0.1, "episodes": 500},
        "a tiny alpha": {"alpha": 1e-5},
        "alpha 1": {"alpha": 1.0},
        "pessimism": {"initial_q": -10 * abs(problem.best), "epsilon": 0.01},
        "a cold softmax": {"exploration": "softmax", "temperature": 1e-6},
        "short episodes": {"max_steps": 3},
    }


class Result(NamedTuple):
    spoiler: str
    share: float
    findings: list
    seconds: float
    mended: float | None  # The share after following the top suggestion


def judged(problem, is_stepped, spoiler, settings):
    def train(seed, settings):
        world = problem.stepped() if is_stepped else problem.world
        return ql.train(world, **{"gamma": problem.gamma, "seed": seed} | settings)

    run, began = train(0, settings), time.process_time()
    findings = ql.diagnose(run)
    seconds, share, mended = time.process_time() - began, problem.share(run), None
    if share < BAD and findings:
        changes = findings[0].settings
        mended = problem.share(train(1, settings | changes)) if changes else share
    return Result(spoiler, share, findings, seconds, mended)


def results(indices, is_stepped):
    """Each problem is trained with the defaults, and with three of the mistakes."""
    for index in indices:
        problem = generated.problem(index)
        mistakes = list(spoilers(problem).items())
        chosen = np.random.default_rng(index).choice(len(mistakes), 3, replace=False)
        for name, settings in [("none", {}), *(mistakes[at] for at in chosen)]:
            if is_stepped and "episodes" not in settings:
                settings = {"steps": STEPPED_BUDGET} | settings
            yield problem, judged(problem, is_stepped, name, settings)


def counts(runs):
    bad = [run for run in runs if run.share < BAD]
    found = [run for run in bad if run.findings]
    healthy = [run for run in runs if run.share >= HEALTHY]
    mended = sum(run.mended >= HEALTHY for run in found)
    return len(bad), len(found), mended, len(healthy), sum(bool(run.findings) for run in healthy)


def main(mode="table", half="reporting", every=1):
    indices = {"tuning": generated.TUNING, "reporting": generated.REPORTING}[half][:: int(every)]
    runs = [run for _, run in results(indices, mode == "stepped")]
    names = Counter(run.spoiler for run in runs)
    rows = [(name, *counts([run for run in runs if run.spoiler == name])) for name in names]
    headings = ["Mistake", "Bad", "With a finding", "Mended", "Healthy", "With a finding"]
    show(headings, [*rows, ("all", *counts(runs))])
    median, most = np.quantile([run.seconds for run in runs], [0.5, 1])
    print(f"Diagnosis took a median of {median:.2g} s of CPU time, and at most {most:.2g} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
