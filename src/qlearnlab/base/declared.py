"""Settings and options are declared once, as `name: Annotated[type, Kind(...), "help"]`.

Checks, command-line flags, sweep axes and the lab's forms all derive from that declaration.
"""

import contextlib
import dataclasses
import functools
import json
import math
import numbers
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, get_origin

import numpy as np

from qlearnlab.base.literals import from_literal
from qlearnlab.errors import InputError, unknown


class Kind:
    """What values a setting takes. This base takes anything."""

    def check(self, name: str, value: Any) -> Any:
        """The value in its plain form, or an `InputError`."""
        return value

    def parse(self, text: str) -> Any:
        """Convert text from a command line. Invalid text is left for `check` to refuse."""
        for read in (json.loads, from_literal):
            with contextlib.suppress(ValueError, RecursionError):
                return read(text)
        return text


@dataclass(frozen=True)
class Real(Kind):
    low: float = -1e100
    high: float = 1e100

    def check(self, name: str, value: Any) -> float:
        if not _is_number(value) or not self.low <= value <= self.high:
            limits = "" if self == Real() else f" from {self.low:g} to {self.high:g}"
            raise InputError(f"{name} must be a number{limits}, not {_shown(value)}.")
        return float(value)

    def parse(self, text: str) -> Any:
        try:
            return float(text)
        except ValueError:
            return text


@dataclass(frozen=True)
class Whole(Kind):
    low: int
    high: int

    def check(self, name: str, value: Any) -> int:
        if not _is_number(value) or not self.low <= value <= self.high or value != int(value):
            limits = f"from {self.low:,} to {self.high:,}"
            raise InputError(f"{name} must be a whole number {limits}, not {_shown(value)}.")
        return int(value)

    def parse(self, text: str) -> Any:
        return int(text) if text.isdecimal() and len(text) < 30 else Real().parse(text)


class Switch(Kind):
    def check(self, name: str, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{name} must be True or False, not {_shown(value)}.")
        return bool(value)


@dataclass(frozen=True)
class Choice(Kind):
    names: Collection[str]

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in self.names:
            raise unknown(name, value, self.names)
        return value


class Text(Kind):
    def parse(self, text: str) -> str:
        return text


class Several(Kind):
    """A list. On a command line its items are joined by commas or plus signs."""

    def check(self, name: str, value: Any) -> list[Any]:
        if isinstance(value, str):
            return self.parse(value)
        return list(value) if isinstance(value, Collection) else [value]

    def parse(self, text: str) -> list[Any]:
        return [Kind().parse(item.strip()) for item in text.replace("+", ",").split(",")]


@dataclass(frozen=True)
class Wholes(Several):
    """From one to `most` whole numbers."""

    each: Whole
    most: int

    def check(self, name: str, value: Any) -> Any:
        items = super().check(name, value)
        if not 1 <= len(items) <= self.most:
            raise InputError(f"{name} must list 1 to {self.most} numbers, not {_shown(value)}.")
        return tuple(self.each.check(f"Each of {name}", item) for item in items)


class Declared(NamedTuple):
    kind: Kind
    help: str


@functools.cache
def declarations(cls: type) -> dict[str, Declared]:
    """What a dataclass declares, by name."""
    hints: Any = {field.name: field.type for field in dataclasses.fields(cls)}
    return {
        n: Declared(*hint.__metadata__)
        for n, hint in hints.items()
        if get_origin(hint) is Annotated
    }


def checked(declared: Any, values: Mapping[str, Any], noun: str) -> dict[str, Any]:
    """The values, checked against declarations or a dataclass. `None` counts as left out."""
    declared = declarations(declared) if isinstance(declared, type) else declared
    for name in values.keys() - declared.keys():
        raise unknown(noun, name, declared)
    given = {name: value for name, value in values.items() if value is not None}
    return {name: declared[name].kind.check(name, value) for name, value in given.items()}


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return "NaN" if math.isnan(value) else f"{value:.12g}"
    return repr(value)[:60]
