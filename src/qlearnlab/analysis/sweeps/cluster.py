"""Using a Dask cluster. Its workers need no shared disk."""

import contextlib
import logging
import multiprocessing
from collections.abc import Iterator
from typing import Any

from qlearnlab.analysis.sweeps.workers import BatchResult, TrialBatch, work_in_process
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


def work_on_cluster(batch: TrialBatch) -> BatchResult:
    """Each thread of a Dask worker has a child process for its runs.

    In the worker itself, runs would share the GIL and `random`, and one crash would end them all.
    """
    multiprocessing.current_process().daemon = False  # A daemon may not have children.
    return work_in_process(batch, idle_seconds=2)  # A closing worker waits for them to exit.
