"""`ql.mdp`: a world from arrays of transition probabilities and rewards."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qlearnlab.base.arrays import require
from qlearnlab.errors import InputError
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.python.protocol import ENDINGS, LARGEST_REWARD
from qlearnlab.worlds.python.world import USUAL_MAX_STEPS
from qlearnlab.worlds.states import ListedStates, NumberedStates, SeenStates, States
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.transitions import Transitions

OUTCOME = np.dtype(
    [
        ("state", "<u4"),
        ("action", "<u4"),
        ("probability", "<f8"),
        ("next_state", "<u4"),
        ("reward", "<f8"),
        ("done", "?"),
    ]
)
FIELDS = OUTCOME.names or ()
TOLERANCE = 1e-6  # Of a row's sum. Rows of float32 are this far off.
MOST_PAIRS = 50_000_000
MOST_NAMED = 3

_Parts = tuple[list[Any], tuple[Any, ...], np.ndarray, Any]  # States, actions, outcomes, mask


def mdp(P: Any, R: Any = None, start: Any = None) -> TableWorld:
    """Make a world from a Markov decision process.

    `P[action][state, next_state]` is an array, or a list of dense or sparse matrices. `R` has the
    shape (states, actions), (states,) or that of `P`. Or `P[state][action]` is a list of
    (probability, next_state, reward, done), as in Gymnasium, and there is no `R`.

    `start` is a state, or the chance of starting in each. By default it is the first state.
    """
    if isinstance(P, Mapping) == (R is not None):
        raise InputError("Give arrays P and R, or else only a dict P, which holds its rewards.")
    states, actions, outcomes, allowed = _from_dict(P) if R is None else _from_arrays(P, R)
    return Mdp(states, actions, outcomes, _start(start, states), allowed)


class Mdp(TableWorld):
    portable = False

    def __init__(
        self, names: list[Any], actions: Any, outcomes: np.ndarray, start: np.ndarray, allowed: Any
    ) -> None:
        shape = len(names), len(actions)
        self._given = names, actions, outcomes, start, allowed
        _check(names, actions, outcomes, start, allowed)
        state, action, probability, next_state, reward, done = (outcomes[n] for n in FIELDS)
        pair = np.ravel_multi_index((state, action), shape)
        probability = probability / np.bincount(pair, probability)[pair]
        # A state that is never left, and never pays, is how arrays say that an episode has ended.
        is_live = (probability > 0) & ((next_state != state) | (reward != 0))
        done = done | ~np.isin(next_state, state[is_live])
        table = Transitions.from_outcomes(
            *(shape, state, action, probability, next_state, reward, done, start / start.sum()),
            None if allowed is None or allowed.all() else allowed,
        )
        is_numbered = names == list(range(len(names)))
        states: States = (
            NumberedStates(shape[0]) if is_numbered else ListedStates(SeenStates(names))
        )
        digest = hashlib.blake2b(outcomes.tobytes() + start.tobytes(), digest_size=8).hexdigest()
        super().__init__("mdp", table, states, actions, ENDINGS, USUAL_MAX_STEPS, {"model": digest})

    def state_of(self, observation: Any) -> Any:
        return observation

    def gymnasium_action(self, column: int) -> Any:
        return self.actions[column]

    def as_data(self) -> dict[str, Any]:
        states, actions, outcomes, start, allowed = self._given
        return {
            "states": states,
            "actions": actions,
            "outcomes": base64.b64encode(outcomes.tobytes()).decode(),
            "start": start.tolist(),
            "allowed": None if allowed is None else allowed.tolist(),
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Mdp":
        """The data may come from a file, so it is checked as a user's is."""
        states, actions = list(plain(data["states"])), plain(data["actions"])
        outcomes = np.frombuffer(base64.b64decode(data["outcomes"]), OUTCOME)
        allowed = None if data["allowed"] is None else np.array(data["allowed"], bool)
        require(len(set(states)) == len(states), "list of states")
        require(allowed is None or allowed.shape == (len(states), len(actions)), "mask")
        require(allowed is None or allowed.any(axis=1), "mask")
        require(outcomes["next_state"] < len(states), "model")
        return cls(states, actions, outcomes, np.array(data["start"], float), allowed)


def _from_arrays(P: Any, R: Any) -> _Parts:
    matrices = _matrices(P, "P")
    shapes = sorted({each.shape for each in matrices})
    if len(shapes) != 1 or len(shapes[0]) != 2 or not 0 < shapes[0][0] == shapes[0][1]:
        raise InputError(
            "P must have the shape (actions, states, states), and each P[action] here has "
            f"{' or '.join(map(str, shapes)) or 'nothing'}. If yours is P[state, action, next], "
            "give P.transpose(1, 0, 2)."
        )
    states, actions = shapes[0][0], len(matrices)
    rewards, parts = _rewards(R, states, actions), []
    for action, matrix in enumerate(matrices):
        rows, columns = matrix.nonzero()
        part = np.zeros(len(rows), OUTCOME)
        part["state"], part["action"], part["next_state"] = rows, action, columns
        if len(rows):
            part["probability"] = matrix[rows, columns]
            part["reward"] = rewards[action][rows, columns]
        parts.append(part)
    return list(range(states)), tuple(range(actions)), np.concatenate(parts), None


