"""The state as the agent senses it: in words, and as marks on the board.

The readings are the engine's. This only says where on the board each one points.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qlearnlab.runs.run import Run
from qlearnlab.worlds.grids.cells import STEPS
from qlearnlab.worlds.grids.robot import RobotStates
from qlearnlab.worlds.snake.world import SnakeSimulation
from qlearnlab.worlds.table import HEADINGS, TableWorld
from qlearnlab.worlds.world import Scene, World

MOST_LANDMARKS = 8
Mark = dict[str, Any]


def senses(run: Run, scene: Scene) -> dict[str, Any]:
    simulation = run.engine.simulation
    if isinstance(simulation, SnakeSimulation):
        marks = list(_snake_marks(simulation, scene))
    else:
        marks = list(_grid_marks(run, scene))
    pairs = [phrase.rpartition(": ")[::2] for phrase in scene.text.split("; ")]
    phrases = [{"name": name, "words": words} for name, words in pairs]
    return {"senses": phrases, "marks": [] if run.engine.ending else marks}


def _snake_marks(simulation: SnakeSimulation, scene: Scene) -> Iterator[Mark]:
    yield from ()


def _grid_marks(run: Run, scene: Scene) -> Iterator[Mark]:
    """A walker knows its cell. A robot also sees the clear cells ahead, as far as it can tell."""
    yield {"kind": "seen", "place": scene.agent}
    if scene.heading and isinstance(states := run.learner.states, RobotStates):
        way, clear = STEPS[HEADINGS.index(scene.heading)], states.clear_ahead.flat[run.engine.state]
        for distance in range(1, clear + 1):
            yield {"kind": "safe", "place": scene.agent + distance * way}


def landmarks(world: World) -> list[Mark]:
    """Labels for the cells that pay something special: on arriving, or whichever way one leaves."""
    if not isinstance(world, TableWorld) or world.grid is None:
        return []
    table, places = world.transitions, world.grid.places
    happens, pays = table.probability > 0, {}
    jumps = (table.next_state == table.next_state[:, :1, :1]).all(axis=(1, 2))
    for row in np.flatnonzero(jumps & (table.reward[:, 0, 0] > 0)):
        pays[tuple(places[row].tolist())] = table.reward[row, 0, 0]
    arrives = happens & (table.ending > 0) & (table.reward > 0)
    for row, reward in zip(table.next_state[arrives], table.reward[arrives]):
        pays[tuple(places[row].tolist())] = reward
    labelled = [
        {"kind": "landmark", "place": at, "label": f"{pay:+.3g}"} for at, pay in pays.items()
    ]
    return labelled if len(labelled) <= MOST_LANDMARKS else []
