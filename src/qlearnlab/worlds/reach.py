"""What play can reach in a table, and how far it lies from the start."""

import numpy as np

from qlearnlab.worlds.graph import forward_graph
from qlearnlab.worlds.table import Transitions
from qlearnlab.worlds.world import GOES_ON

UNREACHED = -1


def fewest_steps(table: Transitions) -> np.ndarray:
    """For each state, the fewest steps after which play may go on from it, or UNREACHED."""
    leads_on = _possible(table) & (table.ending == GOES_ON)
    steps = forward_graph(leads_on, table.next_state).distances(table.start > 0)
    return np.where(steps < np.inf, steps, UNREACHED).astype(np.int64)


def outcomes_in_play(table: Transitions, steps: np.ndarray | None = None) -> np.ndarray:
    """Which outcomes some play from the start may meet. Give `fewest_steps`, if it is at hand."""
    reached = (fewest_steps(table) if steps is None else steps) != UNREACHED
    return _possible(table) & reached[:, None, None]


def _possible(table: Transitions) -> np.ndarray:
    possible = table.probability > 0
    return possible if table.allowed is None else possible & table.allowed[..., None]
