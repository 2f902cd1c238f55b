"""`fit`: the exact values of the world that a log's own frequencies describe.

In that world each action leads where it led in the log, as often as it did there, and an action
that was never tried does not exist. This is the certainty-equivalence estimate (Sutton and Barto,
2018, section 6.3).
"""

import contextlib
import logging
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from qlearnlab.analysis.exact.chains import TooSlowError
from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.optimum import PositiveLoopError, optimum
from qlearnlab.analysis.logs.cells import BLANK
from qlearnlab.analysis.logs.headers import checked_columns
from qlearnlab.analysis.logs.sources import columns_of
from qlearnlab.analysis.logs.steps import Steps, steps_in
from qlearnlab.base.declared import Real, checked
from qlearnlab.base.files import typed_path
from qlearnlab.errors import InputError
from qlearnlab.runs.coverage import Coverage
from qlearnlab.runs.importing.filling import with_rest_below
from qlearnlab.runs.importing.names import ActionNames
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import check_given
from qlearnlab.runs.spelling import spell
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.own_loop import OwnLoopWorld
from qlearnlab.worlds.plain import atoms, plain
from qlearnlab.worlds.transitions import Transitions
from qlearnlab.worlds.world import GOES_ON, TERMINATED

MOST_VALUES = 20_000_000  # States times actions

logger = logging.getLogger("qlearnlab.logs")


def fit(
    log: Any,
    *,
    columns: Any = None,
    actions: Any = None,
    bins: Any = None,
    bounds: Any = None,
    unseen_value: float | None = None,
    **settings: Any,
) -> Run:
    """Learn from logged transitions: state, action, reward, next_state and done.

    `log` is a CSV or .xlsx file, a DataFrame, a dict of columns, or a list of tuples or dicts.
    `columns` names any that are not recognised, as in {"state": ["x", "y"], "reward": "points"}.
    `actions` lists them all, if the log lacks some. `bins` and `bounds` are for measured states.

    An action that was not tried in a state is never preferred there. A next state in which the log
    never acts is worth `unseen_value`; by default, the worst that the log's rewards could add up
    to. `run.coverage` counts both. Settings other than `gamma` matter only if the run learns on.
    """
    given, notes = checked_columns(columns), list[str]()
    check_given(settings)
    bins = checked(Options, {"bins": bins}, "option").get("bins")
    if unseen_value is not None:
        unseen_value = Real().check("unseen_value", unseen_value)
    name = typed_path(log).name if isinstance(log, str | os.PathLike) else "the log"
    try:
        steps = steps_in(found := columns_of(log, given), bins, bounds, notes)
        every_action = _sorted(steps.actions, steps.actions) if actions is None else actions
        run = Run(OwnLoopWorld.of({"actions": every_action, **steps.binning}), **settings)
        run.coverage = _fill(run, steps, unseen_value)
    except InputError as error:
        raise InputError(f"Cannot fit {name}: {error}") from error.__cause__
    run.imported_from = name
    if len(parts := [each.name for each in found["state"]]) > 1 and "state" not in given:
        notes.append(f"A state is taken to be ({', '.join(parts):.200}).")
    is_sparse = 2 * run.coverage.states > run.coverage.transitions
    if is_sparse and any(isinstance(part, float) for part in atoms(run.q.states[-1])):
        notes.append("Few of its states come twice. If they are measurements, give bins.")
    for note in notes:
        logger.warning("%s: %s", name, note)
    return run


