"""Making a run of a Q-table from elsewhere, to evaluate it, diagnose it or train it further."""

import logging
import zipfile
from pathlib import PurePath
from typing import Any

from qlearnlab.base.declared import Switch
from qlearnlab.base.files import PathLike, typed_path
from qlearnlab.errors import InputError
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.importing.columns import column_order, given_columns
from qlearnlab.runs.importing.documents import read_json, read_npy
from qlearnlab.runs.importing.filling import fill
from qlearnlab.runs.importing.layouts import table_in
from qlearnlab.runs.importing.masks import world_to_play
from qlearnlab.runs.importing.parsed_table import ParsedTable
from qlearnlab.runs.run import Run
from qlearnlab.runs.sheets import read_sheets
from qlearnlab.worlds import sources
from qlearnlab.worlds.options import SHAPING_STATES
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.world import World

SUFFIXES = (".json", ".npy", ".csv", ".tsv", ".txt", ".xlsx")
PICKLES = (".pkl", ".pickle")
MOST_BYTES = 400 * 10**6
GENTLE_ALPHA = 0.1

log = logging.getLogger("qlearnlab.importing")


def is_table(path: PathLike) -> bool:
    """Whether the file is one to import. A run file is recognised whatever its name."""
    file = typed_path(path)
    if file.suffix.lower() not in (*SUFFIXES, *PICKLES):
        return False
    try:
        with zipfile.ZipFile(file) as archive:
            return "run.json" not in archive.namelist()
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return True


def import_table(
    data: bytes, name: str, world: Any = None, columns: Any = None, masks: bool | None = None
) -> Run:
    """An untrained run that holds the table in a file's contents. Our JSON names its own world."""
    columns = given_columns(columns)
    masks = None if masks is None else Switch().check("masks", masks)
    notes: list[str] = []  # What had to be assumed
    try:
        found, world = _read(data, PurePath(name).suffix.lower(), world)
        order = column_order(found, world, columns, notes)
        world = world_to_play(found, order, world, masks, notes)
        world.use_bins(None, None)  # The table has chosen its states.
        run = Run(world, **_settings_for(found, world))
        fill(run, found, order, notes)
    except InputError as error:
        raise InputError(f"Cannot import {name}: {error}") from error.__cause__
    run.imported_from, run.imported_columns = PurePath(name).name, columns
    for note in notes:  # Python shows a warning even where logging was never set up.
        log.warning("%s: %s", run.imported_from, note)
    return run


def _read(data: bytes, suffix: str, source: Any) -> tuple[ParsedTable, World]:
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
    if suffix == ".npy":
        return read_npy(data), world
    return table_in(read_sheets(data, suffix), world), world


def _world_for(saved: dict[str, Any] | None, source: Any) -> World:
    """The world that was given; or else the one that the file describes, if that needs no code."""
    if saved:  # Whether it gets masks is decided later.
        saved = saved | {"options": {k: v for k, v in saved["options"].items() if k != "masks"}}
    if saved and saved["portable"] and source in (None, saved["name"]):
        return sources.rebuild(saved["name"], saved["options"])
    if source is None:
        raise InputError(
            "a table needs its world. Name it: ql.load(path, world=...), or --world in a command."
        )
    if saved is None:
        return sources.world(source)
    world = sources.with_saved_options(source, {} if saved["portable"] else saved["options"])
    for option in SHAPING_STATES:
        then, now = saved["options"].get(option), world.options.get(option)
        if plain(then) != plain(now):
            raise InputError(f"it was made with {option} {then}, and {world.name} has {now}.")
    return world


def _settings_for(found: ParsedTable, world: World) -> dict[str, Any]:
    # Scripts start their tables at zero, so that is what a state they never met is worth.
    given = {"initial_q": 0.0, **found.settings}
    if settings_for(world, given).alpha_decay != "budget":
        # The usual alpha starts at 1, which would replace each value with a single sample.
        given |= {"alpha": GENTLE_ALPHA, "alpha_decay": "visits"}
    return given
