"""From the words on a command line to worlds and runs."""

from pathlib import Path
from typing import Any

import qlearnlab as ql
from qlearnlab.base.scripts import load_script
from qlearnlab.cli.flags import keywords, parsed
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.options import Options


def source_of(text: str) -> Any:
    """What `ql.world` takes: for `my_world.py:MyWorld` that class, and otherwise the text."""
    file, _, name = text.rpartition(":")
    if text.endswith(".py"):
        raise InputError(f"Name the class too, as in {text}:MyWorld.")
    if not file.endswith(".py"):
        return text
    module = load_script(file)
    if not hasattr(module, name):
        raise unknown(f"name in {file}:", name, [each for each in vars(module) if each[0] != "_"])
    return getattr(module, name)


def options_of(flags: Any, pairs: list[str] | None) -> dict[str, Any]:
    return parsed(Options, flags) | keywords(pairs)


def open_run(path: str, world: str | None = None, plugin: str | None = None) -> "ql.Run":
    return ql.load(path, world=world and source_of(world), plugin=plugin)


def open_results(
    path: str, world: str | None = None, plugin: str | None = None
) -> "ql.Run | ql.Sweep":
    return (
        ql.load_sweep(path) if Path(path).expanduser().is_dir() else open_run(path, world, plugin)
    )
