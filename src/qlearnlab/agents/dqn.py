"""DQN (Mnih and others, 2015): Q-learning with a network in place of the table.

    td_target = r + γ × max target(s', ·)

It remembers its latest steps. Now and then it draws a batch of them, and moves the network's values
toward their targets by one step of gradient descent. The `target` network is an older copy, so that
the targets hold still for a while.

Four additions make it learn faster. With `double=False`, `dueling=False`, `return_steps=1` and
`fast_bias=False`, it is the textbook's DQN.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.update import Update
from qlearnlab.base.compiler import record_type
from qlearnlab.base.declared import Real, Switch, Whole, Wholes
from qlearnlab.values.network.adam import new_adam
from qlearnlab.values.network.layers import (
    Network,
    Signals,
    backward,
    clear,
    copy,
    copy_of,
    forward,
    new_signals,
)
from qlearnlab.values.values import first_best_of

COUNT = Whole(1, 10**9)
BIAS_SPEED = 300  # Times alpha: the share of a batch's mean error that `fast_bias` takes up
# No move was `made` from the last state of an episode, nor yet from the newest.
MOVE = record_type(
    [("reward", "f8"), ("action", "u4"), ("made", "?"), ("greedy", "?"), ("terminated", "?")],
    align=False,
)
EXAMPLE = record_type(
    [("rewards", "f8"), ("discount", "f8"), ("td_target", "f8"), ("action", "i8"), ("end", "i8")]
)


class Batch(NamedTuple):
    """Room for one update's work."""

    examples: np.ndarray
    readings: np.ndarray  # [example, part]
    next_readings: np.ndarray
    outputs: Signals
    next_outputs: Signals
    slopes: Signals
    gradient: Network


