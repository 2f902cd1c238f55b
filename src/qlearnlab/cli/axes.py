"""How a command line gives several values for one setting or option.

Repeating a flag always does. So do commas, unless they already mean something there: to `train`,
`--sensors danger,food` is one set, and so it is here. Once plus signs join a set's items, commas
part the sets: `--sensors danger+food,danger+food+heading`.
"""

import re
from typing import Any

from qlearnlab.base.declared import Kind, Several, Text
from qlearnlab.base.files import typed_path
from qlearnlab.cli.flags import declared_by, keywords
from qlearnlab.errors import InputError
from qlearnlab.worlds.options import MapMarks, RewardsOption


def values_of(cls: type, flags: Any) -> dict[str, list[Any]]:
    """All the values of each flag that was given."""
    declared = declared_by(cls)
    return {
        name: [value for text in texts for value in _values(name, declared[name].kind, text)]
        for name, texts in (vars(flags) if flags else {}).items()
        if texts
    }


def more_values(pairs: list[str] | None) -> dict[str, list[Any]]:
    """The same for NAME=VALUE pairs."""
    found: dict[str, list[Any]] = {}
    for pair in pairs or []:
        [name] = keywords([pair])
        found.setdefault(name, []).extend(_values(name, Kind(), pair.partition("=")[2]))
    return found


def _values(name: str, kind: Kind, text: str | bool) -> list[Any]:
    if isinstance(text, bool):
        return [text]
    if isinstance(kind, RewardsOption) and "=" in text:
        return _rewards(kind, text)
    if _is_one_value(kind, text):
        return [kind.parse(text)]
    parts = [part.strip() for part in text.split(",")]
    if "" in parts or any(re.fullmatch(r"0\d\d", part) for part in parts[1:]):
        raise InputError(f"Cannot read {name} {text!r}. Commas separate values, as in 1000,20000.")
    return [kind.parse(part) for part in parts]


def _is_one_value(kind: Kind, text: str) -> bool:
    if isinstance(kind, MapMarks) or "," not in text or text.startswith(("[", "{", '"')):
        return True
    if isinstance(kind, Several):
        return "+" not in text
    return isinstance(kind, Text) and typed_path(text).is_file()


def _rewards(kind: RewardsOption, text: str) -> list[Any]:
    """`death=-10,food=1,10` is two sets of rewards: a name may have several values."""
    choices: dict[str, list[str]] = {}
    name = ""
    for part in text.split(","):
        named, _, value = part.rpartition("=")
        name = named.strip() or name
        choices.setdefault(name, []).append(value)
    sets: list[dict[str, Any]] = [{}]
    for name, values in choices.items():
        sets = [each | kind.parse(f"{name}={value}") for each in sets for value in values]
    return sets
