"""What a lesson is made of, and the questions that it puts to the engine. No answer is stored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from qlearnlab.lab.desk import Desk
from qlearnlab.lab.setups import Setup
from qlearnlab.runs.run import Run, Step
from qlearnlab.worlds.table import TableWorld


@dataclass(frozen=True, kw_only=True)
class Task:
    """It asks for a deed, which `done` sees, or for an answer, which `answer` works out."""

    heading: str
    text: tuple[str, ...]
    ask: str
    moral: str  # Shown once it is passed
    setup: Setup
    panels: str  # Shelves from the top, with / between: "train / arena / curve findings"
    carries_on: bool = False  # With the run of the task before
    head_start: int = 0  # Steps of training before it begins
    speed: int | None = None
    dials: tuple[str, ...] = ()
    compare: dict[str, Any] | None = None
    done: Callable[[Desk], Any] | None = None
    answer: Callable[[Desk], Any] | None = None  # A number, or the right ones of the `choices`
    choices: tuple[str, ...] = ()
    slack: float = 0.0  # As a share of the answer
    hint: str = ""


class Lesson(NamedTuple):
    title: str
    blurb: str
    tasks: tuple[Task, ...]


class NotYet(Exception):
    """The experiment that holds the answer has not been done."""


def trained(desk: Desk) -> Run:
    if not desk.trial.run.finished:
        raise NotYet("Press Train first, and let it finish.")
    return desk.trial.run


def tested(desk: Desk) -> dict[str, Any]:
    trained(desk)
    if desk.trial.review is None:
        raise NotYet("Wait for its test on fresh games.")
    return desk.trial.review


def scored(desk: Desk) -> float:
    """The run's score in its test; minus infinity before that."""
    return desk.trial.review["score"] if desk.trial.review else -np.inf


def start_value(run: Run) -> float:
    return run.q.state_values()[cast(TableWorld, run.world).transitions.start.argmax()]


def predicted(desk: Desk) -> Step | None:
    """The last step, if its new value was guessed right."""
    return desk.trial.trace.step if desk.trial.trace.guessed_right else None


def leaders(name: str, measure: str) -> Callable[[Desk], list[str]]:
    """The values of a comparison that no other is clearly above."""

    def find(desk: Desk) -> list[str]:
        comparison = desk.comparison
        if comparison is None or comparison.sweep is None or comparison.name != name:
            raise NotYet("Press Compare first, and let it finish.")
        pairs = comparison.sweep.comparisons(measure)
        labels = [pairs[0].first, *(pair.second for pair in pairs if not pair.clear)]
        return [label.removeprefix(f"{name}=") for label in labels]

    return find


def greedy_ending(desk: Desk) -> str | None:
    """How most of its test games ended."""
    return desk.trial.review["usual_ending"] if desk.trial.review else None
