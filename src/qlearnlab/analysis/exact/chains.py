"""The value of one policy, by solving its equations: V = reward + gamma × chance × V."""

import numpy as np

from qlearnlab.analysis.exact.model import Model

MOST_DENSE_STATES = 600  # Up to here a dense solve takes less time than importing SciPy's.
MOST_STEPS = 1e12  # Rounding grows with the steps that count. Here it leaves about four digits.

Places = tuple[np.ndarray, np.ndarray]


class TooSlowError(Exception):
    """A policy takes so long to finish that rounding errors hide its value."""


def chain_values(chain: Model, gamma: float) -> np.ndarray:
    """At gamma 1, it is -inf wherever the rewards and costs may never stop."""
    reward, (first, last, probability, next_state, _) = chain.reward[:, 0], chain.packed()
    state = np.repeat(np.arange(len(chain), dtype=np.int32), (last - first)[:, 0])
    weight = gamma * probability
    endless = np.zeros(len(chain), bool)
    if gamma == 1:
        finished = ~chain.backwards.reach(reward != 0)
        endless = chain.backwards.reach(~chain.backwards.reach(finished | chain.ends[:, 0]))
        reward = np.where(endless, 0, reward)
        weight[(finished | endless)[state]] = 0
    solve = _by_doubling if chain.is_certain else _by_elimination
    counts = weight > 0
    values = solve(reward, weight[counts], (state[counts], next_state[counts].astype(np.int32)))
    values[endless] = -np.inf
    return values


def _by_doubling(reward: np.ndarray, weight: np.ndarray, places: Places) -> np.ndarray:
    """For a deterministic chain. Each pass joins two returns of n steps into one of 2n."""
    values, discount, later = reward.copy(), np.zeros(len(reward)), np.arange(len(reward))
    discount[places[0]], later[places[0]] = weight, places[1]
    while discount.any():
        values += discount * values[later]
        discount, later = discount * discount[later], later[later]
    return values


def _by_elimination(reward: np.ndarray, weight: np.ndarray, places: Places) -> np.ndarray:
    count = len(reward)
    solve = _dense if count <= MOST_DENSE_STATES else _sparse
    try:  # A reward of 1 for every step gives the number of steps.
        values, steps = solve(weight, places, np.stack([reward, np.ones(count)], 1)).T
    except (np.linalg.LinAlgError, RuntimeError):  # Singular
        raise TooSlowError from None
    if not 0.5 < steps.min() <= steps.max() < MOST_STEPS:
        raise TooSlowError
    return values.copy()


def _dense(weights: np.ndarray, places: Places, rewards: np.ndarray) -> np.ndarray:
    equations = np.eye(len(rewards))
    np.subtract.at(equations, places, weights)
    return np.linalg.solve(equations, rewards)


def _sparse(weights: np.ndarray, places: Places, rewards: np.ndarray) -> np.ndarray:
    from scipy import sparse
    from scipy.sparse.linalg import splu

    equations = sparse.eye_array(len(rewards), format="csc")
    equations -= sparse.csc_array((weights, places), shape=equations.shape)
    # The diagonal dominates, so pivots need no search. This order and narrow panels save memory.
    factors = splu(equations, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=2)
    return factors.solve(rewards)
