"""Checking the update. A mistake is named only if its rule gives all the student's results."""

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from qlearnlab.homework.layouts import ROWS
from qlearnlab.homework.student import Student

Result = tuple[str, str]  # A code, and the example that shows it

# Each way to go wrong that `worked` knows. The part before a colon is its code.
MISTAKES = (
    *("min-for-max", "gamma-left-out", "alpha-gamma-swapped", "assigned-not-added"),
    *("old-value-not-subtracted", "future-after-end"),
    *("wrong-row:future", "wrong-row:subtracted", "wrong-row:old", "wrong-row:written"),
)


@dataclass(frozen=True)
class Case:
    values: np.ndarray  # [state, action], before the step
    action: int
    reward: float
    alpha: float
    gamma: float
    state: int = 0
    next_state: int = 1
    done: bool = False
    truncated: bool = False


def worked(case: Case, mistakes: Collection[str] = ()) -> tuple[np.ndarray, str]:
    """The table after Q-learning's update with these mistakes in it, and the sum written out."""

    def row(term: str, right: int) -> int:
        return case.state + case.next_state - right if f"wrong-row:{term}" in mistakes else right

    values, alpha, gamma = case.values.copy(), case.alpha, case.gamma
    if "alpha-gamma-swapped" in mistakes:
        alpha, gamma = gamma, alpha
    best = (min if "min-for-max" in mistakes else max)(values[row("future", case.next_state)])
    old = values[row("old", case.state), case.action]
    subtracted = values[row("subtracted", row("old", case.state)), case.action]
    new, text = case.reward, f"{case.reward:g}"
    if not case.done or "future-after-end" in mistakes:
        if "gamma-left-out" in mistakes:
            new, text = new + best, f"{text} + {_term(best)}"
        else:
            new, text = new + gamma * best, f"{text} + {gamma:g} * {_term(best)}"
    if "old-value-not-subtracted" not in mistakes:
        new, text = new - subtracted, f"{text} - {_term(subtracted)}"
    new, text = alpha * new, f"{alpha:g} * ({text})"
    if "assigned-not-added" not in mistakes:
        new, text = old + new, f"{old:g} + {text}"
    written = row("written", case.state)
    values[written, case.action] = new
    return values, f"{cell(case, written, case.action)} = {text} = {new:g}"


def agree(one: np.ndarray, other: np.ndarray) -> bool:
    """To the precision of a table of 32-bit floats, or one that is rounded."""
    return bool((abs(one - other) <= 1e-4 + 1e-5 * abs(other)).all())


def mistakes_that(explain: Callable[[Sequence[str]], bool]) -> Sequence[str] | None:
    """The fewest mistakes that explain a result: none if it is right, and None if none do."""
    sets = (each for size in range(4) for each in itertools.combinations(MISTAKES, size))
    return next(filter(explain, sets), None)


def first_case(actions: int) -> Case:
    """Its numbers are easy to follow, and every mistake gives a different result."""
    values = np.zeros((ROWS, actions))
    values[0, :2], values[1] = (2, 6), 4
    values[1, :2] = 3, 10
    return Case(values, action=0, reward=1.0, alpha=0.5, gamma=0.9)


def try_update(student: Student, case: Case) -> np.ndarray:
    """The table after the student's update."""
    student.prepare(case.values, alpha=case.alpha, gamma=case.gamma)
    states, actions = student.layout.states, student.layout.actions
    step: dict[str, Any] = {
        **{"state": states[case.state], "action": actions[case.action], "reward": case.reward},
        **{"next_state": states[case.next_state], "done": case.done},
    }
    next_action = actions[case.values[case.next_state].argmin()]  # Q-learning does not use it.
    extras: dict[str, Any] = {"truncated": case.truncated, "next_action": next_action}
    returned = student.call("update", transition=tuple(step.values()), **step, **extras)
    values = student.values()
    # In Gymnasium's FrozenLake tutorial, the method returns the new value and the loop stores it.
    if student.classes and isinstance(returned, Real) and agree(values, case.values):
        values[case.state, case.action] = returned
    return values


def knows_the_end(student: Student) -> bool:
    return any(map(student.functions["update"].takes, ("done", "transition")))


def check_update(student: Student) -> Iterator[Result]:
    cases = list(_cases(student))
    results = [try_update(student, case) for case in cases]
    mistakes = mistakes_that(
        lambda some: all(
            agree(result, worked(case, some)[0]) for case, result in zip(cases, results)
        )
    )
    if mistakes is None:

        def differs(case: Case) -> bool:
            return not agree(try_update(student, case), worked(case)[0])

        case = _smallest(next(filter(differs, cases)), differs)
        yield "wrong-update", contrast(case, changes(case, try_update(student, case)))
    yield from named(mistakes or (), cases)
    if not knows_the_end(student):
        yield "no-done-argument", ""


