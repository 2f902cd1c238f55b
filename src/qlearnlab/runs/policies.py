"""A policy as users give it, turned into the chance of each action in each state."""

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.base.declared import Choice, Kind
from qlearnlab.errors import InputError
from qlearnlab.values.qtable import QTable
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import World

RANDOM = "random"
TOLERANCE = 1e-6  # Of the sum of one state's chances


class Policy(Kind):
    """Only a world can tell whether anything but a name is valid."""

    def check(self, name: str, value: Any) -> Any:
        return Choice((RANDOM,)).check(name, value) if isinstance(value, str) else value


class Chances(tuple[tuple[float, ...], ...]):
    """A policy as settings and files hold it: a row for each state, a column for each action."""

    def __str__(self) -> str:
        return f"given for {len(self):,} states"


def with_policy(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    """Checked settings. A `policy` among them becomes plain data, and the way to explore."""
    if (policy := given.get("policy")) is None:
        return dict(given)
    if not isinstance(policy, str):
        policy = Chances(map(tuple, chances_of(policy, world).tolist()))
    return {"exploration": "policy", **given, "policy": policy}


def chances_of(policy: Any, world: World) -> np.ndarray:
    """[state, action], from "random", a function or dict of states, a table, or such an array.

    For each state, a function or a dict gives an action, or a dict of chances by action. A run, a
    solution or a Q-table stands for its greedy policy.
    """
    if not (model := world.model):
        raise InputError(
            f'{world.name} does not list its states, so its policy can only be "random". For '
            'another, make the world with mode="table".'
        )
    allowed = QTable(model, model.states, np.zeros((model.size, len(model.actions)))).allowed
    chances = allowed / allowed.sum(axis=1, keepdims=True)
    policy = Policy().check("policy", getattr(policy, "q", policy))
    if isinstance(policy, QTable) or callable(policy) or isinstance(policy, Mapping):
        in_play = states_in_play(model)
        ask = _asker(policy, model, allowed)
        for row, state in enumerate(model.states):
            # It need have no answer where it never acts, as at a goal.
            with contextlib.nullcontext() if in_play[row] else contextlib.suppress(Exception):
                chances[row] = _checked(_row(ask(state), state, model), allowed[row], row, model)
    elif not isinstance(policy, str):
        chances = _as_array(policy, allowed.shape)
        for row in np.flatnonzero(~_is_valid(chances, allowed)).tolist():
            _checked(chances[row], allowed[row], row, model)
    return chances / chances.sum(axis=1, keepdims=True)


def states_in_play(world: TableWorld) -> np.ndarray:
    """For each state, whether an agent may have to act in it."""
    table = world.transitions
    return np.isin(range(world.size), world.shows[table.successors.graph().reach(table.start > 0)])


def _asker(policy: Any, world: TableWorld, allowed: np.ndarray) -> Any:
    def greedy(state: Any) -> Any:
        row = policy.states.row(state) if state in policy else None
        if row is None:
            return world.actions[allowed[world.states.row(state)].argmax()]
        return world.actions[columns[row]]

    if not isinstance(policy, QTable):
        return policy.get if isinstance(policy, Mapping) else policy
    if policy.actions != world.actions or policy.world.size not in (
        *(None, world.size, world.fully_observed.size),
    ):
        raise InputError(f"That policy is for {policy.world!r}, and this is {world!r}.")
    columns = policy.policy()
    return greedy


def _row(answer: Any, state: Any, world: TableWorld) -> np.ndarray:
    row = np.zeros(len(world.actions))
    try:
        for action, chance in answer.items() if isinstance(answer, Mapping) else [(answer, 1)]:
            row[world.actions.index(action)] = chance
    except (TypeError, ValueError):
        raise InputError(
            f"In state {world.describe(state)}, the policy gives {answer!r:.60}. It must give one "
            f"of {world.actions!r:.200}, or a dict of their chances."
        ) from None
    return row


def _as_array(policy: Any, shape: tuple[int, ...]) -> np.ndarray:
    with contextlib.suppress(TypeError, ValueError, IndexError):
        array = np.asarray(policy)
        if array.shape == shape:
            return array.astype(float)
        if array.shape == shape[:1] and array.dtype.kind in "iu" and array.min() >= 0:
            return np.eye(shape[1])[array]
    raise InputError(
        f'A policy is "random", a function or a dict of states, a run, or an array of chances '
        f"with the shape {shape}."
    )


def _is_valid(chances: np.ndarray, allowed: np.ndarray) -> Any:
    in_range = (chances == 0) | (allowed & (chances > 0))
    return in_range.all(axis=-1) & (np.abs(chances.sum(axis=-1) - 1) <= TOLERANCE)


def _checked(chances: np.ndarray, allowed: np.ndarray, row: Any, world: TableWorld) -> np.ndarray:
    if _is_valid(chances, allowed):
        return chances
    state = world.describe(world.states[row])
    if chances[~allowed].any():
        raise InputError(f"That policy takes an action that the mask forbids in state {state}.")
    raise InputError(
        f"A policy's chances must be 0 or more, and sum to 1. In state {state} they are "
        f"{chances.tolist()!r:.200}."
    )
