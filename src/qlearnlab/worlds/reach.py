"""What play can reach in a table, and how far it lies from the start."""

import numpy as np

from qlearnlab.worlds.transitions import Transitions

UNREACHED = -1


def fewest_steps(table: Transitions) -> np.ndarray:
    """For each state, the fewest steps after which play may go on from it, or UNREACHED."""
    steps = table.successors.graph().distances(table.start > 0)
    return np.where(steps < np.inf, steps, UNREACHED).astype(np.int64)


def outcomes_in_play(table: Transitions, steps: np.ndarray | None = None) -> np.ndarray:
    """Which outcomes some play from the start may meet. Give `fewest_steps`, if it is at hand."""
    reached = (fewest_steps(table) if steps is None else steps) != UNREACHED
    allowed = True if table.allowed is None else table.allowed
    return table.per_outcome(reached[:, None] & allowed)
