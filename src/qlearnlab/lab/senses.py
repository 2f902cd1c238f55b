"""The state as the agent senses it: in words, and as marks on the board.

The readings are the engine's. This only says where on the board each one points.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qlearnlab.runs.run import Run
from qlearnlab.worlds.coded import spell
from qlearnlab.worlds.grids.cells import STEPS
from qlearnlab.worlds.grids.robot import RobotStates
from qlearnlab.worlds.snake.sensors import SIDES
from qlearnlab.worlds.snake.world import SnakeSimulation
from qlearnlab.worlds.table import HEADINGS, TableWorld
from qlearnlab.worlds.world import Scene, World

MOST_LANDMARKS = 8
BESIDE_THE_HEAD = ("danger", "room", "escape", "touch")
DEADLY = {("danger", 1), ("room", "none"), ("escape", "crash")}
RISKY = {("room", "less"), ("escape", "bait"), ("escape", "trap")}
Mark = dict[str, Any]


def senses(run: Run, scene: Scene) -> dict[str, Any]:
    simulation = run.engine.simulation
    if isinstance(simulation, SnakeSimulation):
        marks = list(_snake_marks(simulation, scene))
        pairs = [phrase.partition(": ")[::2] for phrase in scene.text.split("; ")]
    else:
        marks = list(_grid_marks(run, scene))
        pairs = [phrase.rpartition(" ")[::2] for phrase in scene.text.split(", ")]
    phrases = [{"name": name, "words": words} for name, words in pairs]
    return {"senses": phrases, "marks": [] if run.engine.ending else marks}


def _snake_marks(simulation: SnakeSimulation, scene: Scene) -> Iterator[Mark]:
    world, head = simulation.world, np.array(scene.agent)
    facing = HEADINGS.index(scene.heading)
    sides = [STEPS[(facing + turn) % 4] for turn in (-1, 0, 1)]
    readings = {
        name: spell(each.parts.values(), digits)
        for name, each in world.sensors.items()
        if len(digits := simulation.reading[world.spans[name]])
    }

    def mark(kind: str, offset: Any, **more: Any) -> Mark:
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


def _grid_marks(run: Run, scene: Scene) -> Iterator[Mark]:
    """A walker knows its cell. A robot also sees the clear cells ahead, as far as it can tell."""
    yield {"kind": "seen", "place": scene.agent}
    if scene.heading and isinstance(states := run.store.states, RobotStates):
        way, clear = STEPS[HEADINGS.index(scene.heading)], states.clear_ahead.flat[run.engine.state]
        for distance in range(1, clear + 1):
            yield {"kind": "safe", "place": scene.agent + distance * states.cells.spacing * way}


def landmarks(world: World) -> list[Mark]:
    """Labels for the cells that pay something special: on arriving, or whichever way one leaves."""
    if not isinstance(world, TableWorld) or world.grid is None:
        return []
    table, places = world.transitions, world.grid.places
    first, pays = table.first[:, 0], {}
    to_one_place = table.next_state == table.per_outcome(table.next_state[first, None])
    jumps = table.per_pair(to_one_place, np.logical_and).all(axis=1)
    for row in np.flatnonzero(jumps & (table.reward[first] > 0)):
        pays[tuple(places[row].tolist())] = table.reward[first[row]]
    arrives = (table.ending > 0) & (table.reward > 0)
    for row, reward in zip(table.next_state[arrives], table.reward[arrives]):
        pays[tuple(places[row].tolist())] = reward
    labelled = [
        {"kind": "landmark", "place": at, "label": f"{pay:+.3g}"} for at, pay in pays.items()
    ]
    return labelled if len(labelled) <= MOST_LANDMARKS else []
