"""What a lesson is made of, and the questions that it puts to the engine. No answer is stored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.lab.session import Session
from qlearnlab.lab.setups import Setup
from qlearnlab.runs.run import Run
from qlearnlab.runs.step import Step


@dataclass(frozen=True, kw_only=True)
class Task:
    """It asks for an action, which `done` checks, or for an answer, which `answer` computes."""

    heading: str
    text: tuple[str, ...]
    ask: str
    moral: str  # Shown once it is passed
    setup: Setup
    panels: str  # Rows from the top, with / between: "train / arena / curve findings"
    carries_on: bool = False  # With the run of the task before
    head_start: int = 0  # Steps of training before it begins
    speed: int | None = None
    dials: tuple[str, ...] = ()
    compare: dict[str, Any] | None = None
    done: Callable[[Session], Any] | None = None
    answer: Callable[[Session], Any] | None = None  # A number, or the right ones of the `choices`
    choices: tuple[str, ...] = ()
    tolerance: float = 0.0  # As a share of the answer
    hint: str = ""


class Lesson(NamedTuple):
    title: str
    blurb: str
    tasks: tuple[Task, ...]


class NotYet(Exception):
    """The experiment that holds the answer has not been done."""


def trained(session: Session) -> Run:
    if not session.trial.run.finished:
        raise NotYet("Press Train first, and let it finish.")
    return session.trial.run


def tested(session: Session) -> dict[str, Any]:
    trained(session)
    if session.trial.review is None:
        raise NotYet("Wait for its test on fresh games.")
    return session.trial.review


def scored(session: Session) -> float:
    """The run's score in its test; minus infinity before that."""
    return session.trial.review["score"] if session.trial.review else -np.inf


def start_value(run: Run) -> float:
    assert run.world.model
    return run.q.state_values()[run.world.model.transitions.start.argmax()]


def predicted(session: Session) -> Step | None:
    """The last step, if its new value was guessed right."""
    return session.trial.trace.step if session.trial.trace.guessed_right else None


def leaders(name: str, measure: str) -> Callable[[Session], list[str]]:
    """The values of a comparison that no other is clearly above."""

    def find(session: Session) -> list[str]:
        comparison = session.comparison
        if comparison is None or comparison.sweep is None or comparison.name != name:
            raise NotYet("Press Compare first, and let it finish.")
        pairs = comparison.sweep.comparisons(measure)
        labels = [pairs[0].first, *(pair.second for pair in pairs if not pair.clear)]
        return [label.removeprefix(f"{name}=") for label in labels]

    return find


def greedy_ending(session: Session) -> str | None:
    """How most of its test games ended."""
    return session.trial.review["usual_ending"] if session.trial.review else None
