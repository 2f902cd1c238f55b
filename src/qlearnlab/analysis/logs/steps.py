"""From a log's columns to its steps, in which states and actions are numbers."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.analysis.logs.cells import BLANK, Column
from qlearnlab.analysis.logs.sources import Columns
from qlearnlab.errors import InputError
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.python import bins as binning
from qlearnlab.worlds.python.protocol import LARGEST_REWARD

NO_ACTION = frozenset(("", "nan", "NaN", "<NA>"))  # An action may be called None.


class Steps(NamedTuple):
    states: list[Any]
    actions: list[Any]
    state: np.ndarray  # These have an entry for each step. This one is a place in `states`.
    action: np.ndarray
    reward: np.ndarray
    next_state: np.ndarray  # BLANK where the episode terminated
    skipped: int  # Steps that are left out, because it is not known where they led
    binning: dict[str, Any]  # The bins and the bounds, if states are measured


def steps_in(columns: Columns, bins: Any, bounds: Any, notes: list[str]) -> Steps:
    """`notes` gains what had to be assumed."""
    [action_column], [reward_column] = columns["action"], columns["reward"]
    if not (count := len(action_column.cells)):
        raise InputError("it has no rows.")
    actions, action = action_column.values(NO_ACTION)
    if action_column.is_text:
        actions, action = _spelled_once(actions, action, notes)
    reward, acts = reward_column.numbers(), action != BLANK
    _refuse(acts & ~(np.abs(reward) < LARGEST_REWARD), reward_column, "It must be a finite number.")
    terminated, truncated, is_last = _endings(columns, count)
    has_flags = "terminated" in columns or "done" in columns

    parts = [replace(part, is_part=len(columns["state"]) > 1) for part in columns["state"]]
    if "next_state" in columns:
        parts = [_joined(*pair, terminated) for pair in zip(parts, columns["next_state"])]
    states, codes, options = _states(parts, bins, bounds, notes)
    state, next_state = codes[:count], codes[count:]
    if (state == BLANK).any():
        row = int((state == BLANK).argmax())
        shown = ", ".join(f"{part.cells[row]!r:.40}" for part in parts)
        raise InputError(f"the state on {parts[0].where(row)} is missing a value: {shown}.")

    if "next_state" in columns:
        _refuse(~acts, action_column, "Each row needs an action.")
        if has_flags:
            goes_on = ~(terminated | truncated | is_last)
            problem = "That is allowed only where an episode ends."
            _refuse(goes_on & (next_state == BLANK), columns["next_state"][0], problem)
        else:
            terminated = (next_state == BLANK) & ~truncated
    else:
        notes.append("It has no next_state column, so each row leads to the state in the next.")
        # A row without an action only shows the state in which its episode ended.
        is_final = ~acts & (is_last | terminated | truncated | np.roll(terminated | truncated, 1))
        problem = "Only an episode's last row may have no action, and then no reward."
        _refuse(~acts & (~is_final | (np.abs(reward) > 0)), action_column, problem)
        stops = is_last | ((terminated | truncated) & ~np.roll(is_final, -1)) | is_final
        _check_order(columns, stops, (terminated | truncated) if has_flags else None)
        next_state = np.where(stops, BLANK, np.roll(state, -1))
        # What such a row says of the ending belongs to the step before it.
        ends_there = np.roll(is_final, -1) & ~is_last
        terminated, truncated, is_last = (
            flags | (np.roll(flags, -1) & ends_there) for flags in (terminated, truncated, is_last)
        )

    if not has_flags and "episode" in columns and not terminated.any():
        terminated = is_last & ~truncated
        notes.append("It has no done column, so each episode is taken to terminate at its end.")
    elif not terminated.any():
        notes.append("No done column says that an episode terminates, so none is taken to.")
    used = acts & (terminated | (next_state != BLANK))
    if not used.any():
        raise InputError("none of its rows has a next state, or ends an episode.")
    arrays = state, action, reward, np.where(terminated, BLANK, next_state)
    state, action, reward, next_state = (each[used] for each in arrays)
    skipped = int(np.count_nonzero(acts & ~used))
    return Steps(states, actions, state, action, reward, next_state, skipped, options)


def _endings(columns: Columns, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which rows terminate, which are truncated, and which are last in their episode or the log."""
    done, terminated, truncated = (
        columns[role][0].flags() if role in columns else np.zeros(count, bool)
        for role in ("done", "terminated", "truncated")
    )
    if "terminated" not in columns:
        terminated = done & ~truncated
    is_last = np.arange(count) == count - 1
    if "episode" in columns:
        is_last[:-1] = np.diff(_episodes(columns["episode"][0])) != 0
    return terminated, (truncated | done) & ~terminated, is_last


def _episodes(column: Column) -> np.ndarray:
    """In a spreadsheet, the number may stand only in an episode's first row."""
    codes = column.values()[1]
    return codes[np.maximum.accumulate(np.where(codes == BLANK, 0, np.arange(len(codes))))]


