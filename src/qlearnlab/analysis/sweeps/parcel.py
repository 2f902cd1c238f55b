"""A world packed for another process or computer, with the user's own code inside."""

import pickle
import site
import sys
import sysconfig
import threading
from pathlib import Path
from types import ModuleType

import cloudpickle

from qlearnlab.errors import InputError
from qlearnlab.worlds.world import World

# Every worker has these, even where they are installed in editable form.
_EVERYWHERE = ("qlearnlab", "gymnasium", "numpy", "numba", "__main__", "__mp_main__")
_packing = threading.Lock()


def pack(world: World) -> bytes:
    with _packing:
        already = cloudpickle.list_registry_pickle_by_value()
        own = [] if world.portable else [m for m in own_modules() if m.__name__ not in already]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(world)
        except (TypeError, ValueError, pickle.PicklingError) as error:
            raise InputError(
                f"Each run needs its own copy of {world.name}, which cannot be copied: {error}."
            ) from error
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def own_modules() -> set[ModuleType]:
    """The modules that were not installed, which another computer therefore cannot import."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    installed = tuple(str(Path(folder)) for folder in folders)
    return {
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and name == vars(module).get("__name__")
        and name.partition(".")[0] not in _EVERYWHERE
        and (file := str(vars(module).get("__file__"))).endswith(".py")
        and not file.startswith(installed)
        and "site-packages" not in file
    }
