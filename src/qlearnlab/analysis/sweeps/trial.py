"""One run of a sweep: train, measure, and keep only what the statistics need."""

import dataclasses
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.analysis.sweeps.curves import blocks_of
from qlearnlab.analysis.sweeps.design import COUNTS, MEASURES, RECENT_EPISODES
from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import Settings
from qlearnlab.worlds.world import World

FIGURES = (*MEASURES, *COUNTS)


class TrialResult(NamedTuple):
    configuration: int
    seed: int
    figures: tuple[Any, ...] = (None,) * len(FIGURES)
    blocks: bytes = b""
    error: str | None = None


class TrialSpec(NamedTuple):
    """All that a worker needs for a run, except its seed."""

    make_world: Callable[[], World]
    settings: Settings
    given: dict[str, Any]
    evaluation_episodes: int


class Stopped(BaseException):
    """Ends a run because the sweep was stopped. It does not count as a failure."""


def trial(
    configuration: int, task: TrialSpec, seed: int, stopped: Callable[[], bool]
) -> TrialResult:
    """Raises `Stopped` soon after `stopped()` becomes true."""

    def watch(run: Run) -> None:
        if stopped():
            raise Stopped

    settings = dataclasses.replace(task.settings, seed=seed)
    run = Run.with_settings(task.make_world(), settings, task.given | {"seed": seed})
    run.finish_budget(watch, None)
    games = 1 if _always_the_same(run.world) else task.evaluation_episodes
    greedy, history = run.playback(seed).play(games), run.history
    recent = history[-RECENT_EPISODES:]
    measured = (
        *(greedy.scores, greedy.rewards, greedy.lengths),
        *(recent.scores, recent.rewards, history.scores, history.rewards),
    )
    figures = (*map(_mean, measured), run.episodes, run.steps)
    return TrialResult(configuration, seed, figures, blocks_of(history))


def in_words(error: BaseException) -> str:
    """The error's message, with the function and line that raised it."""
    if isinstance(error, InputError):
        return str(error)
    places = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" (in {each.name}, line {each.lineno})" for each in places)
    return f"{type(error).__name__}: {error}"[:500] + place


def _always_the_same(world: World) -> bool:
    """Whether every greedy episode repeats the first."""
    if not world.model or world.noisy:
        return False
    return np.count_nonzero(world.model.transitions.start) == 1


def _mean(values: np.ndarray) -> float | None:
    return float(values.sum()) / len(values) if len(values) else None
