"""Running a sweep: what is left to do, in what portions, and keeping what comes back."""

import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from qlearnlab.analysis.sweeps import cluster, folder, workers
from qlearnlab.analysis.sweeps.parcel import pack
from qlearnlab.analysis.sweeps.plan import Grid, Setup, plan
from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.analysis.sweeps.workers import Batch, Workers, can_share
from qlearnlab.base.declared import Whole
from qlearnlab.base.files import PathLike
from qlearnlab.errors import InputError

BATCH_SECONDS = 0.05
Progress = bool | Callable[[Sweep], Any] | None


def sweep(
    source: Any,
    grid: Grid | None = None,
    *,
    seeds: int | Iterable[int] = 30,
    measure: str = "greedy_score",
    evaluation_episodes: int = 100,
    workers: int | None = None,
    scheduler: str | None = None,
    out: PathLike | None = None,
    progress: Progress = None,
    stop: threading.Event | None = None,
    **fixed: Any,
) -> Sweep:
    """Train every configuration on the same seeds, then the winner again on fresh ones.

    `grid` gives lists of values by name, and every combination is run; or it lists the
    configurations themselves. Other settings and world options hold for every run.
    `seeds` is how many, counting from `seed`, or the seeds themselves.
    `workers` is by default one for each core; with 1, all happens in the calling thread.
    `scheduler` is the address of a Dask cluster to use instead.
    With `out`, runs are stored in that folder as they end, and the same call resumes.
    `progress` is True or False for a bar, or a function to call with the sweep as it grows.
    Setting `stop` returns the sweep so far. An interrupt is raised again with it as `.sweep`.
    """
    grid = {} if grid is None else grid
    design, setups = plan(source, grid, seeds, measure, evaluation_episodes, fixed)
    result, stop = Sweep(design), stop or threading.Event()
    with contextlib.ExitStack() as stack:
        crew = _crew(setups, workers, scheduler, stop, stack)
        store = stack.enter_context(folder.opened(out, result, setups))
        report = stack.enter_context(_reporter(result, progress))
        try:
            for wanted in _stages(result):
                with contextlib.closing(crew.run(wanted, stop)) as arrivals:
                    for outcomes in arrivals:
                        store(outcomes)
                        result.add(outcomes)
                        report(result)
        except (Exception, KeyboardInterrupt) as error:
            error.sweep = result  # type: ignore[union-attr]
            raise
    return result


def _stages(sweep: Sweep) -> Iterator[dict[int, list[int]]]:
    """The seeds that each configuration lacks; once those are in, those that the winner lacks."""

    def lacking(places: Iterable[int], seeds: list[int]) -> dict[int, list[int]]:
        return {at: [seed for seed in seeds if (at, seed) not in sweep.outcomes] for at in places}

    yield lacking(range(len(sweep.labels)), sweep.seeds)
    yield lacking(sweep.ranking()[:1], sweep.design.fresh_seeds)


class Crew:
    """Deals runs out to workers, in batches sized by how long the last ones took."""

    def __init__(self, setups: list[Setup], workers: Workers, count: int, packed: bool) -> None:
        self.setups, self.workers, self.count = setups, workers, count
        worlds = {each.world for each in setups}
        self.sent = {w: pack(w) if packed or not can_share(w) else w for w in worlds}
        self.size = 1

    def run(self, wanted: dict[int, list[int]], stop: threading.Event) -> Any:
        if stop.is_set() or not any(wanted.values()):
            return
        with contextlib.closing(self.workers(self._batches(wanted))) as reports:
            for outcomes, seconds in reports:
                fitting = BATCH_SECONDS * len(outcomes) / max(seconds, 1e-9)
                self.size = max(1, int(min(fitting, 2 * self.size)))
                yield outcomes
                if stop.is_set():
                    return

    def _batches(self, wanted: dict[int, list[int]]) -> Iterator[Batch]:
        for place, seeds in wanted.items():
            world, settings, games = self.setups[place]
            while seeds:
                size = self.size
                yield Batch(place, self.sent[world], settings, games, seeds[:size])
                seeds = seeds[size:]


def _crew(
    setups: list[Setup],
    count: int | None,
    scheduler: str | None,
    stop: threading.Event,
    stack: contextlib.ExitStack,
) -> Crew:
    if scheduler is not None:
        if count is not None:
            raise InputError("Give workers or a scheduler, not both: a cluster has its own.")
        client = stack.enter_context(cluster.connected(scheduler))
        return Crew(setups, functools.partial(cluster.on_cluster, client=client), 1, True)
    if count is None:
        from joblib import cpu_count

        count = cpu_count()
    count = Whole(1, 1024).check("workers", count)
    if count == 1:
        return Crew(setups, functools.partial(workers.here, stop=stop), 1, False)
    if all(can_share(each.world) for each in setups):
        threads = functools.partial(workers.in_threads, count=count, stop=stop)
        return Crew(setups, threads, count, False)
    return Crew(setups, functools.partial(workers.in_processes, count=count), count, True)


@contextlib.contextmanager
def _reporter(sweep: Sweep, progress: Progress) -> Iterator[Callable[[Sweep], Any]]:
    if callable(progress):
        yield progress
    elif progress or (progress is None and sys.stderr and sys.stderr.isatty()):
        from qlearnlab.runs.progress_bar import progress_bar

        with progress_bar(f"Sweeping {sweep.world}") as show:
            yield lambda _: show(
                sweep.done / sweep.total, lambda: f"{sweep.done:,} of {sweep.total:,} runs"
            )
    else:
        yield lambda _: None
