"""Testing a run on fresh games, in turns, and saying how it did."""

from collections.abc import Generator
from typing import Any

import qlearnlab as ql
from qlearnlab.analysis.diagnosis.finding import Finding
from qlearnlab.lab.time_slices import Job, turn
from qlearnlab.lab.trial import Trial
from qlearnlab.runs.evaluation import Playback
from qlearnlab.runs.history import History
from qlearnlab.runs.run import Run
from qlearnlab.views import words

GAMES = 100
HEADLINES = {
    "no-reward": "It never found a reward, so it had nothing to learn from.",
    "always-truncated": "Every game ran out of time.",
    "loop": "It gets stuck going round in circles.",
    "reward-farming": "With these rewards, it earns more by never finishing.",
    "hidden-state": "It cannot sense what it needs to know.",
    "under-explored": "There is a lot that it has hardly tried.",
    "unstable": "Its values keep changing, and never settle.",
    "too-slow": "It wanders for so long that time runs out.",
    "poor-play": "It plays much worse than it could.",
}


def played(playback: Playback) -> Generator[None, None, History]:
    """The games that `evaluate` plays."""
    while True:
        for steps in turn(playback.engine.world):
            playback.advance(steps, games=GAMES - len(playback.history))
            if len(playback.history) == GAMES:
                return playback.history
        yield


def find_baseline(trial: Trial, playback: Playback) -> Job:
    trial.baseline = float((yield from played(playback)).scores.mean())


def review(run: Run, games: History) -> dict[str, Any]:
    return {
        "score": float(games.scores.mean()),
        "length": float(games.lengths.mean()),
        "games": len(games),
        "endings": games.count_endings(),
        "usual_ending": next(iter(games.count_endings())),
        "findings": [_worded(finding, run) for finding in ql.diagnose(run)],
    }


def _worded(finding: Finding, run: Run) -> dict[str, Any]:
    changes = finding.options | finding.settings
    if "rewards" in changes:  # On top of those that were changed already
        changes["rewards"] = run.world.options["rewards"] | changes["rewards"]
    said = {name: getattr(finding, name) for name in ("code", "message", "suggestion")}
    headline = HEADLINES.get(finding.code, finding.message)
    return said | {"headline": headline, "changes": changes or None}


def scoreboard_entry(trial: Trial, run: Run, games: History) -> dict[str, Any]:
    world, tiles = run.world, run.playback().scene().tiles or ("",)
    if world.model:
        result = f"{words.number(games.lengths.mean())} steps a game"
    else:
        result = f"{words.counted(run.steps, 'step')} of training"
    changed = [f"{name} {value:g}" for name, value in _changed_numbers(trial).items()]
    return {
        "number": trial.number,
        "setup": trial.setup,
        "label": " + ".join(world.options.get("sensors", [world.name])),
        "detail": ", ".join([f"{len(tiles[0])}×{len(tiles)}", *changed, result]),
        "score": float(games.scores.mean()),
        "score_name": world.score_name,
        "is_snake": bool(world.sensor_help),
    }


def _changed_numbers(trial: Trial) -> dict[str, float]:
    options = trial.run.world.options
    rewards = trial.setup.get("rewards")
    changed = dict(rewards) if isinstance(rewards, dict) else {}
    changed |= {"slip": options["slip"]} if options.get("slip") else {}
    return {name: value for name, value in changed.items() if value is not None}
