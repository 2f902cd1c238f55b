"""All that one visitor has: a run, a scoreboard, a comparison, and their way through lessons."""

import logging
import time
from collections.abc import Callable
from typing import Any

from qlearnlab.errors import InputError
from qlearnlab.lab import reviews
from qlearnlab.lab.comparison import Comparison
from qlearnlab.lab.setups import OPENING, RunFactory, Setup
from qlearnlab.lab.time_slices import Job
from qlearnlab.lab.trial import Trial
from qlearnlab.runs.run import Run

log = logging.getLogger("qlearnlab.lab")

MOST_DESIGNS = 100


class Session:
    def __init__(self, factory: RunFactory) -> None:
        self.factory = factory
        self._trial: Trial | None = None
        self.previous: Trial | None = None  # The last one that learned something, to bring back
        self.designs: list[dict[str, Any]] = []
        self.comparison: Comparison | None = None
        self.lesson: tuple[str, int] | None = None  # Its name, and the place in it
        self.passed: dict[tuple[str, int], str] = {}  # With each one's moral
        self.jobs: dict[str, Job] = {}
        self.notice: str | None = None  # An error in the background, sent with the next answer
        self.last_used = time.monotonic()

    @property
    def trial(self) -> Trial:
        return self._trial or self.start(OPENING)

    @property
    def setup(self) -> Setup | None:
        return self._trial.setup if self._trial else None

    @property
    def training(self) -> bool:
        return self._trial is not None and self._trial.running

    def start(self, setup: Setup, run: Run | None = None) -> Trial:
        trial = Trial(self.factory, setup, run)
        self.put(trial)
        return trial

    def put(self, trial: Trial) -> None:
        if self._trial and self._trial.run.steps:
            self.previous, self._trial.running = self._trial, False
        self._trial = trial
        self.jobs["baseline"] = reviews.find_baseline(trial, trial.run.playback(random=True))

    def stop_comparing(self) -> None:
        self.jobs.pop("comparison", None)
        self.comparison = None

    def review(self) -> None:
        self.jobs["review"] = self._review(self.trial, self.trial.frozen())

    def train_a_turn(self) -> float:
        """Returns the seconds to rest before the next."""
        trial, rest = self.trial, 0.0
        if not trial.running:
            return rest
        self.last_used = time.monotonic()
        try:
            rest = trial.train_a_turn()
            if trial.run.finished:
                trial.running = False
                self.review()
        except Exception as error:
            trial.running, self.notice = False, explain(error)
        return rest

    def work_a_turn(self) -> None:
        for name, job in list(self.jobs.items()):
            try:
                next(job)
                continue
            except StopIteration:
                pass
            except Exception as error:
                self.notice = explain(error)
            if self.jobs.get(name) is job:
                self.jobs.pop(name, None)

    def _review(self, trial: Trial, frozen: Callable[[], Run]) -> Job:
        run = frozen()
        games = yield from reviews.played(run.playback())
        if trial.is_design:
            trial.is_design = False
            entry = reviews.scoreboard_entry(trial, run, games)
            ranked = sorted([*self.designs, entry], key=lambda design: -design["score"])
            self.designs = ranked[:MOST_DESIGNS]
        yield
        review = reviews.review(run, games)
        if trial.run.steps == run.steps:
            trial.review = review


def explain(error: Exception) -> str:
    """What to tell the visitor. Anything but bad input also leaves a traceback for the teacher."""
    if isinstance(error, InputError):
        return str(error)[:400]
    log.error("The lab met an error.", exc_info=error)
    return f"Something failed ({type(error).__name__}). The lab's terminal shows where."


def warm_up(factory: RunFactory) -> None:
    """Compile the opening world, or load it, while the browser is starting."""
    Trial(factory, OPENING)
