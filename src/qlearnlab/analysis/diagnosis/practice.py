"""`unstable` and `under-explored`: the world is sound, and the training was not."""

import math

import numpy as np

from qlearnlab.analysis.diagnosis.evidence import Evidence
from qlearnlab.analysis.diagnosis.finding import Finding, Remedy
from qlearnlab.analysis.diagnosis.remedies import learn_more
from qlearnlab.analysis.exact.solution import UnboundedError
from qlearnlab.base.numerals import counted, number, percent

STRETCHES, SHORTEST_STRETCH = 10, 20
LIVELY_ALPHA = 0.05  # Enough to blame, given exact answers or a collapse
SETTLING = 10  # Updates times alpha, after which a value has forgotten where it began


def untrained(case: Evidence) -> Finding | None:
    if not case.is_blank:
        return None
    message = "This run has not been trained: it has taken no step, so it has tried nothing."
    steps = {"steps": case.advised.steps}
    return Finding.of("under-explored", message, Remedy("Train it: {}.", steps))


def unstable(case: Evidence) -> Finding | None:
    if case.exact and isinstance(case.exact.refusal, UnboundedError):
        message = (
            "At gamma 1 the values can never settle: episodes here need not end, so the rewards "
            "add up without bound."
        )
        return Finding.of("unstable", message, Remedy("Discount them: {}.", {"gamma": 0.99}))
    if not case.run.steps or not (reason := _collapse(case) or _chasing_luck(case)):
        return None
    return Finding.of("unstable", reason, case.alpha.lowered(case.advised.alpha))


def under_explored(case: Evidence) -> Finding | None:
    if not (reason := _lack(case) if case.is_low else _barely_begun(case)):
        return None
    return Finding.of("under-explored", f"{case.standing} {reason}", learn_more(case))


def _collapse(case: Evidence) -> str | None:
    """It learned, and then lost most of it."""
    scores = case.history.scores
    if len(scores) < STRETCHES * SHORTEST_STRETCH:
        return None
    if not case.alpha.may_cause_forgetting(LIVELY_ALPHA):
        return None
    stretches = np.array_split(scores, STRETCHES)
    means = np.array([stretch.mean() for stretch in stretches])
    peak, last = int(means.argmax()), stretches[-1]
    halfway = (means[peak] + means[: peak + 1].min()) / 2
    luck = math.sqrt((stretches[peak].var() + last.var()) / len(last))
    if not (peak and means[-1] < halfway and means[peak] - means[-1] > 5 * luck):
        return None
    if case.can_play and not (case.is_low and case.greedy.mean_score < halfway):
        return None
    return (
        f"It learned, and then forgot: the score was {number(means[peak])} near episode "
        f"{(2 * peak + 1) * len(last) // 2:,}, and {number(means[-1])} at the end."
    )


def _chasing_luck(case: Evidence) -> str | None:
    """It has had plenty of practice, but each update wipes out what came before."""
    alpha = case.run.alpha
    if case.exact:
        if not case.alpha.stays_high(LIVELY_ALPHA) or case.exact.share_lost < 0.2:
            return None
    elif not (case.alpha.stays_high() and case.is_low):
        return None
    if not case.run.has_table:
        return f"{case.standing} At alpha {case.settings.alpha:g}, a network's updates overshoot."
    if not case.world.noisy:
        return None
    if case.exact:
        is_practised = np.median(_tries_on_best_route(case)) * alpha >= SETTLING
    else:
        is_practised = _novelty(case) < 0.02
    if not is_practised:
        return None
    return (
        f"{case.standing} It has had practice, but alpha is still {number(alpha)}, so each value "
        "reflects only its latest outcomes, and follows their luck."
    )


def _lack(case: Evidence) -> str | None:
    """What shows that it has seen too little, if anything does."""
    if not case.run.steps:
        return "Its values came from elsewhere, and have not been trained here."
    if not case.run.has_table:
        short = f"It has trained for {counted(case.run.steps, 'step')}."
        return short if _plays_badly(case) else _still_rising(case)
    if case.exact:
        tries = _tries_on_best_route(case)
        most = int(np.median(tries))
        how_often = f"at most {counted(most, 'time')}" if most else "not even once"
        moves = counted(len(tries), "move")
        return f"The best policy may make {moves}, and it has tried half of them {how_often}."
    if reason := _too_novel(case) or _still_rising(case):
        return reason
    if not _plays_badly(case):
        return None
    visited = case.run.q.visits[case.run.q.visits.any(axis=1)]
    return (
        f"It met {len(visited):,} states in {case.run.steps:,} steps, and typically tried each "
        f"action there {counted(int(np.median(visited)), 'time')}."
    )


def _barely_begun(case: Evidence) -> str | None:
    """Where the best score is unknown, a short run's best episode is too low a yardstick."""
    if case.exact or case.world.hints or not (case.run.has_table and case.can_play):
        return None
    is_beaten = len(case.history) and case.history.rewards.max() > case.greedy.rewards.min()
    return _too_novel(case) if is_beaten else None


def _too_novel(case: Evidence) -> str | None:
    if (novelty := _novelty(case)) < 0.1:
        return None
    return f"{percent(novelty)} of its steps were moves that it tried only once or twice."


def _still_rising(case: Evidence) -> str | None:
    """A short run whose score was climbing, and not just because it explored less and less."""
    history, usual = case.history, case.advised.steps or 0
    if len(history) < 3 * SHORTEST_STRETCH or 4 * case.run.steps > usual:
        return None
    _, middle, late = (history[part] for part in np.array_split(np.arange(len(history)), 3))
    before, now = middle.scores.mean(), late.scores.mean()
    luck = math.sqrt((middle.scores.var() + late.scores.var()) / len(late))
    if now - before <= max(3 * luck, (now - case.random.mean_score) / 5):
        return None
    if middle.epsilons.mean() - late.epsilons.mean() > 0.05:
        return None
    return f"Its score was still rising when it stopped, from {number(before)} to {number(now)}."


def _tries_on_best_route(case: Evidence) -> np.ndarray:
    exact = case.exact
    assert exact and exact.solution
    return case.run.q.visits[exact.shows[exact.best_route], exact.solution.policy[exact.best_route]]


def _novelty(case: Evidence) -> float:
    """The share of training spent on rare moves, and so how often play meets one."""
    visits = case.run.q.visits
    return float(visits.sum(where=visits <= 2) / case.run.steps)


def _plays_badly(case: Evidence) -> bool:
    """Where the best score is unknown, only doing no better than chance is surely bad."""
    if case.exact or case.world.hints:
        return case.is_low
    random, rewards = case.random, case.history.rewards
    # A hundred games say little in a noisy world, so the end of training must bear them out.
    lately = rewards[-max(1, len(rewards) // STRETCHES) :].mean()
    chance = random.mean_reward + random.std_reward / math.sqrt(random.episodes)
    return bool(max(case.greedy.mean_reward, lately) <= chance)
