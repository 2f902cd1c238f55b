"""Where runs happen on this computer: in this thread, or in joblib's threads or processes."""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor
from typing import Any, NamedTuple

from qlearnlab.analysis.sweeps.trial import Outcome, Stopped, trial
from qlearnlab.learning.settings import Settings
from qlearnlab.runs.run import Run
from qlearnlab.worlds.world import World

BATCH_SECONDS = 0.05
DIED = "Its process died: memory ran out, or the world's own code crashed."


class Batch(NamedTuple):
    """Some seeds of one configuration: enough to be worth sending."""

    configuration: int
    make_world: Callable[[], World] | bytes  # Packed, if it holds the user's code
    settings: Settings
    evaluation_episodes: int
    seeds: list[int]


class Report(NamedTuple):
    outcomes: list[Outcome]
    seconds: float


Reports = Generator[Report, None, None]


def work(batch: Batch, stopped: Callable[[], bool] = bool) -> Report:
    """A batch that proves far too long is cut short, so that its other seeds are dealt again."""

    def watch(run: Run) -> None:
        if stopped():
            raise Stopped

    def make() -> World:
        return pickle.loads(make_world)() if isinstance(make_world, bytes) else make_world()

    configuration, make_world, settings, games, seeds = batch
    began, outcomes = time.perf_counter(), []
    with contextlib.suppress(Stopped):
        for seed in seeds:
            outcomes.append(trial(configuration, make, settings, games, seed, watch))
            if time.perf_counter() > began + 5 * BATCH_SECONDS:
                break
    return Report(outcomes, time.perf_counter() - began)


def here(batches: Iterator[Batch], stop: threading.Event) -> Reports:
    for batch in batches:
        yield work(batch, stop.is_set)


def in_threads(batches: Iterator[Batch], count: int, stop: threading.Event) -> Reports:
    left = threading.Event()  # Threads cannot be killed, so they are told.
    try:
        yield from _in_parallel("threading", count, batches, lambda: stop.is_set() or left.is_set())
    finally:
        left.set()


def in_processes(batches: Iterator[Batch], count: int) -> Reports:
    """If a process dies, the runs that were out are done one by one, to find any to blame."""
    out: dict[tuple[int, int], Batch] = {}

    def noted(batch: Batch) -> Batch:
        out.update({(batch.configuration, seed): batch for seed in batch.seeds})
        return batch

    def start(some: Iterator[Batch]) -> Reports:
        return _in_parallel("loky", count, some, initializer=start_process, initargs=(os.getpid(),))

    with (
        contextlib.suppress(BrokenExecutor),
        contextlib.closing(start(map(noted, batches))) as reports,
    ):
        for report in reports:
            for outcome in report.outcomes:
                del out[outcome.configuration, outcome.seed]
            yield report
        return
    for (configuration, seed), batch in list(out.items()):
        try:
            yield from start(iter([batch._replace(seeds=[seed])]))
        except BrokenExecutor:
            yield Report([Outcome(configuration, seed, error=DIED)], BATCH_SECONDS)


def start_process(parent: int) -> None:
    """Leave stdout and Ctrl-C to the process that started this one, and do not outlive it."""

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Windows keeps a dead parent's number. There, idle workers time out.
        threading.Thread(target=follow, daemon=True).start()


def _in_parallel(
    backend: str, count: int, batches: Iterator[Batch], *more: Any, **options: Any
) -> Reports:
    from joblib import Parallel, delayed

    parallel = Parallel(
        count, backend, return_as="generator_unordered", batch_size=1, max_nbytes=None, **options
    )
    reports = parallel(delayed(work)(batch, *more) for batch in batches)
    try:
        for report in reports:  # noqa: UP028 - `yield from` would close it, with a warning.
            yield report
    finally:
        with warnings.catch_warnings(action="ignore"):
            reports.close()