def named(mistakes: Sequence[str], cases: Sequence[Case]) -> Iterator[Result]:
    """Each mistake, with the first case in which it matters."""
    for code, group in itertools.groupby(mistakes, lambda each: each.partition(":")[0]):
        others = set(mistakes) - set(group)
        shown = (c for c in cases if not agree(worked(c, mistakes)[0], worked(c, others)[0]))
        case = next(shown, cases[0])
        yield code, contrast(case, worked(case, mistakes)[1])


def contrast(case: Case, yours: str) -> str:
    rows = [f"Q(s) = {listed(case.values[case.state])}"]
    if case.next_state != case.state:
        rows.append(f"Q(s') = {listed(case.values[case.next_state])}")
    arrives = "stays in s" if case.next_state == case.state else "leads to s'"
    ends = ", and ends the episode" * case.done + ", and is cut short by a limit" * case.truncated
    return (
        f"With {', '.join(rows)}, alpha {case.alpha:g} and gamma {case.gamma:g},\n"
        f"action {case.action} in s earns {case.reward:g} and {arrives}{ends}.\n"
        f"Right: {worked(case)[1]}\nYours: {yours}"
    )


def changes(case: Case, after: np.ndarray) -> str:
    changed = np.argwhere(~np.isclose(after, case.values))
    said = [f"{cell(case, row, column)} = {after[row, column]:g}" for row, column in changed]
    return ", ".join(said[:4]) or "the table does not change"


def cell(case: Case, row: int, column: int) -> str:
    state = {case.next_state: "s'", case.state: "s"}.get(row, "another state")
    return f"Q({state}, {column})"


def listed(numbers: Sequence[float] | np.ndarray) -> str:
    return f"[{', '.join(f'{each:g}' for each in numbers)}]"


def _term(number: float) -> str:
    return f"({number:g})" if number < 0 else f"{number:g}"


def _cases(student: Student) -> Iterator[Case]:
    actions, rng = len(student.layout.actions), np.random.default_rng(0)
    first, fixed = first_case(actions), written_settings(student)
    ends = [{}, {"done": True}] if knows_the_end(student) else [{}]
    if student.functions["update"].takes("truncated"):
        ends.append({"truncated": True})
    cases = [first, replace(first, next_state=0)]
    for low, high in [(-9, 10), (-20, 0), (1, 20), (-1, 2), (-500, 500)] * 2:
        values = rng.integers(low, high, (ROWS, actions)).astype(float)
        alpha, gamma = rng.choice([0.1, 0.25, 0.7]), rng.choice([0.5, 0.8, 0.95])
        reward = float(rng.integers(low, high))
        cases.append(Case(values, int(rng.integers(actions)), reward, float(alpha), float(gamma)))
    cases += [replace(first, reward=0.0), replace(first, values=0 * first.values)]
    for case, end in itertools.product(cases, ends):
        yield replace(case, **end, **fixed)  # type: ignore[arg-type]


def written_settings(student: Student) -> dict[str, float]:
    """Alpha or gamma, where it is a number in the update itself. Two updates reveal them."""
    missing = [role for role in ("alpha", "gamma") if not student.has("update", role)]
    if not missing:
        return {}
    case = first_case(len(student.layout.actions))
    zeros, ones = 0 * case.values, 0 * case.values
    ones[case.next_state] = 1
    alpha = try_update(student, replace(case, values=zeros))[0, 0]
    alpha = alpha if 0 < alpha < 1 else 0.1
    gamma = try_update(student, replace(case, values=ones, reward=0.0))[0, 0] / alpha
    found = {"alpha": alpha, "gamma": gamma if 0 < gamma < 1 - 1e-6 else 0.9}
    return {role: found[role] for role in missing}


def _smallest(case: Case, differs: Callable[[Case], bool]) -> Case:
    """Simplify a case for as long as the results still differ."""
    while simpler := next(filter(differs, _simpler(case)), None):
        case = simpler
    return case


def _simpler(case: Case) -> Iterator[Case]:
    def below(number: float) -> list[float]:
        halved = [float(int(number / 2))] if abs(number) > 3 else []
        return [each for each in (0.0, 1.0, -1.0, *halved) if abs(each) < abs(number)]

    if case.done or case.truncated:
        yield replace(case, done=False, truncated=False)
    for index, value in np.ndenumerate(case.values):
        for smaller in below(value):
            values = case.values.copy()
            values[index] = smaller
            yield replace(case, values=values)
    for reward in below(case.reward):
        yield replace(case, reward=reward)
