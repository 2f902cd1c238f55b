"""The algorithm: act, remember, and now and then learn from a batch of remembered moves."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, jitable
from qlearnlab.base.rng import Rng
from qlearnlab.learning.dqn.adam import Adam
from qlearnlab.learning.dqn.network import Network, Signals, backward, clear, copy, forward
from qlearnlab.learning.dqn.replay import Replay
from qlearnlab.learning.update import Move, Rates, Update
from qlearnlab.worlds.world import Dynamics

SHARED_SPEED = 300  # Times alpha: the share of a batch's mean error that the shared bias takes up
EXAMPLE = np.dtype(
    [("rewards", "f8"), ("discount", "f8"), ("td_target", "f8"), ("action", "i8"), ("end", "i8")]
)


class Plan(NamedTuple):
    """The settings of the same names."""

    learning_starts: int
    train_every: int
    target_every: int
    return_steps: int
    reward_unit: float
    huber_delta: float


class Batch(NamedTuple):
    """Room for one update's work."""

    examples: np.ndarray
    readings: np.ndarray  # [example, part]
    next_readings: np.ndarray
    outputs: Signals
    next_outputs: Signals
    slopes: Signals
    gradient: Network


@compiled
class NetworkPlayer(NamedTuple):
    """Takes the first of the actions that a network values most, and learns nothing."""

    network: Network
    reading: np.ndarray  # [1, part]
    forbidden: np.ndarray  # [action]
    outputs: Signals

    def begin(self) -> None:
        pass

    def see(self, world: Dynamics, state: int) -> None:
        pass

    def choose(self, world: Dynamics, state: int, rates: Rates) -> tuple[Any, bool]:
        copy(world.reading, self.reading[0])  # type: ignore[attr-defined]
        for action in range(len(self.forbidden)):
            self.forbidden[action] = not world.allows(state, action)
        forward(self.network, self.reading, self.outputs)
        return best_of(self.outputs[-1][0], self.forbidden), False

    def update(self, move: Move, rates: Rates) -> Update:
        return Update(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)

    def count_visit(self, move: Move) -> None:
        pass


@compiled
class DQN(NamedTuple):
    """With Double DQN targets (van Hasselt and others, 2016), several steps long."""

    online: Network  # Learns, and acts
    target: Network  # An older copy, so that the targets hold still for a while
    adam: Adam
    replay: Replay
    plan: Plan
    rng: Rng
    steps: np.ndarray  # [how many so far]
    batch: Batch
    outputs: Signals  # Room for one example's

    def begin(self) -> None:
        pass

    def see(self, world: Dynamics, state: int) -> None:
        self.replay.add_state(world, state)

    def choose(self, world: Dynamics, state: int, rates: Rates) -> tuple[Any, bool]:
        now = self.replay.slot(0)
        forbidden = self.replay.forbidden[now]
        if self.rng.random() < rates.epsilon:
            while True:
                action = self.rng.below(len(forbidden))
                if not forbidden[action]:
                    return action, True
        self.replay.moves[now].greedy = True
        forward(self.online, self.replay.readings[now : now + 1], self.outputs)
        return best_of(self.outputs[-1][0], forbidden), False

    def update(self, move: Move, rates: Rates) -> Update:
        self.replay.add_move(move)
        self.steps[0] += 1
        steps, plan = self.steps[0], self.plan
        if steps >= plan.learning_starts and steps % plan.train_every == 0:
            self.draw_batch(rates.gamma)
            self.find_targets()
            self.find_gradient()
            self.descend(rates.alpha)
            if self.adam.updates[0] % plan.target_every == 0:
                copy(self.online.parameters, self.target.parameters)
        # This move's own terms play no part. `Run.step` has them worked out when it shows them.
        return Update(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)

    def count_visit(self, move: Move) -> None:
        pass

    def draw_batch(self, gamma: float) -> None:
        batch, replay = self.batch, self.replay
        for index in range(len(batch.examples)):
            start, example = replay.draw(self.rng), batch.examples[index]
            rewards, discount, end = replay.follow(start, self.plan.return_steps, gamma)
            example.rewards, example.discount = rewards / self.plan.reward_unit, discount
            example.action, example.end = replay.moves[start].action, end
            copy(replay.readings[start], batch.readings[index])
            copy(replay.readings[end], batch.next_readings[index])

    def find_targets(self) -> None:
        """The online network picks the next action, and the target network values it."""
        batch = self.batch
        forward(self.online, batch.next_readings, batch.outputs)
        forward(self.target, batch.next_readings, batch.next_outputs)
        for index in range(len(batch.examples)):
            example = batch.examples[index]
            next_action = best_of(batch.outputs[-1][index], self.replay.forbidden[example.end])
            future = batch.next_outputs[-1][index, next_action]
            example.td_target = example.rewards + example.discount * future

    def find_gradient(self) -> None:
        """Of the mean Huber loss: half the squared error up to a delta, and a line beyond."""
        batch, delta = self.batch, self.plan.huber_delta
        forward(self.online, batch.readings, batch.outputs)
        values, slopes = batch.outputs[-1], batch.slopes[-1]
        for index in range(len(batch.examples)):
            example = batch.examples[index]
            td_error = example.td_target - values[index, example.action]
            clear(slopes[index])
            slopes[index, example.action] = -min(max(td_error, -delta), delta) / len(batch.examples)
        backward(self.online, batch.readings, batch.outputs, batch.slopes, batch.gradient)

    def descend(self, alpha: float) -> None:
        """One step of Adam, and a longer one for the bias that all values share.

        Where every step pays -1, all values must sink by 100 together. Adam would get there by
        driving every weight one way, which leaves most units always on or always off.
        """
        gradient = self.batch.gradient
        self.adam.step(self.online.parameters, gradient.parameters, alpha)
        share = min(1.0, SHARED_SPEED * alpha)
        self.online.layers[-1].biases[-1] -= share * gradient.layers[-1].biases[-1]


@jitable
def best_of(values: np.ndarray, forbidden: np.ndarray) -> Any:
    """The first of the best actions that are allowed."""
    best = -1
    for action in range(len(forbidden)):
        if not forbidden[action] and (best < 0 or values[action] > values[best]):
            best = action
    return np.uint32(best)
