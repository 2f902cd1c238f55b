"""Matrix products for compiled code, which cannot use `np.dot` because that makes an array."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

PLAIN, TRANSPOSED = ord("N"), ord("T")

_limits: list[Any] = []
_lock = threading.Lock()


def multiply(a: np.ndarray, a_form: int, b: np.ndarray, b_form: int, product: np.ndarray) -> None:
    """product = a @ b, each PLAIN or TRANSPOSED. All are contiguous and float32.

    Compiled code calls SciPy's BLAS instead: see `jit/intrinsics.py`.
    """
    np.matmul(a if a_form == PLAIN else a.T, b if b_form == PLAIN else b.T, out=product)


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """More threads only slow such small products, and can change how they round.

    The limit applies to the whole process, so it lasts until the last run that needs it ends.
    """
    with _lock:
        _limits.append(_libraries().limit(limits=1))
    try:
        yield
    finally:
        with _lock:  # The oldest limit is undone last, and it alone remembers the user's number.
            _limits.pop().restore_original_limits()


@functools.cache
def _libraries() -> Any:
    import scipy.linalg.cython_blas  # noqa: F401 - it must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
