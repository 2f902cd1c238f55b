"""Everything that a page can ask the lab to do."""

import json
import time
from typing import Any

from qlearnlab.base.declared import Choice, Kind, Real, Whole
from qlearnlab.errors import InputError, unknown
from qlearnlab.lab import lessons
from qlearnlab.lab.comparison import Comparison
from qlearnlab.lab.dispatch import COUNT, MAPPING, SWITCH, TEXT, Commands, OrNone
from qlearnlab.lab.files import without_lab_limits
from qlearnlab.lab.outlines import outline
from qlearnlab.lab.session import Session
from qlearnlab.lab.setups import OPENING, SETTINGS, Setup, adjusted, split
from qlearnlab.lab.trace import action_towards
from qlearnlab.lab.trial import DIALS, FULL_SPEED, SPEEDS
from qlearnlab.views.recipe import recipe
from qlearnlab.worlds.table import HEADINGS

COMMANDS = command = Commands("command")
SEEKING_SECONDS = 0.08


@command(setup=MAPPING)
def arrive(session: Session, setup: Setup) -> None:
    """A page opens with the set-up in its link. After a reload, that is the one under way."""
    if session.setup is None or (setup and _as_linked(setup) != _as_linked(session.setup)):
        session.start(OPENING | setup)


def _as_linked(setup: Setup) -> Any:
    """As it comes back from JavaScript, which has no tuples and only floats."""
    return json.loads(json.dumps(setup), parse_int=float)


@command(setup=MAPPING, train=SWITCH)
def start(session: Session, setup: Setup, train: bool) -> None:
    trial = session.start(setup)
    if train:
        trial.play()


@command(changes=MAPPING)
def restart(session: Session, changes: Setup) -> None:
    old = session.trial
    new = session.start(adjusted(old.setup, changes))
    if not changes:
        new.speed = old.speed


@command()
def bring_back(session: Session) -> None:
    trial, session.previous = session.previous, None
    if trial is None:
        raise InputError("There is no earlier run to bring back.")
    session.put(trial)


@command()
def play(session: Session) -> None:
    session.trial.play()


@command()
def pause(session: Session) -> None:
    session.trial.running = False


@command(steps=COUNT)
def speed(session: Session, steps: int) -> None:
    if steps not in SPEEDS:
        raise unknown("speed", steps, SPEEDS)
    session.trial.speed = steps


@command(name=Choice(DIALS), value=Real())
def dial(session: Session, name: str, value: float) -> None:
    trial = session.trial
    if trial.run.steps or trial.running:
        trial.set_dial(name, value)
    else:  # Nothing is learned yet, so it is part of the set-up, and other defaults follow it.
        fresh = session.start(adjusted(trial.setup, {name: value}))
        fresh.speed = trial.speed
        if trial.solution:
            fresh.solve()


@command(action=OrNone(COUNT), direction=OrNone(Choice(HEADINGS)))
def step(session: Session, action: int | None, direction: str | None) -> None:
    """One step: the agent's own, or the action in this column, or towards this direction."""
    trial, actions = session.trial, session.trial.run.world.actions
    trial.running = False
    if direction is not None:
        trial.step(action_towards(trial.run, direction))
    elif action is not None:
        trial.step(actions[Whole(0, len(actions) - 1).check("action", action)])
    else:
        trial.step()
    trial.random.playback.advance()


@command()
def seek(session: Session) -> None:
    """Step on until the agent scores or its episode ends."""
    trial, give_up = session.trial, time.monotonic() + SEEKING_SECONDS
    trial.running = False
    while True:
        trial.step()
        before, after = trial.trace.before["board"], trial.trace.after["board"]
        scored = after["score"] > before["score"]
        if scored or after["ending"] or time.monotonic() > give_up:
            return


@command(value=OrNone(Real()))
def predict(session: Session, value: float | None) -> None:
    """Guess the last update's new value, or give up with None."""
    trace = session.trial.trace
    if trace.step is None or trace.revealed:
        raise InputError("Take a step first, then predict its update.")
    trace.guess, trace.revealed = value, True


@command(episodes=OrNone(COUNT))
def recall(session: Session, episodes: int | None) -> None:
    session.trial.recall(episodes)


@command(on=SWITCH)
def exact(session: Session, on: bool) -> None:
    session.trial.solution = None
    if on:
        session.trial.solve()


@command()
def code(session: Session) -> dict[str, str]:
    return recipe(without_lab_limits(session.trial.frozen()()))._asdict()


@command()
def review(session: Session) -> None:
    session.trial.running = False
    session.review()


@command()
def try_suggestion(session: Session) -> None:
    findings = session.trial.review["findings"] if session.trial.review else []
    if not (findings and findings[0]["changes"]):
        raise InputError("There is no suggestion to try.")
    session.start(adjusted(session.trial.setup, findings[0]["changes"])).play()


@command(setup=MAPPING)
def preview(session: Session, setup: Setup) -> dict[str, Any]:
    """The world of an unfinished design, or what is wrong with it."""
    try:
        return {"world": outline(session.factory.world(setup.get("world"), split(setup)[0]))}
    except InputError as problem:
        return {"problem": str(problem)[:400]}


@command(setup=MAPPING)
def design(session: Session, setup: Setup) -> None:
    trial = session.start(setup)
    trial.speed, trial.is_design = FULL_SPEED, True
    trial.play()


@command(name=Choice(SETTINGS), values=TEXT, seeds=Whole(2, 1000))
def compare(session: Session, name: str, values: str, seeds: int) -> None:
    session.comparison = Comparison(session.factory, session.trial.setup, name, values, seeds)
    session.jobs["comparison"] = session.comparison.work()


@command()
def stop_comparing(session: Session) -> None:
    session.stop_comparing()


@command(name=OrNone(Choice(lessons.LESSONS)), place=COUNT)
def lesson(session: Session, name: str | None, place: int) -> None:
    lessons.go_to(session, name, place)


@command(answer=Kind())
def answer(session: Session, answer: Any) -> str | None:
    return lessons.mark(session, answer)
