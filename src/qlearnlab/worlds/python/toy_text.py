"""Gymnasium's toy-text worlds publish their transitions as `P`, which is not always the truth."""

from typing import Any

import numpy as np

from qlearnlab.worlds.python.protocol import ENDINGS
from qlearnlab.worlds.states import NumberedStates
from qlearnlab.worlds.table import Grid, TableWorld
from qlearnlab.worlds.transitions import Transitions

# These classes' `step` does nothing but draw from `P`. A subclass may do anything.
_TOY_TEXT = "gymnasium.envs.toy_text."
LAKE, CLIFF, TAXI = "frozen_lake.FrozenLakeEnv", "cliffwalking.CliffWalkingEnv", "taxi.TaxiEnv"
TAXI_STOPS = ("red", "green", "yellow", "blue", "the taxi")


class TaxiWorld(TableWorld):
    def describe(self, state: Any) -> str:
        row, column, passenger, destination = np.unravel_index(state, (5, 5, 5, 4))
        ride = f"from {TAXI_STOPS[passenger]} to {TAXI_STOPS[destination]}"
        return f"{state}: at ({row}, {column}), {ride}"


def as_table(name: str, env: Any, max_steps: int, masks: bool) -> TableWorld | None:
    """The world that an unwrapped environment's `P` describes, if that is certainly the truth."""
    kind = f"{type(env).__module__}.{type(env).__qualname__}".removeprefix(_TOY_TEXT)
    if kind not in (LAKE, CLIFF, TAXI) or getattr(env, "fickle_passenger", False):
        return None
    states, actions = range(env.observation_space.n), range(env.action_space.n)
    rows = [(s, a, *outcome) for s in states for a in actions for outcome in env.P[s][a]]
    state, action, probability, next_state, reward, done = np.array(rows, float).T
    start = np.array(env.initial_state_distrib, float)

    pair = (state * len(actions) + action).astype(int)
    totals = [*np.bincount(pair, probability, len(states) * len(actions)), start.sum()]
    is_distribution = min(probability.min(), start.min()) >= 0 and np.allclose(totals, 1)
    in_range = np.isin(next_state, states).all() and start.shape == (len(states),)
    if not (is_distribution and in_range and np.isfinite(reward).all()):
        return None

    transitions = Transitions.from_outcomes(
        (len(states), len(actions)),
        *(state, action, probability, next_state, reward, done != 0, start),
        np.array([*map(env.action_mask, states)], bool) if kind == TAXI and masks else None,
    )
    return (TaxiWorld if kind == TAXI else TableWorld)(
        name,
        transitions,
        NumberedStates(len(states)),
        tuple(actions),
        ENDINGS,
        max_steps,
        {"masks": masks},
        None if kind == TAXI else _grid(kind, env),
    )


def _grid(kind: str, env: Any) -> Grid:
    if kind == LAKE:
        tiles = tuple(b"".join(row).decode().replace("F", ".") for row in env.desc)
        moves = ("west", "south", "east", "north")
    else:
        tiles, moves = ("." * 12,) * 3 + (f"S{'H' * 10}G",), ("north", "east", "south", "west")
    return Grid(tiles, np.argwhere(np.ones((len(tiles), len(tiles[0])))), moves=moves)
