"""Checking the loop: a function that plays one episode, or the calls that any training made."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any

import numpy as np

from qlearnlab.homework import updates
from qlearnlab.homework.choices import check_choice
from qlearnlab.homework.layouts import ROWS, Layout
from qlearnlab.homework.report import FaultError
from qlearnlab.homework.student import STATES, Student, space
from qlearnlab.homework.updates import Case, Result, agree, worked
from qlearnlab.homework.watch import Watch, epsilon_in

REWARDS = (1.0, -2.0, 5.0)
ALPHA, GAMMA = 0.5, 0.9


class Corridor:
    """Any action leads on to the next state. It answers as the lesson's env, or as Gymnasium's."""

    def __init__(self, layout: Layout, length: int, is_gymnasium: bool = False) -> None:
        self.layout, self.length, self.is_gymnasium = layout, length, is_gymnasium
        self.actions = list(layout.actions)
        self.action_space, self.observation_space = space(len(self.actions)), space(STATES)
        self.taken: list[Any] = []  # In this episode
        self.epsilons: list[float | None] = []  # As the caller of each step saw it

    def reset(self, **_: Any) -> Any:
        self.taken = []
        return (self.layout.states[0], {}) if self.is_gymnasium else self.layout.states[0]

    def step(self, action: Any) -> tuple[Any, ...]:
        if len(self.taken) == self.length:
            raise FaultError("wrong-episode", "It took another step after the episode was done.")
        self.taken.append(action)
        self.epsilons.append(epsilon_in(sys._getframe(1)))
        steps = len(self.taken)
        outcome = self.layout.states[steps], REWARDS[steps - 1], steps == self.length
        return (*outcome, False, {}) if self.is_gymnasium else outcome

    def render(self) -> None:
        pass

    close = render


def in_corridor(student: Student, job: str, length: int, **given: Any) -> tuple[Corridor, Any]:
    """Call a function with the kind of env that it can use. Returns the env and the result."""
    try:
        env = Corridor(student.layout, length)
        return env, student.call(job, env=env, **given)
    except Exception as error:
        try:
            env = Corridor(student.layout, length, is_gymnasium=True)
            return env, student.call(job, env=env, **given)
        except Exception:
            raise error from None


def check_episode(
    student: Student, update_is_right: bool, choice_is_right: bool
) -> Iterator[Result]:
    layout, steps = student.layout, len(REWARDS)
    values = 1.0 + np.arange(ROWS * len(layout.actions)).reshape(ROWS, -1)
    for state, row in enumerate(values):
        row[:] = np.roll(row, state + 1)  # Each state has another best action.

    def play(length: int = steps, **given: Any) -> tuple[Corridor, Any]:
        student.prepare(values, alpha=ALPHA, gamma=GAMMA, epsilon=0, **given)
        return in_corridor(student, "episode", length)

    env, total = play(max_steps=50)
    after, columns = student.values(), [layout.column_of(action) for action in env.taken]
    if len(columns) != steps or None in columns:
        yield "wrong-episode", f"In an episode of {steps} steps, it took {env.taken!r:.200}."
        return
    moved = [not agree(*rows) for rows in zip(after, values)]
    if moved[0] and not any(moved[1:]):
        yield "state-not-advanced", _not_advanced(*map(repr, layout.states[:2]))
    else:
        if update_is_right:
            yield from _check_learning(student, values, columns, after)
        if choice_is_right and columns != (best := values.argmax(axis=1)[:steps].tolist()):
            example = f"With epsilon 0, the best actions were {best}. It took {columns}."
            found = list(_check_exploring(student))
            yield from found or [("wrong-episode", example)]
        elif choice_is_right:
            yield from _check_exploring(student)

    totals = [
        each for each in (total if isinstance(total, tuple) else [total]) if isinstance(each, Real)
    ]
    if not any(np.isclose(float(each), sum(REWARDS)) for each in totals):
        right = f"Right: it returns {sum(REWARDS):g}\nYours: it returns {total!r:.100}"
        yield "wrong-episode", f"With rewards {updates.listed(REWARDS)}:\n{right}"
    if student.has("episode", "max_steps") and (taken := len(play(max_steps=2)[0].taken)) != 2:
        yield "wrong-episode", f"With max_steps 2, it took {taken} steps."


def _check_learning(
    student: Student, values: np.ndarray, columns: Sequence[Any], after: np.ndarray
) -> Iterator[Result]:
    settings = {"alpha": ALPHA, "gamma": GAMMA}
    if "update" in student.functions:
        settings |= updates.written_settings(student)

    def replay(mistakes: Sequence[str]) -> tuple[list[Case], np.ndarray]:
        cases, table = [], values
        for step, (column, reward) in enumerate(zip(columns, REWARDS)):
            alpha, gamma, done = settings["alpha"], settings["gamma"], step + 1 == len(REWARDS)
            cases.append(Case(table, column, reward, alpha, gamma, step, step + 1, done))
            table = worked(cases[-1], mistakes)[0]
        return cases, table

    mistakes = updates.mistakes_that(lambda some: agree(after, replay(some)[1]))
    if mistakes is None:
        cases, right = replay(())
        step = next(row for row in range(ROWS) if not agree(after[row], right[row]))
        case, yours = cases[min(step, len(cases) - 1)], values.copy()
        yours[step] = after[step]
        yours[:step] = right[:step]
        yield "wrong-episode", updates.contrast(case, updates.changes(case, yours))
        return
    if "update" not in student.functions or not updates.knows_the_end(student):
        mistakes = [
            each for each in mistakes if each != "future-after-end"
        ]  # The lessons' shortcut
    yield from updates.named(mistakes, replay(mistakes)[0])


def _check_exploring(student: Student) -> Iterator[Result]:
    """Whether epsilon reaches the choice. Each episode starts from the same values."""

    def first_action() -> Any:
        before = student.values()
        env, _ = in_corridor(student, "episode", 1)
        student.layout.fill(student.table, before)
        return env.taken[0]

    if student.functions["episode"].takes("epsilon"):
        yield from check_choice(student, first_action)


def check_recorded(watch: Watch) -> Iterator[Result]:
    """In the student's own loop, each update should start where the one before it arrived."""
    pairs = [
        (one, after)
        for one, after in itertools.pairwise(watch.steps)
        if one.state != one.next_state and not one.done
    ]
    stayed = [one for one, after in pairs if after.state == one.state]
    advanced = sum(after.state == one.next_state for one, after in pairs)
    is_playing = 2 * len(watch.epsilons) >= len(watch.steps)  # Not sweeping over a model
    if is_playing and len(stayed) >= max(10, len(pairs) / 2) and advanced < len(pairs) / 20:
        yield "state-not-advanced", _not_advanced(stayed[0].state, stayed[0].next_state)


def _not_advanced(state: str, next_state: str) -> str:
    return (
        f"A step led from {state:.80} to {next_state:.80}.\n"
        f"Right: the next update is for {next_state:.80}\nYours: it is for {state:.80} again"
    )
