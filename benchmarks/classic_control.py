"""Compiled environments: their speed, their results with no settings, and gymnax beside them.

`speed` needs the `rivals` dependency group. `results` and `classes` do not.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import mean_in_gymnasium, show

import qlearnlab as ql
from qlearnlab.base.scripts import load_script

WORKLOAD = {"alpha": 0.1, "gamma": 0.99, "epsilon": 0.1}
OUR_STEPS, THEIR_STEPS, ROUNDS = 10_000_000, 2**21, 3
# Environments and tables. With a table each they are separate runs of our algorithm. With one table
# they are another algorithm: of the updates that fall on one value at once, only one is kept.
BATCHES = [*((n, n) for n in (64, 1024, 4096)), *((n, 1) for n in (1024, 4096, 16384))]
TARGETS = {"CartPole-v1": 475, "MountainCar-v0": -115, "Blackjack-v1": -0.045}
CLASSES = Path(__file__).parents[1] / "tests" / "compiled" / "classes.py"


def steps_per_second(learn, steps):
    began = time.process_time()
    learn()
    return steps / (time.process_time() - began)


def gymnax_learner(world, batch, tables, alpha, gamma, epsilon):
    """Binned Q-learning on `batch` environments at once."""
    import gymnax
    import jax
    import jax.numpy as jnp

    env, parameters = gymnax.make(world.name)
    bins, (low, high) = np.array(world.options["bins"]), np.array(world.options["bounds"]).T
    places, everyone = np.cumprod([1, *bins[:0:-1]])[::-1], jnp.arange(batch)

    first_rows = everyone % tables * int(bins.prod())

    def rows(observations):
        digits = ((observations - low) / (high - low) * bins).astype(jnp.int32)
        return first_rows + jnp.clip(digits, 0, bins - 1) @ places

    def step(carry, key):
        q, states, row = carry
        keys = jax.random.split(key, batch + 1)
        draw = jax.random.uniform(keys[-1], (batch,))
        at_random = (draw / epsilon * env.num_actions).astype(jnp.int32) % env.num_actions
        values = q[row]
        action = jnp.where(draw < epsilon, at_random, values.argmax(axis=1))
        stepped = jax.vmap(env.step, (0, 0, 0, None))(keys[:-1], states, action, parameters)
        observations, states, reward, terminated = stepped[:4]
        next_row = rows(observations)
        target = reward + gamma * jnp.where(terminated, 0, q[next_row].max(axis=1))
        value = values[everyone, action]
        return (q.at[row, action].set(value + alpha * (target - value)), states, next_row), None

    @jax.jit
    def learn(key):
        observations, states = jax.vmap(env.reset, (0, None))(
            jax.random.split(key, batch), parameters
        )
        carry = jnp.zeros((tables * bins.prod(), env.num_actions)), states, rows(observations)
        return jax.lax.scan(step, carry, jax.random.split(key, THEIR_STEPS // batch))[0][0]

    compiled = learn.lower(jax.random.key(0)).compile()
    return lambda: compiled(jax.random.key(0)).block_until_ready()


def race(env_id):
    """They take turns."""
    world = ql.world(env_id)
    ql.train(world, steps=1)
    learners = {
        batch: (gymnax_learner(world, *batch, **WORKLOAD), THEIR_STEPS) for batch in BATCHES
    }
    learners["ours"] = lambda: ql.train(world, steps=OUR_STEPS, **WORKLOAD), OUR_STEPS
    rounds = [[steps_per_second(*each) for each in learners.values()] for _ in range(ROUNDS)]
    return (np.median(rounds, axis=0) / 1e6).tolist()


def speed():
    worlds = ["CartPole-v1", "MountainCar-v0"]
    names = [f"gymnax: {batch} environments, {tables} table(s)" for batch, tables in BATCHES]
    show(["M steps a CPU second", *worlds], zip([*names, "ql.train"], *map(race, worlds)))


def result(env_id):
    """Blackjack's mean is worked out from Gymnasium's rules: playing would be far too noisy."""
    from stepped import blackjack_mean

    world, means, seconds = ql.world(env_id), [], []
    ql.train(world, steps=1)
    for seed in range(10):
        began = time.process_time()
        run = ql.train(world, seed=seed, progress=False)
        seconds.append(time.process_time() - began)
        means.append(
            blackjack_mean(run) if env_id == "Blackjack-v1" else mean_in_gymnasium(run, 50)
        )
    reached = sum(mean >= TARGETS[env_id] for mean in means)
    return env_id, TARGETS[env_id], reached, min(means), statistics.mean(means), max(seconds)


def results():
    headings = ["World", "Target", "Seeds that reach it", "Worst", "Mean", "Longest (CPU s)"]
    show(headings, map(result, TARGETS))


def one_class(name):
    """Prints the seconds to the first step, and millions of steps a second from then on."""
    began = time.process_time()
    world = ql.world(getattr(load_script(CLASSES), name), mode="compiled")
    ql.train(world, steps=1)
    seconds = time.process_time() - began
    print(seconds, steps_per_second(lambda: ql.train(world, steps=OUR_STEPS), OUR_STEPS) / 1e6)


def cold_and_warm(name):
    with tempfile.TemporaryDirectory() as cache:
        command, empty = [sys.executable, __file__, "one_class", name], {"NUMBA_CACHE_DIR": cache}
        cold, warm = (
            subprocess.check_output(command, env=os.environ | empty).split() for _ in range(2)
        )
    return name, float(cold[0]), float(warm[0]), float(warm[1])


def classes():
    headings = ["Class", "First start (CPU s)", "Later starts", "M steps/s"]
    show(headings, map(cold_and_warm, ["Thermostat", "Battery"]))


if __name__ == "__main__":
    if sys.argv[1:]:
        globals()[sys.argv[1]](*sys.argv[2:])
    else:
        classes(), results(), speed()
