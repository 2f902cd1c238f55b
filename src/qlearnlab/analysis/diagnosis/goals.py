"""What finishing means in a table world, and how likely it is."""

from dataclasses import replace

import numpy as np

from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.optimum import optimum
from qlearnlab.analysis.exact.solution import Solution
from qlearnlab.worlds.reach import outcomes_in_play
from qlearnlab.worlds.table import TableWorld

ALMOST_ONE = 1 - 1e-9  # As a gamma: what takes a billion steps does not count as happening.
SMALL_CHANCE = 0.05


def goal_chances(world: TableWorld) -> np.ndarray:
    """For each state and action, the chance that it reaches a goal.

    Where no ending is named "goal", the rewards tell: a goal pays more than any other step does,
    or, if every step has a cost, it is the best ending. If that has a cost too, so is any
    ending that costs no more than a step can.
    """
    table = world.transitions
    possible = outcomes_in_play(table)
    ends = possible & (table.ending > 0)
    if world.goal:
        is_goal = ends & (table.ending == world.goal)
    else:
        best_step = table.reward.max(where=possible & ~ends, initial=-np.inf)
        best_end = table.reward.max(where=ends, initial=-np.inf)
        worst_step = table.reward.min(where=possible & ~ends, initial=np.inf)
        least = min(best_end, worst_step) if best_end < 0 else best_end
        is_goal = ends & (table.reward >= least if best_step < 0 else table.reward > best_step)
    return table.per_pair(table.probability * is_goal)


def best_chance(model: Model, start: np.ndarray, event: np.ndarray) -> float:
    """The best chance of something that ends the episode, given its chance at each action."""
    paid = replace(model, reward=np.where(model.reward > -np.inf, event, -np.inf))
    rows = np.flatnonzero(model.forwards.reach(start > 0))
    return float(start[rows] @ optimum(paid.renumbered(rows), ALMOST_ONE)[0])


def chance_under(policy: np.ndarray, model: Model, start: np.ndarray, event: np.ndarray) -> float:
    taken = np.take_along_axis(event, policy[:, None], axis=1)
    return best_chance(model.following(policy), start, taken)


def avoids_goal(solution: Solution, goal: np.ndarray) -> bool:
    """Whether no optimal policy, however it breaks ties, has much chance of reaching the goal."""
    model, start = solution.model, solution.world.transitions.start
    if not goal.any() or chance_under(solution.policy, model, start, goal) > SMALL_CHANCE:
        return False
    optimal = replace(model, reward=np.where(solution.optimal, 0, -np.inf))
    return best_chance(optimal, start, goal) < SMALL_CHANCE * best_chance(model, start, goal)
