"""The functions that a page may call by name. Their arguments are declared, as settings are."""

from collections.abc import Callable
from typing import Any, TypeVar

from qlearnlab.base.declared import Choice, Kind, Switch, Whole
from qlearnlab.errors import InputError, unknown

Function = TypeVar("Function", bound=Callable[..., Any])


class AnyMapping(Kind):
    def check(self, name: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise InputError(f"{name} must hold values by name.")
        return value


class AnyText(Kind):
    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise InputError(f"{name} must be text.")
        return value


class OrNone(Kind):
    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def check(self, name: str, value: Any) -> Any:
        return None if value is None else self.kind.check(name, value)


MAPPING, TEXT, SWITCH, COUNT = AnyMapping(), AnyText(), OrNone(Switch()), Whole(0, 10**9)


class Commands:
    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.entries: dict[str, tuple[Callable[..., Any], dict[str, Kind]]] = {}

    def __call__(self, **kinds: Kind) -> Callable[[Function], Function]:
        """A decorator that registers a function, with the kind of each argument."""

        def add(function: Function) -> Function:
            self.entries[function.__name__] = (function, kinds)
            return function

        return add

    def call(self, name: Any, session: Any, given: Any) -> Any:
        function, kinds = self.entries[Choice(self.entries).check(self.noun, name)]
        for extra in MAPPING.check(f"The arguments of {name}", given).keys() - kinds.keys():
            raise unknown(f"argument of {name}", extra, kinds)
        checked = {each: kind.check(each, given.get(each)) for each, kind in kinds.items()}
        return function(session, **checked)
