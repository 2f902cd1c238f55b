"""Watkins's Q(λ): an error also corrects the greedy moves that led up to it."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.learning.agent import TableAgent
from qlearnlab.learning.settings import Settings
from qlearnlab.learning.update import Move, Rates, Update
from qlearnlab.learning.values import Values

FAINTEST = 1e-4  # A trace is dropped below this, so the cost follows the live ones.
TRACE = np.dtype([("weight", "f8"), ("state", "u4"), ("action", "u4")], align=True)


class Traces(NamedTuple):
    decay: float
    live: np.ndarray  # [how many]
    store: np.ndarray  # Room for one for every state and action, filled from the front


@compiled
class QLambda(TableAgent):
    """With replacing traces (Sutton and Barto, 2018, section 12.10)."""

    def update(self, move: Move, rates: Rates) -> Update:
        if self.q.array[move.state, move.action] < self.q.best(move.state):
            self.begin()  # What follows an exploring move says nothing of the greedy ones before.
        future = 0.0 if move.terminated else self.q.best(move.next_state)
        update = self.learn(move, future, rates)

        traces, kept = self.memory.store, 0
        for index in range(self.memory.live[0]):
            state, action = traces[index].state, traces[index].action
            weight = traces[index].weight * rates.gamma * self.memory.decay
            if weight >= FAINTEST and (state != move.state or action != move.action):
                change = self.alpha(state, action, rates) * weight * update.td_error
                self.q.set(state, action, self.q.array[state, action] + change)
                self.keep(kept, state, action, weight)
                kept += 1
        self.keep(kept, move.state, move.action, 1.0)
        self.memory.live[0] = kept + 1
        return update

    def keep(self, index: int, state: int, action: int, weight: float) -> None:
        trace = self.memory.store[index]
        trace.state, trace.action, trace.weight = state, action, weight

    def begin(self) -> None:
        self.memory.live[0] = 0

    @classmethod
    def new_memory(cls, q: Values, settings: Settings, noisy: bool) -> Traces:
        return Traces(settings.trace_decay, np.zeros(1, np.int64), np.zeros(q.array.size, TRACE))

    def memory_is_sound(self) -> Any:
        count, (states, actions) = self.memory.live[0], self.q.array.shape
        live = self.memory.store[:count]
        return (
            len(np.unique(live[["state", "action"]])) == count
            and (live["state"] < states).all()
            and (live["action"] < actions).all()
        )
