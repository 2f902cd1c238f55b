"""A table of transitions, cut down to what values depend on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qlearnlab.base.compiler import kernel
from qlearnlab.worlds.graph import Graph, forward_graph, reversed_graph
from qlearnlab.worlds.table import Transitions
from qlearnlab.worlds.world import GOES_ON

ACCURACY = 1e-9


@dataclass(frozen=True)
class Model:
    """With one action in each state it is a chain: the world as one policy meets it."""

    reward: np.ndarray  # (states, actions): the mean; -inf for an action that is forbidden
    ends: np.ndarray  # (states, actions): whether the episode may end
    chance: np.ndarray  # (states, actions, outcomes): of the outcome, or 0 if it ends the episode
    next_state: np.ndarray  # (states, actions, outcomes)

    @classmethod
    def of(cls, table: Transitions) -> "Model":
        goes_on = table.ending == GOES_ON
        model = cls(
            reward=np.einsum(
                "sao,sao->sa", table.probability, table.reward, dtype=float, order="C"
            ),
            ends=np.einsum("sao,sao->sa", table.probability > 0, ~goes_on, order="C"),
            chance=np.multiply(table.probability, goes_on, dtype=float, order="C"),
            next_state=np.require(table.next_state, np.int32, ["C", "W"]).view(np.uint32),
        )
        if table.allowed is not None:
            model.forbid(~table.allowed)
        return model

    def __len__(self) -> int:
        return len(self.reward)

    @property
    def parts(self) -> tuple[np.ndarray, ...]:
        return self.reward, self.ends, self.chance, self.next_state

    @property
    def forwards(self) -> Graph:
        return forward_graph(self.chance, self.next_state)

    @cached_property
    def backwards(self) -> Graph:
        """Leads from each state to those that can come just before it."""
        return reversed_graph(self.chance, self.next_state)

    @cached_property
    def is_certain(self) -> bool:
        """Whether each action is sure to end the episode, or sure of its next state."""
        return not ((self.chance > 0) & (self.chance < 1)).any()

    @cached_property
    def accuracy(self) -> float:
        """How near to V* is near enough. Without chance, only rounding is allowed."""
        if self.is_certain:
            return 0.0
        return ACCURACY * min(1.0, np.abs(self.reward).max(initial=0, where=self.reward > -np.inf))

    def renumbered(self, order: np.ndarray) -> "Model":
        """The model of these states, in this order. They must lead to no others."""
        new_number = np.zeros(len(self), np.uint32)
        new_number[order] = np.arange(len(order))
        reward, ends, chance, next_state = (part.take(order, axis=0) for part in self.parts)
        return Model(reward, ends, chance, new_number[next_state])

    def forbid(self, actions: np.ndarray) -> None:
        self.reward[actions], self.ends[actions], self.chance[actions] = -np.inf, False, 0
        vars(self).pop("backwards", None)

    def following(self, policy: np.ndarray, states: np.ndarray | None = None) -> "Model":
        """The chain that a policy makes, for all states or for these."""
        taken = (np.arange(len(self)) if states is None else states) * self.reward.shape[1] + policy
        parts = (part.reshape(-1, *part.shape[2:]) for part in self.parts)
        return Model(*(part.take(taken[:, None], axis=0) for part in parts))

    def action_values(self, values: np.ndarray, gamma: float) -> np.ndarray:
        """Q, given the values of the next states."""
        q = self.reward.copy()
        _add_future(self.chance, self.next_state, gamma * values, q)
        return q

    def heading_for(self, targets: np.ndarray) -> np.ndarray:
        """A policy that makes for these states, from wherever they can be reached."""
        policy, distance = self.reward.argmax(axis=1), self.backwards.distances(targets)
        _head(self.chance, self.next_state, np.minimum(distance, len(self)), policy)
        return policy


@kernel
def _add_future(
    chance: np.ndarray, next_state: np.ndarray, values: np.ndarray, q: np.ndarray
) -> None:
    states, actions, outcomes = chance.shape
    for state in range(states):
        for action in range(actions):
            future = 0.0
            for each in range(outcomes):
                if chance[state, action, each]:  # Or 0 × infinity would make NaN.
                    future += chance[state, action, each] * values[next_state[state, action, each]]
            q[state, action] += future


@kernel
def _head(
    chance: np.ndarray, next_state: np.ndarray, distance: np.ndarray, policy: np.ndarray
) -> None:
    """Of the actions that may lead nearer, take the one that gains most on average."""
    states, actions, outcomes = chance.shape
    for state in range(states):
        most = -np.inf
        for action in range(actions):
            gain, may_gain = 0.0, False
            for each in range(outcomes):
                nearer = distance[state] - distance[next_state[state, action, each]]
                gain += chance[state, action, each] * nearer
                may_gain |= chance[state, action, each] * nearer > 0
            if may_gain and gain > most:
                most, policy[state] = gain, action
