"""The .qrun file: an uncompressed ZIP of `run.json` and NumPy arrays. It holds no code."""

import json
import zipfile
from collections.abc import Callable, Mapping
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np

from qlearnlab.base.arrays import Arrays, fill, require
from qlearnlab.base.declared import Real, Whole, checked
from qlearnlab.base.files import PathLike, atomic_write, typed_path
from qlearnlab.base.scripts import load_script
from qlearnlab.errors import InputError
from qlearnlab.learning.engine import ENDLESS
from qlearnlab.learning.loop import EPISODE
from qlearnlab.learning.settings import Settings, check_given
from qlearnlab.runs import importing, saved_world
from qlearnlab.runs.run import Change, Run
from qlearnlab.worlds import sources
from qlearnlab.worlds.world import World

FORMAT, VERSION = "qlearnlab run", 2
_COUNT = Whole(0, ENDLESS)

# From a file's outline of its world, and its settings, to the world and the settings to use
Admit = Callable[[Mapping[str, Any], Settings], tuple[World, Settings]]

# What zipfile, json and NumPy raise for bytes that are not what they should be.
_DAMAGE = (
    *(zipfile.BadZipFile, EOFError, OSError, SyntaxError, TokenError, RuntimeError, MemoryError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)


def save(run: Run, path: PathLike) -> None:
    if run.imported_from == typed_path(path).name:
        raise InputError(f"{path} is the table that this run imported. Save the run as a .qrun.")
    with atomic_write(path) as file:
        write(run, file)


def load(
    path: PathLike,
    world: Any = None,
    plugin: PathLike | None = None,
    *,
    columns: Any = None,
    masks: bool | None = None,
    **options: Any,
) -> Run:
    """Open a .qrun file. To be played, a run on your own code needs its `world` or `plugin` again.

    `options` go to that world, in place of any that the file could not hold.

    A .npy, .json, .csv or .xlsx file is imported as a Q-table for `world`. `columns` lists the
    actions in the file's order. It is played with a plain argmax, unless you give `masks=True`.
    """
    admit = None
    if plugin and world is None:
        admit = _with_plugin(load_script(plugin))
    elif plugin:
        world, options = sources.world(world, plugin=plugin, **options), {}
    try:
        file = typed_path(path).open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    with file:
        if importing.is_table(path):
            if options:
                world = sources.world(_named(world, options), **options)
            data = file.read(importing.MOST_BYTES + 1)
            return importing.import_table(data, str(path), world, columns, masks)
        if columns is not None or masks is not None:
            raise InputError(f"{path} is a saved run. Only a table takes columns and masks.")
        return read(file, str(path), world, admit, **options)


def _named(world: Any, options: dict[str, Any]) -> Any:
    if world is None:
        raise InputError(
            f"{next(iter(options))} is an option of a world. Name the table's with --world, "
            "or ql.load(path, world=...)."
        )
    return world


def _with_plugin(plugin: Any) -> Admit:
    def admit(saved: Mapping[str, Any], settings: Settings) -> tuple[World, Settings]:
        return sources.rebuild(saved["name"], saved["options"], plugin), settings

    return admit


def write(run: Run, file: BinaryIO) -> None:
    run.learner.check()  # Or a good file would be replaced by one that does not open.
    header = {
        "format": FORMAT,
        "version": VERSION,
        "world": saved_world.described(run.world),
        "settings": run.settings.as_dict(),
        "given": run.given,
        "changes": run.changes,
        "imported_from": run.imported_from,
        "imported_columns": run.imported_columns,
        "last_episode": run.last_episode,
        "last_step": run.last_step,
        "seconds": run.seconds,
    }
    states = run.learner.states
    folders = {
        "loop": {"status": run.engine.status, "history": run.history.records},
        # Without the world, only a plain list of the states can spell the table.
        "states": states.snapshot() if run.world.portable else states.listed(),
        "agent": run.learner.snapshot(),
        "world": run.engine.simulation.snapshot(),
    }
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("run.json", json.dumps(header, indent=1))
        for folder, arrays in folders.items():
            for name, array in arrays.items():
                with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)


