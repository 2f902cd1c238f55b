"""From whatever names a world to the world itself."""

import inspect
import pkgutil
from collections.abc import Callable
from typing import Any

from qlearnlab.base.declared import checked
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.world import World


def world(source: Any, **options: Any) -> World:
    """Make a world from a built-in name, a Gymnasium id, a map's path or an environment."""
    if isinstance(source, World):
        if options:
            raise InputError(f"{source!r} is already made, so it takes no options.")
        return source
    if source not in WORLDS:
        raise unknown("world", source, WORLDS)
    return _make(source, maker_of(source), options)


def rebuild(name: str, options: dict[str, Any]) -> World:
    """The world that a file or a visitor describes. This reads no file and runs no one's code."""
    if name not in WORLDS:
        raise unknown("world", name, WORLDS)
    return world(name, **harmless(options))


def harmless(options: dict[str, Any]) -> dict[str, Any]:
    """Options from a file or a visitor, refused if they would have a file read."""
    if isinstance(options.get("map"), str) or "plugin" in options:
        raise InputError("A world's options may not name a file here.")
    return options


def maker_of(name: str) -> Callable[..., World]:
    return pkgutil.resolve_name(f"qlearnlab.worlds.{WORLDS[name].maker}")


def _make(name: str, maker: Callable[..., World], options: dict[str, Any]) -> World:
    options = checked(Options, options, "option")
    takes = inspect.signature(maker).parameters
    for option in options.keys() - takes.keys():
        raise InputError(
            f"{name} has no option {option!r}. It takes: {', '.join(takes) or 'none'}."
        )
    return maker(**options)
