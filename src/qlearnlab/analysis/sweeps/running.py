"""Running a sweep: finding what is left to do, and keeping what comes back."""

import contextlib
import threading
from collections.abc import Callable, Iterable
from typing import Any

from joblib import cpu_count

from qlearnlab.analysis.sweeps import folder
from qlearnlab.analysis.sweeps.cluster import connected
from qlearnlab.analysis.sweeps.plan import Grid, plan
from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.analysis.sweeps.scheduler import Scheduler, Wanted
from qlearnlab.base.declared import Whole
from qlearnlab.base.files import PathLike
from qlearnlab.base.progress import reporter
from qlearnlab.errors import InputError

Progress = bool | Callable[[Sweep], Any] | None


def sweep(
    source: Any,
    grid: Grid | None = None,
    *,
    seeds: int | Iterable[int] = 30,
    measure: Any = "greedy_score",
    measure_every: int | None = None,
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
    `measure` chooses the winner: a name, or a function of the run. Of a list, the first does.
    With `measure_every`, they are also taken every so many episodes, for curves.
    `workers` is by default one for each core; with 1, all happens in the calling thread.
    `scheduler` is the address of a Dask cluster to use instead.
    With `out`, runs are stored in that folder as they end, and the same call resumes.
    `progress` is True or False for a bar, or a function to call with the sweep as it grows.
    Setting `stop` returns the sweep so far. An interrupt is raised again with it as `.sweep`.
    """
    grid = {} if grid is None else grid
    design, setups = plan(source, grid, seeds, measure, evaluation_episodes, fixed, measure_every)
    may_be_stepped = setups[0].world.env is not None and "mode" not in (
        fixed | design.configurations[0]
    )
    if out is not None and may_be_stepped and folder.has_another_world(out, setups):
        # A folder that was begun by stepping the environment is finished in the same way.
        with contextlib.suppress(InputError):
            stepped = fixed | {"mode": "python"}
            design, setups = plan(
                source, grid, seeds, measure, evaluation_episodes, stepped, measure_every
            )
    result, stop = Sweep(design), stop or threading.Event()
    count = _worker_count(workers, scheduler)
    with contextlib.ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(connected(scheduler))
        runner = Scheduler(setups, result.total, count, client, stop)
        store = stack.enter_context(folder.opened(out, result, setups))
        report = stack.enter_context(_reporter(result, progress))
        try:
            report(result)
            while not stop.is_set() and (wanted := _missing(result)):
                for outcomes in stack.enter_context(contextlib.closing(runner.run(wanted))):
                    store(outcomes)
                    result.add(outcomes)
                    report(result)
        except (Exception, KeyboardInterrupt) as error:
            error.sweep = result  # type: ignore[union-attr]
            raise
    return result


def _missing(sweep: Sweep) -> Wanted:
    """The runs that are still to do. The winner's fresh seeds come after all the others."""

    def of(places: Iterable[int], seeds: list[int]) -> Wanted:
        missing = {at: [s for s in seeds if (at, s) not in sweep.outcomes] for at in places}
        return {place: seeds for place, seeds in missing.items() if seeds}

    everyone = range(len(sweep.labels))
    return of(everyone, sweep.seeds) or of(sweep.ranking()[:1], sweep.design.fresh_seeds)


def _worker_count(workers: int | None, scheduler: str | None) -> int:
    if workers is None:
        return int(cpu_count())
    if scheduler is not None:
        raise InputError("Give workers or a scheduler, not both: a cluster has its own.")
    return Whole(1, 1024).check("workers", workers)


def _reporter(sweep: Sweep, progress: Progress) -> Any:
    return reporter(
        progress,
        f"Sweeping {sweep.world}",
        lambda sweep: sweep.done / sweep.total,
        lambda sweep: f"{sweep.done:,} of {sweep.total:,} runs",
    )
