"""How plain Python becomes machine code: decorators over Numba.

- `@jitable` marks a function that compiled code may call. From Python it stays plain Python.
- `@compiled` does the same for every method of a `NamedTuple` class. Worlds and agents are such
  classes, so one loop can call `world.step(...)` on any of them, at no cost.
- `@kernel` marks a way in from Python. It is compiled once for each combination of classes that it
  is given, releases the GIL, and is cached on disk.

Compiled code works on arrays that Python made. It cannot allocate or return one, which spares it
Numba's reference counting: two atomic operations for every array that a call passes.
"""

import _thread
import contextlib
import functools
import hashlib
import inspect
import logging
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.event import Event, Listener, install_listener
from numba.extending import models, overload_method, register_jitable, register_model, typeof_impl

P = ParamSpec("P")
R = TypeVar("R")
Class = TypeVar("Class", bound=type)

log = logging.getLogger("qlearnlab.compiler")

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
_PACKAGE = Path(__file__).parent.parent
_COMPILED_PARTS = ("base", "worlds", "learning")
_one_at_a_time = threading.Lock()
_holding_gil: set[object] = set()


def jitable(function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled code call this function."""
    return cast(Callable[P, R], register_jitable(**_INLINED)(function))


def jitable_apart(function: Callable[P, R]) -> Callable[P, R]:
    """The same, for a long function: it is not copied into each caller, which compiles sooner."""
    return cast(Callable[P, R], register_jitable(**_INLINED | {"forceinline": False})(function))


def compiled(cls: Class) -> Class:
    """Let compiled code call the methods of this named tuple, inherited ones included."""
    # Numba finds methods by its own type for a value, and pickles that type into the cache by name.
    home = {"__module__": cls.__module__, "__qualname__": f"{cls.__qualname__}.numba_type"}
    numba_type = type(cls.__name__, (numba.types.NamedTuple,), home)
    cls.numba_type = numba_type  # type: ignore[attr-defined]
    register_model(numba_type)(models.TupleModel)
    typeof_impl.register(cls, lambda value, _: numba_type([*map(numba.typeof, value)], cls))

    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_"):
            overload_method(numba_type, name, jit_options=_INLINED)(_choosing(method))
    return cls


def holds_gil(cls: Class) -> Class:
    """Kernels keep the GIL for a class that calls Python at every step. Retaking it is slow."""
    _holding_gil.add(cls)
    return cls


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile this function when it is first called, or load it from the disk cache."""
    versions: dict[tuple[object, ...], Callable[..., R]] = {}

    @functools.wraps(function)
    def call(*args: Any) -> R:
        classes = _classes_in(args)
        if classes not in versions:
            with _one_at_a_time:
                if classes not in versions:
                    versions[classes] = _compile(cast(FunctionType, function), args)
        return versions[classes](*args)

    return cast(Callable[P, R], call)


def _classes_in(values: tuple[Any, ...]) -> tuple[object, ...]:
    parts = [values]
    for part in parts:
        for each in part:
            if isinstance(each, tuple):
                parts.append(each)
    return tuple(map(type, parts))


def _compile(function: FunctionType, args: tuple[Any, ...]) -> Any:
    # Numba names its cache files after the function, and notices edits to that one file alone. A
    # name that holds all the sources is never stale. One that also holds the argument types keeps
    # two processes, compiling different versions at once, from writing to the same file.
    signature = tuple(map(numba.typeof, args))
    identity = f"{_sources(function.__code__.co_filename)} {numba.config.BOUNDSCHECK} {signature}"
    version = FunctionType(function.__code__, function.__globals__)
    version.__qualname__ = f"{function.__name__}_{_digest(identity.encode())}"

    nogil = _holding_gil.isdisjoint(_classes_in(args))
    dispatcher = numba.njit(nogil=nogil, **_OPTIONS)(version)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile every time.
        dispatcher.enable_caching()
    with install_listener("numba:compile", _Announcer()), _interrupts_kept():
        try:
            dispatcher.compile(signature)
        except OSError:  # The disk is full. The code is compiled, and only its cache is missing.
            if not dispatcher.signatures:
                raise
        except (EOFError, pickle.UnpicklingError):  # A crash left a cache file empty or cut short.
            dispatcher.recompile()  # This empties the cache.
            dispatcher.compile(signature)
    return dispatcher


@contextlib.contextmanager
def _interrupts_kept() -> Iterator[None]:
    """Ctrl-C often lands in one of LLVM's finalisers, which cannot raise. Press it again."""
    usual = sys.unraisablehook

    def hook(unraisable: Any) -> None:
        if unraisable.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main).start()
        else:
            usual(unraisable)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual


@functools.cache
def _sources(kernel_file: str) -> str:
    """A digest of every file that a kernel may call into or take a constant from."""
    shared = (file for part in _COMPILED_PARTS for file in (_PACKAGE / part).rglob("*.py"))
    return _digest(b"".join(file.read_bytes() for file in [Path(kernel_file), *sorted(shared)]))


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


class _Announcer(Listener):
    """Says that there will be a wait. Numba sends this event only when the cache misses."""

    announced = False

    def on_start(self, event: Event) -> None:
        if not _Announcer.announced:
            _Announcer.announced = True
            log.info("Compiling: up to 20 seconds, once for each kind of world and algorithm.")

    def on_end(self, event: Event) -> None:
        pass


def _choosing(method: FunctionType) -> Callable[..., FunctionType]:
    """What `overload_method` wants: a function of the same signature that returns the method."""

    def choose(*_: Any, **__: Any) -> FunctionType:
        return method

    choose.__signature__ = inspect.signature(method)  # type: ignore[attr-defined]
    return choose
