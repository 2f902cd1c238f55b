"""Packing for another process or computer, with the user's own code inside."""

import io
import pickle
import site
import sys
import sysconfig
import threading
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from qlearnlab.errors import InputError

# Every worker has these, even where they are installed in editable form.
_EVERYWHERE = ("qlearnlab", "gymnasium", "numpy", "numba", "__main__", "__mp_main__")
_packing = threading.Lock()


class Parcel(NamedTuple):
    data: bytes
    contents: list[Any]  # Every object inside, but for plain numbers, text and containers


def pack(thing: Any) -> Parcel:
    contents, file = [], io.BytesIO()

    class Packer(cloudpickle.Pickler):
        def reducer_override(self, each: Any) -> Any:
            contents.append(each)
            return super().reducer_override(each)

    with _packing:
        already = cloudpickle.list_registry_pickle_by_value()
        own = [module for name, module in own_modules().items() if name not in already]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            Packer(file).dump(thing)
        except (TypeError, ValueError, pickle.PicklingError) as error:
            raise uncopyable(error) from error
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)
    return Parcel(file.getvalue(), contents)


def uncopyable(error: Exception) -> InputError:
    return InputError(
        f"Each run needs its own copy of the world, and this one cannot be copied ({error}). "
        "Give its class, and let that make such things in __init__."
    )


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
