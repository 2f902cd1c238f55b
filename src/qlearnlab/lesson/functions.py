"""Q-learning on a dict of dicts, `q_table[state][action]`. Step through it in a debugger."""

import random
from collections.abc import Hashable, Iterable
from typing import Any

from qlearnlab.agents.update import td_update
from qlearnlab.lesson.robot import ACTIONS

QTable = dict[Any, dict[Any, float]]


def choose_action(q_table: QTable, state: Hashable, epsilon: float) -> Any:
    """Any action with chance epsilon; otherwise the best, with ties broken at random."""
    values = _row(q_table, state)
    if random.random() < epsilon:
        return random.choice(list(values))
    best = max(values.values())
    return random.choice([action for action, value in values.items() if value == best])


def update_q(
    q_table: QTable,
    state: Hashable,
    action: Hashable,
    reward: float,
    next_state: Hashable,
    alpha: float,
    gamma: float,
    done: bool = False,
) -> QTable:
    """Learn from one step, in place. When the episode is `done`, there is no future to count."""
    values, next_values = _row(q_table, state), _row(q_table, next_state)
    future = 0.0 if done else max(next_values.values())
    values[action] = td_update(values[action], reward, future, alpha, gamma).new_value
    return q_table


def run_episode(
    env: Any, q_table: QTable, alpha: float, gamma: float, epsilon: float, max_steps: int = 200
) -> float:
    """Play one episode, learning as it goes, and return its total reward."""
    state, total_reward = env.reset(), 0.0
    _row(q_table, state, getattr(env, "actions", ACTIONS))
    for _ in range(max_steps):
        action = choose_action(q_table, state, epsilon)
        next_state, reward, done = env.step(action)
        update_q(q_table, state, action, reward, next_state, alpha, gamma, done)
        state, total_reward = next_state, total_reward + reward
        if done:
            break
    return total_reward


def train(
    env: Any,
    num_episodes: int = 500,
    alpha: float = 0.2,
    gamma: float = 0.9,
    epsilon_start: float = 1.0,
    decay_rate: float = 0.995,
    epsilon_min: float = 0.01,
    max_steps: int = 200,
) -> tuple[QTable, list[float]]:
    """Return the table and each episode's total reward. It prints its progress every 50."""
    q_table: QTable = {}
    rewards_history, epsilon = [], epsilon_start
    for episode in range(1, num_episodes + 1):
        rewards_history.append(run_episode(env, q_table, alpha, gamma, epsilon, max_steps))
        epsilon = max(epsilon_min, epsilon * decay_rate)
        if episode % 50 == 0:
            mean = sum(rewards_history[-50:]) / 50
            print(f"Episode {episode:4}   mean reward {mean:7.2f}   epsilon {epsilon:.3f}")
    return q_table, rewards_history


def _row(q_table: QTable, state: Hashable, actions: Iterable[Any] = ACTIONS) -> dict[Any, float]:
    """A state's values. A new state starts at zero, with the same actions as the others."""
    if state not in q_table:
        q_table[state] = dict.fromkeys(next(iter(q_table.values()), actions), 0.0)
    return q_table[state]
