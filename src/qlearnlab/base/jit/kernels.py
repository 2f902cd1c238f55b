"""Compiling a kernel, and keeping it on disk."""

import _thread
import contextlib
import functools
import hashlib
import logging
import pickle
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core.event import Event, Listener, install_listener
from numba.extending import register_jitable

from qlearnlab.base import compiler
from qlearnlab.base.jit import intrinsics, objects, sequences  # noqa: F401 - this registers them.

log = logging.getLogger("qlearnlab.compiler")

_PACKAGE = Path(__file__).parents[2]
_COMPILED_PARTS = ("base", "worlds", "values", "agents")
_OPTIONS = {name: objects.INLINED[name] for name in ("_nrt", "error_model", "no_cfunc_wrapper")}


def signature_of(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """Numba's types for these values, once it knows all that has been marked for it."""
    with compiler.one_at_a_time:
        while compiler.marked:
            thing, options = compiler.marked.pop()
            if isinstance(thing, type):
                objects.register_named_tuple(thing, options)
            else:
                register_jitable(**objects.INLINED | options)(thing)
    return tuple(map(objects.type_of, args))


def compile_kernel(function: Any, args: tuple[Any, ...], nogil: bool) -> Any:
    # Numba names its cache files after the function, and notices edits to that one file alone. A
    # name that holds all the sources is never stale. One that also holds the argument types keeps
    # two processes, compiling different versions at once, from writing to the same file.
    signature = signature_of(args)
    identity = f"{_sources(function.__code__.co_filename)} {numba.config.BOUNDSCHECK} {signature}"
    version = FunctionType(function.__code__, function.__globals__)
    version.__qualname__ = f"{function.__name__}_{_digest(identity.encode())}"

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