def read(
    file: BinaryIO, name: str, world: Any = None, admit: Admit | None = None, **options: Any
) -> Run:
    """The run in an open file. `admit` may refuse what it asks for, before any of that is made."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            # A run then takes no more memory than the file does on disk.
            stored = all(each.compress_type == zipfile.ZIP_STORED for each in members)
            if not stored or sum(each.file_size for each in members) > file.seek(0, 2):
                raise ValueError("it has been compressed or altered")
            header = json.loads(archive.read("run.json"))
            _check_version(header, name)
            if header["version"] == 1:
                header["world"] = saved_world.from_format_1(header["world"])
            folders: dict[str, Arrays] = {"loop": {}, "states": {}, "agent": {}, "world": {}}
            for member in members:
                if member.filename != "run.json":
                    folder, array = member.filename.removesuffix(".npy").split("/")
                    with archive.open(member) as data:
                        folders[folder][array] = np.lib.format.read_array(data, allow_pickle=False)
        return _restore(header, folders, world, options, admit)
    except _TooNewError:
        raise
    except InputError as error:
        raise InputError(f"Cannot open {name}: {str(error).rstrip('.')}.") from error
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged, or is not a qlearnlab run ({error}).") from error


class _TooNewError(InputError):
    pass


def _check_version(header: Mapping[str, Any], name: str) -> None:
    if header["format"] != FORMAT:
        raise ValueError("its format is another")
    if header["version"] not in range(1, VERSION + 1):
        raise _TooNewError(
            f"{name} is in format {header['version']}, and this qlearnlab reads up to {VERSION}. "
            "Upgrade qlearnlab to open it."
        )


def _restore(
    header: Mapping[str, Any],
    saved: dict[str, Arrays],
    source: Any,
    options: dict[str, Any],
    admit: Admit | None,
) -> Run:
    settings = Settings(**check_given(header["settings"]))
    if admit:
        source, settings = admit(header["world"], settings)
    world = saved_world.world_for(header["world"], settings.max_steps, source, options)
    run = Run.with_settings(world, settings, check_given(header["given"]))
    run.changes = [
        Change(
            _COUNT.check("episode", at),
            _COUNT.check("step", step),
            checked(Settings, new, "setting"),
            bool(finished),
        )
        for at, step, new, finished in header["changes"]
    ]
    run.imported_from = str(header["imported_from"]) if header.get("imported_from") else None
    run.trained_in = saved_world.other_than(header["world"], world)
    run.imported_columns = [*map(str, header.get("imported_columns") or ())] or None
    run.last_episode = _COUNT.check("last_episode", header["last_episode"])
    run.last_step = _COUNT.check("last_step", header["last_step"])
    run.seconds = Real(0).check("seconds", header["seconds"])

    states = run.learner.states
    if "listing" in saved["states"]:
        states.restore_listed(saved["states"])
    else:
        states.restore(saved["states"])
    run.learner.restore(saved["agent"])
    _restore_loop(run, saved["loop"])
    if run.trained_in is None:
        run.engine.simulation.restore(saved["world"])
    if run.trained_in or not run.engine.simulation.can_continue():
        run.engine.abandon_episode()
    return run


def _restore_loop(run: Run, saved: Arrays) -> None:
    engine, records = run.engine, saved["history"]
    fill({"status": engine.status}, saved)
    require(records.dtype == EPISODE and records.shape == (engine.episodes,), "history")
    require(np.isin(records["ending"], list(run.world.endings)), "history")
    rows = max(1, len(run.learner.states))
    require(engine.state < rows and records["last_state"] < rows, "status")
    require(0 <= engine.length < 2**32 and 0 <= engine.steps < ENDLESS, "status")
    now = engine.now
    require(0 <= now["quiet_episodes"] <= engine.episodes, "count of quiet episodes")
    shares = np.array([*now["epsilon"].tolist(), *now["alpha"].tolist(), now["gamma"]])
    require((shares >= 0) & (shares <= 1), "schedules")
    require(0 <= now["halving_visits"] < ENDLESS and np.isfinite(now["total_reward"]), "status")
    engine.records = records
