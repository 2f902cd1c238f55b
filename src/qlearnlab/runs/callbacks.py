"""What training stops for, part-way through."""

from collections.abc import Callable
from typing import Any, Protocol

from qlearnlab.errors import InputError
from qlearnlab.runs.loop import ENDLESS


class Callback(Protocol):
    def next_stop(self, run: Any) -> tuple[int, int]:
        """The step and the episode that training must not go past. Both lie ahead."""

    def __call__(self, run: Any) -> None:
        """Called whenever training stops, which may be sooner."""


class EachEpisode:
    """Calls the user's function with the run, after each episode."""

    def __init__(self, function: Callable[[Any], Any], run: Any) -> None:
        if not callable(function):
            raise InputError(f"on_episode must be a function of the run, not {function!r:.60}.")
        self.function, self.episodes = function, run.episodes

    def next_stop(self, run: Any) -> tuple[int, int]:
        return ENDLESS, run.episodes + 1

    def __call__(self, run: Any) -> None:
        if run.episodes > self.episodes:
            self.episodes = run.episodes
            self.function(run)
            run.agent.follow_q()  # It may have set values of `run.q`.
            run.store.is_ranked = False
