"""The user's own Python files: running one, and telling them from installed ones."""

import functools
import importlib.util
import linecache
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from qlearnlab.base.files import PathLike, typed_path
from qlearnlab.errors import InputError

MODULE_PREFIX = "your_"
CACHED_FUNCTION = type(functools.cache(len))
# Every worker has these, even where they are installed in editable form.
_LIBRARIES = ("qlearnlab", "gymnasium", "numpy", "numba")


def load_script(file: PathLike) -> ModuleType:
    path = typed_path(file).resolve()
    spec = importlib.util.spec_from_file_location(MODULE_PREFIX + path.stem, path)
    if not path.is_file():
        raise InputError(f"There is no file {file}.")
    if spec is None:
        raise InputError(f"{file} is not a Python file: its name must end in .py.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # It may import its neighbours, as a script would.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Not through the import system, whose cache misses an edit within the same second.
    linecache.checkcache(str(path))
    exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


def is_users_module(module: Any) -> bool:
    """Whether it is Python code that was not installed, so another computer cannot import it."""
    if type(module) is not ModuleType:
        return False
    name, file = vars(module).get("__name__", ""), vars(module).get("__file__")
    if name.partition(".")[0] in _LIBRARIES:
        return False
    if file is None:  # A notebook, a built-in module, or a package with no __init__.py
        folders = vars(module).get("__path__", ())
        return name == "__main__" or not all(map(_is_installed, folders))
    return name == "__main__" or (file.endswith(".py") and not _is_installed(file))


@functools.cache
def _is_installed(file: str) -> bool:
    # Either side may be reached through a symlink, as Homebrew's standard library is.
    stdlib = Path(sysconfig.get_path("stdlib"))
    return any(
        path.is_relative_to(folder) or {"site-packages", "dist-packages"} & set(path.parts)
        for path in (Path(file), Path(file).resolve())
        for folder in (stdlib, stdlib.resolve())
    )


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """It, and the functions that it defines."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)
