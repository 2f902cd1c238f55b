"""DQN's figures: Snake from its view beside a table, and CartPole beside SBX.

    python benchmarks/dqn.py [snake] [long] [cartpole] [--seeds N]

With no part named it runs all three, in about 10 minutes. `cartpole` needs the `rivals` group.
Times are for training alone, validation included, after a short warm-up run.
Games are greedy and fresh.
"""

import argparse
import importlib.util
import statistics
import time

import gymnasium
from measure import show

import qlearnlab as ql

LONG_STEPS = 4_000_000

# RL Zoo's hyperparams/dqn.yml for CartPole-v1
ZOO_STEPS = 50_000
ZOO = {
    "learning_rate": 2.3e-3,
    "batch_size": 64,
    "buffer_size": 100_000,
    "learning_starts": 1000,
    "gamma": 0.99,
    "target_update_interval": 10,
    "train_freq": 256,
    "gradient_steps": 128,
    "exploration_fraction": 0.16,
    "exploration_final_eps": 0.04,
    "policy_kwargs": {"net_arch": [256, 256]},
}


def clocked(train, *args, **kwargs):
    """What it returns, then the seconds on the clock and on the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    result = train(*args, **kwargs)
    return result, time.perf_counter() - clock, time.process_time() - processor


def row(label, results):
    scores, seconds, processor = zip(*results)
    times = [statistics.median(seconds), max(seconds), statistics.median(processor)]
    return [label, statistics.mean(scores), " ".join(f"{each:.1f}" for each in scores), *times]


def ours(world, games, **settings):
    run, *times = clocked(ql.train, world, progress=False, **settings)
    return run.evaluate(games).mean_score, *times


def snake(seeds, **budget):
    world = ql.world("snake", sensors=["view", "food"])
    steps = ql.Run(world, algorithm="dqn", **budget).settings.steps
    for algorithm in ("dqn", "q-learning"):
        ours(world, 1, algorithm=algorithm, steps=1000)
        results = [ours(world, 500, algorithm=algorithm, steps=steps, seed=s) for s in range(seeds)]
        yield row(f"snake, {algorithm}, {steps:,} steps", results)


def sbx(seed, steps=ZOO_STEPS, games=100):
    from sbx import DQN

    model, *times = clocked(lambda: DQN("MlpPolicy", "CartPole-v1", seed=seed, **ZOO).learn(steps))
    env, total = gymnasium.make("CartPole-v1"), 0
    for game in range(games):
        observation, over = env.reset(seed=10_000 + game)[0], False
        while not over:
            action = model.predict(observation, deterministic=True)[0]
            observation, reward, terminated, truncated, _ = env.step(int(action))
            total, over = total + reward, terminated or truncated
    return total / games, *times


def cartpole(seeds):
    ours("CartPole-v1", 1, algorithm="dqn", steps=1000)
    results = [ours("CartPole-v1", 100, algorithm="dqn", seed=seed) for seed in range(seeds)]
    yield row("CartPole-v1, dqn", results)
    if importlib.util.find_spec("sbx") is None:
        yield ["CartPole-v1, SBX: not installed"]
        return
    sbx(0, steps=2000, games=1)
    yield row("CartPole-v1, SBX", [sbx(seed) for seed in range(min(seeds, 3))])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--seeds", type=int)
    asked = parser.parse_args()
    parts = {
        "snake": snake(asked.seeds or 3),
        "long": snake(asked.seeds or 1, steps=LONG_STEPS),
        "cartpole": cartpole(asked.seeds or 10),
    }
    rows = [each for name in asked.parts or parts for each in parts[name]]
    show(["", "mean score", "by seed", "median s", "slowest s", "median CPU s"], rows)


if __name__ == "__main__":
    main()
