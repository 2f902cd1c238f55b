"""Where runs happen: in this thread, in joblib's threads or processes, or on a cluster."""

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

from qlearnlab.analysis.sweeps.plan import Setup
from qlearnlab.analysis.sweeps.trial import Outcome, Stopped, trial
from qlearnlab.errors import InputError
from qlearnlab.learning.settings import Settings
from qlearnlab.runs.run import Run
from qlearnlab.worlds.world import World


class Batch(NamedTuple):
    """Some seeds of one configuration: enough to be worth sending."""

    configuration: int
    world: World | bytes  # Packed, if it must travel or each run needs a copy
    settings: Settings
    evaluation_episodes: int
    seeds: list[int]


class Report(NamedTuple):
    outcomes: list[Outcome]
    seconds: float


Reports = Generator[Report, None, None]
Workers = Callable[[Iterator[Batch]], Reports]


def can_share(world: World) -> bool:
    """Whether runs can use this very world at once, without the GIL and with no effect on it."""
    return world.portable and world.mode != "python"


def work(batch: Batch, stopped: Callable[[], bool] = bool) -> Report:
    def watch(run: Run) -> None:
        if stopped():
            raise Stopped

    began, outcomes, world = time.perf_counter(), [], None
    with contextlib.suppress(Stopped):
        for seed in batch.seeds:
            # An environment may remember its last run, and no result may depend on that.
            if world is None or not can_share(world):
                world = pickle.loads(batch.world) if isinstance(batch.world, bytes) else batch.world
            setup = Setup(world, batch.settings, batch.evaluation_episodes)
            outcomes.append(trial(batch.configuration, setup, seed, watch))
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
    try:
        yield from _in_parallel("loky", count, batches, initializer=_start_process)
    except BrokenExecutor as error:
        raise InputError(
            "A worker process died: memory ran out, or the world's own code crashed. "
            "Try fewer workers."
        ) from error


def _start_process() -> None:
    """Leave stdout and Ctrl-C to the sweep's own process, and do not outlive it."""

    def follow(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, args=[os.getppid()], daemon=True).start()


def _in_parallel(
    backend: str, count: int, batches: Iterator[Batch], *more: Any, **backend_options: Any
) -> Reports:
    from joblib import Parallel, delayed

    parallel = Parallel(
        count, backend, return_as="generator_unordered", batch_size=1, **backend_options
    )
    reports = parallel(delayed(work)(batch, *more) for batch in batches)
    try:
        for report in reports:  # noqa: UP028 - `yield from` would close it, with a warning.
            yield report
    finally:
        with warnings.catch_warnings(action="ignore"):
            reports.close()
