"""From the words on a command line to worlds and runs."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

import qlearnlab as ql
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
    path = Path(file).expanduser().resolve()
    spec = importlib.util.spec_from_file_location(f"your_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError(f"There is no file {file}.")
    sys.path.append(str(path.parent))  # It may import its neighbours, as a script would.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, name):
        raise unknown(f"name in {file}:", name, [each for each in vars(module) if each[0] != "_"])
    return getattr(module, name)


def options_of(flags: Any, pairs: list[str] | None) -> dict[str, Any]:
    return parsed(Options, flags) | keywords(pairs)


def open_run(path: str, world: str | None = None) -> "ql.Run":
    return ql.load(path, world=world and source_of(world))


def open_results(path: str, world: str | None = None) -> "ql.Run | ql.Sweep":
    return ql.load_sweep(path) if Path(path).expanduser().is_dir() else open_run(path, world)
