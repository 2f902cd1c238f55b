"""The temporal-difference update, which every tabular algorithm and the lesson's code share."""

from typing import NamedTuple

from qlearnlab.base.compiler import jitable


class Move(NamedTuple):
    """One step of experience. A step that a time limit cut short has not `terminated`."""

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool


class Rates(NamedTuple):
    """The settings that may change from one episode to the next."""

    alpha: float
    epsilon: float
    gamma: float
    alpha_min: float
    halving_visits: float  # The visits to a state and action that halve its alpha; 0 for never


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
