"""A table of transitions, cut down to what values depend on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qlearnlab.analysis.exact.graph import Graph, reversed_graph
from qlearnlab.worlds.table import Transitions
from qlearnlab.worlds.world import GOES_ON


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
            next_state=np.require(table.next_state, np.uint32, ["C", "W"]),
        )
        if table.allowed is not None:
            model.forbid(~table.allowed)
        return model

    def __len__(self) -> int:
        return len(self.reward)

    @cached_property
    def backwards(self) -> Graph:
        """Leads from each state to those that can come just before it."""
        return reversed_graph(self.chance, self.next_state)

    @cached_property
    def is_certain(self) -> bool:
        """Whether no action can lead on to two outcomes."""
        return self.chance.shape[2] == 1 or bool(np.isin(self.chance, (0, 1)).all())

    def forbid(self, actions: np.ndarray) -> None:
        self.reward[actions], self.ends[actions], self.chance[actions] = -np.inf, False, 0
        vars(self).pop("backwards", None)

    def following(self, policy: np.ndarray) -> "Model":
        taken = np.arange(len(self))[:, None], policy[:, None]
        return Model(
            self.reward[taken], self.ends[taken], self.chance[taken], self.next_state[taken]
        )

    def expected(self, values: np.ndarray) -> np.ndarray:
        """For each state and action, the mean of the next state's value. An ending counts 0."""
        total = np.zeros(self.reward.shape)
        for outcome in range(self.chance.shape[2]):
            chance, share = self.chance[..., outcome], values[self.next_state[..., outcome]]
            share[chance == 0] = 0  # Or 0 × infinity would make NaN.
            share *= chance
            total += share
        return total

    def action_values(self, values: np.ndarray, gamma: float) -> np.ndarray:
        q = self.expected(gamma * values)
        q += self.reward
        return q

    def heading_for(self, targets: np.ndarray) -> np.ndarray:
        """A policy that makes for these states, from wherever they can be reached."""
        distance = self.backwards.distances(targets)
        nearer = np.zeros(self.reward.shape, bool)
        for outcome in range(self.chance.shape[2]):
            possible = self.chance[..., outcome] > 0
            nearer |= possible & (distance[self.next_state[..., outcome]] < distance[:, None])
        # Of the actions that may come nearer, the one that comes nearest on average
        gain = self.expected(len(self) - np.minimum(distance, len(self) - 1))
        gain[~nearer] = -1
        gain[self.reward == -np.inf] = -2
        return gain.argmax(axis=1)
