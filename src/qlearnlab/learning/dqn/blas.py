"""Matrix products on SciPy's BLAS. `np.dot` returns an array, which compiled code here cannot."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic
from threadpoolctl import ThreadpoolController

from qlearnlab.base.compiler import jitable

PLAIN, TRANSPOSED = ord("N"), ord("T")

# Code that calls a name can be cached on disk. An address changes with each process.
_SGEMM = "qlearnlab_sgemm"
binding.add_symbol(_SGEMM, get_cython_function_address("scipy.linalg.cython_blas", "sgemm"))

_libraries = ThreadpoolController().select(user_api="blas")
_limits: list[Any] = []
_lock = threading.Lock()


@jitable
def multiply(a: np.ndarray, a_form: int, b: np.ndarray, b_form: int, product: np.ndarray) -> None:
    """product = a @ b, each PLAIN or TRANSPOSED. All are contiguous and float32."""
    rows, columns = np.int32(product.shape[0]), np.int32(product.shape[1])
    shared = np.int32(a.shape[1] if a_form == PLAIN else a.shape[0])
    # BLAS reads a matrix by columns, so it sees each one transposed: ask it for b' @ a'.
    _sgemm(
        (np.uint8(b_form), np.uint8(a_form), columns, rows, shared)  # noqa: RUF005
        + (np.float32(1), b, np.int32(b.shape[1]), a, np.int32(a.shape[1]))
        + (np.float32(0), product, columns)
    )


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """More threads only slow such small products, and can change how they round.

    The limit is the whole process's, so it lasts until the last run that needs it has left.
    """
    with _lock:
        _limits.append(_libraries.limit(limits=1))
    try:
        yield
    finally:
        with _lock:  # The oldest limit is undone last, and it alone remembers the user's number.
            _limits.pop().restore_original_limits()


@intrinsic
def _sgemm(_: Any, arguments: Any) -> Any:
    """Call it as Fortran does, with a pointer to each argument."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, numba.types.Array)
            else cgutils.alloca_once_value(builder, value)
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, args[0]))
        ]
        takes = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in pointers])
        builder.call(cgutils.get_or_insert_function(builder.module, takes, _SGEMM), pointers)
        return context.get_dummy_value()

    return numba.void(arguments), generate
