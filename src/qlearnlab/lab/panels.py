"""Everything that a page can ask to be shown."""

from typing import Any

from qlearnlab.base.declared import Real, Whole
from qlearnlab.lab import lessons, sheet
from qlearnlab.lab.desk import Desk
from qlearnlab.lab.menus import COUNT, SWITCH, Menu
from qlearnlab.lab.replay import board
from qlearnlab.lab.setups import applying
from qlearnlab.lab.trial import DIALS, WATCHABLE
from qlearnlab.views import words

PANELS = panel = Menu("panel")


def brief(desk: Desk) -> dict[str, Any] | None:
    """What goes with every answer."""
    if desk.setup is None:
        return None
    trial, run, previous = desk.trial, desk.trial.run, desk.previous and desk.previous.run
    return {
        "number": trial.number,
        "setup": trial.setup,
        "world": trial.outline,
        "settings": run.settings.as_dict(),
        "applying": applying(run.settings),
        "dials": {"alpha": run.alpha, "gamma": run.settings.gamma, "epsilon": run.epsilon},
        "has_table": run.has_table,
        "episodes": run.episodes,
        "steps": run.steps,
        "share_done": run.share_done,
        "finished": run.finished,
        "running": trial.running,
        "watchable": 0 < trial.speed <= WATCHABLE,
        "exact": trial.solution is not None,
        "speed": trial.speed,
        "previous": previous and f"{previous.world.name}, {words.counted(previous.steps, 'step')}",
    }


@panel(pace=Real(0, 1000))
def boards(desk: Desk, pace: float) -> dict[str, Any]:
    trial, run = desk.trial, desk.trial.run
    trial.pass_time(pace)
    step = trial.trace.step
    return {
        "learner": board(run.scene(), run.engine) if trial.live else trial.learner.board(),
        "random": trial.random.board(),
        "live": trial.live,
        "exploring": trial.live and step is not None and step.explored,
        "moving": pace > 0 and not trial.live,
        "earlier": list(trial.earlier),
        "recalled": trial.recalled,
    }


@panel()
def curve(desk: Desk) -> dict[str, Any]:
    trial = desk.trial
    marks: dict[int, dict[str, float]] = {}
    for episode, _, settings, *_ in trial.run.changes:
        if turned := {name: settings[name] for name in DIALS if name in settings}:
            marks[episode] = marks.get(episode, {}) | turned
    return trial.curve.points(trial.run.history) | {
        "baseline": trial.baseline,
        "marks": [{"episode": episode, "dials": dials} for episode, dials in marks.items()],
    }


@panel()
def findings(desk: Desk) -> dict[str, Any]:
    trial = desk.trial
    return {"checking": "review" in desk.jobs, "review": trial.review, "random": trial.baseline}


@panel(predicting=SWITCH)
def update(desk: Desk, predicting: bool) -> dict[str, Any]:
    trial = desk.trial
    if not predicting:
        trial.trace.revealed = True  # An answer that was seen cannot be predicted.
    return trial.trace.shown(trial.run, predicting)


@panel(first=COUNT, count=Whole(1, 100), follow=SWITCH, visited=SWITCH)
def table(desk: Desk, first: int, count: int, follow: bool, visited: bool) -> dict[str, Any] | None:
    run = desk.trial.run
    if not run.has_table:
        return None
    q = desk.trial.solution.q if desk.trial.solution else run.q
    return sheet.window(run, q, None if follow else first, count, visited)


@panel()
def values(desk: Desk) -> dict[str, Any]:
    return sheet.on_board(desk.trial.run, desk.trial.solution)


@panel()
def scoreboard(desk: Desk) -> dict[str, Any]:
    return {"designs": desk.designs, "waiting": desk.trial.is_design}


@panel()
def comparison(desk: Desk) -> dict[str, Any] | None:
    working = "comparison" in desk.jobs
    return desk.comparison.shown() | {"working": working} if desk.comparison else None


@panel()
def lesson(desk: Desk) -> dict[str, Any]:
    return lessons.shown(desk)
