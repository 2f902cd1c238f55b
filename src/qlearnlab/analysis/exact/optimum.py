"""The optimal values, V*, by modified policy iteration.

Value iteration alone solves most worlds. Where it is slow, as in loops at a gamma near 1, it takes
turns with solving the equations of the best policy so far.
"""

import numpy as np

from qlearnlab.analysis.exact.bellman import ValueIteration
from qlearnlab.analysis.exact.chains import TooSlowError, chain_values
from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.undiscounted import stopping_policy, with_exit_action

MOST_STALLS = 3
# Solving the equations takes 300 bytes for each state. Above this many, try more updates first.
MOST_FACTORED_STATES, MORE_TRIES = 2_000_000, 3


class PositiveLoopError(Exception):
    """At gamma 1, the reward from this state on has no bound."""

    def __init__(self, state: int) -> None:
        self.state = state


def optimum(model: Model, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """V*, and a policy that earns it."""
    solve = _undiscounted if gamma == 1 else lambda model: _discounted(model, gamma)
    if model.is_certain:
        return solve(model)
    # Updates do most good in order of distance from the best reward, and run fastest in the order
    # of memory. Renumbering the states makes the two the same.
    order = _by_distance_from_reward(model)
    try:
        values, policy = solve(model.renumbered(order))
    except PositiveLoopError as loop:
        raise PositiveLoopError(int(order[loop.state])) from None
    new_number = np.argsort(order)
    return values[new_number], policy[new_number]


def _by_distance_from_reward(model: Model) -> np.ndarray:
    best, backwards = model.reward.max(axis=1), model.successors.graph(backwards=True)
    return np.argsort(backwards.distances(best == best.max()), kind="stable").astype(np.uint32)


def _discounted(model: Model, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    policy, floor = _lower_bound(model, gamma)
    iteration = ValueIteration(model, gamma, np.full(len(model), floor), policy)
    if not iteration.settle():
        if (unreached := iteration.values <= floor + iteration.least).any():
            policy[unreached] = model.policy_towards(~unreached)[unreached]
        is_huge = not model.is_certain and len(model) > MOST_FACTORED_STATES
        if not (is_huge and any(iteration.settle() for _ in range(MORE_TRIES))):
            _finish(iteration)
    return iteration.values, policy


def _lower_bound(model: Model, gamma: float) -> tuple[np.ndarray, float]:
    """A policy, and a value that it earns at least in every state: a lower bound on V*."""
    worth = model.chance_of_going_on()  # In place from here, since the array may be very large
    np.minimum(worth, 1, out=worth)
    worth *= -gamma
    worth += 1
    np.divide(model.reward, worth, out=worth)  # Of getting this reward at every step
    return worth.argmax(axis=1), worth.max(axis=1).min()


def _undiscounted(model: Model) -> tuple[np.ndarray, np.ndarray]:
    safe, policy, doomed = stopping_policy(model)
    if (model.reward[doomed] > 0).any():
        # Look for a loop with a positive reward: only that beats ending at no cost.
        _finish(
            ValueIteration(
                with_exit_action(model), 1.0, np.zeros(len(model)), np.zeros_like(policy)
            )
        )
    values = chain_values(safe.following(policy), 1.0)
    if not (iteration := ValueIteration(safe, 1.0, values, policy)).settle():
        _finish(iteration)
    values[doomed], policy[doomed] = -np.inf, model.reward[doomed].argmax(axis=1)
    return values, policy


def _finish(iteration: ValueIteration) -> None:
    """Solve the policy's equations and improve it, until the values change only by rounding."""
    values, enough, stalls = iteration.values, iteration.model.accuracy / 10, 0
    before = np.full(len(values), -np.inf)
    while stalls < MOST_STALLS:
        chain = iteration.model.following(iteration.policy)
        exact = chain_values(chain, iteration.gamma)
        # The first policy stopped. If a better one never does, it has found a rewarding loop.
        if (endless := exact == -np.inf).any():
            raise PositiveLoopError(int(np.where(endless, chain.reward[:, 0], -np.inf).argmax()))
        gains = (exact - before > enough + 1e-12 * np.abs(exact)).any()
        if not gains and np.allclose(exact, values, rtol=1e-7, atol=100 * enough):
            return
        stalls += not gains
        before = np.maximum(before, exact)
        np.maximum(values, exact, out=values)
        if iteration.settle():
            return
    raise TooSlowError
