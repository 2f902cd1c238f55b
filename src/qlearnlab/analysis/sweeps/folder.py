"""A sweep's folder: `sweep.json` says what was asked, and `runs.jsonl` gains a line for each run.

Lines are only ever added, so a kill can damage only the last one. That run is done again.
Neither file holds code.
"""

import base64
import contextlib
import json
from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from qlearnlab.analysis.measures.names import OF_PLAY
from qlearnlab.analysis.measures.tracking import EVERY
from qlearnlab.analysis.sweeps.curves import BLOCK, Series
from qlearnlab.analysis.sweeps.design import (
    COUNTS,
    MOST_CONFIGURATIONS,
    MOST_RUNS,
    SEED_COUNT,
    Design,
)
from qlearnlab.analysis.sweeps.identity import (
    WORLD,
    Identity,
    first_difference,
    identities,
    why_unverifiable,
)
from qlearnlab.analysis.sweeps.plan import Setup
from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.analysis.sweeps.trial import TrialResult
from qlearnlab.base.declared import Choice, Real, Whole
from qlearnlab.base.files import PathLike, atomic_write, typed_path
from qlearnlab.errors import InputError
from qlearnlab.runs.evaluation import EPISODES
from qlearnlab.runs.settings import SEED

FORMAT, VERSION = "qlearnlab sweep", 2  # Version 1 has no "code" in its setups.
HEADER, RUNS, LOCK = "sweep.json", "runs.jsonl", ".lock"
LONGEST_LINE, LARGEST_HEADER = 2**20, 2**26
_MEASURE, _COUNT = Real(-1e120, 1e120), Whole(0, 2**62)
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


def load_sweep(path: PathLike) -> Sweep:
    """Open the folder that a sweep was given as `out`. It may be unfinished, or still running."""
    folder = typed_path(path)
    with _reporting_os_errors(folder, "read"):
        if not (folder / HEADER).is_file():
            raise InputError(f"{path} is not a sweep's folder: it has no {HEADER}.")
        sweep = _read_header(folder)[0]
        if (folder / RUNS).is_file():
            with (folder / RUNS).open("rb") as file:
                sweep.add(_read_runs(file, sweep.design))
    return sweep


@contextlib.contextmanager
def opened(
    path: PathLike | None, sweep: Sweep, setups: list[Setup]
) -> Iterator[Callable[[list[TrialResult]], None]]:
    """Give the sweep the runs that are stored, and yield a function that stores more."""
    if path is None:
        yield lambda outcomes: None
        return
    folder = typed_path(path)
    with contextlib.ExitStack() as stack:
        with _reporting_os_errors(folder, "write to"):
            _lock(folder, stack)
            _check_header(folder, sweep.design, setups)
            with (folder / RUNS).open("a+b") as file:
                file.seek(0)
                # The cause of a failure may be temporary, so failed runs are tried again.
                sweep.add(each for each in _read_runs(file, sweep.design) if not each.error)
                _truncate(file)

        def store(outcomes: list[TrialResult]) -> None:
            with _reporting_os_errors(folder, "write to"), (folder / RUNS).open("ab") as file:
                file.write(b"".join(_line(each, sweep.design) for each in outcomes))

        yield store


def has_another_world(path: PathLike, setups: list[Setup]) -> bool:
    folder = typed_path(path)
    with _reporting_os_errors(folder, "read"):
        stored = _read_header(folder)[1] if (folder / HEADER).is_file() else []
    return any(old.get(WORLD) != new[WORLD] for old, new in zip(stored, identities(setups[:1])))


