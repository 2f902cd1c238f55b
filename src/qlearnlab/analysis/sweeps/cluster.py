"""Runs on a Dask cluster. Worlds go out and results come back over its connections alone."""

import contextlib
import itertools
import logging
import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from qlearnlab.analysis.sweeps.trial import Outcome, in_words
from qlearnlab.analysis.sweeps.workers import (
    BATCH_SECONDS,
    Batch,
    Report,
    Reports,
    start_process,
    work,
)
from qlearnlab.errors import InputError

CONNECT_SECONDS = 10
log = logging.getLogger("qlearnlab.sweeps")


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'qlearnlab[cluster]'.") from None
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster instead.
        raise InputError("scheduler must be an address, such as tcp://127.0.0.1:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not threads_of(client):
            log.warning("The scheduler has no workers yet. Start one: dask worker %s", address)
        yield client


def threads_of(client: Any) -> int:
    return sum(client.nthreads().values())


def on_cluster(batches: Iterator[Batch], client: Any, apart: bool) -> Reports:
    """Dask hands the batches of a worker that dies to another."""
    from distributed import as_completed

    sent: dict[Any, Batch] = {}
    arrivals = as_completed(loop=client.loop)

    def top_up() -> None:
        for batch in itertools.islice(batches, max(0, 3 * threads_of(client) + 1 - len(sent))):
            future = client.submit(_work_apart if apart else work, batch, pure=False)
            sent[future] = batch
            arrivals.add(future)

    try:
        top_up()
        for future in arrivals:
            yield _report(future, sent.pop(future))
            top_up()
    except (CancelledError, OSError) as error:
        raise InputError(f"The Dask scheduler was lost part-way ({error}).") from error


def _work_apart(batch: Batch) -> Report:
    """Python worlds get a process for each of the Dask worker's threads.

    In the worker itself they would share the GIL, and `random` too, from which Dask also draws.
    """
    from distributed import get_worker
    from joblib.externals.loky import get_reusable_executor

    multiprocessing.current_process().daemon = False  # A daemon may start none. These end with it.
    pool = get_reusable_executor(
        get_worker().state.nthreads,
        timeout=2,  # Idle for so many seconds, they end; a worker that is closing waits for that.
        initializer=start_process,
        initargs=(os.getpid(),),
    )
    return pool.submit(work, batch).result()


def _report(future: Any, batch: Batch) -> Report:
    if future.status != "error":
        return future.result()
    # It killed its process, or needs a package that the worker lacks.
    error = in_words(future.exception())
    failures = [Outcome(batch.configuration, seed, error=error) for seed in batch.seeds]
    return Report(failures, BATCH_SECONDS * len(failures))
