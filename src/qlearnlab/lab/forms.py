"""What the page builds its forms from. It has no list, range or help text of its own."""

import dataclasses
import inspect
import math
from typing import Any

from qlearnlab.base.declared import Choice, Declared, Real, Whole, declarations
from qlearnlab.lab.comparison import SUGGESTIONS
from qlearnlab.lab.limits import CEILINGS
from qlearnlab.lab.outlines import countable
from qlearnlab.lab.setups import BEST_SNAKE, DRAFTS, SETTINGS, RunFactory
from qlearnlab.lab.trial import SPEEDS
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.grids.formats import SUFFIXES
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.snake.dynamics import REWARD_HELP
from qlearnlab.worlds.sources import maker_of


def forms(factory: RunFactory) -> dict[str, Any]:
    side = factory.limits.side
    ceilings = CEILINGS | {"width": side, "height": side}
    fields = SETTINGS | declarations(Options)
    return {
        "worlds": {
            name: {
                "help": entry.help,
                "options": list(inspect.signature(maker_of(name)).parameters),
            }
            for name, entry in WORLDS.items()
        },
        "fields": {name: _field(name, each, ceilings) for name, each in fields.items()},
        "sensors": {name: _sensor(each) for name, each in factory.sensors.items()},
        "snake_rewards": REWARD_HELP,
        "suggestions": SUGGESTIONS,
        "map_suffixes": SUFFIXES,
        "drafts": DRAFTS,
        "speeds": SPEEDS,
        "champion": BEST_SNAKE,
        "limits": dataclasses.asdict(factory.limits),
    }


def _field(name: str, declared: Declared, ceilings: dict[str, int]) -> dict[str, Any]:
    kind = declared.kind
    field: dict[str, Any] = {"help": declared.help}
    if isinstance(kind, Real | Whole):
        high = min(kind.high, ceilings.get(name, kind.high))
        return field | {"low": kind.low, "high": high}
    if isinstance(kind, Choice):
        return field | {"choices": list(kind.names)}
    return field


def _sensor(sensor: Any) -> dict[str, Any]:
    size = math.prod(map(len, sensor.parts.values())) if sensor.parts else None
    return {"help": sensor.help, "size": countable(size)}
