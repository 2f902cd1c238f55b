"""From the words on a command line to worlds and runs."""

import functools
import re
from pathlib import Path
from typing import Any

import qlearnlab as ql
from qlearnlab.base.files import typed_path
from qlearnlab.base.scripts import load_script
from qlearnlab.cli.flags import NO_FLAGS, LoadFlags, keywords, parsed
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.options import Options

script = functools.cache(load_script)  # A file that holds a world and an algorithm runs once.


def source_of(text: str) -> Any:
    """What `ql.world` takes: for `my_world.py:MyWorld` that class, and otherwise the text."""
    if text.lower().endswith(".qrun"):
        raise InputError(
            f"{text} is a saved run, not a world. To train it more: qlearnlab train --resume {text}"
        )
    return named_in_file(text, "MyWorld")


def named_in_file(text: str, example: str) -> Any:
    """What `file.py:Name` names. Any other text stands for itself."""
    file, _, name = text.rpartition(":")
    if text.endswith(".py"):
        raise InputError(f"Name the class too, as in {text}:{example}.")
    if file and Path(f"{file}.py").is_file() and not re.search(r"-v\d+$", name):
        file += ".py"  # It is not Gymnasium's module:Id-v0.
    if not file.endswith(".py"):
        return text
    module = script(file)
    if not hasattr(module, name):
        raise unknown(f"name in {file}:", name, [each for each in vars(module) if each[0] != "_"])
    return getattr(module, name)


def options_of(flags: Any, pairs: list[str] | None) -> dict[str, Any]:
    return parsed(Options, flags) | keywords(pairs)


def open_run(path: str, opening: LoadFlags, algorithm: Any = None) -> "ql.Run":
    """A saved run, or a table in the world that the flags make."""
    if path in WORLDS and not typed_path(path).exists():
        raise InputError(
            f"{path} is a world, and this takes a saved run. "
            f"Make one first: qlearnlab train {path} --out {path}.qrun"
        )
    source = source_of(opening.world) if opening.world else None
    options = options_of(opening.options, opening.option)
    options.setdefault("columns", opening.columns)
    return ql.load(path, source, algorithm=algorithm, **options)


def open_results(path: str, opening: LoadFlags) -> "ql.Run | ql.Sweep":
    if not typed_path(path).is_dir():
        return open_run(path, opening)
    if opening != NO_FLAGS:
        raise InputError(f"{path} is a folder, and a sweep takes no world or options.")
    return ql.load_sweep(path)
