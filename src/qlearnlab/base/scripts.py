"""Running a Python file that the user named."""

import importlib.util
import sys
from types import ModuleType

from qlearnlab.base.files import PathLike, typed_path
from qlearnlab.errors import InputError

MODULE_PREFIX = "your_"


def load_script(file: PathLike) -> ModuleType:
    path = typed_path(file).resolve()
    spec = importlib.util.spec_from_file_location(MODULE_PREFIX + path.stem, path)
    if not path.is_file():
        raise InputError(f"There is no file {file}.")
    if spec is None or spec.loader is None:
        raise InputError(f"{file} is no Python file: its name must end in .py.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # It may import its neighbours, as a script would.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
