"""Everything that a page can ask to be shown."""

from typing import Any

from qlearnlab.base.declared import Real, Whole
from qlearnlab.lab import lessons, table_view
from qlearnlab.lab.dispatch import COUNT, SWITCH, Commands
from qlearnlab.lab.paced_game import board
from qlearnlab.lab.session import Session
from qlearnlab.lab.setups import applying
from qlearnlab.lab.trial import DIALS, WATCHABLE
from qlearnlab.views import words

PANELS = panel = Commands("panel")


def brief(session: Session) -> dict[str, Any] | None:
    """What goes with every answer."""
    if session.setup is None:
        return None
    trial, run, previous = (
        session.trial,
        session.trial.run,
        session.previous and session.previous.run,
    )
    return {
        "number": trial.number,
        "setup": trial.setup,
        "world": trial.outline,
        "settings": run.settings.as_dict(),
        "applying": applying(run.settings),
        "dials": {"alpha": run.alpha, "gamma": run.settings.gamma, "epsilon": run.epsilon},
        "has_table": run.has_table,
        "has_network": run.settings.algorithm.agent.has_network,
        "delays_updates": run.settings.algorithm.agent.delays_updates,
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
def boards(session: Session, pace: float) -> dict[str, Any]:
    trial, run = session.trial, session.trial.run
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
def curve(session: Session) -> dict[str, Any]:
    trial = session.trial
    marks: dict[int, dict[str, float]] = {}
    for episode, _, settings, *_ in trial.run.changes:
        if turned := {name: settings[name] for name in DIALS if name in settings}:
            marks[episode] = marks.get(episode, {}) | turned
    return trial.curve.points(trial.run.history) | {
        "baseline": trial.baseline,
        "marks": [{"episode": episode, "dials": dials} for episode, dials in marks.items()],
    }


@panel()
def findings(session: Session) -> dict[str, Any]:
    trial = session.trial
    return {"checking": "review" in session.jobs, "review": trial.review, "random": trial.baseline}


@panel(predicting=SWITCH)
def update(session: Session, predicting: bool) -> dict[str, Any]:
    trial = session.trial
    if not predicting:
        trial.trace.revealed = True  # An answer that was seen cannot be predicted.
    return trial.trace.shown(trial.run, predicting)


@panel(first=COUNT, count=Whole(1, 100), follow=SWITCH, visited=SWITCH)
def table(
    session: Session, first: int, count: int, follow: bool, visited: bool
) -> dict[str, Any] | None:
    run = session.trial.run
    if not run.has_table:
        return None
    q = session.trial.solution.q if session.trial.solution else run.q
    return table_view.window(run, q, None if follow else first, count, visited)


@panel()
def values(session: Session) -> dict[str, Any]:
    return table_view.on_board(session.trial.run, session.trial.solution)


@panel()
def scoreboard(session: Session) -> dict[str, Any]:
    return {"designs": session.designs, "waiting": session.trial.is_design}


@panel()
def comparison(session: Session) -> dict[str, Any] | None:
    working = "comparison" in session.jobs
    return session.comparison.shown() | {"working": working} if session.comparison else None


@panel()
def lesson(session: Session) -> dict[str, Any]:
    return lessons.shown(session)
