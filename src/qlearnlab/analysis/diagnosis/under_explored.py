"""`under-explored`: the agent has not seen enough of its world."""

import math

import numpy as np

from qlearnlab.analysis.diagnosis.evidence import Evidence
from qlearnlab.analysis.diagnosis.finding import Finding, Remedy
from qlearnlab.analysis.diagnosis.remedies import learn_more
from qlearnlab.base.numerals import counted, number, percent

STRETCHES, SHORTEST_STRETCH = 10, 20


def untrained(evidence: Evidence) -> Finding | None:
    if not evidence.is_blank:
        return None
    message = "This run has not been trained: it has taken no step, so it has tried nothing."
    steps = {"steps": evidence.advised.steps}
    return Finding.of("under-explored", message, Remedy("Train it: {}.", steps))


def under_explored(evidence: Evidence) -> Finding | None:
    reason = _too_little_experience(evidence) if evidence.is_low else _stopped_early(evidence)
    if not reason:
        return None
    return Finding.of("under-explored", f"{evidence.performance} {reason}", learn_more(evidence))


def _too_little_experience(evidence: Evidence) -> str | None:
    """What shows that it has seen too little, if anything does."""
    if not evidence.run.steps:
        return "Its values came from elsewhere, and have not been trained here."
    if not evidence.run.has_table:
        short = f"It has trained for {counted(evidence.run.steps, 'step')}."
        return short if _plays_badly(evidence) else _still_rising(evidence)
    if evidence.exact:
        tries = tries_on_best_route(evidence)
        most = int(np.median(tries))
        how_often = f"at most {counted(most, 'time')}" if most else "not even once"
        moves = counted(len(tries), "move")
        return f"The best policy may make {moves}, and it has tried half of them {how_often}."
    if reason := _too_novel(evidence) or _still_rising(evidence):
        return reason
    if not _plays_badly(evidence):
        return None
    visited = evidence.run.q.visits[evidence.run.q.visits.any(axis=1)]
    return (
        f"It met {len(visited):,} states in {evidence.run.steps:,} steps, and typically tried each "
        f"action there {counted(int(np.median(visited)), 'time')}."
    )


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
    """A short run whose score was climbing, and not just because it explored less and less."""
    history, usual = evidence.history, evidence.advised.steps or 0
    if len(history) < 3 * SHORTEST_STRETCH or 4 * evidence.run.steps > usual:
        return None
    _, middle, late = (history[part] for part in np.array_split(np.arange(len(history)), 3))
    before, now = middle.scores.mean(), late.scores.mean()
    luck = math.sqrt((middle.scores.var() + late.scores.var()) / len(late))
    if now - before <= max(3 * luck, (now - evidence.random.mean_score) / 5):
        return None
    if middle.epsilons.mean() - late.epsilons.mean() > 0.05:
        return None
    return f"Its score was still rising when it stopped, from {number(before)} to {number(now)}."


def tries_on_best_route(evidence: Evidence) -> np.ndarray:
    exact = evidence.exact
    assert exact and exact.solution
    route = exact.best_route
    return evidence.run.q.visits[exact.shows[route], exact.solution.policy[route]]


def _plays_badly(evidence: Evidence) -> bool:
    """If the best score is unknown, play counts as bad only if it is no better than random."""
    if evidence.exact or evidence.world.hints:
        return evidence.is_low
    random, rewards = evidence.random, evidence.history.rewards
    # A hundred games say little in a noisy world, so the end of training must agree.
    lately = rewards[-max(1, len(rewards) // STRETCHES) :].mean()
    chance = random.mean_reward + random.std_reward / math.sqrt(random.episodes)
    return bool(max(evidence.greedy.mean_reward, lately) <= chance)
