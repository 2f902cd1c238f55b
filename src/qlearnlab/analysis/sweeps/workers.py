"""Doing a batch of runs, in this process or in a child process."""

import contextlib
import logging
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from typing import NamedTuple

from joblib.externals.loky import ProcessPoolExecutor

from qlearnlab.analysis.sweeps import pickling
from qlearnlab.analysis.sweeps.trial import Stopped, TrialResult, TrialSpec, in_words, trial

BATCH_SECONDS = 0.1  # Long enough that sending a batch costs little
POLL_SECONDS = 0.1
DIED = "Its process died: memory ran out, or your code crashed."
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_idle_processes = deque[ProcessPoolExecutor]()  # Kept for reuse, as they are slow to start


class TrialBatch(NamedTuple):
    """Some seeds of one configuration."""

    configuration: int
    task: TrialSpec | bytes  # Pickled, if each run needs its own copy of the user's code
    seeds: list[int]

    def failed(self, error: str) -> "BatchResult":
        outcomes = [TrialResult(self.configuration, seed, error=error) for seed in self.seeds]
        return BatchResult(outcomes, BATCH_SECONDS * len(outcomes))


class BatchResult(NamedTuple):
    outcomes: list[TrialResult]
    seconds: float


def work(batch: TrialBatch, stopped: Callable[[], bool] = lambda: False) -> BatchResult:
    """A batch that takes far too long ends early. Its other seeds are scheduled again."""
    began, outcomes = time.perf_counter(), []
    with contextlib.suppress(Stopped):
        for seed in batch.seeds:
            outcomes.append(_run(batch, seed, stopped))
            if time.perf_counter() > began + 5 * BATCH_SECONDS:
                break
    return BatchResult(outcomes, time.perf_counter() - began)


def _run(batch: TrialBatch, seed: int, stopped: Callable[[], bool]) -> TrialResult:
    try:
        if not isinstance(batch.task, bytes):
            return trial(batch.configuration, batch.task, seed, stopped)
        with pickling.loaded(batch.task) as task:
            return trial(batch.configuration, task, seed, stopped)
    except (Exception, SystemExit) as error:
        return TrialResult(batch.configuration, seed, error=in_words(error))


def work_in_process(
    batch: TrialBatch, stopped: Callable[[], bool] = lambda: False, idle_seconds: float = 300
) -> BatchResult:
    """The process does nothing else meanwhile, so a crash harms no other batch."""
    with contextlib.suppress(BrokenExecutor):
        return _send(batch, stopped, idle_seconds)
    outcomes = []
    for seed in batch.seeds:  # The process died. Find out which runs kill it, if any do.
        alone = batch._replace(seeds=[seed])
        try:
            outcomes += _send(alone, stopped, idle_seconds).outcomes
        except BrokenExecutor:
            outcomes += alone.failed(DIED).outcomes
    return BatchResult(outcomes, BATCH_SECONDS * len(outcomes))


def _send(batch: TrialBatch, stopped: Callable[[], bool], idle_seconds: float) -> BatchResult:
    try:
        process = _idle_processes.pop()
    except IndexError:
        process = _new_process(idle_seconds)
    future = process.submit(work, batch)
    while not wait([future], POLL_SECONDS).done:
        if stopped():
            process.shutdown(kill_workers=True)
            raise Stopped
    report = future.result()
    _idle_processes.append(process)
    return report


def _new_process(idle_seconds: float) -> ProcessPoolExecutor:
    # Unlike the standard library's, loky's processes do not run the user's script again.
    limits = {name: os.environ.get(name, "1") for name in _THREAD_LIMITS}
    return ProcessPoolExecutor(
        1, timeout=idle_seconds, initializer=_set_up_child, initargs=(os.getpid(),), env=limits
    )


def _set_up_child(parent: int) -> None:
    """Leave stdout and Ctrl-C to the parent process, and exit when it does."""

    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    sys.stdout = sys.stderr
    logging.getLogger("qlearnlab").setLevel(logging.ERROR)  # Or each would repeat its warnings.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Windows keeps a dead parent's id. There, idle processes time out.
        threading.Thread(target=exit_with_parent, daemon=True).start()
