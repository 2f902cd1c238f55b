"""Whether an imported table is played with the world's action masks.

Most scripts play `np.argmax(Q[state])`. With masks, their tables would score more here than they do
for their authors. So masks are off, unless they are asked for or the table was made with them.
"""

import numpy as np

from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.runs.importing.parsed_table import ParsedTable
from qlearnlab.runs.importing.rows import place
from qlearnlab.runs.spelling import FORBIDDEN
from qlearnlab.values.qtable import QTable
from qlearnlab.worlds.world import World

PLAIN = (
    "The table is played with a plain argmax, and the world's action mask is ignored. "
    "If your program uses the mask, or your world refuses forbidden actions, "
    "give masks=True, or --masks in a command."
)
ASKED = "The table is played with the action mask, as you asked. A plain argmax may score less."
MADE_WITH = (
    "The table was made with the action mask, so it is played with it. "
    "For a plain argmax give masks=False, or --no-masks in a command."
)
RULES = "Some actions do not exist in some of this world's states, so their values are not used."


def world_to_play(
    found: ParsedTable, order: list[int], world: World, masks: bool | None, notes: list[str]
) -> World:
    if not world.has_masks:
        if masks and "masks" in world.options:
            raise InputError("masks=True needs a world with masks, and this one has masks=False.")
        return world
    if "masks" not in world.options:  # They are part of a built-in world's rules.
        notes.append(RULES)
        return world
    if masks is None:
        masks = _made_with_masks(found, order, world)
        note = MADE_WITH if masks else PLAIN
    else:
        note = ASKED if masks else ""
    if note and _gives_masks(world):
        notes.append(note)
    return world if masks else world.without_masks()


def is_marked(values: np.ndarray) -> np.ndarray:
    """Which values only say that their action is forbidden."""
    return (values == FORBIDDEN) | (values == -np.inf)


def _made_with_masks(found: ParsedTable, order: list[int], world: World) -> bool:
    if found.masks is not None:
        return found.masks
    if (allowed := world.known_masks()) is None:
        return bool(is_marked(found.values).any())
    rows, values = place(found, QTable(world, world.new_states(), allowed), [])
    # Forbidden actions all hold one value: a mark, or a start value that training never changed.
    # Any script leaves 0 in an action that it never tried, so 0 counts only if it marks no other.
    tried = values[:, order] != 0
    only_forbidden = (tried == allowed[rows])[tried.any(axis=1)].all()
    forbidden = np.unique(values[:, order][~allowed[rows]])
    is_alike = len(forbidden) == 1 and bool(forbidden[0] != 0 or only_forbidden)
    return is_alike and len(rows) == len(allowed) and bool((values != forbidden[0]).any())


def _gives_masks(world: World) -> bool:
    if world.known_masks() is not None:
        return True
    simulation = world.simulation(stream(0, "import"), world.new_states(), learning=True)
    simulation.reset()
    return bool(simulation.dynamics.mask_may_change())
