"""Value iteration: V(s) = max over a of reward + gamma × mean V(s'), until V stops changing.

Values start below V* and only rise, in place, so each update uses the newest values.
"""

from typing import Any

import numpy as np

from qlearnlab.analysis.exact.model import Model
from qlearnlab.base.compiler import kernel
from qlearnlab.worlds.graph import mean_next

ROUNDING = 1e-15  # A value that rises by a smaller share than this counts as unchanged.
SWEEPS_PER_ROUND = 40
STATES_AT_ONCE = 100_000  # Their outcomes are copied, so this limits the memory.
# About as much work as solving one policy's equations a few times
PASSES, ROUNDS = 10, 100


class ValueIteration:
    """Holds values that are at most V*, and a policy that earns at least those values."""

    def __init__(self, model: Model, gamma: float, values: np.ndarray, policy: np.ndarray) -> None:
        self.model, self.gamma, self.values, self.policy = model, gamma, values, policy
        # If no state can rise by this, none is more than least / (1 - gamma) below V*.
        self.least = model.accuracy * max(1 - gamma, 1e-6)
        # Without a discount, a loop with no cost ties with making progress. If rounding were
        # allowed to break that tie, the policy would stop earning its values.
        self.margin = 1e-11 if gamma == 1 and not model.is_certain else 0.0

    def settle(self) -> bool:
        """Do a limited number of updates. Return whether the values have converged."""
        if self.model.is_certain:
            return self._sweep(PASSES)
        for _ in range(ROUNDS):
            before = self.values.copy()
            if self._sweep(1):
                return True
            # Stochastic worlds converge slowly. Updating only the policy's action is far cheaper.
            rising = np.flatnonzero(self.values > before).astype(np.uint32)
            for start in range(0, len(rising), STATES_AT_ONCE):
                self._evaluate(rising[start : start + STATES_AT_ONCE])
        return False

    def _evaluate(self, states: np.ndarray) -> None:
        """Repeat the policy's own update in these states."""
        chain = self.model.following(self.policy[states], states)
        successors = tuple(chain.packed(evenly=True))
        _follow(states, chain.reward[:, 0], successors, self.gamma, self.values)

    def _sweep(self, passes: int) -> bool:
        """Update every state, and again whenever one that it leads to rises.

        Changes spread outwards from the rewards, and states that have converged cost nothing.
        """
        model, head, waiting = self.model, 0, len(self.model)
        queue, queued = np.arange(waiting, dtype=np.uint32), np.ones(waiting, bool)
        table = model.reward, tuple(model.successors), *model.backwards
        progress = self.gamma, self.least, self.margin, self.values, self.policy
        for _ in range(passes):
            head, waiting = _update(*table, *progress, queue, queued, head, waiting)
        return not waiting


@kernel
def _update(
    reward: np.ndarray,
    successors: Any,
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
    """Update states from a circular queue, which holds `waiting` of them from `head` on."""
    states, actions = reward.shape
    for _ in range(states):
        if not waiting:
            break
        state = queue[head]
        queued[state] = False
        head, waiting = head + 1 if head + 1 < states else 0, waiting - 1

        best, best_action, kept = -np.inf, 0, -np.inf
        for action in range(actions):
            value = reward[state, action] + gamma * mean_next(successors, state, action, values)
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
    successors: Any,
    gamma: float,
    values: np.ndarray,
) -> None:
    last, probability, next_state = successors[1:4]
    for _ in range(SWEEPS_PER_ROUND):
        each = np.uint64(0)
        for place in range(len(states)):
            future = 0.0
            while each < last[place, 0]:
                future += probability[each] * values[next_state[each]]
                each += np.uint64(1)
            # Subnormal values (below 1e-308) would make the processor 100 times slower.
            future = 0.0 if abs(future) < 1e-290 else future
            values[states[place]] = reward[place] + gamma * future