def _rewards(R: Any, states: int, actions: int) -> Sequence[Any]:
    """For each action, a matrix from state and next state to the reward."""
    parts = _matrices(R.toarray() if hasattr(R, "toarray") else R, "R")
    shape = (len(parts), *parts[0].shape) if len({each.shape for each in parts}) == 1 else None
    if shape == (actions, states, states):
        return parts
    if shape not in ((states,), (states, actions)):
        raise InputError(
            f"R must have the shape {states, actions}, ({states},) or {actions, states, states}: "
            f"P has {states:,} states and {actions:,} actions. It has {shape or 'uneven rows'}."
        )
    by_action = np.reshape(parts, (states, -1)).T[..., None]
    return list(np.broadcast_to(by_action, (actions, states, states)))


def _matrices(given: Any, name: str) -> list[Any]:
    try:
        if not any(hasattr(each, "tocsr") for each in given):
            return [np.asarray(each, float) for each in given]
        from scipy import sparse

        matrices = [sparse.csr_array(each, dtype=float, copy=True) for each in given]
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers, not {given!r:.60}.") from None
    for each in matrices:
        each.sum_duplicates()
    return matrices


def _from_dict(P: Mapping[Any, Any]) -> _Parts:
    rows, columns = {plain(state): row for row, state in enumerate(P)}, dict[Any, int]()
    outcomes, listed = [], []
    for state, moves in P.items():
        try:
            for action in moves if isinstance(moves, Mapping) else range(len(moves)):
                column = columns.setdefault(plain(action), len(columns))
                listed.append((rows[plain(state)], column))
                for chance, to, reward, done in moves[action]:
                    if chance and not done and rows.get(plain(to), len(P)) >= len(P):
                        raise InputError(
                            f"P[{state!r}][{action!r}] leads to {to!r}, which P lacks."
                        )
                    row = rows.setdefault(plain(to), len(rows))
                    outcome = rows[plain(state)], column, float(chance), row, float(reward), done
                    outcomes.append(outcome)
        except InputError:
            raise
        except (TypeError, ValueError):
            raise InputError(
                f"P[{state!r}][action] must be a list of (probability, next_state, reward, done)."
            ) from None
    if not outcomes:
        raise InputError("P lists no outcome.")
    allowed = np.zeros((len(rows), len(columns)), bool)
    allowed[*np.transpose(listed)] = True
    allowed[~allowed.any(axis=1)] = True  # A state that lists no action is an end.
    return list(rows), tuple(columns), np.array(outcomes, OUTCOME), allowed


def _start(start: Any, states: list[Any]) -> np.ndarray:
    rows, chances = {state: row for row, state in enumerate(states)}, np.zeros(len(states))
    if start is None or (not isinstance(start, Mapping) and plain(start) in rows):
        chances[0 if start is None else rows[plain(start)]] = 1
        return chances
    try:
        if not isinstance(start, Mapping):
            return np.array(start, float)
        chances[[rows[plain(state)] for state in start]] = list(start.values())
    except (TypeError, ValueError, KeyError):
        return chances[:0]
    return chances


def _check(
    states: Any, actions: Any, outcomes: np.ndarray, start: np.ndarray, allowed: Any
) -> None:
    def named(pairs: np.ndarray, facts: Any) -> str:
        first = [
            f"state {states[pair // len(actions)]!r}, action {actions[pair % len(actions)]!r} "
            f"has {fact:.9g}"
            for pair, fact in zip(pairs[:MOST_NAMED], facts)
        ]
        more = [f"and {len(pairs) - MOST_NAMED:,} more"] * (len(pairs) > MOST_NAMED)
        return "; ".join(first + more)

    if not 0 < len(states) * len(actions) <= MOST_PAIRS:
        raise InputError(f"P must have from 1 to {MOST_PAIRS:,} pairs of a state and an action.")
    pair = np.ravel_multi_index(
        (outcomes["state"], outcomes["action"]), (len(states), len(actions))
    )
    chance, reward = outcomes["probability"], outcomes["reward"]
    if (wrong := ~(chance >= 0)).any():
        raise InputError(f"Probabilities must be 0 or more: {named(pair[wrong], chance[wrong])}.")
    if (wrong := ~(np.abs(reward) < LARGEST_REWARD)).any():
        raise InputError(f"Rewards must be finite numbers: {named(pair[wrong], reward[wrong])}.")
    sums = np.bincount(pair, chance, len(states) * len(actions))
    counts: Any = True
    if allowed is not None:  # A dict's state that lists no action has no rows.
        counts = (allowed & np.isin(range(len(states)), outcomes["state"])[:, None]).ravel()
    if len(off := np.flatnonzero(counts & (np.abs(sums - 1) > TOLERANCE))):
        raise InputError(f"Each row of P must sum to 1, but {named(off, sums[off])}.")
    if start.shape != (len(states),) or start.min() < 0 or not abs(start.sum() - 1) <= TOLERANCE:
        raise InputError(
            f"start must be one of the {len(states):,} states, or a chance for each that sum to 1."
        )
