"""Defaults for worlds with a table of transitions."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.table import TableWorld

# Their books give these two a gamma, but solve them rather than learn them.
TEXTBOOK_GAMMA = {"gridworld": 0.9, "four-by-three": 1.0}


def for_table(world: TableWorld, given: Mapping[str, Any]) -> dict[str, Any]:
    table, gamma = world.transitions, given.get("gamma", TEXTBOOK_GAMMA.get(world.name, 0.99))
    horizon = min(world.max_steps, 1 / (1 - gamma)) if gamma < 1 else world.max_steps
    ends = table.ending > 0
    ceiling = table.reward[ends].max(initial=0) + table.reward[~ends].max(initial=0) * horizon
    usual = {"gamma": gamma, "initial_q": float(ceiling), "alpha": 1.0, "steps": 10_000_000}
    if world.noisy:
        return usual | {"alpha_decay": "visits", "epsilon": 0.1}
    return usual | {"epsilon": 0.0, "patience": 100}
