"""The state as the agent senses it: in words, and as marks on the board.

The readings are the engine's. This only says where on the board each one points.
"""

from collections.abc import Iterator
from typing import Any

from qlearnlab.runs.run import Run
from qlearnlab.worlds.snake.world import SnakeSimulation
from qlearnlab.worlds.world import Scene, World

Mark = dict[str, Any]


def senses(run: Run, scene: Scene) -> dict[str, Any]:
    simulation = run.engine.simulation
    if isinstance(simulation, SnakeSimulation):
        pairs = [phrase.partition(": ")[::2] for phrase in scene.text.split("; ")]
        marks = list(_snake_marks(simulation, scene))
    else:
        pairs, marks = [("", scene.text)], list(_grid_marks(run, scene))
    phrases = [{"name": name, "words": words} for name, words in pairs]
    return {"senses": phrases, "marks": [] if run.engine.ending else marks}


def _snake_marks(simulation: SnakeSimulation, scene: Scene) -> Iterator[Mark]:
    yield from ()


def _grid_marks(run: Run, scene: Scene) -> Iterator[Mark]:
    yield {"kind": "seen", "place": scene.agent}


def landmarks(world: World) -> list[Mark]:
    return []
