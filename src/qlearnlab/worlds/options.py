"""The options of `ql.world`, declared once. Each world takes some of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from qlearnlab.base.declared import Choice, Kind, Real, Several, Switch, Text, Whole
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.grids.marks import BLANK, MOST_MARKS, TILES, plain_mark

MODES = ("python", "table", "compiled")


class Cell(Several):
    """A place on a map, as (row, column)."""

    def check(self, name: str, value: Any) -> Any:
        place = super().check(name, value)
        if len(place) != 2:
            raise InputError(f"{name} must be a row and a column, such as 0,3, not {value!r}.")
        return tuple(Whole(0, 10**6).check(f"Each number in {name}", each) for each in place)


class RewardsOption(Kind):
    """Rewards by name. On a command line: food=10,death=-100."""

    def check(self, name: str, value: Any) -> Any:
        if callable(value) or isinstance(value, str):
            return value  # The user's own function, or its name in a plugin.
        if not isinstance(value, Mapping):
            raise InputError(f"{name} must be numbers by name, such as {{'goal': 10}}.")
        return {key: Real().check(f"The reward for {key!r}", each) for key, each in value.items()}

    def parse(self, text: str) -> Any:
        if "=" not in text:
            return text
        pairs = (pair.partition("=") for pair in text.split(","))
        return {key.strip(): Real().parse(value) for key, _, value in pairs}


class MapMarks(Kind):
    """What a map's marks mean. On a command line: %=wall,P=start,a=10,space=floor."""

    def check(self, name: str, value: Any) -> Any:
        if not isinstance(value, Mapping) or len(value) > MOST_MARKS:
            raise InputError(
                f"{name} must say what up to {MOST_MARKS} marks mean, such as "
                "{'%': 'wall', 'a': 10} (%=wall,a=10 on the command line)."
            )
        return {
            plain_mark(str(mark).strip()) or BLANK: self._meaning(mark, meaning)
            for mark, meaning in value.items()
        }

    def parse(self, text: str) -> Any:
        pair = r"(.[^=,]*)=([^=,]+)(?:,|$)"  # The mark itself may be a comma or an equals sign.
        if not re.fullmatch(f"(?:{pair})+", text):
            return super().parse(text)
        return {
            BLANK if mark.strip() == "space" else mark: Real().parse(meaning.strip())
            for mark, meaning in re.findall(pair, text)
        }

    def _meaning(self, mark: Any, meaning: Any) -> str | float:
        if not isinstance(meaning, str):
            return Real().check(f"The prize for {mark!r}", meaning)
        if meaning not in TILES:
            raise InputError(
                f"The mark {mark!r} cannot mean {meaning[:20]!r}. "
                f"A mark means {', '.join(TILES)}, or a number for an exit's prize."
            )
        return meaning


@dataclass(frozen=True)
class Options:
    rewards: Annotated[Any, RewardsOption(), "Rewards to change, such as food=10,death=-100."]
    width: Annotated[int, Whole(4, 200), "Snake: the board's width."]
    height: Annotated[int, Whole(2, 200), "Snake: the board's height."]
    wrap: Annotated[bool, Switch(), "Snake: leave by one edge, come back by the other."]
    sensors: Annotated[list[Any], Several(), "Snake: what the agent is told, such as danger,food."]
    view_size: Annotated[
        int, Whole(3, 31), "Snake: the cells across the view sensor. An odd number."
    ]
    plugin: Annotated[Any, Text(), "Snake: a Python file of your own sensors and rewards."]
    actions: Annotated[list[Any], Several(), "Snake: turns or directions. Your world: its actions."]
    map: Annotated[Any, Text(), "The robot's map: a text, CSV, .xlsx or MovingAI file."]
    marks: Annotated[Any, MapMarks(), "Maps: what marks mean, such as X=wall,P=start,a=10."]
    start: Annotated[tuple[int, int], Cell(), "Maps: where to start, as row,column."]
    goal: Annotated[tuple[int, int], Cell(), "Maps: where to finish, as row,column."]
    slip: Annotated[float, Real(0, 1), "Maps: the chance that a move goes sideways."]
    bins: Annotated[list[int], Several(), "Boxes: how many bins, for all dimensions or for each."]
    bounds: Annotated[Any, Kind(), "Boxes: each dimension's range, such as [[-1,1],[0,5]]."]
    masks: Annotated[bool, Switch(), "Use the action mask. On, except for an imported table."]
    problem_seed: Annotated[
        int, Whole(0, 2**63 - 1), "Your class: seeds what its __init__ draws. By default 0."
    ]
    mode: Annotated[str, Choice(MODES), "Your world: step it, read its table, or compile it."]


# A table means something else when one of these changes.
SHAPING_STATES = ("sensors", "view_size", "bins", "bounds")


def with_rewards(usual: Mapping[str, float], changes: Any) -> dict[str, float]:
    """A world's default rewards, with some changed by name."""
    if not isinstance(changes or {}, Mapping):
        raise InputError(f"This world's rewards are numbers by name: {', '.join(usual)}.")
    for name in (changes or {}).keys() - usual.keys():
        raise unknown("reward", name, usual)
    return {name: float(value) for name, value in {**usual, **(changes or {})}.items()}
