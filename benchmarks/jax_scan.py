"""The fastest rival known: Q-learning as a single JAX scan over a table of transitions.

Every choice favours JAX. It uses float32, 16-bit draws from a cheap hash (`jax.random` is several
times slower) and equally likely outcomes, and it keeps no history and no schedule.
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np


def scramble(word):
    """Chris Wellons's lowbias32 integer hash."""
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B)):
        word = (word ^ (word >> shift)) * jnp.uint32(factor)
    return word ^ (word >> 16)


def halves(word):
    return (word >> 16).astype(jnp.int32), (word & 0xFFFF).astype(jnp.int32)


def unchecked(array, index):
    return array.at[index].get(mode="promise_in_bounds")


def largest(row):
    return functools.reduce(jnp.maximum, list(row))


def compiled_learner(env, steps, alpha, gamma, epsilon, max_steps):
    """A function from a seed to the learned table."""
    states, actions = env.observation_space.n, env.action_space.n
    cells = [env.P[state][action] for state in range(states) for action in range(actions)]
    ways = max(len(cell) for cell in cells)
    outcomes = jnp.array(
        [(-1 if ends else to, pay) for cell in cells for _, to, pay, ends in (cell * ways)[:ways]],
        jnp.float32,
    )
    starts = jnp.array(np.flatnonzero(env.initial_state_distrib), jnp.int32)

    def write(q, pending):
        return q.at[pending[0]].set(pending[1], mode="promise_in_bounds", unique_indices=True)

    def step(carry, _):
        # Each write waits until the next step: XLA then updates the table in place.
        q, pending, state, length, counter = carry
        q, counter = write(q, pending), counter + jnp.uint32(0x9E3779B9)
        word = scramble(counter)
        (for_choice, for_epsilon), (for_start, for_outcome) = halves(word), halves(scramble(~word))

        row = unchecked(q, state)
        best, explores = largest(row), for_epsilon < round(epsilon * 2**16)
        so_far = [0]
        for value in list(row):
            so_far.append(so_far[-1] + ((value == best) | explores).astype(jnp.int32))
        place = (for_choice * so_far[-1]) >> 16
        action = sum((count <= place).astype(jnp.int32) for count in so_far[1:-1])

        outcome = unchecked(
            outcomes, (state * actions + action) * ways + ((for_outcome * ways) >> 16)
        )
        to, value = outcome[0].astype(jnp.int32), unchecked(q, (state, action))
        future = jnp.where(to < 0, 0, gamma * largest(unchecked(q, jnp.maximum(to, 0))))
        pending = (state, action), value + alpha * (outcome[1] + future - value)

        over = (to < 0) | (length == max_steps - 1)
        state = jnp.where(over, unchecked(starts, (for_start * len(starts)) >> 16), to)
        return (q, pending, state, jnp.where(over, 0, length + 1), counter), None

    def learn(seed):
        zero = jnp.int32(0)
        nothing = (zero, zero), jnp.float32(0)
        carry = jnp.zeros((states, actions)), nothing, starts[0], zero, scramble(seed + 1)
        q, pending, *_ = jax.lax.scan(step, carry, length=steps)[0]
        return write(q, pending)

    learner = jax.jit(learn).lower(jnp.uint32(0)).compile()
    return lambda seed: np.asarray(learner(jnp.uint32(seed)))
