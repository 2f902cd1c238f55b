"""What a student's file gets in place of a window, a keyboard, a pause or a missing module."""

import builtins
import contextlib
import time
from collections.abc import Iterator
from typing import Any, NoReturn
from unittest import mock

import gymnasium

from qlearnlab.homework.watch import Stop, Watch

WINDOWS = ("pygame", "matplotlib", "pylab", "seaborn", "tkinter", "turtle")


class StandIn:
    """A module, or anything from it. It does nothing, and fails only if a number is wanted."""

    __all__ = ()

    def __init__(self, module: str, items: Any = ()) -> None:
        self._module, self._items = module, items

    def __getattr__(self, name: str) -> "StandIn":
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(self).setdefault(name, StandIn(self._module))

    def __call__(self, first: Any = None, *_: Any, **__: Any) -> "StandIn":
        """A progress bar must still give the items that it wraps."""
        return StandIn(self._module, first if isinstance(first, range | list) else ())

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __mro_entries__(self, bases: Any) -> tuple[()]:
        return ()

    def _refuse(self, *_: Any) -> NoReturn:
        raise ModuleNotFoundError(f"No module named {self._module!r}")

    __float__ = __index__ = __lt__ = __gt__ = __le__ = __ge__ = __getitem__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __setitem__ = _refuse


@contextlib.contextmanager
def standing_in(watch: Watch) -> Iterator[dict[str, StandIn]]:
    """Yields the modules that have been replaced so far, by name."""
    replaced: dict[str, StandIn] = {}
    real_import = builtins.__import__

    def import_(name: str, globals: Any = None, *rest: Any, **keywords: Any) -> Any:
        package = name.partition(".")[0]
        if not watch.is_students((globals or {}).get("__file__") or ""):
            with watch.paused():
                return real_import(name, globals, *rest, **keywords)
        if package not in WINDOWS:
            is_neighbour = (watch.file.parent / f"{package}.py").exists()
            with (
                contextlib.suppress(ModuleNotFoundError),
                contextlib.nullcontext() if is_neighbour else watch.paused(),
            ):
                return real_import(name, globals, *rest, **keywords)
        stand_in = replaced.setdefault(package, StandIn(package))
        return gymnasium if package == "gym" else stand_in  # Gymnasium is Gym's successor.

    def input_(prompt: object = "") -> NoReturn:
        raise Stop("asks-for-input")

    with (
        mock.patch.multiple(builtins, __import__=import_, input=input_),
        mock.patch.object(time, "sleep", lambda seconds: None),
    ):
        yield replaced
