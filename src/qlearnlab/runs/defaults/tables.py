"""Defaults for worlds with a table of transitions. They follow from size, noise and horizon.

They use optimistic initial values. Every value starts just above the best possible return, so
untried actions look best, and the agent explores without random moves. Where that cannot work, or
is not enough, it also explores at random.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.agents.dyna_q import DynaQ
from qlearnlab.runs.settings import EPSILON_DECAY, Settings
from qlearnlab.worlds.reach import fewest_steps, outcomes_in_play
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import GOES_ON

# These pass one bad outcome on to good moves, which optimism alone would then never try again.
UNDERESTIMATING = ("double-q", "q-lambda")

# Under noise each value is an average, so alpha must fall: best with each value's own visits. But
# SARSA's targets drift with epsilon, Double Q must forget its early underestimates, and Dyna-Q
# updates far more often than it visits, so theirs falls over the budget.
BY_VISITS = {"alpha": 1.0, "alpha_decay": "visits", "epsilon_start": 0.3, "epsilon_min": 0.01}
ON_POLICY = {"alpha": 0.5, "alpha_min": 0.003, "epsilon_start": 0.2, "epsilon_min": 0.005}
AVERAGING = {
    "sarsa": ON_POLICY,
    "expected-sarsa": ON_POLICY,
    "double-q": {"alpha": 0.3, "alpha_min": 0.005, "epsilon_start": 0.5, "epsilon_min": 0.1},
    "dyna-q": {"alpha": 0.3, "alpha_min": 0.0001, "epsilon": 0.2},
}


class ReachablePart(NamedTuple):
    """The part of a world that can be reached."""

    moves: int  # Pairs of a state and an action
    last_moves: int  # Those that may end the episode
    starts: int
    depth: int  # The steps to the farthest state
    best_step: float  # The highest reward after which the episode goes on
    best_end: float  # The highest that ends it, and at least 0

    @property
    def sweep(self) -> int:
        """The steps until optimism fades at alpha 1. An update passes a value back one step."""
        return self.moves * self.depth


def for_table(world: TableWorld, given: Mapping[str, Any]) -> dict[str, Any]:
    reachable = _reachable_part(world)
    gamma = given.get("gamma", world.textbook_gamma or _gamma_for_depth(reachable.depth))
    bound, margin = _upper_bound(reachable, gamma, world.max_steps)
    # At gamma 1 a free step takes nothing from a value, so optimism would last for ever.
    wears_off = gamma < 1 or reachable.best_step < 0
    # Where every step costs, zeros explore too, and leave less to unlearn.
    short_budget = reachable.best_step < 0 and _budget_is_short(reachable, given)
    initial_q = float(f"{bound + margin:.12g}") if wears_off and not short_budget else 0.0
    optimistic = wears_off and given.get("initial_q", initial_q) >= bound

    if world.noisy:
        recipe = _averaging(reachable, given)
    elif not wears_off:
        # Every route is worth the same in the end. Values that are still rising tell them apart.
        recipe = _random_exploration(reachable, given) | {"alpha": 0.2, "alpha_decay": "visits"}
    elif optimistic and given.get("algorithm") not in UNDERESTIMATING:
        recipe = _optimistic(reachable, given)
    else:
        recipe = _random_exploration(reachable, given)
    if short_budget:
        recipe = {name: recipe[name] for name in recipe if name not in EPSILON_DECAY}
        recipe["epsilon"] = 0.1
    # Softmax must tell apart values that differ by one step.
    temperature = min(max(margin, 1e-9), 1e9) if margin else Settings.temperature
    return recipe | {"gamma": gamma, "initial_q": initial_q, "temperature": temperature}


def _optimistic(reachable: ReachablePart, given: Mapping[str, Any]) -> dict[str, Any]:
    """Without noise, an episode that changes no optimistic value has followed a best route."""
    steps = max(10**6, 4 * reachable.sweep) / _alpha(given)
    recipe = {"alpha": 1.0, "epsilon": 0.0, "steps": _rounded(min(steps, 10**10))}
    if given.keys() & {"epsilon_start", "epsilon_min"} and "decay_rate" not in given:
        return recipe  # Epsilon decays over the whole budget, so it must all be spent.
    # Each start must be tried. With random exploration, nothing may change by luck.
    by_chance = given.get("epsilon") or given.keys() & {"decay_rate", "exploration"}
    return recipe | {"patience": max(1000 if by_chance else 100, 10 * reachable.starts)}


def _random_exploration(reachable: ReachablePart, given: Mapping[str, Any]) -> dict[str, Any]:
    """Without noise, but with no optimism to rely on."""
    steps = min(max(5000 * min(reachable.moves, 500), 50 * reachable.sweep), 2 * 10**8)
    recipe = {"alpha": 1.0, "epsilon_start": 1.0, "epsilon_min": 0.03, "steps": _rounded(steps)}
    if given.get("algorithm") == "sarsa":  # Its own exploring is noise in its targets.
        return recipe | ON_POLICY | {"epsilon_start": 1.0}
    return recipe | {"alpha": 0.3} if given.get("algorithm") in UNDERESTIMATING else recipe


def _averaging(reachable: ReachablePart, given: Mapping[str, Any]) -> dict[str, Any]:
    algorithm = given.get("algorithm", Settings.algorithm)
    steps = min(max(25_000 * min(reachable.moves, 200), 100 * reachable.sweep), 10**9)
    plans = algorithm == "dyna-q" and given.get("planning_steps", DynaQ.planning_steps) >= 5
    return AVERAGING.get(algorithm, BY_VISITS) | {"steps": _rounded(steps / 5 if plans else steps)}


def _reachable_part(world: TableWorld) -> ReachablePart:
    table = world.transitions
    distance = fewest_steps(table)
    possible = outcomes_in_play(table, distance)
    ends = possible & (table.ending != GOES_ON)
    goes_on = possible & ~ends
    return ReachablePart(
        moves=int(table.per_pair(possible, np.logical_or).sum()),
        last_moves=int(table.per_pair(ends, np.logical_or).sum()),
        starts=int(np.count_nonzero(table.start)),
        depth=int(distance.max()) + 1,
        best_step=float(table.reward.max(where=goes_on, initial=-np.inf)) if goes_on.any() else 0.0,
        best_end=float(table.reward.max(where=ends, initial=0)),
    )


def _gamma_for_depth(depth: int) -> float:
    """0.99, or with more nines, so that the farthest reward keeps a third of its worth."""
    return 1 - 10 ** -max(2, math.ceil(math.log10(depth)))


def _upper_bound(reachable: ReachablePart, gamma: float, max_steps: int) -> tuple[float, float]:
    """A bound on every return, and about half of what one more step takes from it.

    Starting that much higher, a stale value never ties with a true one and misleads greedy play.
    """
    horizon = 1 / (1 - gamma) if gamma < 1 else max_steps
    bound = float(f"{reachable.best_end + max(reachable.best_step, 0) * horizon:.12g}")
    one_step = (1 - gamma) * reachable.best_end - min(reachable.best_step, 0)
    return bound, float(f"{one_step / 2:.1g}")


def _budget_is_short(reachable: ReachablePart, given: Mapping[str, Any]) -> bool:
    """Whether the budget that was given may end before optimism has worn off."""
    if given.keys() & {"epsilon", *EPSILON_DECAY}:
        # Its size must not matter here, or 100 episodes and 100 more would differ from 200.
        return bool(given.keys() & {"episodes", "steps"})
    pace = _alpha(given)
    episodes = reachable.last_moves + reachable.depth + 4 * reachable.starts
    return (
        pace * given.get("episodes", 10**18) < episodes
        or pace * given.get("steps", 10**18) < reachable.sweep
    )


def _alpha(given: Mapping[str, Any]) -> float:
    return max(given.get("alpha", 1.0), 0.01)


def _rounded(steps: float) -> int:
    return int(float(f"{steps:.2g}"))
