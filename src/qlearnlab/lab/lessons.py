"""Leading a visitor through a lesson, and marking what they do."""

from typing import Any

from qlearnlab.base.declared import Choice, Real, Whole
from qlearnlab.errors import InputError
from qlearnlab.lab.curriculum import LESSONS
from qlearnlab.lab.desk import Desk
from qlearnlab.lab.tasks import NotYet, Task


def go_to(desk: Desk, name: str | None, place: int) -> None:
    if name is not None:
        task = LESSONS[name].tasks[Whole(0, len(LESSONS[name].tasks) - 1).check("place", place)]
        if not (task.carries_on and _task_at_hand(desk) and desk.lesson == (name, place - 1)):
            desk.start(task.setup)
        desk.trial.speed = task.speed or desk.trial.speed
        if task.head_start:
            desk.trial.run.advance_to(task.head_start)
        desk.stop_comparing()
    desk.lesson = None if name is None else (name, place)


def shown(desk: Desk) -> dict[str, Any]:
    """The list of lessons, and the task at hand. One that asks for a deed is marked here."""
    task = _task_at_hand(desk)
    if task and desk.lesson and task.done and task.done(desk):
        desk.passed.setdefault(desk.lesson, task.moral)
    listing = {
        name: {
            "name": name,
            "title": lesson.title,
            "blurb": lesson.blurb,
            "passed": [(name, place) in desk.passed for place in range(len(lesson.tasks))],
        }
        for name, lesson in LESSONS.items()
    }
    page = None
    if task and desk.lesson:
        page = listing[desk.lesson[0]] | {
            "place": desk.lesson[1],
            "moral": desk.passed.get(desk.lesson),
            "answers": task.answer and (task.choices or "number"),
            "panels": [shelf.split() for shelf in task.panels.split(" / ")],
            **{
                name: getattr(task, name) for name in ("heading", "text", "ask", "dials", "compare")
            },
        }
    return {"lessons": list(listing.values()), "task": page}


def mark(desk: Desk, given: Any) -> str | None:
    """A hint, or None if the answer is right."""
    task = _task_at_hand(desk)
    if not (task and desk.lesson and task.answer):
        raise InputError("No question is waiting for an answer.")
    kind = Choice(task.choices) if task.choices else Real()
    given = kind.check("The answer", given)
    try:
        right = task.answer(desk)
    except NotYet as reason:
        return str(reason)
    if given not in right if task.choices else abs(given - right) > task.slack * abs(right):
        return f"Not quite. {task.hint}"
    desk.passed[desk.lesson] = task.moral
    return None


def _task_at_hand(desk: Desk) -> Task | None:
    """Starting another world, in another view, leaves the lesson."""
    if desk.lesson:
        task = LESSONS[desk.lesson[0]].tasks[desk.lesson[1]]
        if desk.trial.run.world.name == task.setup["world"]:
            return task
    desk.lesson = None
    return None
