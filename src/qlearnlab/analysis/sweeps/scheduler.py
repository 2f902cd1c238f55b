"""Choosing where runs happen, and sending them there in batches."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any

from qlearnlab.analysis.sweeps import pickling
from qlearnlab.analysis.sweeps.cluster import threads_of, work_on_cluster
from qlearnlab.analysis.sweeps.plan import Setup
from qlearnlab.analysis.sweeps.trial import TrialResult, TrialSpec, in_words
from qlearnlab.analysis.sweeps.workers import (
    BATCH_SECONDS,
    POLL_SECONDS,
    BatchResult,
    TrialBatch,
    work,
    work_in_process,
)
from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run

# Setting up a run holds the GIL. With this many runs, that costs more than starting processes.
MANY_RUNS = 5000

Wanted = dict[int, list[int]]  # Seeds, by configuration


def suits_threads(setup: Setup) -> bool:
    """Whether its runs are compiled, and so release the GIL and share no global variables."""
    if setup.own_measures or setup.redraws:
        return False
    if setup.world.mode != "compiled" and (
        setup.world.mode == "python" or not setup.world.portable
    ):
        return False
    if not setup.settings_have_code:
        return True
    try:  # This also compiles it, once for all the threads.
        return Run.with_settings(setup.world, setup.settings, {}).learner.ready()[0].is_compiled
    except Exception:  # Each run will fail with it, and say so.
        return False


class Scheduler:
    """Uses the calling thread, `workers` threads or processes, or a Dask `client`."""

    def __init__(
        self, setups: list[Setup], runs: int, workers: int, client: Any, stop: threading.Event
    ) -> None:
        self.setups, self.workers, self.client, self.stop = setups, workers, client, stop
        self.serial = client is None and workers == 1
        self.threads = client is None and runs < MANY_RUNS and all(map(suits_threads, setups))
        self.batch_size = 1
        for setup in {(each.world, each.settings.algorithm): each for each in setups}.values():
            self._prepare(setup)  # Refuse what cannot be sent, before anything is stored.

    def run(self, wanted: Wanted) -> Generator[list[TrialResult], None, None]:
        """Yield outcomes as they arrive. Some seeds may be left for the next call."""
        if self.serial:
            reports = self._in_this_thread(wanted)
        else:
            reports = self._on_cluster(wanted) if self.client else self._on_cores(wanted)
        with contextlib.closing(reports):
            for outcomes, seconds in reports:
                yield outcomes
                if self.stop.is_set():
                    return
                ideal_size = BATCH_SECONDS * len(outcomes) / max(seconds, 1e-9)
                self.batch_size = max(1, int(min(ideal_size, 4 * self.batch_size)))

    def _in_this_thread(self, wanted: Wanted) -> Generator[BatchResult, None, None]:
        for batch, classes in self._batches(wanted):
            with pickling.restoring(classes):
                report = work(batch, self.stop.is_set)
            yield report

    def _on_cores(self, wanted: Wanted) -> Generator[BatchResult, None, None]:
        """Each thread does its batches itself, or waits while its child process does them."""
        do, ended = work if self.threads else work_in_process, threading.Event()
        pool = ThreadPoolExecutor(self.workers)
        try:
            yield from self._in_parallel(
                wanted, lambda batch: pool.submit(do, batch, ended.is_set), lambda: self.workers
            )
        finally:
            ended.set()
            pool.shutdown(cancel_futures=True)

    def _on_cluster(self, wanted: Wanted) -> Generator[BatchResult, None, None]:
        """If a Dask worker dies, Dask gives its batches to another."""
        pool = self.client.get_executor(pure=False)
        try:
            yield from self._in_parallel(
                wanted,
                lambda batch: pool.submit(work_on_cluster, batch),
                lambda: threads_of(self.client),
            )
        except (CancelledError, OSError) as error:
            raise InputError(f"The connection to the Dask scheduler was lost: {error!r}") from error

    def _in_parallel(
        self,
        wanted: Wanted,
        submit: Callable[[TrialBatch], Future[BatchResult]],
        workers: Callable[[], int],
    ) -> Iterator[BatchResult]:
        """Keep a few batches waiting for each worker. A cluster's workers may come and go."""
        batches, pending = self._batches(wanted), dict[Future[BatchResult], TrialBatch]()
        while not self.stop.is_set():
            room = max(0, 3 * workers() + 1 - len(pending))
            pending |= {submit(batch): batch for batch, _ in itertools.islice(batches, room)}
            if not pending:
                return
            for future in wait(pending, POLL_SECONDS, FIRST_COMPLETED).done:
                batch, error = pending.pop(future), future.exception()
                yield batch.failed(in_words(error)) if error else future.result()

    def _batches(self, wanted: Wanted) -> Iterator[tuple[TrialBatch, list[type]]]:
        for configuration, seeds in wanted.items():
            task, classes = self._prepare(self.setups[configuration])
            while seeds:
                some, seeds = seeds[: self.batch_size], seeds[self.batch_size :]
                yield TrialBatch(configuration, task, some), classes

    def _prepare(self, setup: Setup) -> tuple[TrialSpec | bytes, list[type]]:
        """What a batch carries, and the user's classes that loading it would overwrite."""
        task = TrialSpec(*(getattr(setup, name) for name in TrialSpec._fields))
        if self.threads or not setup.has_user_code:
            return task, []
        try:
            return pickling.dumps(task)
        except InputError:
            if self.serial:  # No copy is needed.
                return task, []
            raise
