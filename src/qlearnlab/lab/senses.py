"""What the page shows of a state: its parts in words, and the cells to mark on the board."""

from typing import Any

import numpy as np

from qlearnlab.runs.run import Run
from qlearnlab.worlds.world import Highlight, Scene, World

MOST_LANDMARKS = 8


def senses(run: Run, scene: Scene) -> dict[str, Any]:
    engine = run.engine
    return {
        "senses": [{"name": name, "words": words} for name, words in run.world.phrases(scene.text)],
        "marks": [] if engine.ending else list(engine.simulation.highlights(engine.state)),
    }


def landmarks(world: World) -> list[Highlight]:
    """Labels for the cells that pay something special: on arriving, or whichever way one leaves."""
    if not world.model or not world.grid:
        return []
    table, places = world.model.transitions, world.grid.places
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
