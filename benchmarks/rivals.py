"""Tabular Q-learning on Gymnasium's toy-text worlds: the contenders, side by side on one core.

Needs the `rivals` dependency group. Compile time is left out for all. A contender counts only if
the exact value of its greedy policy is most of the way from an untrained one's to the best.
"""

import random
import statistics
import time

import classroom
import gymnasium
import jax_scan
import numpy as np
from measure import show

import qlearnlab as ql

WORLDS = ["Taxi-v4", "FrozenLake8x8-v1", "CliffWalking-v1"]
WORKLOAD = {"alpha": 0.1, "gamma": 0.99, "epsilon": 0.1, "max_steps": 200}
FAST_STEPS, SLOW_STEPS, ROUNDS = 10_000_000, 1_000_000, 7


def qlearnlab(env_id):
    world = ql.world(env_id, masks=False)
    ql.train(world, steps=1)
    return lambda seed: (
        ql.train(
            world, steps=FAST_STEPS, initial_q=0, seed=seed, progress=False, **WORKLOAD
        ).q.array
    )


def qlearnlab_stepping(env_id):
    """Any wrapper makes it step the environment itself, as the Python loops must."""
    world = ql.world(gymnasium.Wrapper(gymnasium.make(env_id)), masks=False)
    ql.train(world, steps=1)
    return lambda seed: (
        ql.train(world, steps=SLOW_STEPS, seed=seed, progress=False, **WORKLOAD).q.array
    )


def jax(env_id):
    return jax_scan.compiled_learner(gymnasium.make(env_id).unwrapped, FAST_STEPS, **WORKLOAD)


def tutorial(env_id):
    """A NumPy table and `env.step`, as Gymnasium's tutorials have it."""
    env = gymnasium.make(env_id, max_episode_steps=WORKLOAD["max_steps"])
    alpha, gamma, epsilon = (WORKLOAD[name] for name in ("alpha", "gamma", "epsilon"))

    def learn(seed):
        q, rng = (
            np.zeros((env.observation_space.n, env.action_space.n)),
            np.random.default_rng(seed),
        )
        env.action_space.seed(seed)
        state, _ = env.reset(seed=seed)
        for _ in range(SLOW_STEPS):
            if rng.random() < epsilon:
                action = env.action_space.sample()
            else:
                action = rng.choice(np.flatnonzero(q[state] == q[state].max()))
            next_state, reward, terminated, truncated, _ = env.step(action)
            future = 0 if terminated else q[next_state].max()
            q[state, action] += alpha * (reward + gamma * future - q[state, action])
            state = env.reset()[0] if terminated or truncated else next_state
        return q

    return learn


class ThreeValues:
    """A Gymnasium environment in the classroom's style."""

    def __init__(self, env_id):
        self.env = gymnasium.make(env_id).unwrapped
        self.actions = list(range(self.env.action_space.n))

    def reset(self):
        return self.env.reset()[0]

    def step(self, action):
        return self.env.step(action)[:3]


def dict_loop(env_id):
    env = ThreeValues(env_id)

    def learn(seed):
        random.seed(seed)
        env.env.reset(seed=seed)
        table, _ = classroom.dict_loop(env, SLOW_STEPS, random_ties=True, **WORKLOAD)
        blank = dict.fromkeys(env.actions, 0)
        return np.array([list(table.get(state, blank).values()) for state in env.env.P])

    return learn


CONTENDERS = {
    "qlearnlab": (qlearnlab, FAST_STEPS, ROUNDS),
    "JAX scan": (jax, FAST_STEPS, ROUNDS),
    "qlearnlab, stepping Gymnasium": (qlearnlab_stepping, SLOW_STEPS, 1),
    "Classroom dict loop": (dict_loop, SLOW_STEPS, 1),
    "Gymnasium tutorial loop": (tutorial, SLOW_STEPS, 1),
}


def race(env_id):
    """Each contender's median steps a second, and how well it learned. They take turns."""
    solution = ql.solve(ql.world(env_id, masks=False), gamma=WORKLOAD["gamma"])
    untrained = solution.policy_value(np.zeros(len(solution.states), int))
    learners = {name: make(env_id) for name, (make, _, _) in CONTENDERS.items()}
    speeds, learned = {name: [] for name in learners}, {name: [] for name in learners}
    for seed in range(ROUNDS):
        for name, (_, steps, rounds) in CONTENDERS.items():
            if seed < rounds:
                began = time.process_time()
                q = learners[name](seed)
                speeds[name].append(steps / (time.process_time() - began))
                gain = solution.policy_value(q.argmax(axis=1)) - untrained
                learned[name].append(gain / (solution.start_value - untrained))
    return {
        name: (statistics.median(speeds[name]), statistics.median(learned[name]))
        for name in learners
    }


if __name__ == "__main__":
    races = [race(env_id) for env_id in WORLDS]
    means = {
        name: statistics.geometric_mean(each[name][0] for each in races) for name in CONTENDERS
    }
    rows = [
        [
            name,
            *(f"{each[name][0] / 1e6:.3g}M ({each[name][1]:.0%})" for each in races),
            f"{mean / 1e6:.3g}M",
            f"{means['qlearnlab'] / mean:,.2f}",
        ]
        for name, mean in means.items()
    ]
    show(["Steps/s (share learned)", *WORLDS, "Geometric mean", "qlearnlab's lead"], rows)
    failed = [name for name in CONTENDERS if min(each[name][1] for each in races) < 0.5]
    if failed:
        raise SystemExit(f"Did not learn: {', '.join(failed)}")
