"""A table of transitions as the solver reads it: each action's mean reward, and where it leads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.base.compiler import kernel
from qlearnlab.worlds.graph import Graph, Successors, mean_next
from qlearnlab.worlds.transitions import Transitions, offsets_of
from qlearnlab.worlds.world import GOES_ON

ACCURACY = 1e-9


@dataclass(frozen=True)
class Model:
    """With one action in each state it is a Markov chain, such as one policy makes."""

    reward: np.ndarray  # (states, actions): the mean; -inf for an action that is forbidden
    ends: np.ndarray  # (states, actions): whether the episode may end
    successors: Successors  # They share the table's arrays. A forbidden action has none.

    @classmethod
    def of(cls, table: Transitions) -> "Model":
        reward, ends = np.zeros(table.first.shape), np.zeros(table.first.shape, bool)
        _summarise(
            table.offsets,
            table.probability,
            table.reward,
            table.ending,
            reward.ravel(),
            ends.ravel(),
        )
        model = cls(reward, ends, table.successors)
        return model if table.allowed is None else model.allowing(table.allowed)

    def __len__(self) -> int:
        return len(self.reward)

    @property
    def outcomes(self) -> int:
        """How many there are in all."""
        return int((self.successors.last - self.successors.first).sum())

    @property
    def forwards(self) -> Graph:
        return self.successors.graph()

    @cached_property
    def backwards(self) -> Graph:
        """Leads from each state to those that can come just before it."""
        return self.successors.graph(backwards=True)

    @cached_property
    def is_certain(self) -> bool:
        """Whether each action is sure to end the episode, or sure of its next state."""
        return _is_certain(tuple(self.successors))

    @cached_property
    def accuracy(self) -> float:
        """The tolerance on V*. If deterministic, only rounding is allowed."""
        if self.is_certain:
            return 0.0
        return ACCURACY * min(1.0, np.abs(self.reward).max(initial=0, where=self.reward > -np.inf))

    def allowing(self, allowed: np.ndarray) -> "Model":
        """The model in which all other actions are forbidden."""
        first, last = self.successors[:2]
        successors = self.successors._replace(last=np.where(allowed, last, first))
        return Model(np.where(allowed, self.reward, -np.inf), self.ends & allowed, successors)

    def following(self, policy: np.ndarray, states: np.ndarray | None = None) -> "Model":
        """The chain that a policy makes, for all states or for these."""
        taken = (np.arange(len(self)) if states is None else states) * self.reward.shape[1] + policy
        return self.rearranged(lambda pairs: pairs.take(taken[:, None]))

    def at_random(self) -> "Model":
        """The chain that random play makes."""
        allowed, packed = self.reward > -np.inf, self.packed()
        first, last = packed.first[:, :1].copy(), packed.last[:, -1:].copy()
        choices = np.maximum(1, allowed.sum(axis=1))
        probability = packed.probability / np.repeat(choices, (last - first)[:, 0])
        reward = self.reward.sum(axis=1, where=allowed) / choices
        successors = packed._replace(first=first, last=last, probability=probability)
        return Model(reward[:, None], np.reshape(self.ends.any(axis=1), (-1, 1)), successors)

    def rearranged(self, change: Callable[[np.ndarray], np.ndarray]) -> "Model":
        """The model with one change made to each array that has the shape (states, actions)."""
        first, last = map(change, self.successors[:2])
        successors = self.successors._replace(first=first, last=last)
        return Model(change(self.reward), change(self.ends), successors)

    def renumbered(self, order: np.ndarray) -> "Model":
        """The model of these states, in this order. They must lead to no others."""
        new_number = np.zeros(len(self), np.uint32)
        new_number[order] = np.arange(len(order))
        successors = self.packed(order, new_number)
        return Model(self.reward.take(order, axis=0), self.ends.take(order, axis=0), successors)

    def packed(self, states: Any = None, new_number: Any = (), evenly: bool = False) -> Successors:
        """A copy of these states' outcomes, or of all, side by side: that is faster to read.

        In the copy, an outcome that ends the episode has probability 0. If `evenly`, more such
        outcomes give most actions the same number, so that a loop's length is easy to predict.
        """
        counts = self.successors.last - self.successors.first
        states, counts = (
            (np.arange(len(self)), counts) if states is None else (states, counts[states])
        )
        if evenly and counts.size:
            counts = np.maximum(counts, min(counts.max(), 2 * int(counts.sum()) // counts.size))
        offsets = offsets_of(counts)
        first, last = (
            part.reshape(-1, self.reward.shape[1]) for part in (offsets[:-1], offsets[1:])
        )
        columns = (np.zeros(offsets[-1], each.dtype) for each in self.successors[2:])
        copy = Successors(first, last, *columns)
        _pack(tuple(self.successors), states, np.asarray(new_number, np.uint32), tuple(copy))
        return copy

    def action_values(self, values: np.ndarray, gamma: float) -> np.ndarray:
        """Q, given the values of the next states."""
        q = self.reward.copy()
        _add_future(tuple(self.successors), gamma * values, q)
        return q

    def chance_of_going_on(self) -> np.ndarray:
        """For each state and action, the chance that the episode does not end."""
        chance = np.zeros(self.reward.shape)
        _add_future(tuple(self.successors), np.ones(len(self)), chance)
        return chance

    def likeliest_next(self, state: int, action: int) -> int:
        first, last, probability, next_state, _ = self.successors
        outcomes = slice(first[state, action], last[state, action])
        return int(next_state[outcomes][probability[outcomes].argmax()])

    def policy_towards(self, targets: np.ndarray) -> np.ndarray:
        """A policy that moves towards these states, from wherever they can be reached."""
        policy, distance = self.reward.argmax(axis=1), self.backwards.distances(targets)
        _choose_nearer(tuple(self.successors), np.minimum(distance, len(self)), policy)
        return policy


@kernel
def _summarise(
    offsets: np.ndarray,
    probability: np.ndarray,
    reward: np.ndarray,
    ending: np.ndarray,
    mean: np.ndarray,
    ends: np.ndarray,
) -> None:
    for pair in range(len(mean)):
        for each in range(offsets[pair], offsets[pair + 1]):
            mean[pair] += probability[each] * reward[each]
            ends[pair] |= ending[each] != GOES_ON


@kernel
def _is_certain(successors: Any) -> bool:
    first, last, probability, _, ending = successors
    for state in range(len(first)):
        for action in range(first.shape[1]):
            for each in range(first[state, action], last[state, action]):
                if ending[each] == GOES_ON and probability[each] < 1:
                    return False
    return True


@kernel
def _pack(successors: Any, states: np.ndarray, new_number: np.ndarray, copy: Any) -> None:
    first, last, probability, next_state, ending = successors
    for row, state in enumerate(states):
        for action in range(first.shape[1]):
            place = np.int64(copy[0][row, action])
            for each in range(first[state, action], last[state, action]):
                target = new_number[next_state[each]] if len(new_number) else next_state[each]
                copy[2][place] = probability[each] * (ending[each] == GOES_ON)
                copy[3][place], copy[4][place] = target, ending[each]
                place += 1


@kernel
def _add_future(successors: Any, values: np.ndarray, q: np.ndarray) -> None:
    for state in range(len(q)):
        for action in range(q.shape[1]):
            q[state, action] += mean_next(successors, state, action, values)


@kernel
def _choose_nearer(successors: Any, distance: np.ndarray, policy: np.ndarray) -> None:
    """Of the actions that may lead nearer, take the one that gains most on average."""
    first, last, probability, next_state, ending = successors
    for state in range(len(first)):
        most = -np.inf
        for action in range(first.shape[1]):
            gain, may_gain = 0.0, False
            for each in range(first[state, action], last[state, action]):
                if ending[each] == GOES_ON:
                    nearer = distance[state] - distance[next_state[each]]
                    gain += probability[each] * nearer
                    may_gain |= nearer > 0
            if may_gain and gain > most:
                most, policy[state] = gain, action
