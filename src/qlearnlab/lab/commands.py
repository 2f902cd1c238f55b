"""Everything that a page can ask the lab to do."""

import json
import time
from typing import Any

from qlearnlab.base.declared import Choice, Kind, Real, Whole
from qlearnlab.errors import InputError, unknown
from qlearnlab.lab import lessons
from qlearnlab.lab.comparison import Comparison
from qlearnlab.lab.desk import Desk
from qlearnlab.lab.files import for_home
from qlearnlab.lab.menus import COUNT, MAPPING, SWITCH, TEXT, Maybe, Menu
from qlearnlab.lab.outlines import outline
from qlearnlab.lab.setups import OPENING, SETTINGS, Setup, adjusted, split
from qlearnlab.lab.trace import action_towards
from qlearnlab.lab.trial import DIALS, FLAT_OUT, SPEEDS
from qlearnlab.views.recipe import recipe
from qlearnlab.worlds.table import HEADINGS

COMMANDS = command = Menu("command")
SEEKING_SECONDS = 0.08


@command(setup=MAPPING)
def arrive(desk: Desk, setup: Setup) -> None:
    """A page opens with the set-up in its link. After a reload, that is the one under way."""
    if desk.setup is None or (setup and _as_linked(setup) != _as_linked(desk.setup)):
        desk.start(OPENING | setup)


def _as_linked(setup: Setup) -> Any:
    """As it comes back from JavaScript, which has no tuples and only floats."""
    return json.loads(json.dumps(setup), parse_int=float)


@command(setup=MAPPING, train=SWITCH)
def start(desk: Desk, setup: Setup, train: bool) -> None:
    trial = desk.start(setup)
    if train:
        trial.play()


@command(changes=MAPPING)
def restart(desk: Desk, changes: Setup) -> None:
    old = desk.trial
    new = desk.start(adjusted(old.setup, changes))
    if not changes:
        new.speed = old.speed


@command()
def bring_back(desk: Desk) -> None:
    trial, desk.previous = desk.previous, None
    if trial is None:
        raise InputError("There is no earlier run to bring back.")
    desk.put(trial)


@command()
def play(desk: Desk) -> None:
    desk.trial.play()


@command()
def pause(desk: Desk) -> None:
    desk.trial.running = False


@command(steps=COUNT)
def speed(desk: Desk, steps: int) -> None:
    if steps not in SPEEDS:
        raise unknown("speed", steps, SPEEDS)
    desk.trial.speed = steps


@command(name=Choice(DIALS), value=Real())
def dial(desk: Desk, name: str, value: float) -> None:
    trial = desk.trial
    if trial.run.steps or trial.running:
        trial.turn_dial(name, value)
    else:  # Nothing is learned yet, so it is part of the set-up, and other defaults follow it.
        fresh = desk.start(adjusted(trial.setup, {name: value}))
        fresh.speed = trial.speed
        if trial.solution:
            fresh.solve()


@command(action=Maybe(COUNT), direction=Maybe(Choice(HEADINGS)))
def step(desk: Desk, action: int | None, direction: str | None) -> None:
    """One step: the agent's own, or the action in this column, or towards this direction."""
    trial, actions = desk.trial, desk.trial.run.world.actions
    trial.running = False
    if direction is not None:
        trial.step(action_towards(trial.run, direction))
    elif action is not None:
        trial.step(actions[Whole(0, len(actions) - 1).check("action", action)])
    else:
        trial.step()
    trial.random.playback.advance()


@command()
def seek(desk: Desk) -> None:
    """Step on until the agent scores or its episode ends."""
    trial, give_up = desk.trial, time.monotonic() + SEEKING_SECONDS
    trial.running = False
    while True:
        trial.step()
        before, after = trial.trace.before["board"], trial.trace.after["board"]
        scored = after["score"] > before["score"]
        if scored or after["ending"] or time.monotonic() > give_up:
            return


@command(value=Maybe(Real()))
def predict(desk: Desk, value: float | None) -> None:
    """Guess the last update's new value, or give up with None."""
    trace = desk.trial.trace
    if trace.step is None or trace.revealed:
        raise InputError("Take a step first, then predict its update.")
    trace.guess, trace.revealed = value, True


@command(episodes=Maybe(COUNT))
def recall(desk: Desk, episodes: int | None) -> None:
    desk.trial.recall(episodes)


@command(on=SWITCH)
def exact(desk: Desk, on: bool) -> None:
    desk.trial.solution = None
    if on:
        desk.trial.solve()


@command()
def code(desk: Desk) -> dict[str, str]:
    return recipe(for_home(desk.trial.frozen()()))._asdict()


@command()
def review(desk: Desk) -> None:
    desk.trial.running = False
    desk.review()


@command()
def try_suggestion(desk: Desk) -> None:
    findings = desk.trial.review["findings"] if desk.trial.review else []
    if not (findings and findings[0]["changes"]):
        raise InputError("There is no suggestion to try.")
    desk.start(adjusted(desk.trial.setup, findings[0]["changes"])).play()


@command(setup=MAPPING)
def preview(desk: Desk, setup: Setup) -> dict[str, Any]:
    """The world of a design in the making, or what is wrong with it."""
    try:
        return {"world": outline(desk.workshop.world(setup.get("world"), split(setup)[0]))}
    except InputError as problem:
        return {"problem": str(problem)[:400]}


@command(setup=MAPPING)
def design(desk: Desk, setup: Setup) -> None:
    trial = desk.start(setup)
    trial.speed, trial.is_design = FLAT_OUT, True
    trial.play()


@command(name=Choice(SETTINGS), values=TEXT, seeds=Whole(2, 1000))
def compare(desk: Desk, name: str, values: str, seeds: int) -> None:
    desk.comparison = Comparison(desk.workshop, desk.trial.setup, name, values, seeds)
    desk.jobs["comparison"] = desk.comparison.work()


@command()
def stop_comparing(desk: Desk) -> None:
    desk.stop_comparing()


@command(name=Maybe(Choice(lessons.LESSONS)), place=COUNT)
def lesson(desk: Desk, name: str | None, place: int) -> None:
    lessons.go_to(desk, name, place)


@command(answer=Kind())
def answer(desk: Desk, answer: Any) -> str | None:
    return lessons.mark(desk, answer)
