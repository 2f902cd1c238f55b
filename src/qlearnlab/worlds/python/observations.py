"""From a Gymnasium space's observations to states. Continuous ones are sorted into bins."""

import itertools
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from qlearnlab.errors import InputError
from qlearnlab.worlds.plain import plain

MOST_EXACT_VALUES = 256  # A box of whole numbers with more values than this gets bins.


class Sensing(NamedTuple):
    state_of: Callable[[Any], Any]
    size: int | None = None
    all_states: Callable[[], Iterable[Any]] = list
    edges: Sequence[list[float] | None] = (
        None,
    )  # For each number or word in a state that has bins


def sensing(space: Any, edges: Iterator[list[float]] | None) -> Sensing:
    """If boxes get bins, `edges` gives their inner edges, for each dimension in turn."""
    match space:
        case spaces.Discrete():
            numbers = range(int(space.start), int(space.start + space.n))
            return Sensing(_whole_number, len(numbers), lambda: numbers)
        case spaces.MultiDiscrete():
            return _exact(space.start, space.start + space.nvec - 1)
        case spaces.MultiBinary():
            return _exact(np.zeros(space.shape), np.ones(space.shape))
        case spaces.Box() if edges is not None:
            return _binned(list(itertools.islice(edges, space.low.size)))
        case spaces.Box():
            return _exact(space.low, space.high)
        case spaces.Tuple():
            return _joined([sensing(part, edges) for part in space])
        case spaces.Dict():
            return _keyed({key: sensing(part, edges) for key, part in space.items()})
    return Sensing(lambda observation: observation)


def needs_bins(box: spaces.Box) -> bool:
    if box.low.dtype.kind == "f":
        return True
    return bool((box.high.astype(float) - box.low >= MOST_EXACT_VALUES).any())


def boxes_in(space: Any, observation: Any = None) -> Iterator[tuple[spaces.Box, Any]]:
    """Each box in a space, with its part of the observation, in the order that `sensing` takes."""
    if isinstance(space, spaces.Box):
        yield space, observation
    elif isinstance(space, spaces.Tuple | spaces.Dict):
        for key in space.keys() if isinstance(space, spaces.Dict) else range(len(space)):
            yield from boxes_in(space[key], None if observation is None else observation[key])  # type: ignore[index]


def _whole_number(observation: Any) -> int:
    """Some environments give it in an array of one."""
    return int(_flat(observation, 1)[0] if type(observation) is np.ndarray else observation)


def _flat(observation: Any, count: int) -> list[Any]:
    values = np.asarray(observation).ravel().tolist()
    if len(values) != count:
        raise InputError(f"An observation must hold {count} numbers, not {observation!r:.80}.")
    return values


def _exact(low: np.ndarray, high: np.ndarray) -> Sensing:
    axes = [range(int(first), int(last) + 1) for first, last in zip(low.flat, high.flat)]
    return _grid(lambda observation: tuple(_flat(observation, len(axes))), axes, [None] * len(axes))


def _binned(edges: list[list[float]]) -> Sensing:
    def state_of(observation: Any) -> tuple[int, ...]:
        values = _flat(observation, len(edges))
        if any(map(math.isnan, values)):
            raise InputError(f"The observation {observation!r:.80} holds NaN.")
        return tuple(map(bisect_right, edges, values))

    return _grid(state_of, [range(len(inner) + 1) for inner in edges], edges)


def _grid(state_of: Callable[[Any], Any], axes: Sequence[range], edges: Sequence[Any]) -> Sensing:
    return Sensing(state_of, _size(map(len, axes)), lambda: itertools.product(*axes), edges)


def _joined(parts: list[Sensing]) -> Sensing:
    return Sensing(
        lambda observation: tuple([part.state_of(each) for part, each in zip(parts, observation)]),
        _size(part.size for part in parts),
        lambda: itertools.product(*(part.all_states() for part in parts)),
        [each for part in parts for each in part.edges],
    )


def _keyed(parts: dict[str, Sensing]) -> Sensing:
    keys = [key for key, _ in plain(dict.fromkeys(parts))]  # The order of any dict as a state
    joined = _joined([parts[key] for key in keys])
    return Sensing(
        lambda observation: tuple(zip(keys, joined.state_of([observation[key] for key in keys]))),
        joined.size,
        lambda: (tuple(zip(keys, values)) for values in joined.all_states()),
        [each for key in keys for each in (None, *parts[key].edges)],
    )


def _size(sizes: Iterable[int | None]) -> int | None:
    """Their product; None if one is unknown, or if it is too large to be worth stating."""
    size = 1
    for each in sizes:
        if each is None or (size := size * each) > 10**30:
            return None
    return size
