"""The generators behind `random` and `np.random` in compiled code. Each thread has its own."""

import ctypes
from typing import Any

import numpy as np
from numba import _helperlib

# Numba's `rnd_state_t`. Its own functions for this state leave out the spare normal number.
_STATE = np.dtype(
    [("index", "i4"), ("words", "u4", 624), ("has_spare", "i4"), ("spare", "f8"), ("ready", "i4")]
)


def swap_states(python: Any, numpy: Any) -> tuple[Any, Any]:
    """Set both, and return what they were. They are in the forms that the two modules use."""
    version, (*words, index), spare = python
    given = index, words, spare is not None, spare or 0
    index, words, has_spare, spare = _swap(_helperlib.rnd_get_py_state_ptr(), *given)
    python = version, (*words.tolist(), index), spare if has_spare else None

    name, words, index, *spares = numpy
    index, words, *spares = _swap(_helperlib.rnd_get_np_state_ptr(), index, words, *spares)
    return python, (name, words, index, *spares)


def _swap(address: int, *values: Any) -> tuple[Any, ...]:
    memory: Any = (ctypes.c_char * _STATE.itemsize).from_address(address)
    state = np.frombuffer(memory, _STATE)
    before: Any = state.copy().item()[:4]
    state[0] = (*values, True)
    return before
