"""Users' code draws from `random` and `np.random`. Each run gets its own copy of both."""

import json
import random
from typing import Any

import numpy as np


class IsolatedRandom:
    """While entered, the global generators run on this object's state. The user's is put back."""

    def __init__(self, seed: int) -> None:
        seed %= 2**32
        self.is_compiled = False  # Compiled code has generators of its own, in each thread.
        self.waiting: Any = (
            random.Random(seed).getstate(),
            np.random.RandomState(~seed % 2**32).get_state(),
        )

    def __enter__(self) -> None:
        self._swap()

    def __exit__(self, *_: object) -> None:
        self._swap()

    def _swap(self) -> None:
        if self.is_compiled:
            from qlearnlab.base.jit.generators import swap_states

            self.waiting = swap_states(*self.waiting)
            return
        python, numpy = self.waiting
        self.waiting = (random.getstate(), np.random.get_state())
        random.setstate(python)
        np.random.set_state(numpy)

    def has_drawn_since(self, waiting: Any) -> bool:
        """Whether either generator has moved since `self.waiting` was this."""
        (python, numpy), (old_python, old_numpy) = self.waiting, waiting
        return python != old_python or not all(map(np.array_equal, numpy, old_numpy))

    def snapshot(self) -> np.ndarray:
        text = json.dumps(self.waiting, default=np.ndarray.tolist)
        return np.frombuffer(text.encode(), np.uint8)

    def restore(self, saved: np.ndarray) -> None:
        (version, words, gauss), numpy = json.loads(saved.tobytes())
        python: Any = random.Random()
        python.setstate((version, tuple(words), gauss))
        legacy = np.random.RandomState()
        legacy.set_state(tuple(numpy))
        if not 0 <= numpy[2] <= len(numpy[1]):  # NumPy does not check its place in the state.
            raise ValueError("a random generator's state is out of range")
        self.waiting = (python.getstate(), legacy.get_state())
