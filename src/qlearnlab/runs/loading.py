"""Opening a saved run, or a table from elsewhere."""

import zipfile
from collections.abc import Callable, Mapping
from tokenize import TokenError
from typing import Any, BinaryIO

from qlearnlab.agents.algorithms import Algorithm, stand_in
from qlearnlab.base.arrays import require
from qlearnlab.base.declared import Real, checked
from qlearnlab.base.files import PathLike, typed_path
from qlearnlab.base.scripts import load_script
from qlearnlab.errors import InputError
from qlearnlab.runs import importing, run_file, saved_world
from qlearnlab.runs.coverage import Coverage
from qlearnlab.runs.evaluation import COUNT
from qlearnlab.runs.importing.own_runs import in_world
from qlearnlab.runs.run import Change, Run
from qlearnlab.runs.settings import ALGORITHM, Settings, check_given, known_settings
from qlearnlab.worlds import sources
from qlearnlab.worlds.own_loop import OwnLoopWorld
from qlearnlab.worlds.world import World

# From a file's outline of its world, and its settings, to the world and the settings to use
Admit = Callable[[Mapping[str, Any], Settings], tuple[World, Settings]]

# What zipfile, json and NumPy raise for bytes that are not what they should be.
_DAMAGE = (
    *(zipfile.BadZipFile, EOFError, OSError, SyntaxError, TokenError, RuntimeError, MemoryError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)


def load(
    path: PathLike,
    world: Any = None,
    plugin: PathLike | None = None,
    *,
    algorithm: Any = None,
    columns: Any = None,
    masks: bool | None = None,
    **options: Any,
) -> Run:
    """Open a .qrun file. To be played, a run on your own code needs its `world` or `plugin` again.

    `options` go to that world, in place of any that the file could not hold. To train on, a run of
    your own `algorithm` needs that again too.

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
            run = importing.import_table(data, str(path), world, columns, masks)
            run.change(algorithm=algorithm)
            return run
        if columns is not None or masks is not None:
            raise InputError(f"{path} is a saved run. Only a table takes columns and masks.")
        return read(file, str(path), world, admit, algorithm, **options)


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


def read(
    file: BinaryIO,
    name: str,
    world: Any = None,
    admit: Admit | None = None,
    algorithm: Any = None,
    **options: Any,
) -> Run:
    """The run in an open file. `admit` may refuse what it asks for, before any of that is made."""
    algorithm = algorithm and ALGORITHM.check("algorithm", algorithm)
    try:
        header, folders = run_file.read(file)
        gets_world = world is not None and header["world"]["mode"] == OwnLoopWorld.mode
        source, given = (None, {}) if gets_world else (world, options)
        run = _untrained(header, source, given, admit, _algorithms_in(header, algorithm))
        _restore(run, header, folders)
        if gets_world:
            run = in_world(run, name, world, options)
    except run_file.TooNewError as error:
        raise InputError(
            f"{name} is in format {error}, and this qlearnlab reads up to {run_file.VERSION}. "
            "Upgrade qlearnlab to open it."
        ) from None
    except InputError as error:
        raise InputError(
            f"Cannot open {name}: {error}{'.' * (str(error)[-1] not in '.?')}"
        ) from error
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged, or is not a qlearnlab run ({error}).") from error
    return run


def _algorithms_in(header: Mapping[str, Any], given: Algorithm | None) -> dict[str, Algorithm]:
    """The user's algorithms that the file names: the one that was given, and stand-ins."""
    if given and given != (used := header["settings"]["algorithm"]):
        raise InputError(
            f"it was trained with {used}, not {given}. To carry on with another algorithm, open it "
            "without one, and give that to resume"
        )
    named = header["algorithms"].items()
    algorithms = {name: stand_in(name, each["family"], each["usual"]) for name, each in named}
    return algorithms | ({given: given} if given else {})


def _untrained(
    header: Mapping[str, Any],
    source: Any,
    options: dict[str, Any],
    admit: Admit | None,
    algorithms: Mapping[str, Algorithm],
) -> Run:
    def with_class(values: Mapping[str, Any]) -> dict[str, Any]:
        """The user may have taken a setting out of their class since."""
        gone = {name for each in header["algorithms"].values() for name in each["usual"]}
        values = {name: values[name] for name in values if name in known or name not in gone}
        if values.get("algorithm") in algorithms:
            values["algorithm"] = algorithms[values["algorithm"]]
        return values

    known = known_settings(*algorithms.values())
    settings = Settings.of(check_given(with_class(header["settings"])))
    if admit:
        source, settings = admit(header["world"], settings)
    world = saved_world.world_for(header["world"], settings.max_steps, source, options)
    run = Run.with_settings(world, settings, check_given(with_class(header["given"])))
    run.changes = [
        Change(
            COUNT.check("episode", episode),
            COUNT.check("step", step),
            checked(known, with_class(new), "setting"),
            bool(finished),
        )
        for episode, step, new, finished in header["changes"]
    ]
    return run


def _restore(run: Run, header: Mapping[str, Any], saved: run_file.Folders) -> None:
    run.imported_from = str(header["imported_from"]) if header.get("imported_from") else None
    run.imported_columns = [*map(str, header.get("imported_columns") or ())] or None
    run.coverage = Coverage.checked(header["coverage"]) if header.get("coverage") else None
    run.trained_in = saved_world.other_than(header["world"], run.world)
    run.last_episode = COUNT.check("last_episode", header["last_episode"])
    run.last_step = COUNT.check("last_step", header["last_step"])
    run.seconds = Real(0).check("seconds", header["seconds"])
    run.moved_at = [COUNT.check("moved_at", step) for step in header.get("moved_at", ())]
    for name, column in header.get("measures", {}).items():  # As text, since JSON has no NaN
        run.measures[name] = list(map(int if name in ("episode", "step") else float, column))
        require(len(column) == len(run.measures["episode"]) and "step" in header["measures"], name)

    states, engine = run.store.states, run.engine
    if "listing" in saved["states"]:
        states.restore_listed(saved["states"])
    else:
        states.restore(saved["states"])
    run.learner.restore(saved["agent"])
    engine.restore(saved["loop"]["status"], saved["loop"]["history"], max(1, len(states)))
    if run.trained_in is None and saved["world"]:
        engine.simulation.restore(saved["world"])
    if run.trained_in or not engine.simulation.can_continue():
        engine.abandon_episode()
