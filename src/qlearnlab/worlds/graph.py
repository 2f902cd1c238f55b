"""Which states lead to which.

`scipy.sparse.csgraph` can search too, but it needs about nine times the memory.
"""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import jitable, kernel
from qlearnlab.worlds.world import GOES_ON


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


class Successors(NamedTuple):
    """An action's outcomes are numbers `first[state, action]` up to `last[state, action]`.

    One that ends the episode leads nowhere.
    """

    first: np.ndarray
    last: np.ndarray
    probability: np.ndarray
    next_state: np.ndarray
    ending: np.ndarray

    def graph(self, backwards: bool = False) -> Graph:
        """From each state to those that can come just after it, or else just before it."""
        count = np.zeros(len(self.first), np.uint32)
        _link(tuple(self), backwards, count, np.empty(0, np.uint32))
        first = count.cumsum(dtype=np.uint32) - count
        graph = Graph(first, first.copy(), np.empty(count.sum(), np.uint32))
        if len(graph.neighbours):
            _link(tuple(self), backwards, graph.last, graph.neighbours)
        return graph


@jitable
def mean_next(successors: Any, state: int, action: int, values: np.ndarray) -> float:
    """The mean value of the next state. The end of the episode is worth 0."""
    first, last, probability, next_state, ending = successors
    mean = 0.0
    for each in range(first[state, action], last[state, action]):
        if ending[each] == GOES_ON:
            mean += probability[each] * values[next_state[each]]
    return mean


@kernel
def _link(successors: Any, backwards: bool, place: np.ndarray, neighbours: np.ndarray) -> None:
    """Write each neighbour at its state's `place`, and move that on. With no room, only count."""
    first, last, _, next_state, ending = successors
    for state in range(len(first)):
        for action in range(first.shape[1]):
            for each in range(first[state, action], last[state, action]):
                if ending[each] == GOES_ON:
                    here, there = np.uint32(state), next_state[each]
                    source, target = (there, here) if backwards else (here, there)
                    if len(neighbours):
                        neighbours[place[source]] = target
                    place[source] += 1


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
