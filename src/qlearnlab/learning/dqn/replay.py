"""The replay memory: the latest states in the order they came, each with the move made from it."""

from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.learning.dqn.network import copy
from qlearnlab.learning.update import Move
from qlearnlab.worlds.world import Dynamics

# No move was `made` from the last state of an episode, nor yet from the newest.
MOVE = np.dtype(
    [("reward", "f8"), ("action", "u4"), ("made", "?"), ("greedy", "?"), ("terminated", "?")]
)


@compiled
class Replay(NamedTuple):
    """A ring of slots. A move leads to the state in the next one."""

    readings: np.ndarray  # [slot, part]
    forbidden: np.ndarray  # [slot, action]
    moves: np.ndarray  # [slot]
    seen: np.ndarray  # [how many states so far]

    def slot(self, age: int) -> int:
        """Where the state is that came this many before the newest."""
        return (self.seen[0] - 1 - age) % len(self.moves)

    def add_state(self, world: Dynamics, state: int) -> None:
        self.seen[0] += 1
        slot = self.slot(0)
        copy(world.reading, self.readings[slot])  # type: ignore[attr-defined]
        for action in range(self.forbidden.shape[1]):
            self.forbidden[slot, action] = not world.allows(state, action)
        self.moves[slot].made = self.moves[slot].greedy = False

    def add_move(self, move: Move) -> None:
        """The move that led to the newest state."""
        kept = self.moves[self.slot(1)]
        kept.reward, kept.action = move.reward, move.action
        kept.made, kept.terminated = True, move.terminated

    def draw(self, rng: Rng) -> int:
        """Any slot from which a move was made. Call it after `add_move`, so that there is one."""
        while True:
            slot = self.slot(1 + rng.below(min(self.seen[0], len(self.moves)) - 1))
            if self.moves[slot].made:
                return slot

    def follow(self, slot: int, steps: int, gamma: float) -> tuple[float, float, int]:
        """The discounted rewards of the next steps; then the discount, and the slot, at their end.

        It stops with the episode, and if that terminated the discount is 0. It also stops before
        a move that explored, since what follows says nothing of greedy play.
        """
        rewards, discount = 0.0, 1.0
        for step in range(steps):
            move = self.moves[slot]
            if not move.made or (step > 0 and not move.greedy):
                break
            rewards += discount * move.reward
            discount *= 0.0 if move.terminated else gamma
            slot = slot + 1 if slot + 1 < len(self.moves) else 0
        return rewards, discount, slot


def bytes_per_slot(reading: np.ndarray, actions: int) -> int:
    return reading.nbytes + actions + MOVE.itemsize


def new_replay(slots: int, reading: np.ndarray, actions: int) -> Replay:
    return Replay(
        readings=np.zeros((slots, len(reading)), reading.dtype),
        forbidden=np.zeros((slots, actions), bool),
        moves=np.zeros(slots, MOVE),
        seen=np.zeros(1, np.int64),
    )
