"""The optimal values, V*, by modified policy iteration.

Bellman's updates settle most worlds alone. Where they are slow, as they are round loops at a gamma
near 1, they take turns with solving the equations of the best policy so far.
"""

import numpy as np

from qlearnlab.analysis.exact.bellman import Ascent
from qlearnlab.analysis.exact.chains import TooSlowError, chain_values
from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.undiscounted import stopping_policy, with_way_out
from qlearnlab.worlds.graph import reversed_graph

MOST_STALLS = 3


class PayingLoopError(Exception):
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
    order = _outwards(model)
    new_number, model = np.argsort(order), model.renumbered(order)
    try:
        values, policy = solve(model)
    except PayingLoopError as loop:
        loop.state = int(order[loop.state])
        raise
    return values[new_number], policy[new_number]


def _outwards(model: Model) -> np.ndarray:
    best, backwards = model.reward.max(axis=1), reversed_graph(model.chance, model.next_state)
    return np.argsort(backwards.distances(best == best.max()), kind="stable")


def _discounted(model: Model, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    policy, floor = _floor(model, gamma)
    ascent = Ascent(model, gamma, np.full(len(model), floor), policy)
    if not ascent.settle():
        if (unreached := ascent.values <= floor + ascent.least).any():
            policy[unreached] = model.heading_for(~unreached)[unreached]
        _finish(ascent)
    return ascent.values, policy


def _floor(model: Model, gamma: float) -> tuple[np.ndarray, float]:
    """A policy, and a value that it keeps up in every state. V* is no less."""
    kept_up = model.reward / (1 - gamma * np.minimum(1, np.einsum("sao->sa", model.chance)))
    return kept_up.argmax(axis=1), kept_up.max(axis=1).min()


def _undiscounted(model: Model) -> tuple[np.ndarray, np.ndarray]:
    safe, policy, doomed = stopping_policy(model)
    if (model.reward[doomed] > 0).any():
        # If these states could give up for nothing, only a paying loop would keep them going.
        _finish(Ascent(with_way_out(model), 1.0, np.zeros(len(model)), np.zeros_like(policy)))
    values = chain_values(safe.following(policy), 1.0)
    if not (ascent := Ascent(safe, 1.0, values, policy)).settle():
        _finish(ascent)
    values[doomed], policy[doomed] = -np.inf, model.reward[doomed].argmax(axis=1)
    return values, policy


def _finish(ascent: Ascent) -> None:
    """Solve the policy's equations and improve it, until that gains nothing but rounding."""
    values, enough, stalls = ascent.values, ascent.model.accuracy / 10, 0
    before = np.full(len(values), -np.inf)
    while stalls < MOST_STALLS:
        chain = ascent.model.following(ascent.policy)
        exact = chain_values(chain, ascent.gamma)
        # A policy that came to a stop, and was only ever improved, goes on for ever only for gain.
        if (endless := exact == -np.inf).any():
            raise PayingLoopError(int(np.where(endless, chain.reward[:, 0], -np.inf).argmax()))
        gains = (exact - before > enough + 1e-12 * np.abs(exact)).any()
        if not gains and np.allclose(exact, values, rtol=1e-7, atol=100 * enough):
            return
        stalls += not gains
        before = np.maximum(before, exact)
        np.maximum(values, exact, out=values)
        if ascent.settle():
            return
    raise TooSlowError
