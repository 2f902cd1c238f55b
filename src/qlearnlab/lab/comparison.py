"""A visitor's sweep over one setting."""

import time
from typing import TYPE_CHECKING, Any

import numpy as np

import qlearnlab as ql
from qlearnlab.analysis.sweeps.design import spelled
from qlearnlab.errors import InputError
from qlearnlab.lab.limits import at_most
from qlearnlab.lab.setups import SETTINGS, RunFactory, Setup, adjusted, split
from qlearnlab.lab.time_slices import Job, TimeSlice, in_turns
from qlearnlab.runs.defaults import settings_for

if TYPE_CHECKING:
    from qlearnlab.analysis.sweeps.results import Sweep

MOST_VALUES = 6
SUGGESTIONS = {
    "epsilon": "0.01, 0.1, 0.9",
    "alpha": "0.01, 0.1, 0.9",
    "gamma": "0.1, 0.9, 0.99",
    "algorithm": "q-learning, sarsa, double-q",
    "initial_q": "0, 10, 100",
    "planning_steps": "0, 5, 50",
    "trace_decay": "0, 0.5, 0.9",
}


class Comparison:
    def __init__(self, factory: RunFactory, setup: Setup, name: str, text: str, seeds: int) -> None:
        self.name, self.seeds, self.limits = name, seeds, factory.limits
        self.values = [SETTINGS[name].kind.parse(each) for each in text.replace(",", " ").split()]
        if not 2 <= len(self.values) <= MOST_VALUES:
            raise InputError(f"Give from 2 to {MOST_VALUES} values, with commas between them.")
        at_most(self.limits.compared_runs, "values times seeds", len(self.values) * seeds)

        self.world = factory.world(setup["world"], split(setup)[0])
        each_given = [split(adjusted(setup, {name: value}))[1] for value in self.values]
        shared = set.intersection(*map(set, each_given)) - {name}
        self.fixed = {each: each_given[0][each] for each in shared}
        for given in each_given:
            factory.settings(self.world, self.fixed | {name: given[name]})
        self.done, self.total = 0, (len(self.values) + 1) * seeds
        self.sweep: Sweep | None = None
        self.outcome: dict[str, Any] | None = None

    def work(self) -> Job:
        job, seconds, minutes = in_turns(self._compare), 0.0, self.limits.work_minutes
        began = time.monotonic()
        for _ in job:
            seconds += time.monotonic() - began
            if seconds > 60 * minutes:
                raise InputError(
                    f"In this lab, a comparison may take {minutes:g} minutes of computing. "
                    "Try fewer seeds, or a smaller budget."
                )
            yield
            began = time.monotonic()

    def shown(self) -> dict[str, Any]:
        names = ("name", "seeds", "done", "total", "outcome")
        about = {"world": self.world.name, "score_name": self.world.score_name}
        return about | {name: getattr(self, name) for name in names}

    def _compare(self, time_slice: TimeSlice) -> None:
        sweep = ql.sweep(
            self.world,
            {self.name: self.values},
            seeds=self.seeds,
            workers=1,
            progress=lambda sweep: setattr(self, "done", sweep.done),
            stop=time_slice,
            memory_limit=self.limits.megabytes,
            **self.fixed,
        )
        if sweep.failures:
            raise InputError(f"A run of the comparison failed: {sweep.failures[0]['error']}")
        if not time_slice.is_set():
            self.sweep, self.outcome = sweep, self._drawn(sweep)

    def _drawn(self, sweep: "Sweep") -> dict[str, Any]:
        by = "episodes" if settings_for(self.world, self.fixed).episodes else "steps"
        curves = sweep.curves(by)
        x = np.unique(np.concatenate([curve.x for curve in curves]))
        estimates = zip(sweep.summary("greedy_score"), sweep.summary("exploring_score"))
        lines = [
            {
                "label": spelled(configuration[self.name]),
                "greedy": greedy and greedy._asdict(),
                "exploring": exploring and exploring._asdict(),
                **{part: _at(x, curve.x, getattr(curve, part)) for part in ("mean", "low", "high")},
            }
            for configuration, curve, (greedy, exploring) in zip(
                sweep.configurations, curves, estimates
            )
        ]
        return {"verdict": sweep.verdict(), "by": by, "x": x, "lines": lines}


def _at(x: np.ndarray, known_x: np.ndarray, known: np.ndarray) -> list[float | None]:
    """A curve at the points that all curves share; None beyond its ends."""
    if not len(known):
        return [None] * len(x)
    values = np.interp(x, known_x, known, left=np.nan, right=np.nan).round(4)
    return [None if np.isnan(value) else value for value in values.tolist()]
