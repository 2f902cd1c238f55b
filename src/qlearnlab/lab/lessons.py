"""Leading a visitor through a lesson, and marking what they do."""

from typing import Any

from qlearnlab.base.declared import Choice, Real, Whole
from qlearnlab.errors import InputError
from qlearnlab.lab.curriculum import LESSONS
from qlearnlab.lab.session import Session
from qlearnlab.lab.tasks import NotYet, Task


def go_to(session: Session, name: str | None, place: int) -> None:
    if name is not None:
        task = LESSONS[name].tasks[Whole(0, len(LESSONS[name].tasks) - 1).check("place", place)]
        if not (task.carries_on and _current_task(session) and session.lesson == (name, place - 1)):
            session.start(task.setup)
        session.trial.speed = task.speed or session.trial.speed
        if task.head_start:
            session.trial.run.advance_to(task.head_start)
        session.stop_comparing()
    session.lesson = None if name is None else (name, place)


def shown(session: Session) -> dict[str, Any]:
    """The list of lessons, and the current task. Tasks with a `done` test are marked here."""
    task = _current_task(session)
    if task and session.lesson and task.done and task.done(session):
        session.passed.setdefault(session.lesson, task.moral)
    listing = {
        name: {
            "name": name,
            "title": lesson.title,
            "blurb": lesson.blurb,
            "passed": [(name, place) in session.passed for place in range(len(lesson.tasks))],
        }
        for name, lesson in LESSONS.items()
    }
    page = None
    if task and session.lesson:
        page = listing[session.lesson[0]] | {
            "place": session.lesson[1],
            "moral": session.passed.get(session.lesson),
            "answers": task.answer and (task.choices or "number"),
            "panels": [shelf.split() for shelf in task.panels.split(" / ")],
            **{
                name: getattr(task, name) for name in ("heading", "text", "ask", "dials", "compare")
            },
        }
    return {"lessons": list(listing.values()), "task": page}


def mark(session: Session, given: Any) -> str | None:
    """A hint, or None if the answer is right."""
    task = _current_task(session)
    if not (task and session.lesson and task.answer):
        raise InputError("No question is waiting for an answer.")
    kind = Choice(task.choices) if task.choices else Real()
    given = kind.check("The answer", given)
    try:
        right = task.answer(session)
    except NotYet as reason:
        return str(reason)
    if given not in right if task.choices else abs(given - right) > task.tolerance * abs(right):
        return f"Not quite. {task.hint}"
    session.passed[session.lesson] = task.moral
    return None


def _current_task(session: Session) -> Task | None:
    """Starting another world, in another view, leaves the lesson."""
    if session.lesson:
        task = LESSONS[session.lesson[0]].tasks[session.lesson[1]]
        if session.trial.run.world.name == task.setup["world"]:
            return task
    session.lesson = None
    return None
