"""Checking the choice of an action, by counting what is chosen at several epsilons."""

from collections import Counter
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any

import numpy as np

from qlearnlab.homework.layouts import ROWS
from qlearnlab.homework.student import Student
from qlearnlab.homework.updates import Result, listed

Choose = Callable[[], Any]  # One choice in the first state
DRAWS = 1000


def first_values(actions: int) -> np.ndarray:
    """In the first state, action 1 is best. In the others, the last one is."""
    values = np.tile(20.0 + np.arange(actions), (ROWS, 1))
    values[0] = 40 + np.arange(actions) % 3
    values[0, :2] = 30, 70
    return values


def own_choice(student: Student) -> Choose:
    return lambda: student.call("choice", state=student.layout.states[0])


def count_choices(
    student: Student, choose: Choose, values: np.ndarray, epsilon: float, draws: int
) -> Counter[int | str]:
    """How often each action's column came up. What is no action is counted as its text."""
    student.prepare(values, epsilon=epsilon)
    numbers, counts = student.numbers(), Counter[int | str]()
    for _ in range(draws):
        for holder, name, value in numbers:  # Epsilon may decay with each choice.
            vars(holder)[name] = value
        chosen = choose()
        column = student.layout.column_of(chosen)
        if column is None and isinstance(chosen, tuple) and chosen:  # With how it was chosen
            column = student.layout.column_of(chosen[0])
        text = f"{float(chosen):g}" if isinstance(chosen, Real) else f"{chosen!r:.60}"
        counts[text if column is None else column] += 1
    return counts


def check_choice(student: Student, choose: Choose) -> Iterator[Result]:
    actions = student.layout.actions
    values, size = first_values(len(actions)), len(actions)

    def count(epsilon: float, row: Any = values[0], draws: int = 50 * size) -> Counter[int | str]:
        return count_choices(student, choose, np.vstack([row, values[1:]]), epsilon, draws)

    def shown(epsilon: float, counts: Counter[int | str], right: str, row: Any = values[0]) -> str:
        total = counts.total()
        yours = (
            f"{key if isinstance(key, str) else repr(actions[key])} ({times / total:.0%})"
            for key, times in counts.most_common(6)
        )
        return (
            f"With actions {list(actions)!r:.200}, Q(s) = {listed(row)} and epsilon {epsilon:g}:\n"
            f"Right: {right}\nYours: {', '.join(yours)}"
        )

    never, always, best = count(0), count(1), f"{actions[1]!r} every time"
    is_settable = any(student.has("choice", role) for role in ("epsilon", "first_epsilon"))
    is_reversed = len(never) > 1 and len(always) == 1
    is_ignored = (len(never) == 1) == (len(always) == 1) and abs(never[1] - always[1]) < 15 * size
    if is_reversed:
        yield "epsilon-reversed", shown(0, never, best)
    elif is_ignored and len(always) == 1:
        yield "epsilon-ignored", shown(1, always, "every action about as often")
    elif is_ignored and is_settable:
        yield "epsilon-ignored", shown(0, never, best)
        return

    epsilon, greedy = (1, always) if is_reversed else (0, never)
    if (chosen := greedy.most_common(1)[0][0]) != 1:
        # Another row tells a mistake from an action that is always the same.
        other = values[0][::-1]
        again = count(epsilon, other).most_common(1)[0][0]
        code = "wrong-choice"
        if chosen == f"{values[0].max():g}":
            code = "value-for-action"
        elif (chosen, again) == (0, size - 1):
            code = "min-for-max"
        yield code, shown(0, greedy, best)
        return
    if is_reversed or is_ignored:
        return

    if len(never) > 1:
        yield "wrong-choice", shown(0, never, best)
    elif not set(range(size)) - {1} <= set(always) <= set(range(size)):
        yield "wrong-choice", shown(1, always, "every action about as often")
    elif not _explores(some := count(0.3, draws=DRAWS), 0.3, size):
        yield "wrong-choice", shown(0.3, some, f"{actions[1]!r} ({0.7 + 0.3 / size:.0%})")
    else:
        for lead in np.eye(size):
            for row in (lead, lead - 2, lead / 1000):
                if set(counts := count(0, row, 10)) != {column := int(lead.argmax())}:
                    yield "wrong-choice", shown(0, counts, f"{actions[column]!r} every time", row)
                    return
        if len(count(0, np.zeros(size))) == 1:
            yield "first-of-ties", ""


def _explores(counts: Counter[int | str], epsilon: float, size: int) -> bool:
    """Exploring may include the best action, or not. The margin is over five standard errors."""
    share = 1 - counts[1] / counts.total()
    return epsilon * (size - 1) / size - 0.08 < share < epsilon + 0.08
