"""A table as a file has it, before it is matched to a world."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qlearnlab.errors import InputError

MOST_VALUES = 10**8


@dataclass
class ParsedTable:
    values: np.ndarray  # NaN where one is missing
    states: Sequence[Any] | None = None
    actions: Sequence[str] | None = None  # As they are spelled
    keys: Sequence[str] | None = None  # The text that the states were read from, if another's
    is_whole: bool = False  # Whether it was written with every state that its world lists
    is_in_order: bool = False  # Whether its columns are known to be in the world's order
    masks: bool | None = None  # Whether it was played with action masks, if the file tells
    world: dict[str, Any] | None = None
    settings: dict[str, Any] = field(default_factory=dict)


def from_rows(states: list[Any], rows: list[dict[str, Any]], keys: list[str] | None) -> ParsedTable:
    """The table that has, for each state, its values by action."""
    actions = list({action: None for row in rows for action in row})
    if len(rows) * len(actions) > MOST_VALUES:
        raise InputError(f"it is too large: the limit is {MOST_VALUES:,} values.")
    # A script that makes each value when it first needs it has left the others at zero.
    values = as_array([[row.get(action, 0) for action in actions] for row in rows], dimensions=2)
    return ParsedTable(values, states, actions, keys)


def as_array(rows: list[Any], dimensions: int | None = None) -> np.ndarray:
    try:
        values = np.array(rows, float)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"each state needs a number for each action ({error}).") from error
    if dimensions not in (None, values.ndim):
        raise InputError("each state needs one number for each action, and not a list.")
    return values
