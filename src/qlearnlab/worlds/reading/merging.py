"""From the situations that were found to a table. Those that behave alike share a row of it."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.reading.ignored import is_ignored
from qlearnlab.worlds.reading.memory import MISSING
from qlearnlab.worlds.reading.refusals import Unreadable
from qlearnlab.worlds.reading.search import ENDED, Chances, Search
from qlearnlab.worlds.states import ListedStates
from qlearnlab.worlds.transitions import Transitions

MASK = -1  # It is treated as one more attribute.


class Table(NamedTuple):
    """The transitions have a row for each state, and then one for each of `hidden`."""

    transitions: Transitions
    states: ListedStates
    hidden: list[tuple[int, str]]  # The row of the state that it shows, and its attributes in words
    leaves_out: tuple[str, ...]
    limit: int | None


def table_of(search: Search, listed: int) -> Table:
    """The first `listed` states keep their order."""
    places = _attributes_that_matter(search)
    groups = _groups(search, places)
    _check_resets(search, groups)
    names = [*search.memory.names, "the action mask"]

    # Rows are sorted, since the order in which they were found may differ between processes.
    seen = search.states
    order = [*range(listed), *sorted(range(listed, len(seen)), key=lambda row: _rank(seen[row]))]
    new_row = np.argsort(order).tolist()
    first = {group: number for number, group in reversed(list(enumerate(groups)))}
    labels = {
        group: ", ".join(f"{names[place]}={_shown(search, number, place)}" for place in places)
        for group, number in first.items()
    }
    depths, rows, hidden, taken = _depths(search), dict[int, int](), list[Any](), set[int]()
    for group in sorted(first, key=lambda group: (depths[first[group]], labels[group])):
        row = new_row[search.situations[first[group]].row]
        rows[group] = len(seen) + len(hidden) if row in taken else row
        hidden += [(row, labels[group])] * (row in taken)
        taken.add(row)

    shape = len(seen) + len(hidden), len(search.environment.actions)
    start, allowed, outcomes = (
        np.zeros(shape[0]),
        np.ones(shape, bool),
        defaultdict[Any, float](float),
    )
    for outcome, chance in search.starts[0].items():
        start[rows[groups[outcome.situation]]] += chance
    for group, number in first.items():
        allowed[rows[group]] = search.situations[number].allowed or True
        for action, chances in search.outcomes[number].items():
            for (to, row, *paid), chance in chances.items():
                next_state = new_row[row] if to == ENDED else rows[groups[to]]
                outcomes[rows[group], action, next_state, *paid] += chance
    columns = np.array([(*outcome, chance) for outcome, chance in sorted(outcomes.items())]).T
    state, action, next_state, reward, noise, ending, probability = columns
    pair = (state * shape[1] + action).astype(int)
    transitions = Transitions.from_outcomes(
        shape,
        *(state, action, probability / np.bincount(pair, probability)[pair], next_state, reward),
        *(ending, start / start.sum(), None if allowed.all() else allowed),
        reward_noise=noise if noise.any() else None,
    )
    leaves_out = tuple(names[place] for place in places)
    return Table(transitions, ListedStates(seen, order), hidden, leaves_out, search.limit)


def _attributes_that_matter(search: Search) -> list[int]:
    """Those that must be known, beside the state, to say what happens next."""
    if _is_markov(search, _groups(search, [])):
        return []
    places = [MASK, *range(len(search.memory.names))]
    # Of two that tell the same, the one with fewer values is the better one to name.
    places.sort(key=lambda place: (place != MASK, -len({s.key[place] for s in search.situations})))
    while True:
        before = len(places)
        for place in list(places):
            fewer = [each for each in places if each != place]
            if _is_markov(search, _groups(search, fewer)):
                places = fewer
        if len(places) == before:
            return sorted(places)


def _groups(search: Search, places: list[int]) -> list[int]:
    """For each situation, a number that it shares with those alike in state and these places."""
    numbers: dict[Hashable, int] = {}
    return [
        numbers.setdefault((row, *[mask if at == MASK else key[at] for at in places]), len(numbers))
        for key, row, mask in search.situations
    ]


def _is_markov(search: Search, groups: list[int]) -> bool:
    """Whether all the situations in a group have the same chances of each reward and group."""
    sizes, behaviours = Counter(groups), dict[int, Any]()
    for group, outcomes in zip(groups, search.outcomes):
        if sizes[group] > 1:
            behaviour = {action: _by_group(each, groups) for action, each in outcomes.items()}
            usual = behaviours.setdefault(group, behaviour)
            if usual.keys() != behaviour.keys():
                return False
            if not all(map(_are_alike, usual.values(), behaviour.values())):
                return False
    return True


def _by_group(chances: Chances, groups: list[int]) -> dict[Hashable, float]:
    totals: dict[Hashable, float] = {}
    for (to, *rest), chance in chances.items():
        key = (ENDED if to == ENDED else groups[to], *rest)
        totals[key] = totals.get(key, 0) + chance
    return totals


def _are_alike(one: dict[Hashable, float], other: dict[Hashable, float]) -> bool:
    return one == other or all(
        abs(one.get(key, 0) - other.get(key, 0)) < 1e-13 for key in one | other
    )


def _check_resets(search: Search, groups: list[int]) -> None:
    usual, *later = search.starts
    for starts in later:
        if not _are_alike(_by_group(usual, groups), _by_group(starts, groups)):
            then, now = (
                [{*column} for column in zip(*(search.situations[o.situation].key for o in each))]
                for each in (usual, starts)
            )
            names = [name for name, a, b in zip(search.memory.names, then, now) if a != b]
            which = f" (see `{'`, `'.join(names)}`)" if names else ""
            raise Unreadable(f"what reset() does depends on the episodes before it{which}")


def _depths(search: Search) -> dict[int, float]:
    """The fewest steps to each situation from a new object's start."""
    depths = dict.fromkeys(range(len(search.situations)), np.inf)
    depths |= {outcome.situation: 0 for outcome in search.starts[0]}
    for number in (waiting := list(dict.fromkeys(each.situation for each in search.starts[0]))):
        for chances in search.outcomes[number].values():
            for to, *_ in chances:
                if to != ENDED and depths[to] == np.inf:
                    depths[to] = depths[number] + 1
                    waiting.append(to)
    return depths


def _shown(search: Search, number: int, place: int) -> str:
    value = search.situations[number].allowed if place == MASK else search.values[number][place]
    if is_ignored(value) or value is MISSING:
        return "..."
    try:
        return repr(plain(value))
    except InputError:
        return type(value).__name__


def _rank(state: Any) -> tuple[Any, ...]:
    """Sorts plain states of any kinds."""
    if type(state) is tuple:
        return 2, *map(_rank, state)
    return (0, state) if isinstance(state, int | float) else (1, str(state))
