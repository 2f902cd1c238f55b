"""What play can reach in a table, and how far it lies from the start."""

import numpy as np

from qlearnlab.base.compiler import kernel
from qlearnlab.worlds.table import Transitions
from qlearnlab.worlds.world import GOES_ON

UNREACHED = -1


def fewest_steps(table: Transitions) -> np.ndarray:
    """For each state, the fewest steps after which play may go on from it, or UNREACHED."""
    states = len(table.start)
    leads_on = _possible(table) & (table.ending == GOES_ON)
    steps = np.where(table.start > 0, 0, UNREACHED)
    _search(
        np.ascontiguousarray(table.next_state, np.int32).reshape(states, -1),
        np.ascontiguousarray(leads_on).reshape(states, -1),
        np.resize(np.flatnonzero(table.start), states),
        int(np.count_nonzero(table.start)),
        steps,
    )
    return steps


def outcomes_in_play(table: Transitions, steps: np.ndarray | None = None) -> np.ndarray:
    """Which outcomes some play from the start may meet. Give `fewest_steps`, if it is at hand."""
    reached = (fewest_steps(table) if steps is None else steps) != UNREACHED
    return _possible(table) & reached[:, None, None]


def _possible(table: Transitions) -> np.ndarray:
    possible = table.probability > 0
    return possible if table.allowed is None else possible & table.allowed[..., None]


@kernel
def _search(
    next_state: np.ndarray,
    leads_on: np.ndarray,
    queue: np.ndarray,
    queued: int,
    steps: np.ndarray,
) -> None:
    """Breadth first."""
    done = 0
    while done < queued:
        state = queue[done]
        done += 1
        for move in range(next_state.shape[1]):
            target = next_state[state, move]
            if leads_on[state, move] and steps[target] == UNREACHED:
                steps[target], queue[queued] = steps[state] + 1, target
                queued += 1
