"""One run of a sweep: train, measure, and keep only the little that the statistics need."""

import dataclasses
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.analysis.sweeps.curves import blocks_of
from qlearnlab.analysis.sweeps.design import COUNTS, MEASURES, RECENT_EPISODES
from qlearnlab.errors import InputError
from qlearnlab.learning.settings import Settings
from qlearnlab.runs.run import Run
from qlearnlab.runs.training import finish_budget
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import World

FIGURES = (*MEASURES, *COUNTS)


class Outcome(NamedTuple):
    configuration: int
    seed: int
    figures: tuple[Any, ...] = (None,) * len(FIGURES)
    blocks: bytes = b""
    error: str | None = None


class Stopped(BaseException):
    """Leaves a run that is no longer wanted. It is not a failure of that run."""


def trial(
    configuration: int,
    make_world: Callable[[], World],
    settings: Settings,
    games: int,
    seed: int,
    watch: Callable[[Run], Any],
) -> Outcome:
    """`watch` is called now and then, and may raise `Stopped`."""
    try:
        run = Run.with_settings(make_world(), dataclasses.replace(settings, seed=seed), {})
        finish_budget(run, watch, None)
        games = 1 if _always_the_same(run.world) else games
        greedy, history = run.playback(seed).play(games), run.history
    except (Exception, SystemExit) as error:
        return Outcome(configuration, seed, error=in_words(error))
    recent = history[-RECENT_EPISODES:]
    measured = (
        *(greedy.scores, greedy.rewards, greedy.lengths),
        *(recent.scores, recent.rewards, history.scores, history.rewards),
    )
    figures = (*map(_mean, measured), run.episodes, run.steps)
    return Outcome(configuration, seed, figures, blocks_of(history))


def in_words(error: BaseException) -> str:
    """The cause, and for a fault in the user's code, its place."""
    if isinstance(error, InputError):
        return str(error)
    places = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" (in {each.name}, line {each.lineno})" for each in places)
    return f"{type(error).__name__}: {error}"[:500] + place


def _always_the_same(world: World) -> bool:
    """Whether every greedy episode repeats the first."""
    if not isinstance(world, TableWorld) or world.noisy:
        return False
    return np.count_nonzero(world.transitions.start) == 1


def _mean(values: np.ndarray) -> float | None:
    return float(values.sum()) / len(values) if len(values) else None
