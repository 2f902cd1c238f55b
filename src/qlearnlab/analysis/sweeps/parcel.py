"""Packing the user's world with its code inside, so that any computer can unpack a copy.

A copy has global variables of its own, so no run can leave anything behind for the next.
"""

import io
import pickle
import site
import sys
import sysconfig
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from qlearnlab.errors import InputError

# Every worker has these, even where they are installed in editable form.
_EVERYWHERE = ("qlearnlab", "gymnasium", "numpy", "numba", "__main__", "__mp_main__")
_packing = threading.Lock()


def pack(thing: Any, contents: list[Any] | None = None) -> bytes:
    """`contents` gains every object inside, but for plain numbers, text and containers."""
    file = io.BytesIO()
    with _packing:
        already = cloudpickle.list_registry_pickle_by_value()
        own = [module for name, module in own_modules().items() if name not in already]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Packer(file, [] if contents is None else contents).dump(thing)
        except (TypeError, ValueError, pickle.PicklingError) as error:
            raise InputError(
                f"This world cannot be copied to other processes ({error}). Give its class, and "
                "let that make such things in __init__; or use one worker."
            ) from error
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, contents: list[Any]) -> None:
        super().__init__(file)
        self.contents = contents

    def reducer_override(self, thing: Any) -> Any:
        self.contents.append(thing)
        recipe = super().reducer_override(thing)
        if isinstance(thing, type) and recipe is not NotImplemented and len(recipe) > 2:
            # With its tracking id, unpacking would overwrite the user's class, not make a new one.
            make, (*definition, _tracking_id, extra), *rest = recipe
            return make, (*definition, None, extra), *rest
        return recipe


def own_modules() -> dict[str, ModuleType]:
    """The modules that were not installed, which another computer therefore cannot import."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    installed = tuple(str(Path(folder)) for folder in folders)
    return {
        name: module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and name == vars(module).get("__name__")
        and name.partition(".")[0] not in _EVERYWHERE
        and (file := str(vars(module).get("__file__"))).endswith(".py")
        and not file.startswith(installed)
        and "site-packages" not in file
    }