def _check_order(columns: Columns, stops: np.ndarray, ended: np.ndarray | None) -> None:
    """Rows that lead to the next one must be in the order in which they happened."""
    problem = "Without a next_state column, each episode's rows must be together, and in order."
    for column in columns.get("step", ()):
        _refuse(np.append(False, (np.diff(column.numbers()) < 0) & ~stops[:-1]), column, problem)
    for column in columns.get("episode", ()):
        episode = _episodes(column)
        rows = np.argsort(episode, kind="stable")
        comes_back = (np.diff(episode[rows]) == 0) & (np.diff(rows) > 1)
        if ended is not None:  # The numbers may start again in another session.
            comes_back &= ~ended[rows[:-1]]
        _refuse(np.isin(np.arange(len(rows)), rows[1:][comes_back]), column, problem)


def _spelled_once(
    actions: list[Any], codes: np.ndarray, notes: list[str]
) -> tuple[list[Any], np.ndarray]:
    """Left and left are one action, which takes the commoner spelling."""
    counts = np.bincount(codes[codes != BLANK], minlength=len(actions))
    usual: dict[Any, int] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        if (other := usual.setdefault(_loosely(actions[code]), code)) != code:
            notes.append(f"The action {actions[code]!r:.60} is taken to be {actions[other]!r:.60}.")
    place = dict(zip(usual, range(len(usual))))
    new_codes = np.array([*(place[_loosely(each)] for each in actions), BLANK])
    return [actions[code] for code in usual.values()], new_codes[codes]


def _loosely(value: Any) -> Any:
    """A single letter keeps its case: U and u may well be two moves."""
    if isinstance(value, str) and len(value) > 1:
        return unicodedata.normalize("NFKC", value).casefold().rstrip(".")
    return plain(value)


def _joined(now: Column, later: Column, terminated: np.ndarray) -> Column:
    """One part of the states, and then of the next states. What follows the end is never read."""
    cells = now.cells + later.cells
    for row in np.flatnonzero(terminated).tolist():
        cells[len(terminated) + row] = ""
    name = f"{now.name} or {later.name}"
    return replace(now, name=name, cells=cells, lines=np.tile(now.lines, 2))


def _states(
    parts: list[Column], bins: Any, bounds: Any, notes: list[str]
) -> tuple[list[Any], np.ndarray, Any]:
    """The different states, each cell's place among them or BLANK, and the bins that were used."""
    options: dict[str, Any] = {}
    if bins is None and bounds is None:
        read = [part.values() for part in parts]
        for part, (values, codes) in zip(parts, read):
            notes += _doubts(part, values, codes)
        if len(read) == 1:
            return *read[0], options
    else:
        options, read = _binned(np.hstack([part.measurements() for part in parts]), bins, bounds)
    is_blank = np.any([codes == BLANK for _, codes in read], axis=0)
    joint, size = np.zeros(np.count_nonzero(~is_blank), np.int64), 1
    for values, codes in read:
        if size * len(values) >= 2**62:  # Number them afresh, before the numbers overflow.
            joint, size = np.unique(joint, return_inverse=True)[1], len(joint)
        joint, size = joint * len(values) + codes[~is_blank], size * len(values)
    _, first, places = np.unique(joint, return_index=True, return_inverse=True)
    rows, state = np.flatnonzero(~is_blank)[first], np.full(len(is_blank), BLANK)
    state[~is_blank] = places
    states = zip(*([values[code] for code in codes[rows].tolist()] for values, codes in read))
    return list(states), state, options


def _doubts(column: Column, values: list[Any], codes: np.ndarray) -> Iterator[str]:
    """Text that may be a typing mistake, and that makes a state of its own."""
    words = {code: value for code, value in enumerate(values) if isinstance(value, str)}
    if words and len(words) < len(values):
        row = int((codes == min(words)).argmax())
        yield str(column.fault(row, "Other states are not text, so this one is kept apart."))
    elif len(set(map(_loosely, words.values()))) < len(words):
        yield "Some states differ only in how they are spelled. They are kept apart."


def _binned(numbers: np.ndarray, bins: Any, bounds: Any) -> tuple[dict[str, Any], list[Any]]:
    count, seen = numbers.shape[1], numbers[np.isfinite(numbers).all(axis=1)]
    if not seen.size:
        raise InputError("with bins, its states must be numbers.")
    if bounds is None:
        low, high = seen.min(axis=0), seen.max(axis=0)
        bounds = np.stack([low, np.where(high > low, high, low + np.maximum(1, abs(low)))], axis=1)
    bins, bounds = binning.choose_bins(bins, count), binning.check_bounds(bounds, count)
    read = [
        (range(len(edges) + 1), np.where(np.isnan(part), BLANK, np.digitize(part, edges)))
        for edges, part in zip(binning.inner_edges(bins, bounds), numbers.T)
    ]
    return {"bins": bins, "bounds": bounds}, read


def _refuse(is_wrong: np.ndarray, column: Column, problem: str) -> None:
    if is_wrong.any():
        raise column.fault(int(is_wrong.argmax()), problem)
