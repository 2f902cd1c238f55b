"""The cells of the board that each sensor looks at."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from qlearnlab.worlds.coded import spell
from qlearnlab.worlds.grids.cells import STEPS
from qlearnlab.worlds.snake.sensors import FLOW_SIZE, SIDES
from qlearnlab.worlds.table import HEADINGS
from qlearnlab.worlds.world import Highlight, Scene

if TYPE_CHECKING:
    from qlearnlab.worlds.snake.world import SnakeWorld

BESIDE_THE_HEAD = ("danger", "room", "escape", "touch")
DEADLY = {("danger", 1), ("room", "none"), ("escape", "crash")}
RISKY = {("room", "less"), ("escape", "bait"), ("escape", "trap")}


def highlights(world: "SnakeWorld", reading: np.ndarray, scene: Scene) -> Iterator[Highlight]:
    head = np.array(scene.agent)
    facing = HEADINGS.index(scene.heading)
    sides = [STEPS[(facing + turn) % 4] for turn in (-1, 0, 1)]
    readings = {
        name: spell(each.parts.values(), digits)
        for name, each in world.sensors.items()
        if len(digits := reading[world.spans[name]])
    }

    def mark(kind: str, offset: Any, **more: Any) -> Highlight:
        place = (head + offset) % (world.height, world.width) if world.wrap else head + offset
        return {"kind": kind, "place": place, **more}

    for side, way in enumerate(sides):
        said = {(name, readings[name][side]) for name in BESIDE_THE_HEAD if name in readings}
        if said:
            yield mark("danger" if said & DEADLY else "risky" if said & RISKY else "safe", way)
        if "walls" in readings:
            clear = world.sensors["walls"].parts[SIDES[side]].index(readings["walls"][side])
            yield from (mark("seen", distance * way) for distance in range(1, clear + 1))
    if scene.food and readings.keys() & {"food", "food_distance", "lesson"}:
        yield {"kind": "towards", "place": scene.food}
    if "tail" in readings:
        yield {"kind": "seen", "place": scene.body[-1]}
    if "lesson" in readings:
        for is_set, way in zip(readings["lesson"], (sides[1], (0, -1), (0, 1))):
            if is_set or way is not sides[1]:
                yield mark("danger" if is_set else "seen", way)
    if "view" in readings:
        yield mark("seen", 0, size=world.options["view_size"])
    if "body_flow" in readings:
        yield mark("seen", 0, size=FLOW_SIZE)
