"""Defaults for worlds with a table of transitions. They follow from size, noise and horizon."""

import math
from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.reach import UNREACHED, fewest_steps
from qlearnlab.worlds.table import TableWorld

TEXTBOOK_GAMMA = {"gridworld": 0.9, "four-by-three": 1.0}


def for_table(world: TableWorld, given: Mapping[str, Any]) -> dict[str, Any]:
    table = world.transitions
    distance = fewest_steps(table)
    reached = distance != UNREACHED
    moves, depth = int(reached.sum()) * len(world.actions), int(distance.max()) + 1
    gamma = given.get(
        "gamma", TEXTBOOK_GAMMA.get(world.name, 1 - 10 ** -max(2, math.ceil(math.log10(depth))))
    )
    horizon = min(world.max_steps, 1 / (1 - gamma)) if gamma < 1 else world.max_steps
    ends = table.ending > 0
    best_step = table.reward[~ends].max()
    ceiling = table.reward[ends].max(initial=0) + max(0, best_step) * horizon
    ceiling += (ceiling - best_step - gamma * ceiling) / 2
    usual = {"gamma": gamma, "initial_q": float(ceiling), "alpha": 1.0}
    if world.noisy:
        return usual | {"alpha_decay": "visits", "epsilon": 0.1, "steps": 5_000_000}
    return usual | {
        "epsilon": 0.0,
        "patience": max(100, 10 * int((table.start > 0).sum())),
        "steps": max(1_000_000, 4 * moves * depth),
    }
