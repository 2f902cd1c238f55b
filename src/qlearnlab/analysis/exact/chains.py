"""The value of one policy, by solving its equations: V = reward + gamma × chance × V."""

import numpy as np

from qlearnlab.analysis.exact.model import Model

MOST_DENSE_STATES = 600  # Up to here a dense solve takes less time than importing SciPy's.


def chain_values(chain: Model, gamma: float) -> np.ndarray:
    """At gamma 1, it is -inf wherever the rewards and costs may never stop."""
    reward, weight = chain.reward[:, 0], gamma * chain.chance[:, 0]
    endless = np.zeros(len(chain), bool)
    if gamma == 1:
        finished = ~chain.backwards.reach(reward != 0)
        endless = chain.backwards.reach(~chain.backwards.reach(finished | chain.ends[:, 0]))
        reward = np.where(endless, 0, reward)
        weight[finished | endless] = 0
    solve = _by_doubling if chain.is_certain else _by_elimination
    values = solve(reward, weight, chain.next_state[:, 0])
    values[endless] = -np.inf
    return values


def _by_doubling(reward: np.ndarray, weight: np.ndarray, next_state: np.ndarray) -> np.ndarray:
    """With one way on from each state, two returns of n steps make one of 2n."""
    later = np.take_along_axis(next_state, weight.argmax(axis=1)[:, None], axis=1)[:, 0]
    values, discount = reward.copy(), weight.max(axis=1)
    while discount.any():
        values += discount * values[later]
        discount, later = discount * discount[later], later[later]
    return values


def _by_elimination(reward: np.ndarray, weight: np.ndarray, next_state: np.ndarray) -> np.ndarray:
    count, possible = len(reward), weight > 0
    places = np.nonzero(possible)[0], next_state[possible]
    if count <= MOST_DENSE_STATES:
        equations = np.eye(count)
        np.subtract.at(equations, places, weight[possible])
        return np.linalg.solve(equations, reward)

    from scipy import sparse
    from scipy.sparse.linalg import splu

    moves = sparse.csc_array((weight[possible], places), shape=(count, count))
    return splu(sparse.eye_array(count, format="csc") - moves).solve(reward)
