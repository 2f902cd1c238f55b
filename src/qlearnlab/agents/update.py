"""The temporal-difference update, which every tabular algorithm and the lesson's code share."""

from typing import NamedTuple

from qlearnlab.base.compiler import jitable


class Update(NamedTuple):
    """The terms of one update."""

    value: float
    future: float
    td_target: float
    td_error: float
    alpha: float
    new_value: float


@jitable
def td_update(value: float, reward: float, future: float, alpha: float, gamma: float) -> Update:
    """Move a value part of the way to the reward plus the discounted future."""
    td_target = reward + gamma * future
    td_error = td_target - value
    new_value = value + alpha * td_error
    return Update(value, future, td_target, td_error, alpha, new_value)
