"""What `run.step()` returns."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from qlearnlab.agents.update import Update


@dataclass(frozen=True)
class Step:
    """One step, and the terms of its update. In a table, new_value = value + alpha * td_error."""

    state: Any
    action: Hashable
    explored: bool
    reward: float
    next_state: Any
    ending: str | None
    value: float
    future: float  # What the next state was taken to be worth; 0 if the episode terminated
    gamma: float
    td_target: float
    td_error: float
    alpha: float
    new_value: float


def terms_in(notes: Any, gamma: float) -> Update:
    """If `learn` returned no update, the terms that would explain the change in the value."""
    value, future, td_target, td_error, alpha, new_value = notes[list(Update._fields)].item()
    if math.isnan(td_error) and alpha:
        td_error = (new_value - value) / alpha
        td_target = value + td_error
        future = (td_target - notes.reward) / gamma if gamma and not notes.terminated else 0.0
    return Update(value, float(future), td_target, td_error, alpha, new_value)
