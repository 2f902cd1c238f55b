"""Compiled code holds only numbers. Text and the members of enums become whole numbers."""

import enum
import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

NUMBERS = (int, float, np.bool_, np.integer, np.floating)
SEQUENCES = (tuple, list, range)
NONE = 1 - 2**52  # Stands for None in an attribute.


class Vocabulary(dict[int, Any]):
    """The text that has been met, by its code. A code is the same in every process."""

    def encoded(self, value: Any) -> Any:
        """As numbers in nested tuples. `TypeError` if it holds anything else."""
        if isinstance(value, str | enum.Enum) and not isinstance(value, int):
            text = str.__str__(value) if isinstance(value, str) else str(value)
            digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=6).digest()
            code = int.from_bytes(digest) if text else 0  # Empty text is false.
            self.setdefault(code, value)
            return code
        if isinstance(value, NUMBERS) and not (isinstance(value, int) and abs(value) >= 2**63):
            return np.asarray(value).item()
        if isinstance(value, np.ndarray):
            return self.encoded(value.tolist())
        if isinstance(value, SEQUENCES):
            return tuple(map(self.encoded, value))
        if isinstance(value, Mapping):
            return tuple(self.encoded((key, value[key])) for key in sorted(value, key=repr))
        raise TypeError(value)

    def decoded(self, numbers: Iterator[float], like: Any) -> Any:
        """The value that these numbers stand for, in the form of another."""
        if isinstance(like, np.ndarray):
            items = [self.decoded(numbers, each) for each in like.ravel().tolist()]
            return np.array(items, like.dtype if like.dtype.kind == "f" else None).reshape(
                like.shape
            )
        if isinstance(like, SEQUENCES):
            return tuple([self.decoded(numbers, part) for part in like])
        if isinstance(like, Mapping):
            return dict(self.decoded(numbers, (key, like[key])) for key in sorted(like, key=repr))
        number = next(numbers)
        if number in self and (number != 0 or isinstance(like, str)):
            return self[int(number)]
        if isinstance(like, float | np.floating) or not number.is_integer():
            return number
        return (
            bool(number) if isinstance(like, bool | np.bool_) and number in (0, 1) else int(number)
        )


def kind_of(value: Any) -> str:
    """In words, such as "a list"."""
    name = type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def form_of(encoded: Any) -> Any:
    """How its tuples nest."""
    return tuple(map(form_of, encoded)) if isinstance(encoded, tuple) else None
