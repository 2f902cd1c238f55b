"""`under-explored`: the agent has not seen enough. `poor-play`: it has, and still plays badly."""

import math

import numpy as np

from qlearnlab.analysis.diagnosis.evidence import STRETCHES, Evidence
from qlearnlab.analysis.diagnosis.finding import Fault, Remedy
from qlearnlab.analysis.diagnosis.remedies import learn_more
from qlearnlab.base.numerals import counted, number, percent

SELDOM = 30  # Tries of one action in one state


def untrained(evidence: Evidence) -> Fault | None:
    if not evidence.is_blank:
        return None
    message = "This run has not been trained: it has taken no step, so it has tried nothing."
    steps = {"steps": evidence.advised.steps}
    return Fault("under-explored", message, [Remedy("Train it: {}.", steps)])


def under_explored(evidence: Evidence) -> Fault | None:
    reason = _too_little_experience(evidence) if evidence.is_low else _stopped_early(evidence)
    if not reason:
        return None
    return Fault("under-explored", f"{evidence.performance} {reason}", learn_more(evidence))


def poor_play(evidence: Evidence) -> Fault | None:
    """The last check, so that no run that is known to be bad goes without a finding."""
    if not (evidence.is_low and _plays_badly(evidence)):
        return None
    return Fault("poor-play", evidence.performance, learn_more(evidence))


def _too_little_experience(evidence: Evidence) -> str | None:
    """What shows that it has seen too little, if anything does."""
    if not evidence.run.steps:
        return "Its values came from elsewhere, and have not been trained here."
    if not evidence.run.has_table:
        short = f"It has trained for {counted(evidence.run.steps, 'step')}."
        return short if _plays_badly(evidence) else _still_rising(evidence)
    if evidence.exact:
        return _seldom_on_best_route(evidence)
    if reason := _too_novel(evidence) or _still_rising(evidence):
        return reason
    if not _plays_badly(evidence):
        return None
    tries = evidence.learned.tries()
    if (seldom := np.count_nonzero(tries < SELDOM)) < len(tries) / 10:
        return None
    return (
        f"The states that it met allow {counted(len(tries), 'move')}, and it tried {seldom:,} of "
        f"them fewer than {SELDOM} times."
    )


def _seldom_on_best_route(evidence: Evidence) -> str | None:
    tries = tries_on_best_route(evidence)
    moves, most = counted(len(tries), "move"), int(np.median(tries))
    if never := np.count_nonzero(tries == 0):
        return f"The best policy may make {moves}, and it has never tried {never:,} of them."
    if most >= SELDOM:
        return None
    how_often = f"at most {counted(most, 'time')}"
    return f"The best policy may make {moves}, and it has tried half of them {how_often}."


def _stopped_early(evidence: Evidence) -> str | None:
    """A very short run can look good, because even its best episode is poor."""
    if evidence.exact or evidence.world.hints or not evidence.can_play:
        return None
    history = evidence.history
    is_beaten = len(history) and history.rewards.max() > evidence.greedy.rewards.min()
    return _too_novel(evidence) if is_beaten else None


def _too_novel(evidence: Evidence) -> str | None:
    if (share := evidence.learned.novelty()) < 0.1:
        return None
    return f"{percent(share)} of its steps were moves that it tried only once or twice."


def _still_rising(evidence: Evidence) -> str | None:
    if not evidence.is_short or not evidence.rise:
        return None
    before, now = map(number, evidence.rise)
    return f"Its score was still rising when it stopped, from {before} to {now}."


def tries_on_best_route(evidence: Evidence) -> np.ndarray:
    exact = evidence.exact
    assert exact and exact.solution
    route = exact.best_route
    return evidence.run.q.visits[exact.shows[route], exact.solution.policy[route]]


def _plays_badly(evidence: Evidence) -> bool:
    """If the best score is unknown, play counts as bad only if it is no better than random."""
    if evidence.exact or evidence.world.hints or evidence.is_beaten:
        return evidence.is_low
    random, rewards = evidence.random, evidence.history.rewards
    # A hundred games say little in a noisy world, so the end of training must agree.
    lately = rewards[-max(1, len(rewards) // STRETCHES) :].mean()
    chance = random.mean_reward + random.std_reward / math.sqrt(random.episodes)
    return bool(max(evidence.greedy.mean_reward, lately) <= chance)
