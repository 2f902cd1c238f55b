"""Spending a run's budget: in chunks, with a progress bar, checkpoints and a clean stop."""

import contextlib
import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from qlearnlab.base.files import PathLike, WriteError, reserved
from qlearnlab.base.progress import reporter
from qlearnlab.runs.pacing import chunk_sizes, gentle_interrupt

if TYPE_CHECKING:
    from qlearnlab.runs.run import Run

Progress = bool | Callable[["Run"], Any] | None
CHECKPOINT_SECONDS = 10


def finish_budget(
    run: "Run", progress: Progress, checkpoint: PathLike | None, save_after: float = 0
) -> None:
    """A run that finishes within `save_after` seconds is not worth a checkpoint."""
    worth_saving, title = time.monotonic() + save_after, f"Training {run.world.name}"
    with contextlib.nullcontext() if checkpoint is None else reserved(checkpoint):
        try:
            try:
                with reporter(progress, title, lambda run: run.share_done, _status) as report:
                    _train(run, report, checkpoint, worth_saving)
            finally:
                cut_short = run.steps and not run.finished
                if checkpoint is not None and (cut_short or time.monotonic() >= worth_saving):
                    run.save(checkpoint)
        except (Exception, KeyboardInterrupt) as error:
            error.run = run  # type: ignore[union-attr]
            raise


def _train(
    run: "Run", report: Callable[["Run"], Any], checkpoint: PathLike | None, not_before: float
) -> None:
    next_checkpoint = max(not_before, time.monotonic() + CHECKPOINT_SECONDS)
    if not run.finished:
        # Compile first, while Ctrl-C is immediate and the run's clock is stopped.
        run.learner.prepare(1)
        run.engine.advance(run.learner.agent, steps=0, until_episode=0)
    with gentle_interrupt() as interrupted:
        for steps in chunk_sizes(run.world):
            due = checkpoint is not None and time.monotonic() > next_checkpoint
            # A Python world cannot be saved part-way through an episode.
            can_pause = run.world.mode != "python" or not run.engine.playing
            if run.finished or (interrupted.is_set() and can_pause):
                return
            if checkpoint is not None and due and can_pause:
                began = time.monotonic()
                try:
                    run.save(checkpoint)
                except WriteError as error:
                    logging.getLogger("qlearnlab").warning("%s Training goes on.", error)
                ended = time.monotonic()
                next_checkpoint = ended + max(CHECKPOINT_SECONDS, 20 * (ended - began))
            last_episode = run.episodes + 1 if due or interrupted.is_set() else run.last_episode
            run.advance(min(steps, run.last_step - run.steps), last_episode)
            report(run)


def _status(run: "Run") -> str:
    scores = run.history.scores[-100:]
    lately = f", {run.world.score_name} {scores.mean():.3g}" if len(scores) else ""
    return f"{run.episodes:,} episodes{lately}"
