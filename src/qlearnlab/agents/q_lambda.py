"""Watkins's Q(λ), with replacing traces (Sutton and Barto, 2018, section 12.10).

    δ = r + γ × max Q(s', ·) - Q(s, a)
    Q += α × δ × trace, for every state and action

The trace of the step just taken is 1, and each step multiplies the others by γ × λ. So an error
also corrects the greedy steps that led up to it.
"""

from typing import Annotated, Any

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.update import Update
from qlearnlab.base.compiler import record_type
from qlearnlab.base.declared import Real

FAINTEST = 1e-4  # A trace below this is dropped, so that a step costs only as much as the others.
TRACE = record_type([("weight", "f8"), ("state", "u4"), ("action", "u4")])


class QLambda(Agent):
    trace_decay: Annotated[float, Real(0, 1), "How far back an error reaches (λ)."] = 0.8

    def setup(self) -> None:
        self.traces, self.live = np.zeros(self.q.size, TRACE), 0  # The first `live` are in use.

    def start_episode(self) -> None:
        self.live = 0

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update:
        if self.q[state, action] < self.best(state):
            self.live = 0  # What follows an exploring step says nothing of the greedy ones before.
        future = 0.0 if terminated else self.best(next_state)
        update = self.update(state, action, reward, future)

        kept = 0
        for index in range(self.live):
            trace = self.traces[index]
            weight = trace.weight * self.gamma * self.trace_decay
            if weight >= FAINTEST and (trace.state != state or trace.action != action):
                alpha = self.alpha_for(trace.state, trace.action)
                self.q[trace.state, trace.action] += alpha * weight * update.td_error
                self.keep(kept, trace.state, trace.action, weight)
                kept += 1
        self.keep(kept, state, action, 1.0)
        self.live = kept + 1
        return update

    def keep(self, index: int, state: int, action: int, weight: float) -> None:
        trace = self.traces[index]
        trace.state, trace.action, trace.weight = state, action, weight

    def is_sound(self) -> Any:
        live = self.traces[: self.live]
        return (
            len(np.unique(live[["state", "action"]])) == self.live
            and (live["state"] < len(self.q)).all()
            and (live["action"] < self.n_actions).all()
        )
