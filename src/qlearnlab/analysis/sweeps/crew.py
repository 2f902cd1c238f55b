"""Dealing runs out to workers, in batches sized by how long the last ones took."""

import contextlib
import threading
import time
from collections.abc import Callable, Generator, Iterator
from typing import Any

from qlearnlab.analysis.sweeps import workers
from qlearnlab.analysis.sweeps.cluster import on_cluster
from qlearnlab.analysis.sweeps.parcel import pack
from qlearnlab.analysis.sweeps.plan import Setup
from qlearnlab.analysis.sweeps.trial import Outcome
from qlearnlab.analysis.sweeps.workers import BATCH_SECONDS, Batch, Reports
from qlearnlab.errors import InputError
from qlearnlab.worlds.world import World

# Setting a run up holds the GIL. At this many runs a second, threads mostly wait for one another,
# and processes are worth starting if the rest would take this long.
CROWDED_RATE, WORTH_PROCESSES_SECONDS = 600, 4


class Crew:
    """Threads for compiled worlds, processes for Python ones; or a Dask `client`'s workers."""

    def __init__(self, setups: list[Setup], count: int, client: Any, stop: threading.Event) -> None:
        self.setups, self.count, self.client, self.stop = setups, count, client, stop
        self.compiled = all(each.world.portable and each.world.mode != "python" for each in setups)
        self.threads = self.compiled
        self.size = 1
        self.sent = {world: self._sent(s) for world, s in {s.world: s for s in setups}.items()}

    def run(self, wanted: dict[int, list[int]]) -> Generator[list[Outcome], None, None]:
        """Some of the wanted seeds of each configuration, and usually all."""
        left, done, began = sum(map(len, wanted.values())), 0, 0.0
        with contextlib.closing(self._start(self._batches(wanted))) as reports:
            for outcomes, seconds in reports:
                yield outcomes
                if self.stop.is_set():
                    return
                fitting = BATCH_SECONDS * len(outcomes) / max(seconds, 1e-9)
                self.size = max(1, int(min(fitting, 4 * self.size)))
                done, began = done + len(outcomes), began or time.monotonic()
                rate = done / max(time.monotonic() - began, 0.25)
                crowded = rate > CROWDED_RATE and left - done > rate * WORTH_PROCESSES_SECONDS
                self.threads &= not crowded

    def _start(self, batches: Iterator[Batch]) -> Reports:
        if self.client is not None:
            return on_cluster(batches, self.client, apart=not self.compiled)
        if self.count == 1:
            return workers.here(batches, self.stop)
        if not self.threads:
            return workers.in_processes(batches, self.count)
        while_suited = iter(lambda: next(batches, None) if self.threads else None, None)
        return workers.in_threads(while_suited, self.count, self.stop)

    def _batches(self, wanted: dict[int, list[int]]) -> Iterator[Batch]:
        for place, seeds in wanted.items():
            setup = self.setups[place]
            common = setup.settings, setup.evaluation_episodes
            while seeds:
                size = self.size
                yield Batch(place, self.sent[setup.world], *common, seeds[:size])
                seeds = seeds[size:]

    def _sent(self, setup: Setup) -> Callable[[], World] | bytes:
        try:
            return setup.make_world if setup.world.portable else pack(setup.make_world)
        except InputError:
            if self.client is not None or self.count > 1:
                raise
            return setup.make_world
