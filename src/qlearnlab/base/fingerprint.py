"""A hash of an object and all that it refers to, which is the same in every process.

A hash of its pickle would not be: equal sets pickle differently, and so do equal classes.
"""

import enum
import hashlib
import io
import pickle
import random
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from qlearnlab.base.scripts import CACHED_FUNCTION, is_users_module

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
# Bookkeeping of Python and Gymnasium, which differs from one process to the next
_IGNORED = ("_abc_impl", "__annotate_func__", "_np_random_seed")


def fingerprint(thing: Any) -> str | None:
    """None if it holds something that cannot be looked into, such as a connection."""
    digest, stack = hashlib.blake2b(digest_size=16), [thing]
    seen: dict[int, tuple[int, Any]] = {}  # Holds each object too, so that its id is not reused.
    while stack:
        thing = stack.pop()
        if type(thing) in _ATOMS:
            token = thing
        elif id(thing) in seen:
            token = ["seen", seen[id(thing)][0]]
        else:
            if type(thing) not in (tuple, frozenset):  # Python may or may not share equal ones.
                seen[id(thing)] = len(seen), thing
            try:
                parts = _parts(thing)
            except Exception:  # An object's own __reduce__ may raise anything.
                return None
            token = [type(thing).__name__, len(parts)]
            stack += parts
        digest.update(pickle.dumps(token, protocol=4))
    return digest.hexdigest()


def _parts(thing: Any) -> list[Any]:
    """What an object is made of."""
    kind = type(thing)
    if kind in (list, tuple):
        return list(thing)
    if kind is dict:
        return [item for item in thing.items() if not _is_ignored(item[0])]
    match thing:
        case set() | frozenset():
            return [kind, getattr(thing, "__dict__", None), *sorted(thing, key=_sort_key)]
        case type() | FunctionType() if _is_from_a_library(thing):
            return [thing.__module__, thing.__qualname__]
        case type():
            return [thing.__name__, kind, thing.__bases__, *_members(vars(thing))]
        case ModuleType():
            return _members(vars(thing)) if is_users_module(thing) else [thing.__name__]
        case FunctionType():
            defaults = thing.__defaults__, thing.__kwdefaults__
            return [thing.__code__, defaults, thing.__closure__, vars(thing), *_globals(thing)]
        case CodeType():
            # Not its source: the file may have been edited since it was imported.
            names = thing.co_names, thing.co_varnames, thing.co_argcount
            return [thing.co_code, thing.co_exceptiontable, thing.co_consts, names]
        case enum.Enum():
            return [kind, thing.name, thing.value]
        case np.random.Generator() if _was_seeded(thing):
            return [thing.bit_generator.state]
        case np.random.Generator() | np.random.RandomState() | random.Random():
            return [kind]  # With no seed, its state is new in every process.
        case io.TextIOWrapper():
            return [thing.name]
        case _ if kind in _LOCKS:
            return []
        case _ if kind is CACHED_FUNCTION or kind.__name__ == "CPUDispatcher":
            return [thing.__wrapped__]
    return _pickled_parts(thing)


def _pickled_parts(thing: Any) -> list[Any]:
    """What pickle would store: how to make the object, and its state."""
    reducer = cloudpickle.Pickler.dispatch_table.get(type(thing))
    reduced = reducer(thing) if reducer else thing.__reduce_ex__(4)
    if isinstance(reduced, str):
        return [getattr(thing, "__module__", None), reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _is_from_a_library(thing: Any) -> bool:
    """Whether a class or function is installed, so that its name is enough to identify it."""
    module = sys.modules.get(thing.__module__)
    if module is None or is_users_module(module):
        return False
    if isinstance(thing, type) and "__module__" not in vars(thing):  # It is written in C.
        return True
    # What was made while the program ran, by a function or by `exec`, cannot be found by name.
    found: Any = module
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing


def _members(namespace: Mapping[str, Any]) -> list[Any]:
    """Special methods count, but not what Python adds, such as `__file__` and `__doc__`."""
    return [
        (name, value)
        for name, value in sorted(namespace.items())
        if not _is_ignored(name)
        and (not re.fullmatch("__.+__", name) or isinstance(value, FunctionType | staticmethod))
    ]


def _globals(function: FunctionType) -> list[Any]:
    """The global variables that it uses. cloudpickle keeps just those when it copies a function."""
    blanks = dict.fromkeys(function.__globals__) | {"__name__": "__main__", "__builtins__": {}}
    cells = tuple(CellType() for _ in function.__code__.co_freevars)
    copy = pickle.loads(cloudpickle.dumps(FunctionType(function.__code__, blanks, closure=cells)))
    return _members({n: v for n, v in function.__globals__.items() if n in copy.__globals__})


def _is_ignored(name: Any) -> bool:
    return isinstance(name, str) and name in _IGNORED


def _was_seeded(generator: np.random.Generator) -> bool:
    """With no seed, NumPy draws one of 128 bits. People choose shorter ones."""
    entropy = getattr(generator.bit_generator.seed_seq, "entropy", None)
    return entropy is not None and not (isinstance(entropy, int) and entropy >= 2**64)


def _sort_key(item: Any) -> str:
    """An order for a set's items that does not depend on their hashes or addresses."""
    if isinstance(item, frozenset):
        return str(sorted(map(_sort_key, item)))
    if isinstance(item, tuple):
        return str(list(map(_sort_key, item)))
    return re.sub(r" at 0x\w+", "", repr([item, getattr(item, "__dict__", None)]))
