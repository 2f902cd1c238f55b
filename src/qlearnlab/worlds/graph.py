"""Which states lead to which."""

from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import kernel


class Graph(NamedTuple):
    """The neighbours of a state are `neighbours[first[state] : last[state]]`."""

    first: np.ndarray
    last: np.ndarray
    neighbours: np.ndarray

    def distances(self, sources: np.ndarray) -> np.ndarray:
        """The fewest steps to each state from any of these; infinity where there is no way."""
        distance, queue = np.where(sources, 0, np.inf), np.empty(len(sources), np.uint32)
        count = int(np.count_nonzero(sources))
        queue[:count] = np.flatnonzero(sources)
        _search(self.first, self.last, self.neighbours, distance, queue, count)
        return distance

    def reach(self, sources: np.ndarray) -> np.ndarray:
        """These states, and all that they lead to."""
        return self.distances(sources) < np.inf


def forward_graph(chance: np.ndarray, next_state: np.ndarray) -> Graph:
    possible = chance > 0
    count = possible.sum(axis=(1, 2))
    last = count.cumsum()
    return Graph(last - count, last, next_state[possible].astype(np.uint32, copy=False))


def reversed_graph(chance: np.ndarray, next_state: np.ndarray) -> Graph:
    states = len(chance)
    room = np.zeros(states, np.int64)
    np.add.at(room, next_state.ravel(), 1)  # np.bincount would copy it into a wider type.
    first = room.cumsum() - room
    graph = Graph(first, first.copy(), np.empty(next_state.size, np.uint32))
    _reverse(chance.reshape(states, -1), next_state.reshape(states, -1), *graph)
    return graph


@kernel
def _reverse(
    chance: np.ndarray,
    next_state: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    neighbours: np.ndarray,
) -> None:
    for state in range(len(chance)):
        for outcome in range(chance.shape[1]):
            target = next_state[state, outcome]
            is_listed = last[target] > first[target] and neighbours[last[target] - 1] == state
            if chance[state, outcome] > 0 and not is_listed:
                neighbours[last[target]] = state
                last[target] += 1


@kernel
def _search(
    first: np.ndarray,
    last: np.ndarray,
    neighbours: np.ndarray,
    distance: np.ndarray,
    queue: np.ndarray,
    count: int,
) -> None:
    """Breadth first, from the `count` states that are in the queue."""
    done = 0
    while done < count:
        state = queue[done]
        done += 1
        for place in range(first[state], last[state]):
            neighbour = neighbours[place]
            if distance[neighbour] == np.inf:
                distance[neighbour], queue[count] = distance[state] + 1, neighbour
                count += 1
