"""Bellman's update, V(s) = max over a of reward + gamma × mean V(s'), applied until values settle.

Values start below V* and only rise, in place, so each update builds on those just before it.
"""

import numpy as np

from qlearnlab.analysis.exact.model import Model
from qlearnlab.base.compiler import kernel

ROUNDING = 1e-15  # A rise by a smaller share than this is no rise.
SWEEPS_PER_ROUND = 40
# About as much work as solving one policy's equations a few times over
PASSES, ROUNDS = 10, 100


class Ascent:
    """Values on their way up to V*, and a policy that earns at least that much."""

    def __init__(self, model: Model, gamma: float, values: np.ndarray, policy: np.ndarray) -> None:
        self.model, self.gamma, self.values, self.policy = model, gamma, values, policy
        # If no state can rise by this, none is more than least / (1 - gamma) below V*.
        self.least = model.accuracy * max(1 - gamma, 1e-6)
        # Without a discount, going round in a free loop ties with getting on. If rounding were
        # allowed to break that tie, the policy would stop earning its values.
        self.margin = 1e-11 if gamma == 1 and not model.is_certain else 0.0

    def settle(self) -> bool:
        """Raise the values for a while. True if none can rise any more."""
        if self.model.is_certain:
            return self._spread(PASSES)
        for _ in range(ROUNDS):
            before = self.values.copy()
            if self._spread(1):
                return True
            # Chance makes values creep, and updating just the policy's own action is far cheaper.
            rising = np.flatnonzero(self.values > before).astype(np.uint32)
            chain = self.model.following(self.policy[rising], rising)
            steps = chain.reward[:, 0], chain.chance[:, 0], chain.next_state[:, 0]
            _follow(rising, *steps, self.gamma, self.values)
        return False

    def _spread(self, passes: int) -> bool:
        """Update every state, and again whenever one that it leads to rises.

        Good news travels outwards from the rewards, and settled regions cost nothing.
        """
        model, head, waiting = self.model, 0, len(self.model)
        queue, queued = np.arange(waiting, dtype=np.uint32), np.ones(waiting, bool)
        table = model.reward, model.chance, model.next_state, *model.backwards
        ascent = self.gamma, self.least, self.margin, self.values, self.policy
        for _ in range(passes):
            head, waiting = _update(*table, *ascent, queue, queued, head, waiting)
        return not waiting


@kernel
def _update(
    reward: np.ndarray,
    chance: np.ndarray,
    next_state: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    earlier: np.ndarray,
    gamma: float,
    least: float,
    margin: float,
    values: np.ndarray,
    policy: np.ndarray,
    queue: np.ndarray,
    queued: np.ndarray,
    head: int,
    waiting: int,
) -> tuple[int, int]:
    """Take one turn round a circular queue of states, in which `waiting` follow `head`."""
    states, actions, outcomes = chance.shape
    for _ in range(states):
        if not waiting:
            break
        state = queue[head]
        queued[state] = False
        head, waiting = head + 1 if head + 1 < states else 0, waiting - 1

        best, best_action, kept = -np.inf, 0, -np.inf
        for action in range(actions):
            future = 0.0
            for each in range(outcomes):
                future += chance[state, action, each] * values[next_state[state, action, each]]
            value = reward[state, action] + gamma * future
            if value > best:
                best, best_action = value, action
            if action == policy[state]:
                kept = value
        if best - kept <= margin * abs(best):
            best, best_action = kept, policy[state]

        if best - values[state] > least + ROUNDING * (abs(best) + abs(reward[state, best_action])):
            values[state], policy[state] = best, best_action
            for place in range(first[state], last[state]):
                if not queued[earlier[place]]:
                    tail = head + waiting
                    queue[tail if tail < states else tail - states] = earlier[place]
                    queued[earlier[place]] = True
                    waiting += 1
    return head, waiting


@kernel
def _follow(
    states: np.ndarray,
    reward: np.ndarray,
    chance: np.ndarray,
    next_state: np.ndarray,
    gamma: float,
    values: np.ndarray,
) -> None:
    for _ in range(SWEEPS_PER_ROUND):
        for place in range(len(states)):
            future = 0.0
            for each in range(chance.shape[1]):
                future += chance[place, each] * values[next_state[place, each]]
            # Values that fade below 1e-308 would slow the processor a hundredfold.
            future = 0.0 if abs(future) < 1e-290 else future
            values[states[place]] = reward[place] + gamma * future
