"""`hidden-state`: situations that call for different actions share one state."""

import itertools
import math
from collections.abc import Hashable, Iterator

import numpy as np

from qlearnlab.analysis.diagnosis.evidence import Evidence
from qlearnlab.analysis.diagnosis.finding import Fault, Remedy, brief
from qlearnlab.analysis.diagnosis.remedies import finer_bins
from qlearnlab.analysis.diagnosis.replaying import next_transition
from qlearnlab.base.numerals import number
from qlearnlab.worlds.world import Hints, Transition

FEWEST_EPISODES = 30
PROBING_STEPS, MOST_CONFLICTS = 2000, 3
REPLAYS, AGREEING = 30, 8  # Chance gives two outcomes eight times each at most once in 65,536.
NOTICEABLE = 0.01  # The smallest `share_lost` that is reported

Cause = tuple[str, Remedy]


def hidden_state(evidence: Evidence) -> Fault | None:
    if evidence.world.model:
        return _left_out(evidence)
    if len(evidence.history) < FEWEST_EPISODES or not evidence.is_low:
        return None
    _, middle, late = (part.mean() for part in np.array_split(evidence.history.scores, 3))
    hints = evidence.world.hints
    aim = hints.low_score if hints else evidence.history.scores.max()
    if late - middle > (aim - middle) / 4:
        return None
    cause = (
        _blind_spot(evidence, hints)
        if hints
        else _coarse_bins(evidence) or _unseen_memory(evidence)
    )
    if not cause:
        return None
    stalled = f"The score has stalled at {number(late)} {evidence.world.score_name} an episode"
    return Fault("hidden-state", f"{stalled}, because {cause[0]}.", [cause[1]])


def _left_out(evidence: Evidence) -> Fault | None:
    """A model knows what its states leave out. That matters if the best action depends on it."""
    exact = evidence.exact if evidence.world.leaves_out else None
    if not exact or not exact.solution or exact.share_lost < NOTICEABLE:
        return None
    rows, always_best = (
        exact.best_route,
        np.ones((len(exact.shows), len(evidence.world.actions)), bool),
    )
    np.logical_and.at(always_best, exact.shows[rows], exact.solution.optimal[rows])
    if always_best.any(axis=1).all():
        return None
    names = " and ".join(f"`{name}`" for name in evidence.world.leaves_out)
    state = exact.world.states[int(always_best.any(axis=1).argmin())]
    message = (
        f"The agent cannot see all that matters: the state leaves out {names}. In state "
        f"{brief(state)}, the best action depends on it. {evidence.performance}"
    )
    remedy = Remedy(f"Add {names} to the state that reset() and step() return.")
    return Fault("hidden-state", message, [remedy])


def _random_play(evidence: Evidence, steps: int) -> list[Transition]:
    game = evidence.playback(random=True)
    return [next_transition(game) for _ in range(steps)]


def _blind_spot(evidence: Evidence, hints: Hints) -> Cause | None:
    if not (spot := hints.blind_spot(_random_play(evidence, PROBING_STEPS))):
        return None
    return (
        f"the state misses {spot.missed}. In random play, {spot.evidence}",
        Remedy("Give it sensors that see what matters: {}.", options={"sensors": spot.sensors}),
    )


def _coarse_bins(evidence: Evidence) -> Cause | None:
    if not (remedy := finer_bins(evidence)):
        return None
    cells, best = math.prod(evidence.world.options["bins"]), evidence.history.scores.max()
    blur = f"its bins make {cells:,} cells, too few to tell its situations apart"
    return f"{blur}. Its best episode scored {number(best)}", remedy


def _unseen_memory(evidence: Evidence) -> Cause | None:
    """Look for a state and action whose outcome depends on earlier moves, not on chance."""
    if "bins" in evidence.world.options or not evidence.run.has_table:
        return None
    # In a slow world, this takes a small part of the time that training did.
    steps = min(PROBING_STEPS, evidence.run.steps // 10)
    conflicts = _conflicts(_random_play(evidence, steps), evidence.history.lengths.max())
    for pasts in itertools.islice(conflicts, MOST_CONFLICTS):
        cost = AGREEING * sum(map(len, pasts))
        if cost <= 2 * steps and all(_always_follows(evidence, past) for past in pasts):
            one, other = (past[-1] for past in pasts)
            return (
                "the state leaves out something that the world knows. In state "
                f"{brief(one.scene.text)}, action {brief(one.action)} {_result(one)} after some "
                f"earlier moves, and {_result(other)} after others. That repeats every time",
                Remedy("Add what the world remembers, such as what was picked up, to the state."),
            )
    return None


def _conflicts(
    transitions: list[Transition], longest_game: int
) -> Iterator[tuple[list[Transition], list[Transition]]]:
    """Pairs of games, up to a step in which the same state and action turned out differently."""
    firsts: dict[Hashable, tuple[int, int]] = {}
    began = 0
    for at, step in enumerate(transitions):
        if at - began + 1 < longest_game:  # Or it may have ended only because time ran out.
            first_began, first = firsts.setdefault((step.scene, step.action), (began, at))
            if _outcome(transitions[first]) != _outcome(step):
                yield transitions[first_began : first + 1], transitions[began : at + 1]
        if step.ending:
            began = at + 1


def _outcome(step: Transition) -> Hashable:
    return step.after, step.reward, step.ending


def _result(step: Transition) -> str:
    does = "ends the episode" if step.ending else f"leads to {brief(step.after.text)}"
    return f"{does} for a reward of {step.reward:g}"


def _always_follows(evidence: Evidence, past: list[Transition]) -> bool:
    """Whether new games that repeat the earlier steps also repeat the last step's outcome."""
    agreeing = 0
    for seed in range(2, 2 + REPLAYS):
        game = evidence.playback(seed)
        for then in past:
            column = evidence.world.column_of(then.action)
            if game.ending or game.scene() != then.scene or not game.allows(column):
                break
            now = next_transition(game, column)
        else:
            if _outcome(now) != _outcome(past[-1]):
                return False
            if (agreeing := agreeing + 1) == AGREEING:
                return True
    return False
