"""Noticing at once that something was changed, before a later branch can change it back."""

from collections import deque
from collections.abc import Iterable
from types import MethodType
from typing import Any

import numpy as np

from qlearnlab.worlds.reading.generators import StandIn
from qlearnlab.worlds.reading.refusals import is_users

MOST_WORK = 10_000  # Items compared after each call. The largest containers may be left out.
_CONTAINERS = (list, dict, set, deque, bytearray)
_PLAIN = (*_CONTAINERS, np.ndarray, tuple, StandIn, MethodType)


class Snapshot:
    """Shallow copies of these objects. Their items are the same objects, so comparing is fast."""

    def __init__(self, things: Iterable[Any]) -> None:
        self.is_whole, contents = True, list[Any]()  # Whether it sees every change to them
        for each in things:
            kind = type(each)
            if issubclass(kind, (*_CONTAINERS, np.ndarray)):
                contents.append(each)
            elif is_users(kind.__module__) and hasattr(each, "__dict__"):
                contents.append(vars(each))
            self.is_whole &= kind in _PLAIN or _has_only_a_dict(kind)
        self.arrays, self.containers, work = list[np.ndarray](), list[Any](), 0
        for each in sorted(contents, key=_work):
            if (work := work + _work(each)) <= MOST_WORK:
                (self.arrays if isinstance(each, np.ndarray) else self.containers).append(each)
        self.is_whole &= work <= MOST_WORK
        self.take()

    def take(self) -> None:
        self.copies = [each.copy() for each in self.containers]
        self.bytes = [each.tobytes() for each in self.arrays]

    def has_changed(self) -> bool:
        try:
            return self.containers != self.copies or self.bytes != [
                a.tobytes() for a in self.arrays
            ]
        except ValueError:  # An item was replaced by an array.
            return True


def _has_only_a_dict(kind: type) -> bool:
    own = kind.__mro__[:-1]
    return all(is_users(each.__module__) and not vars(each).get("__slots__") for each in own)


def _work(each: Any) -> int:
    return 10 + (each.nbytes // 64 if isinstance(each, np.ndarray) else len(each))
