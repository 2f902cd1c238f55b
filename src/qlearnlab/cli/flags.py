"""Flags that commands share. Those for settings and options derive from their declarations."""

import dataclasses
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from qlearnlab.base.declared import Choice, Declared, Kind, Switch, declarations
from qlearnlab.errors import InputError
from qlearnlab.runs.settings import Settings, known_settings
from qlearnlab.worlds.options import Options

SETTINGS_GROUP = Group("Settings (the rest come from the world's defaults)", sort_key=1)
OPTIONS_GROUP = Group("World options", sort_key=2)


def declared_by(cls: type) -> dict[str, Declared]:
    """For `Settings`, those of our algorithms too."""
    return known_settings() if cls is Settings else declarations(cls)


def flags_for(cls: type, group: Group, repeatable: bool = False) -> Any:
    """A parameter that stands for one flag for each declaration. It holds their unparsed text."""
    fields = []
    for name, (kind, text) in declared_by(cls).items():
        if isinstance(kind, Choice):
            text += f" One of: {', '.join(kind.names)}."
        if name == "algorithm":
            text += " Or your own, as mine.py:Mine, whose settings are then flags too."
        switch = isinstance(kind, Switch)
        negative = f"--no-{name.replace('_', '-')}" if switch else ()
        # A list such as -1,0,1 is a value, though it starts like a flag.
        flag = Parameter(help=text, group=group, negative=negative, allow_leading_hyphen=not switch)
        one: Any = bool if switch else str
        fields.append((name, Annotated[(list[one] if repeatable else one) | None, flag], None))
    flags = dataclasses.make_dataclass(f"{cls.__name__}Flags", fields, kw_only=True)
    flags.__module__ = __name__
    return Annotated[flags | None, Parameter(name="*")]


def parsed(cls: type, flags: Any) -> dict[str, Any]:
    """The values of the flags that were given."""
    declared = declared_by(cls)
    return {
        name: declared[name].kind.parse(text) if isinstance(text, str) else text
        for name, text in (vars(flags) if flags else {}).items()
        if text is not None
    }


def keywords(pairs: list[str] | None) -> dict[str, Any]:
    """NAME=VALUE pairs as keyword arguments."""
    for pair in pairs or []:
        if "=" not in pair:
            raise InputError(f"--option takes NAME=VALUE, not {pair!r}.")
    split = (pair.split("=", 1) for pair in pairs or [])
    return {name: Kind().parse(text) for name, text in split}


if TYPE_CHECKING:
    SettingFlags = Any
    OptionFlags = Any
else:
    SettingFlags, OptionFlags = (
        flags_for(Settings, SETTINGS_GROUP),
        flags_for(Options, OPTIONS_GROUP),
    )

Source = Annotated[
    str, Parameter(help="A built-in name, a Gymnasium id, a map's file, or my_world.py:MyWorld.")
]
MoreOptions = Annotated[
    list[str] | None,
    Parameter(
        help="NAME=VALUE for gymnasium.make or your class. Repeat for more.", group=OPTIONS_GROUP
    ),
]
RunFile = Annotated[str, Parameter(help="A .qrun file, or a table: .csv, .json, .npy or .xlsx.")]
Results = Annotated[str, Parameter(help="A .qrun file, a table, or a sweep's folder.")]
OwnWorld = Annotated[
    str | None,
    Parameter(
        help="A table's world, with any options below; or a run's, if it is your own: "
        "my_world.py:MyWorld. A run keeps its options, and takes only --plugin.",
        group=OPTIONS_GROUP,
    ),
]
Columns = Annotated[
    str | None,
    Parameter(
        help="A table's actions, in the order of its columns: up,down,left,right.",
        group=OPTIONS_GROUP,
        allow_leading_hyphen=True,
    ),
]


@Parameter(name="*")
@dataclasses.dataclass(frozen=True, kw_only=True)
class LoadFlags:
    """How to open a run or a table."""

    world: OwnWorld = None
    columns: Columns = None
    options: OptionFlags = None
    option: MoreOptions = None


NO_FLAGS = LoadFlags()
Json = Annotated[bool, Parameter(help="Print one JSON object instead.", show_default=False)]
Force = Annotated[bool, Parameter(help="Replace an existing file.", show_default=False)]
GameSeed = Annotated[int, Parameter(help="Chooses the games. Training never uses them.")]
Speed = Annotated[float | None, Parameter(help="Steps a second. By default it suits the game.")]