def _lock(folder: Path, stack: contextlib.ExitStack) -> None:
    """The operating system releases the lock when this process ends, even if it is killed."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / HEADER).exists() and any(each.name[0] != "." for each in folder.iterdir()):
        raise InputError(f"{folder} holds other files. Give the sweep a new or empty folder.")
    try:
        stack.enter_context(FileLock(folder / LOCK, blocking=False))
    except Timeout:
        raise InputError(f"Another sweep is writing to {folder}. Wait for it to end.") from None


def _check_header(folder: Path, design: Design, setups: list[Setup]) -> None:
    """Write the header of a new folder. Refuse a folder that may hold another sweep."""
    new = identities(setups)
    if not (folder / HEADER).exists():
        header = {"format": FORMAT, "version": VERSION, **vars(design), "setups": new}
        with atomic_write(folder / HEADER) as file:
            file.write(json.dumps(header, indent=1).encode())
        return
    stored, old = _read_header(folder)
    if reason := why_unverifiable(old, new, setups):
        raise InputError(
            f"The sweep in {folder} cannot be resumed: {reason}. Give a new folder. "
            "ql.load_sweep, plot and report still open this one."
        )
    if difference := first_difference(stored.design, design, old, new):
        raise InputError(
            f"{folder} holds another sweep: {difference}. "
            "Repeat its command to resume it, or give a new folder."
        )


def _read_header(folder: Path) -> tuple[Sweep, list[Identity]]:
    with (folder / HEADER).open("rb") as file:
        text = file.read(LARGEST_HEADER)
    try:
        header = json.loads(text, parse_constant=int)  # NaN and Infinity are then refused.
        if header["format"] != FORMAT or header["version"] not in range(1, VERSION + 1):
            raise ValueError(f"this qlearnlab reads the format only up to version {VERSION}")
        return Sweep(_design(header)), [dict(each) for each in header["setups"]]
    except _DAMAGE as error:
        raise InputError(f"{folder / HEADER} is damaged, or not a sweep's ({error}).") from error


def _design(header: dict[str, Any]) -> Design:
    configurations = [dict(each) for each in header["configurations"]]
    seeds = [SEED.check("seed", each) for each in header["seeds"]]
    Whole(1, MOST_CONFIGURATIONS).check("The number of configurations", len(configurations))
    Whole(1, MOST_RUNS).check("The number of runs", len(configurations) * len(seeds))
    if SEED_COUNT.check("The number of seeds", len(seeds)) > len(set(seeds)):
        raise ValueError("a seed is listed twice")
    if any(each.keys() != configurations[0].keys() for each in configurations):
        raise ValueError("its configurations have different names")
    defaults = {name: list(each) for name, each in dict(header.get("defaults", {})).items()}
    if any(len(each) != len(configurations) for each in defaults.values()):
        raise ValueError("its defaults do not match its configurations")
    more, every = list(map(str, header.get("more_measures", ()))), header.get("measure_every")
    return Design(
        defaults=defaults,
        world=str(header["world"]),
        needs_code=bool(header["needs_code"]),
        score_name=str(header["score_name"]),
        fixed=dict(header["fixed"]),
        configurations=configurations,
        seeds=seeds,
        measure=Choice([*OF_PLAY, *more]).check("measure", header["measure"]),
        evaluation_episodes=EPISODES.check("evaluation_episodes", header["evaluation_episodes"]),
        more_measures=more,
        measure_every=every and EVERY.check("measure_every", every),
    )


def _line(outcome: TrialResult, design: Design) -> bytes:
    record = {"configuration": outcome.configuration, "seed": outcome.seed}
    blocks = base64.b64encode(outcome.blocks).decode()
    rest = dict(zip_longest(design.figures, outcome.figures), error=outcome.error, blocks=blocks)
    if outcome.curves:
        rest["curves"] = {
            name: [first, every, base64.b64encode(values).decode()]
            for name, (first, every, values) in outcome.curves.items()
        }
    return json.dumps(record | rest).encode() + b"\n"


def _read_runs(file: BinaryIO, design: Design) -> Iterator[TrialResult]:
    """Leaves the file at the end of its last whole record."""
    place, seeds = Whole(0, len(design.configurations) - 1), {*design.seeds, *design.fresh_seeds}
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), 1):
        try:
            if line.strip():
                yield _outcome(json.loads(line), place, seeds, design.figures)
        except _DAMAGE as error:
            if not line.endswith(b"\n") and len(line) < LONGEST_LINE:  # Half written
                file.seek(-len(line), 1)
                return
            raise InputError(
                f"Line {number:,} of {file.name} is damaged ({error}). "
                "Delete that line, and the sweep's command will do its run again."
            ) from error


def _truncate(file: BinaryIO) -> None:
    """Remove the rest of the file, and make sure that the next record starts a new line."""
    if end := file.truncate(file.tell()):
        file.seek(end - 1)
        if file.read(1) != b"\n":
            file.write(b"\n")


def _outcome(
    record: dict[str, Any], place: Whole, seeds: set[int], names: list[str]
) -> TrialResult:
    if record["seed"] not in seeds:
        raise ValueError("its seed is not one of the sweep's")
    kinds = {name: _COUNT if name in COUNTS else _MEASURE for name in names}
    figures = (record[n] if record[n] is None else kinds[n].check(n, record[n]) for n in names)
    curves = {
        name: Series(
            _COUNT.check(name, first),
            EVERY.check(name, every),
            np.frombuffer(base64.b64decode(text, validate=True), "<f4").tobytes(),
        )
        for name, (first, every, text) in record.get("curves", {}).items()
    }
    blocks = base64.b64decode(record["blocks"], validate=True)
    sums = np.frombuffer(blocks, BLOCK)
    if not (np.isfinite(sums).all() and ((sums[:, :2] >= 1) & (sums[:, :2] < 2**50)).all()):
        raise ValueError("its learning curve is impossible")
    error = None if record["error"] is None else str(record["error"])
    configuration = place.check("configuration", record["configuration"])
    return TrialResult(configuration, int(record["seed"]), tuple(figures), blocks, error, curves)


@contextlib.contextmanager
def _reporting_os_errors(folder: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {verb} {folder}: {error.strerror or error}.") from error
