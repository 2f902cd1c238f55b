"""Defaults for worlds with a table of transitions. They follow from size, noise and depth."""

import math
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.agents.algorithms import Algorithm
from qlearnlab.runs.defaults.recipes import for_algorithm, learns_from_any_step
from qlearnlab.runs.settings import Settings
from qlearnlab.worlds.reach import fewest_steps, outcomes_in_play
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import GOES_ON

# Their targets hold no chance of their own, however they explore.
EXACT = ("q-learning", "expected-sarsa", "dyna-q")


class ReachablePart(NamedTuple):
    """The part of a world that can be reached."""

    moves: int  # Pairs of a state and an action
    depth: int  # The steps to the farthest state
    best_step: float  # The highest reward after which the episode goes on
    best_end: float  # The highest that ends it, and at least 0

    @property
    def sweep(self) -> int:
        """The steps for every value to settle at alpha 1. An update passes one back one step."""
        return self.moves * self.depth


def for_table(world: TableWorld, algorithm: Algorithm) -> dict[str, Any]:
    reachable, recipe = _reachable_part(world), for_algorithm(algorithm, world.noisy)
    gamma = world.textbook_gamma or _gamma_for_depth(reachable.depth)
    if world.noisy or not learns_from_any_step(algorithm):
        steps = min(max(25_000 * min(reachable.moves, 200), 100 * reachable.sweep), 10**9)
        steps //= 5 if algorithm.family == "dyna-q" else 1  # It plans between steps.
    else:
        steps = max(min(2000 * reachable.moves, 10**6), 4 * reachable.sweep)
        if reachable.best_step == 0:
            # At gamma 1 every route is worth the same in the end. Values that are still rising
            # tell them apart.
            recipe |= {"alpha": 0.2, "alpha_decay": "visits"}
            steps *= 10
        elif algorithm.family in EXACT:
            recipe["alpha_decay"] = "budget"  # Nothing needs averaging, so alpha stays at 1.
        else:
            steps *= 4
    temperature = _temperature(reachable, gamma)
    return recipe | {"steps": _rounded(steps), "gamma": gamma, "temperature": temperature}


def _reachable_part(world: TableWorld) -> ReachablePart:
    table = world.transitions
    distance = fewest_steps(table)
    possible = outcomes_in_play(table, distance)
    ends = possible & (table.ending != GOES_ON)
    goes_on = possible & ~ends
    return ReachablePart(
        moves=int(table.per_pair(possible, np.logical_or).sum()),
        depth=int(distance.max()) + 1,
        best_step=float(table.reward.max(where=goes_on, initial=-np.inf)) if goes_on.any() else 0.0,
        best_end=float(table.reward.max(where=ends, initial=0)),
    )


def _gamma_for_depth(depth: int) -> float:
    """0.99, or with more nines, so that the farthest reward keeps a third of its worth."""
    return 1 - 10 ** -max(2, math.ceil(math.log10(depth)))


def _temperature(reachable: ReachablePart, gamma: float) -> float:
    """Softmax must tell apart values that differ by one step."""
    one_step = (1 - gamma) * reachable.best_end - min(reachable.best_step, 0)
    return min(max(float(f"{one_step / 2:.1g}"), 1e-9), 1e9) if one_step else Settings.temperature


def _rounded(steps: float) -> int:
    return int(float(f"{min(steps, 10**10):.2g}"))
