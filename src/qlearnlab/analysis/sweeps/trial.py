"""One run of a sweep: train, measure, and keep only what the statistics need."""

import dataclasses
import math
import traceback
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.analysis.measures.meter import Meter
from qlearnlab.analysis.measures.names import OF_PLAY, Measures
from qlearnlab.analysis.measures.tracking import start_tracking
from qlearnlab.analysis.sweeps.curves import Series, blocks_of, series_of
from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import Settings
from qlearnlab.worlds.world import World


class TrialResult(NamedTuple):
    configuration: int
    seed: int
    figures: tuple[Any, ...] = ()  # As `Design.figures` names them. A run that failed has none.
    blocks: bytes = b""
    error: str | None = None
    curves: Mapping[str, Series] = {}  # By measure


class TrialSpec(NamedTuple):
    """All that a worker needs for a run, except its seed."""

    make_world: Callable[..., World]
    settings: Settings
    given: dict[str, Any]
    evaluation_episodes: int
    measures: Measures
    measure_every: int | None
    redraws: bool


class Stopped(BaseException):
    """Ends a run because the sweep was stopped. It does not count as a failure."""


def trial(
    configuration: int, task: TrialSpec, seed: int, stopped: Callable[[], bool]
) -> TrialResult:
    """Raises `Stopped` soon after `stopped()` becomes true."""

    def watch(run: Run) -> None:
        if stopped():
            raise Stopped

    world = task.make_world(problem_seed=seed) if task.redraws else task.make_world()
    settings = dataclasses.replace(task.settings, seed=seed)
    run = Run.with_settings(world, settings, task.given | {"seed": seed})
    games, every = task.evaluation_episodes, task.measure_every
    if every:
        start_tracking(Meter(run, task.measures, games, seed), every)
    run.finish_budget(watch, None)

    # The user's own come first, while their object is as training left it.
    more = {name: each for name, each in task.measures.items() if name not in OF_PLAY}
    values = Meter(run, more | dict.fromkeys(OF_PLAY), games, seed).read()
    curves = {name: series_of(values[name], 1, 1) for name in more if np.ndim(values[name])}
    if every:
        on_time = np.equal(run.measures["episode"], every * np.arange(len(run.measures["step"])))
        for name in task.measures:
            curves[name] = series_of(np.compress(on_time, run.measures[name]), 0, every)
    figures = [*(_figure(values[name]) for name in OF_PLAY), run.episodes, run.steps]
    figures += [_figure(values[name]) for name in more]
    return TrialResult(configuration, seed, tuple(figures), blocks_of(run.history), None, curves)


def in_words(error: BaseException) -> str:
    """The error's message, with the function and line that raised it."""
    if isinstance(error, InputError):
        return str(error)
    places = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" (in {each.name}, line {each.lineno})" for each in places)
    return f"{type(error).__name__}: {error}"[:500] + place


def _figure(value: Any) -> float | None:
    """The mean of a measure for each episode. A file cannot hold what is not finite."""
    mean = (float(value.mean()) if len(value) else math.nan) if np.ndim(value) else value
    return mean if math.isfinite(mean) else None
