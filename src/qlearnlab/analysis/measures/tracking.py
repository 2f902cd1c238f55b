"""Measuring a run while it trains."""

from typing import Any

import numpy as np

from qlearnlab.analysis.measures.meter import Meter, playing_in_copies
from qlearnlab.analysis.measures.names import measures_of
from qlearnlab.base.declared import Whole
from qlearnlab.base.files import PathLike
from qlearnlab.errors import InputError
from qlearnlab.runs.loop import ENDLESS
from qlearnlab.runs.run import Progress, Run

EVERY = Whole(1, 10**9)
USUAL_POINTS, USUAL_GAMES = 20, 20


def track(
    world: Any,
    measure: Any = "greedy_score",
    *,
    measure_every: int | None = None,
    evaluation_episodes: int = USUAL_GAMES,
    progress: Progress = None,
    checkpoint: PathLike | None = None,
    on_episode: Any = None,
    **settings: Any,
) -> Run:
    """Train as `ql.train` does, and take measures on the way. They change nothing that is learned.

    `measure` is a name, a function of the run, or a list of those. They are taken every
    `measure_every` episodes, or else about 20 times, and kept in `run.measures`. Given a run in
    place of a world, it resumes that run.
    """
    if isinstance(run := world, Run):
        run.change(**settings)
    else:
        run = Run(world, **settings)
    start_tracking(Meter(run, measures_of(measure), evaluation_episodes), measure_every)
    return run.resume(progress=progress, checkpoint=checkpoint, on_episode=on_episode)


def start_tracking(meter: Meter, every: int | None) -> None:
    """Measure the run now, and from now on."""
    tracker = Tracker(meter, None if every is None else EVERY.check("measure_every", every))
    tracker.take(meter.run)
    meter.run.callbacks = [tracker]


class Tracker:
    def __init__(self, meter: Meter, every: int | None) -> None:
        self.meter, self.every = meter, every
        self.step = self.episode = 0  # Of the last measurement

    def next_stop(self, run: Run) -> tuple[int, int]:
        step, episode = self._due(run)
        return max(step, run.steps + 1), max(episode, run.episodes + 1)

    def __call__(self, run: Run) -> None:
        step, episode = self._due(run)
        if run.steps >= step or run.episodes >= episode or run.finished:
            self.take(run)

    def take(self, run: Run) -> None:
        with playing_in_copies(run.world):
            values = self.meter.read()
        for name in filter(lambda name: np.ndim(values[name]), values):
            raise InputError(f"During training, the measure {name} must return a single number.")
        self.step, self.episode = run.steps, run.episodes
        row, columns = {"episode": run.episodes, "step": run.steps} | values, run.measures
        if columns and columns["step"][-1] == run.steps:  # Measured again, as on resuming
            row = {name: column.pop() for name, column in columns.items()} | row
        count = len(columns.get("step", ()))
        for name in columns | row:
            columns.setdefault(name, [np.nan] * count).append(row.get(name, np.nan))

    def _due(self, run: Run) -> tuple[int, int]:
        settings = run.settings
        if self.every:
            return ENDLESS, self.episode + self.every
        if settings.patience:  # It may stop long before its budget, so the gaps start small.
            return ENDLESS, self.episode + 1 + self.episode // 5
        if settings.episodes is not None:
            return ENDLESS, self.episode + max(1, settings.episodes // USUAL_POINTS)
        return self.step + max(1, (settings.steps or 0) // USUAL_POINTS), ENDLESS
