"""Making a world from a name, a path, a class or an object."""

import inspect
import os
import pkgutil
import re
from collections.abc import Callable
from typing import Any

import gymnasium

from qlearnlab.base.declared import checked
from qlearnlab.base.literals import from_json, is_lost
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.grids.formats import SUFFIXES
from qlearnlab.worlds.options import MODES, Options
from qlearnlab.worlds.python import adapt
from qlearnlab.worlds.python.bins import check_bounds
from qlearnlab.worlds.world import World

_BY_GYMNASIUM_ID = {entry.gymnasium_id: name for name, entry in WORLDS.items()}


def world(source: Any, /, **options: Any) -> World:
    """Make a world from a built-in name, a Gymnasium id, a map's path, or an environment.

    An environment is an object with `reset()` and `step(action)`, or its class. Options that
    `qlearnlab worlds --help` does not list go to `gymnasium.make`, or to that class.

    `mode="python"` steps an environment, `mode="table"` reads all its outcomes first, and
    `mode="compiled"` compiles its code.
    """
    if isinstance(source, World):
        if options and options != {"mode": source.mode}:
            raise InputError(f"{source!r} is already made, so it takes no options.")
        return source
    if isinstance(source, str) and (name := _BY_GYMNASIUM_ID.get(source, source)) in WORLDS:
        return _make(name, maker_of(name), options)
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _is_path(source)):
        if "map" in options:
            raise InputError(f"{source} is a map already, so it takes no map option.")
        return _make("A map", maker_of("walker"), options | {"map": source})

    names = [
        name for name in adapt.OWN_OPTIONS if name != "mode" or not _keeps_mode(source, options)
    ]
    own = checked(Options, {name: options.pop(name, None) for name in names}, "option")
    if isinstance(source, str):
        return adapt.from_id(_known_id(source), own, options)
    if isinstance(source, type) or inspect.isfunction(source):
        return adapt.from_class(source, own, options)
    for option in options:
        raise unknown("option for an environment", option, adapt.OWN_OPTIONS)
    return adapt.from_object(source, own)


def with_table(source: Any, /, **options: Any) -> World:
    """As `world`, but an environment's table is read unless another mode is asked for."""
    return world(source, **options if is_ours(source) else {"mode": "table"} | options)


def is_ours(source: Any) -> bool:
    """Whether it is a world already, a built-in name or a map, and so no environment."""
    if isinstance(source, str):
        return _BY_GYMNASIUM_ID.get(source, source) in WORLDS or _is_path(source)
    return isinstance(source, World | os.PathLike)


def _keeps_mode(source: Any, options: dict[str, Any]) -> bool:
    """Whether `mode` is an argument of the environment's own, such as mode="hard"."""
    if options.get("mode") in (None, *MODES):
        return False
    if isinstance(source, str):
        return not adapt.is_standard(source)
    return callable(source) and "mode" in inspect.signature(source).parameters


def rebuild(name: str, options: dict[str, Any], plugin: Any = None) -> World:
    """The world that a file or a visitor describes. No file is read and no code is run.

    They may name the sensors and rewards in a `plugin` that the user gave.
    """
    if name not in WORLDS and not adapt.is_standard(name):
        raise unknown("world", name, WORLDS)
    takes_plugin = name in WORLDS and "plugin" in inspect.signature(maker_of(name)).parameters
    return world(name, **_from_file(options), **{"plugin": plugin} if takes_plugin else {})


def with_saved_options(
    source: Any, options: dict[str, Any], given: dict[str, Any] | None = None
) -> World:
    """The user's own world, with the options that a file remembers and any that are `given`."""
    bins, bounds = options.get("bins"), options.get("bounds")
    if isinstance(source, World):
        options = {}
    elif not isinstance(source, str | type) and not inspect.isfunction(source):
        options = {name: value for name, value in options.items() if name in adapt.OWN_OPTIONS}
        if options.get("mode") not in MODES:
            options.pop("mode", None)
    made = world(source, **_from_file(options), **given or {})
    made.use_bins(bins, bounds)
    if made.lacks_bounds and bounds is not None:
        made.use_bounds(check_bounds(bounds, len(made.options["bins"])))
    return made


def _from_file(options: dict[str, Any]) -> dict[str, Any]:
    for name in filter(lambda name: is_lost(options[name]), options):
        raise InputError(f"A file cannot hold the option {name}, so make the world yourself.")
    return without_files({name: from_json(value) for name, value in options.items()})


def without_files(options: dict[str, Any]) -> dict[str, Any]:
    """Options from a file or a visitor. Any that would read a file is refused."""
    if isinstance(options.get("map"), str) or "plugin" in options:
        raise InputError("A world's options may not name a file here.")
    return options


def maker_of(name: str) -> Callable[..., World]:
    return pkgutil.resolve_name(f"qlearnlab.worlds.{WORLDS[name].maker}")


def _make(name: str, maker: Callable[..., World], options: dict[str, Any]) -> World:
    options = checked(Options, options, "option")
    mode = options.pop("mode", None)
    takes = inspect.signature(maker).parameters
    for option in options.keys() - takes.keys():
        raise InputError(
            f"{name} has no option {option!r}. It takes: {', '.join(takes) or 'none'}."
        )
    made = maker(**options)
    if mode not in (None, made.mode):
        raise InputError(f'{name} is built in, and its only mode is "{made.mode}".')
    return made


def _is_path(text: str) -> bool:
    if text in gymnasium.registry:
        return False
    return text.lower().endswith(SUFFIXES) or os.path.isfile(text)  # noqa: PTH113


def _known_id(text: str) -> str:
    if text in gymnasium.registry or ":" in text:  # For module:Id, Gymnasium imports the module.
        return text
    if newer := adapt.newer_id(text):
        if not re.search(r"-v\d+$", text):  # As for Gymnasium, no version means the latest.
            return newer
        raise InputError(f"Gymnasium has no {text}. Use {newer}.")
    raise unknown("world", text, [*WORLDS, *gymnasium.registry])
