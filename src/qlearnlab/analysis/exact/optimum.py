"""The optimal values, V*.

They start below V* and only rise. A state is looked at again only when one that it leads to has
risen, so good news spreads outwards from the rewards, and settled regions cost nothing. Where that
is slow, as it is round loops at a gamma near 1, the equations of the best policy so far are solved
outright, which makes it policy iteration (Puterman 1994, sections 6.3 to 6.5).
"""

import numpy as np

from qlearnlab.analysis.exact.chains import chain_values
from qlearnlab.analysis.exact.model import Model
from qlearnlab.base.compiler import kernel

ACCURACY = 1e-9  # In a world of chance, for rewards of 1 or more. Other worlds are solved exactly.
ROUNDING = 1e-15  # A rise by a smaller share than this is no rise.
LOOKS_IN_ONE_GO = 2**20  # Compiled code cannot be interrupted.


class PayingLoopError(Exception):
    """At gamma 1, the reward from this state on has no bound."""

    def __init__(self, state: int) -> None:
        self.state = state


def accuracy(model: Model) -> float:
    """How far below V* a value may stop, apart from rounding."""
    if model.is_certain:
        return 0.0
    return ACCURACY * min(1, np.abs(model.reward).max(initial=0, where=model.reward > -np.inf))


def discounted_values(model: Model, gamma: float) -> np.ndarray:
    """V*, for a gamma below 1."""
    # Every state has an action that keeps up a value of `floor`, so V* is no less.
    kept_up = model.reward / (1 - gamma * np.einsum("sao->sa", model.chance))
    policy, floor = kept_up.argmax(axis=1), kept_up.max(axis=1).min()
    del kept_up
    values = np.full(len(model), floor)
    if not _spread(model, gamma, values, policy):
        if (unreached := values == floor).any():
            policy[unreached] = model.heading_for(~unreached)[unreached]
        improve(model, gamma, values, policy)
    return values


def improve(model: Model, gamma: float, values: np.ndarray, policy: np.ndarray) -> None:
    """Raise values that are below V* to it, and make the policy optimal. Both change in place."""
    before, enough = None, accuracy(model)
    while True:
        chain = model.following(policy)
        exact = chain_values(chain, gamma)
        # A policy that was only ever improved can have become endless in one way alone.
        if (endless := (exact == -np.inf) & (values > -np.inf)).any():
            raise PayingLoopError(int(np.where(endless, chain.reward[:, 0], -np.inf).argmax()))
        np.maximum(values, exact, out=values)
        if before is not None and np.allclose(exact, before, rtol=1e3 * ROUNDING, atol=enough / 10):
            return
        if _spread(model, gamma, values, policy):
            return
        before = exact


def _spread(model: Model, gamma: float, values: np.ndarray, policy: np.ndarray) -> bool:
    """Raise the values for about as long as an exact solution takes. True if they have settled."""
    # If no state can rise by `least`, none is more than least / (1 - gamma) below V*.
    least = accuracy(model) * max(1 - gamma, 1e-6)
    looks = len(model) * (10 if model.is_certain else 400)
    queue, queued = np.arange(len(model), dtype=np.uint32), np.ones(len(model), bool)
    table = model.reward, model.chance, model.next_state, *model.backwards
    head, waiting = 0, len(model)
    while waiting and looks > 0:
        now = min(looks, LOOKS_IN_ONE_GO)
        head, waiting = _look(
            *table, gamma, least, values, policy, queue, queued, head, waiting, now
        )
        looks -= now
    return not waiting


@kernel
def _look(
    reward: np.ndarray,
    chance: np.ndarray,
    next_state: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    earlier: np.ndarray,
    gamma: float,
    least: float,
    values: np.ndarray,
    policy: np.ndarray,
    queue: np.ndarray,
    queued: np.ndarray,
    head: int,
    waiting: int,
    looks: int,
) -> tuple[int, int]:
    """Bellman's update, on the states that wait in a circular queue."""
    while waiting and looks:
        state = queue[head]
        queued[state] = False
        head, waiting, looks = head + 1 if head + 1 < len(queue) else 0, waiting - 1, looks - 1

        best, best_action = -np.inf, 0
        for action in range(reward.shape[1]):
            future = 0.0
            for outcome in range(chance.shape[2]):
                future += (
                    chance[state, action, outcome] * values[next_state[state, action, outcome]]
                )
            value = reward[state, action] + gamma * future
            if value > best:
                best, best_action = value, action

        if best - values[state] > least + ROUNDING * (abs(best) + abs(reward[state, best_action])):
            values[state], policy[state] = best, best_action
            for place in range(first[state], last[state]):
                if not queued[earlier[place]]:
                    tail = head + waiting
                    queue[tail if tail < len(queue) else tail - len(queue)] = earlier[place]
                    queued[earlier[place]] = True
                    waiting += 1
    return head, waiting
