"""The names that people give to a world's actions, such as `Left` for FrozenLake's 0."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from qlearnlab.runs.spelling import parse, spell
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.world import World

# From Gymnasium's documentation, in the order of the actions' numbers. A bar separates synonyms.
DOCUMENTED = {
    "FrozenLake": ("left", "down", "right", "up"),
    "CliffWalking": ("up", "right", "down", "left"),
    "Taxi": (
        *("south", "north", "east", "west"),
        *("pickup|pick|pickup passenger|p", "dropoff|drop|drop off passenger"),
    ),
    "Blackjack": ("stick|stand|stay", "hit|twist"),
    "CartPole": ("left|push cart to the left", "right|push cart to the right"),
    "MountainCar": (
        "left|accelerate to the left|accelerate left",
        "none|don't accelerate|no push|nothing|do nothing|neutral|coast|idle|stay|noop",
        "right|accelerate to the right|accelerate right",
    ),
    "Acrobot": (
        "negative|-1|apply -1 torque|-1 torque",
        "zero|none|0|apply 0 torque|0 torque",
        "positive|1|apply 1 torque|1 torque|+1 torque",
    ),
    "LunarLander": (
        "nothing|do nothing|none|noop",
        "left|left engine|fire left|fire left engine|fire left orientation engine",
        "main|main engine|fire main|fire main engine",
        "right|right engine|fire right|fire right engine|fire right orientation engine",
    ),
}
DIRECTIONS = (
    ("up", "right", "down", "left"),
    ("north", "east", "south", "west"),
    ("u", "r", "d", "l"),
    ("n", "e", "s", "w"),
    ("↑", "→", "↓", "←"),
)
_PREFIX = re.compile(r"(?:q|q[ _-]?value|a|action|move|go|push)(?:[ _:(\[]+|(?=\d))(.+?)[)\]]?")


class ActionNames:
    """Finds a world's actions among a file's names for them."""

    def __init__(self, world: World) -> None:
        self.own = [spell(plain(action)) for action in world.actions]
        self.documented = _documented(world)
        self._spellings: list[tuple[Callable[[str], Any], dict[Any, int]]] = [
            (str, {name: column for column, name in enumerate(self.own)}),
            *((_normalised, each) for each in _vocabularies(self.own, self.documented)),
        ]

    def __len__(self) -> int:
        return len(self.own)

    def __str__(self) -> str:
        names = self.own
        if self.documented:
            names = [f"{own} ({usual[0]})" for own, usual in zip(self.own, self.documented)]
        return f"{', '.join(names):.200}"

    def places(self, names: Sequence[str]) -> list[int] | None:
        """Where each action stands among these names, if each is named once."""
        for form, columns in self._spellings:
            if places := _places([columns.get(form(name)) for name in names], len(self)):
                return places
        return None

    def columns(self, names: Sequence[str]) -> list[int] | None:
        """The column of each of these names, if each is another action."""
        for form, known in self._spellings:
            columns = [known[form(name)] for name in names if form(name) in known]
            if len(set(columns)) == len(names):
                return columns
        return None

    def numbered(self, names: Sequence[str]) -> list[int] | None:
        """Where 0, 1, 2... stand among these names, if each is there once."""
        return _places([_normalised(name) for name in names], len(self))

    def knows(self, name: str) -> bool:
        return any(form(name) in columns for form, columns in self._spellings)


def _places(columns: list[Any], count: int) -> list[int] | None:
    wanted = dict.fromkeys(range(count))
    found = sorted((column, at) for at, column in enumerate(columns) if column in wanted)
    return [at for _, at in found] if [column for column, _ in found] == list(wanted) else None


def _documented(world: World) -> list[list[str]]:
    for family, names in DOCUMENTED.items():
        is_gymnasiums = re.fullmatch(rf"{family}(8x8|Slippery)?-v\d+", world.name)
        if is_gymnasiums and all(action in range(len(names)) for action in world.actions):
            return [names[int(str(action))].split("|") for action in world.actions]
    return []


def _vocabularies(own: list[str], documented: list[list[str]]) -> Iterator[dict[Any, int]]:
    """Each is one way to name all the actions: from a loose name to its column."""
    for names in ([[name] for name in own], documented):
        columns = {_normalised(name): at for at, synonyms in enumerate(names) for name in synonyms}
        yield columns
        # Only where all four are actions: a robot's "left" is a turn, and not "west".
        for ours in (each for each in DIRECTIONS if columns.keys() >= set(each)):
            rest = {name: at for name, at in columns.items() if name not in ours}
            for theirs in DIRECTIONS:
                yield {new: columns[old] for old, new in zip(ours, theirs)} | rest


def _normalised(name: str) -> Any:
    """So that `Turn Left` is `turn_left`, `1.0` is `1`, and `Q(up)` is `up`."""
    action = parse(name.strip())
    if not isinstance(action, str):
        return "none" if action is None else action
    if prefixed := _PREFIX.fullmatch(action.lower()):
        action = parse(prefixed[1])
    return re.sub(r"[\s_'’]+|\b-", "", action.lower()) if isinstance(action, str) else action
