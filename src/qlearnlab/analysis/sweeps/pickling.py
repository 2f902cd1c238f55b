"""Pickling the user's code by value, so that each run, on any computer, gets its own copy."""

import contextlib
import functools
import io
import pickle
import sys
import threading
from collections.abc import Iterator
from typing import Any

import cloudpickle

from qlearnlab.base.scripts import CACHED_FUNCTION, is_users_module
from qlearnlab.errors import InputError

_registry_lock = threading.Lock()


class _Pickler(cloudpickle.Pickler):
    """Notes the classes that are pickled by value."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.classes: list[type] = []

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is CACHED_FUNCTION and is_users_module(sys.modules.get(thing.__module__)):
            return _cached, (
                thing.__wrapped__,
                thing.cache_parameters(),
            )  # By default only its name is sent.
        reduced = super().reducer_override(thing)
        if isinstance(thing, type) and reduced is not NotImplemented:
            self.classes.append(thing)
        return reduced


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def dumps(thing: Any) -> tuple[bytes, list[type]]:
    """The pickle, and the user's classes that are in it."""
    file = io.BytesIO()
    pickler = _Pickler(file)
    with _registry_lock, contextlib.ExitStack() as stack:
        registered = cloudpickle.list_registry_pickle_by_value()
        for name, module in list(sys.modules.items()):
            if is_users_module(module) and module.__name__ == name and name not in registered:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            pickler.dump(thing)
            pickler.dump(pickler.classes)
        except (TypeError, ValueError, pickle.PicklingError) as error:
            raise InputError(
                f"Your code cannot be copied to other processes ({error}). Give its class, not an "
                "object, and make such things in __init__. Or use one worker."
            ) from error
    return file.getvalue(), pickler.classes


@contextlib.contextmanager
def loaded(data: bytes) -> Iterator[Any]:
    """A new copy of what `dumps` was given, with global variables of its own."""
    unpickler = pickle.Unpickler(io.BytesIO(data))
    thing = unpickler.load()
    with restoring(unpickler.load()):
        yield thing


@contextlib.contextmanager
def restoring(classes: list[type]) -> Iterator[None]:
    """Undo any changes to the attributes of these classes.

    cloudpickle makes a class only once in each process. Loading it again overwrites that class.
    """
    saved = [dict(vars(cls)) for cls in classes]
    try:
        yield
    finally:
        for cls, attributes in zip(classes, saved):
            for name in vars(cls).keys() - attributes.keys():
                delattr(cls, name)
            for name, value in attributes.items():
                if name not in vars(cls) or vars(cls)[name] is not value:
                    setattr(cls, name, value)
