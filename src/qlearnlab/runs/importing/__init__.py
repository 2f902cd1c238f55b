"""Making a run of a Q-table from elsewhere, to evaluate it, diagnose it or train it further."""

import zipfile
from pathlib import PurePath
from typing import Any

from qlearnlab.base.files import PathLike, typed_path
from qlearnlab.errors import InputError
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.importing.documents import read_json, read_npy
from qlearnlab.runs.importing.fitting import Found, fill
from qlearnlab.runs.importing.sheets import read_csv, read_xlsx
from qlearnlab.runs.run import Run
from qlearnlab.worlds import sources
from qlearnlab.worlds.options import SHAPING_STATES
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.world import World

READERS = {
    ".npy": read_npy,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".txt": read_csv,
    ".xlsx": read_xlsx,
}
SUFFIXES = (".json", *READERS)
PICKLES = (".pkl", ".pickle")
MOST_BYTES = 400 * 10**6
GENTLE_ALPHA = 0.1


def is_table(path: PathLike) -> bool:
    """Whether the file is one to import. A run is a run under any name."""
    file = typed_path(path)
    if file.suffix.lower() not in (*SUFFIXES, *PICKLES):
        return False
    try:
        with zipfile.ZipFile(file) as archive:
            return "run.json" not in archive.namelist()
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return True


def import_table(data: bytes, name: str, world: Any = None) -> Run:
    """An untrained run that holds the table in a file's contents. Our JSON names its own world."""
    try:
        found, world = _read(data, PurePath(name).suffix.lower(), world)
        run = Run(world, **_settings_for(found, world))
        fill(run, found)
    except InputError as error:
        raise InputError(f"Cannot import {name}: {error}") from error.__cause__
    run.imported_from = PurePath(name).name
    return run


def _read(data: bytes, suffix: str, source: Any) -> tuple[Found, World]:
    if suffix in PICKLES:
        raise InputError("opening a pickle can run code. Save the table as JSON, CSV or .npy.")
    if suffix not in SUFFIXES:
        raise InputError(f"a table's name must end in {', '.join(SUFFIXES)}.")
    if len(data) > MOST_BYTES:
        raise InputError(f"it is too large: the limit is {MOST_BYTES // 10**6} MB.")
    if suffix == ".json":
        found = read_json(data)
        return found, _world_for(found.world, source)
    world = _world_for(None, source)
    return READERS[suffix](data, world), world


def _world_for(saved: dict[str, Any] | None, source: Any) -> World:
    """The world that was given; or else the one that the file describes, if that needs no code."""
    if saved and saved["portable"] and source in (None, saved["name"]):
        return sources.rebuild(saved["name"], saved["options"])
    if source is None:
        raise InputError(
            "a table needs its world. Name it: ql.load(path, world=...), or --world in a command."
        )
    if saved is None:
        return sources.world(source)
    world = sources.again(source, {} if saved["portable"] else saved["options"])
    for option in SHAPING_STATES:
        then, now = saved["options"].get(option), world.options.get(option)
        if plain(then) != plain(now):
            raise InputError(f"it was made with {option} {then}, and {world.name} has {now}.")
    return world


def _settings_for(found: Found, world: World) -> dict[str, Any]:
    # Scripts start their tables at zero, so that is what a state they never met is worth.
    given = {"initial_q": 0.0, **found.settings}
    if settings_for(world, given).alpha_decay == "visits":
        # The usual alpha starts at 1, which would replace each value with a single sample.
        given |= {"alpha": GENTLE_ALPHA, "alpha_decay": "visits"}
    return given
