"""How plain Python becomes machine code: decorators over Numba.

- `@jitable` marks a function that compiled code may call.
- `@compiled` does the same for every method of a `NamedTuple` class.
- `@kernel` marks a way in from Python. It is compiled once for each combination of classes that it
  is given, releases the GIL, and is cached on disk.

All such code also runs as plain Python, and does so if `NUMBA_DISABLE_JIT=1` is set. Numba is
imported only when a kernel is first called. The code that talks to it is in `base/jit/`.

Our compiled code works on arrays that Python made, and never makes or returns one. That saves
Numba from counting references to them, which would be slow.
"""

import ctypes
import functools
import os
import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
Class = TypeVar("Class", bound=type)

JIT_IS_OFF = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")

marked: list[tuple[Any, dict[str, bool]]] = []  # Not yet handed to Numba, each with its options
one_at_a_time = threading.RLock()


def jitable(function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled code call this function."""
    marked.append((function, {}))
    return function


def jitable_apart(function: Callable[P, R]) -> Callable[P, R]:
    """The same, for a long function: it is not copied into each caller, which compiles sooner."""
    marked.append((function, {"forceinline": False}))
    return function


def jitable_with_checks(function: Callable[P, R]) -> Callable[P, R]:
    """The same, for a function that users' code calls: it checks every index, and may allocate."""
    marked.append((function, {"boundscheck": True, "_nrt": True}))
    return function


def compiled(cls: Class) -> Class:
    """Let compiled code call the methods of this named tuple, inherited ones included."""
    marked.append((cls, {}))
    return cls


def compiled_with_checks(cls: Class) -> Class:
    """The same, for a class that users' code calls: its methods check every index."""
    marked.append((cls, {"boundscheck": True, "_nrt": True}))
    return cls


def holds_gil(cls: Class) -> Class:
    """Kernels keep the GIL for a class that calls Python at every step. Taking it back is slow."""
    cls.holds_gil = True  # type: ignore[attr-defined]
    return cls


class kernel(Generic[P, R]):
    """Compile this function when it is first called, or load it from the disk cache."""

    def __init__(self, function: Callable[P, R]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.versions: dict[tuple[type, ...], Any] = {}

    def __call__(self, *args: P.args, **_: P.kwargs) -> R:
        return self.function(*args) if JIT_IS_OFF else self._version(args)(*args)  # type: ignore[call-arg]

    def for_types_of(self, *args: Any) -> Callable[P, R]:
        """A function that is far quicker to call, but trusts its arguments to have these types."""
        if JIT_IS_OFF:
            return self.function
        from qlearnlab.base.jit import kernels

        with one_at_a_time:
            return self._version(args).compile(kernels.signature_of(args))

    def _version(self, args: tuple[Any, ...]) -> Any:
        classes = _classes_in(args)
        if classes not in self.versions:
            with one_at_a_time:
                if classes not in self.versions:
                    from qlearnlab.base.jit import kernels

                    nogil = not any(getattr(each, "holds_gil", False) for each in classes)
                    self.versions[classes] = kernels.compile_kernel(self.function, args, nogil)
        return self.versions[classes]


def _classes_in(values: tuple[Any, ...]) -> tuple[type, ...]:
    parts = [values]
    for part in parts:
        for each in part:
            if isinstance(each, tuple):
                parts.append(each)
    return tuple(map(type, parts))


def record_type(fields: list[tuple[Any, ...]], align: bool = True) -> np.dtype:
    """For arrays of records whose fields are attributes, in plain Python as in compiled code."""
    return np.dtype((np.record, np.dtype(fields, align=align)))


# Each function below has a second form for compiled code, in `jit/intrinsics.py`.


def rarely(condition: Any) -> Any:
    """The condition itself. It tells the compiler which way is usual, and changes only speed."""
    return condition


def unchecked_slice(array: np.ndarray, start: Any, stop: Any) -> np.ndarray:
    """`array[start:stop]` of a flat array, without the clipping that is slow to compile and run."""
    return array[start:stop]


def read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def call_python(address: int, argument: Any) -> int:
    """Call the function whose `id` is `address` with one integer, and return the integer it gives.

    Whoever took the address must keep the function alive.
    """
    return ctypes.cast(address, ctypes.py_object).value(int(argument))


def fold_product(left: Any, right: Any) -> Any:
    """The two halves of the 128-bit product of two unsigned 64-bit numbers, xored."""
    high, low = divmod(int(left) * int(right), 2**64)
    return np.uint64(high ^ low)


def as_tuple(index: Any) -> tuple[Any, ...]:
    """What stands between square brackets, as a tuple even if it is one number."""
    return index if isinstance(index, tuple) else (index,)


def or_else(value: Any, default: R) -> R:
    """The value if it has the same class as the default, and otherwise the default."""
    return value if type(value) is type(default) else default