def _fill(run: Run, steps: Steps, unseen_value: float | None) -> Coverage:
    """Give the run a row for each state in which the log acts, with its values and visits."""
    q, gamma, acted = run.q, run.settings.gamma, np.unique(steps.state).tolist()
    if len(acted) * len(q.actions) > MOST_VALUES:
        raise InputError(
            f"it has {len(acted):,} states and {len(q.actions):,} actions, and the limit is "
            f"{MOST_VALUES:,} values. If its states are measurements, give bins."
        )
    acted = _sorted(acted, [steps.states[code] for code in acted])
    row_of = np.full(len(steps.states) + 1, BLANK)  # The spare one is for BLANK itself.
    row_of[acted] = [q.add_row(steps.states[code]) for code in acted]
    state, next_state = row_of[steps.state], row_of[steps.next_state]
    action = np.array(_columns(steps.actions, run))[steps.action]

    # A step to an unseen state becomes one that ends the episode, and pays what that is worth.
    is_unseen = (next_state == BLANK) & (steps.next_state != BLANK)
    if unseen_value is None:
        unseen_value = _worst_return(steps, horizon=len(q) if gamma == 1 else 1 / (1 - gamma))
    reward = steps.reward + gamma * unseen_value * is_unseen

    table, visits = _frequencies(q.array.shape, state, action, reward, next_state)
    q.array[:] = with_rest_below(_action_values(table, gamma, q.states), visits > 0, q.initial)
    q.visits[:] = visits
    run.learner.refresh()
    tried, once, unseen = (int(np.count_nonzero(each)) for each in (visits, visits == 1, is_unseen))
    size = len(q), len(q.actions)
    return Coverage(len(state), steps.skipped, *size, tried, once, unseen, unseen_value)


def _worst_return(steps: Steps, horizon: float) -> float:
    """The worst reward at every step, and then the worst ending. It is never above 0."""
    ends = steps.next_state == BLANK
    worst_step, worst_end = (steps.reward.min(initial=0, where=each) for each in (~ends, ends))
    return float(worst_step * horizon + worst_end)


def _frequencies(
    shape: Any, state: np.ndarray, action: np.ndarray, reward: np.ndarray, next_state: np.ndarray
) -> tuple[Transitions, np.ndarray]:
    """How often each action led to each state, with its mean reward; and how often it was tried."""
    pair = np.ravel_multi_index((state, action), shape)
    visits = np.bincount(pair, minlength=shape[0] * shape[1]).reshape(shape)
    _, first, outcome, count = np.unique(pair * (shape[0] + 1) + next_state, True, True, True)
    state, action, next_state = state[first], action[first], next_state[first]
    table = Transitions.from_outcomes(
        shape,
        state,
        action,
        probability=count / visits[state, action],
        next_state=np.where(next_state == BLANK, state, next_state),
        reward=np.bincount(outcome, reward) / count,
        ending=np.where(next_state == BLANK, TERMINATED, GOES_ON),
        start=np.full(shape[0], 1 / shape[0]),
        allowed=visits > 0,
    )
    return table, visits


def _action_values(table: Transitions, gamma: float, states: Sequence[Any]) -> np.ndarray:
    def unbounded(row: int, problem: str) -> InputError:
        where = f"from the state {spell(states[row]):.80}"
        return InputError(f"at gamma 1 it has no values: {where}, {problem}. Use a lower gamma.")

    model = Model.of(table)
    try:
        values, policy = optimum(model, gamma)
    except PositiveLoopError as loop:
        raise unbounded(loop.state, "a loop pays for ever") from None
    except TooSlowError:
        raise InputError(
            "its episodes last too long for exact values. Use a lower gamma."
        ) from None
    if not np.isfinite(values).all():
        raise unbounded(int(values.argmin()), "the log shows no sure way to finish")
    q = model.action_values(values, gamma)
    if gamma == 1:  # Going round in a free loop ties with getting on. Let getting on win.
        best = np.take_along_axis(q, policy[:, None], axis=1)
        is_other = np.arange(q.shape[1]) != policy[:, None]
        q = np.where(is_other, np.minimum(q, np.nextafter(best, -np.inf)), q)
    return q


def _columns(logged: list[Any], run: Run) -> list[int]:
    """The run's column for each of the log's actions. A file may spell them in another case."""
    names = ActionNames(run.world).columns([spell(plain(action)) for action in logged])
    return names or list(map(run.world.column_of, logged))


def _sorted(items: list[Any], keys: list[Any]) -> list[Any]:
    """In the order of their keys, if those have one, so that the order of rows does not matter."""
    with contextlib.suppress(TypeError, ValueError):
        return [items[at] for at in sorted(range(len(items)), key=keys.__getitem__)]
    return items