class DQN(Agent):
    hidden_layers: Annotated[
        tuple[int, ...], Wholes(Whole(1, 4096), 8), "The units in each hidden layer."
    ] = (64, 64)
    batch_size: Annotated[int, Whole(1, 4096), "Remembered steps in each update."] = 64
    replay_size: Annotated[int, Whole(2, 10**9), "How many states are remembered."] = 100_000
    learning_starts: Annotated[int, Whole(0, 10**9), "Steps before the first update."] = 500
    train_every: Annotated[int, COUNT, "Steps from one update to the next."] = 4
    target_every: Annotated[int, COUNT, "Updates between copies to the target network."] = 100
    return_steps: Annotated[int, Whole(1, 1000), "Real rewards in each target (n-step)."] = 8
    double: Annotated[bool, Switch(), "Pick the next action with the online network."] = True
    dueling: Annotated[bool, Switch(), "Add up a state's value and an action's advantage."] = True
    fast_bias: Annotated[bool, Switch(), "Move the bias that all values share faster."] = True
    reward_unit: Annotated[
        float, Real(1e-9, 1e100), "The size of a typical reward. The network counts in these."
    ] = 1.0
    huber_delta: Annotated[
        float, Real(1e-9, 1e9), "Errors of more reward units than this pull no harder."
    ] = 10.0
    validate_every: Annotated[
        int, COUNT, "Steps between the greedy games that choose which network to keep."
    ] = 5000
    validation_episodes: Annotated[int, Whole(1, 10**6), "The most games each time."] = 50

    has_network = True
    scratch = ("target", "batch")

    def setup(self) -> None:
        online, size = self.q.network, self.batch_size
        self.target = self.q._replace(network=copy_of(online))
        self.target_parameters = self.target.network.parameters
        self.adam, self.steps = new_adam(online.parameters), 0
        self.moves = np.zeros(self.replay_size, MOVE)  # By state. Each leads to the next state.
        examples, readings = np.zeros(size, EXAMPLE), self.q.readings[[0] * size]
        outputs, next_outputs, slopes = (new_signals(online, size) for _ in range(3))
        self.batch = Batch(
            examples, readings, readings.copy(), outputs, next_outputs, slopes, copy_of(online)
        )

    def start_episode(self) -> None:
        self.forget(self.q.slot(0))

    def choose(self, state: int) -> int:
        action = self.explore(state)
        self.moves[state].greedy = not self.explored
        return action

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update | None:
        move = self.moves[state]
        move.reward, move.action, move.made, move.terminated = reward, action, True, terminated
        self.forget(next_state)
        if not self.watched:
            self.train()
            return None
        # For show, the terms of this step's own target. The batch may not even hold this step.
        value, future = self.q[state, action], 0.0
        if not terminated:
            picker = self.q if self.double else self.target
            future = self.target[next_state, picker.first_best(next_state)]
        td_target = reward + self.gamma * future
        self.train()
        return Update(
            value, future, td_target, td_target - value, self.alpha, self.q[state, action]
        )

    def forget(self, state: int) -> None:
        """A new state has taken the slot of the oldest one."""
        self.moves[state].made = self.moves[state].greedy = False

    def train(self) -> None:
        self.steps += 1
        if self.steps >= self.learning_starts and self.steps % self.train_every == 0:
            self.draw_batch()
            self.find_targets()
            self.find_gradient()
            self.descend()
            if self.adam.updates[0] % self.target_every == 0:
                copy(self.q.network.parameters, self.target_parameters)

    def draw_batch(self) -> None:
        batch, remembered = self.batch, min(self.q.seen[0], len(self.moves))
        for index in range(len(batch.examples)):
            start, example = self.q.slot(1 + self.rng.below(remembered - 1)), batch.examples[index]
            while not self.moves[start].made:
                start = self.q.slot(1 + self.rng.below(remembered - 1))
            rewards, example.discount, example.end = self.follow(start)
            example.rewards, example.action = rewards / self.reward_unit, self.moves[start].action
            copy(self.q.readings[start], batch.readings[index])
            copy(self.q.readings[example.end], batch.next_readings[index])

    def follow(self, state: int) -> tuple[float, float, int]:
        """The discounted rewards of the next steps; then the discount, and the state, at their end.

        It stops with the episode, and if that terminated the discount is 0. It also stops before
        a move that explored, since what follows says nothing of greedy play.
        """
        rewards, discount = 0.0, 1.0
        for step in range(self.return_steps):
            move = self.moves[state]
            if not move.made or (step > 0 and not move.greedy):
                break
            rewards += discount * move.reward
            discount *= 0.0 if move.terminated else self.gamma
            state = state + 1 if state + 1 < len(self.moves) else 0
        return rewards, discount, state

    def find_targets(self) -> None:
        """With `double` (van Hasselt and others, 2016), the online network picks the action."""
        batch = self.batch
        forward(self.target.network, batch.next_readings, batch.next_outputs)
        values = picking = batch.next_outputs[-1]
        if self.double:
            forward(self.q.network, batch.next_readings, batch.outputs)
            picking = batch.outputs[-1]
        for index in range(len(batch.examples)):
            example = batch.examples[index]
            next_action = first_best_of(picking[index], self.q, example.end)
            example.td_target = example.rewards + example.discount * values[index, next_action]

    def find_gradient(self) -> None:
        """Of the mean Huber loss: half the squared error up to a delta, and a line beyond."""
        batch, delta = self.batch, self.huber_delta
        forward(self.q.network, batch.readings, batch.outputs)
        values, slopes = batch.outputs[-1], batch.slopes[-1]
        for index in range(len(batch.examples)):
            example = batch.examples[index]
            td_error = example.td_target - values[index, example.action]
            clear(slopes[index])
            slopes[index, example.action] = -min(max(td_error, -delta), delta) / len(batch.examples)
        backward(self.q.network, batch.readings, batch.outputs, batch.slopes, batch.gradient)

    def descend(self) -> None:
        """One step of Adam; and with `fast_bias`, a longer one for what all values share.

        Where every step pays -1, all values must sink by 100 together. Adam would get there by
        driving every weight one way, which leaves most units always on or always off.
        """
        network, gradient = self.q.network, self.batch.gradient
        self.adam.step(network.parameters, gradient.parameters, self.alpha)
        if self.fast_bias:
            biases, slopes = network.layers[-1].biases, gradient.layers[-1].biases
            first = self.n_actions if self.dueling else 0  # Dueling has one unit for them all.
            shift = min(1.0, BIAS_SPEED * self.alpha) * slopes[first:].sum()
            for unit in range(first, len(biases)):
                biases[unit] -= shift

    def is_sound(self) -> Any:
        counts = np.array([self.steps, self.adam.updates[0]])
        is_in_range = (counts >= 0) & (counts < 2**62)
        return is_in_range.all() and (self.moves["action"] < self.n_actions).all()
