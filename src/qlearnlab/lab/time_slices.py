"""Time slicing: work is done in turns of a few milliseconds, so that visitors share the cores."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from typing import TypeVar

from qlearnlab.runs.pacing import chunk_sizes
from qlearnlab.worlds.world import World

T = TypeVar("T")
TURN_SECONDS = 0.02

# A job does one turn of work each time it is advanced, on data that nothing else changes.
Job = Iterator[None]


def turn(world: World) -> Iterator[int]:
    """Numbers of steps to take, until this turn is over."""
    over = time.perf_counter() + 0.8 * TURN_SECONDS  # The last chunk runs on a little.
    for steps in chunk_sizes(world, TURN_SECONDS / 2, first=128):
        yield steps
        if time.perf_counter() > over:
            return


def in_turns(work: Callable[["TimeSlice"], T]) -> Generator[None, None, T]:
    """Make a job of a long call that takes a `stop` event, as `ql.sweep` does."""
    time_slice, outcome = TimeSlice(), Future[T]()

    def call() -> None:
        try:
            outcome.set_result(work(time_slice))
        except Exception as error:
            outcome.set_exception(error)
        time_slice.returned.release()

    threading.Thread(target=call, daemon=True).start()
    try:
        while not outcome.done():
            time_slice.lend()
            yield
    finally:
        time_slice.set()
        time_slice.lent.release()
    return outcome.result()


class TimeSlice(threading.Event):
    """A `stop` event whose `is_set` also blocks the caller until its next turn."""

    def __init__(self) -> None:
        super().__init__()
        self.lent, self.returned = threading.Semaphore(0), threading.Semaphore(0)
        self._due = 0.0

    def lend(self) -> None:
        self.lent.release()
        self.returned.acquire()

    def is_set(self) -> bool:
        if time.perf_counter() > self._due and not super().is_set():
            if self._due:
                self.returned.release()
            self.lent.acquire()
            self._due = time.perf_counter() + TURN_SECONDS
        return super().is_set()
