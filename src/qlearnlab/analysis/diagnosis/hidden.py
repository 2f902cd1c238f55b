"""`hidden-state`: situations that call for different actions share one state."""

import itertools
import math
from collections.abc import Hashable, Iterator

import numpy as np

from qlearnlab.analysis.diagnosis.evidence import Evidence
from qlearnlab.analysis.diagnosis.finding import Finding, Remedy, percent
from qlearnlab.analysis.diagnosis.remedies import finer_bins
from qlearnlab.analysis.diagnosis.watching import Moment, next_moment
from qlearnlab.base.numerals import number
from qlearnlab.worlds.snake.world import SnakeWorld

FEWEST_EPISODES = 30
PROBING_STEPS, MOST_CONFLICTS = 2000, 3
CONFUSED = 0.2  # With the right sensors, the share is 0.
REPLAYS, AGREEING = 30, 8  # Chance gives two outcomes eight times each at most once in 65,536.
NOTICEABLE = 0.01  # As a share of all that is at stake

Cause = tuple[str, Remedy]


def hidden_state(case: Evidence) -> Finding | None:
    if case.world.mode == "table":
        return _left_out(case)
    if len(case.history) < FEWEST_EPISODES or not case.is_low:
        return None
    _, middle, late = (part.mean() for part in np.array_split(case.history.scores, 3))
    is_snake = isinstance(case.world, SnakeWorld)
    aim = case.low_food if is_snake else case.history.scores.max()
    if late - middle > (aim - middle) / 4:
        return None
    if not (cause := _blind_snake(case) if is_snake else _coarse_bins(case) or _forgetful(case)):
        return None
    stalled = f"The score has stalled at {number(late)} {case.world.score_name} an episode"
    return Finding.of("hidden-state", f"{stalled}, because {cause[0]}.", cause[1])


def _left_out(case: Evidence) -> Finding | None:
    """A table knows what its states leave out. That matters if no one action is always best."""
    exact = case.exact if case.world.leaves_out else None
    if not exact or not exact.solution or exact.share_lost < NOTICEABLE:
        return None
    rows, always_best = exact.best_route, np.ones((len(exact.shows), len(case.world.actions)), bool)
    np.logical_and.at(always_best, exact.shows[rows], exact.solution.optimal[rows])
    if always_best.any(axis=1).all():
        return None
    names = " and ".join(f"`{name}`" for name in case.world.leaves_out)
    state = exact.world.states[int(always_best.any(axis=1).argmin())]
    message = (
        f"The agent cannot see all that matters: the state leaves out {names}. In state {state}, "
        f"the best action depends on it. {case.standing}"
    )
    remedy = Remedy(f"Add {names} to the state that reset() and step() return.")
    return Finding.of("hidden-state", message, remedy)


def _random_play(case: Evidence, steps: int) -> list[Moment]:
    game = case.playback(random=True)
    return [next_moment(game) for _ in range(steps)]


def _blind_snake(case: Evidence) -> Cause | None:
    """The board settles whether a move kills, and whether it nears the food. Does the state?"""
    moments, options = _random_play(case, PROBING_STEPS), case.world.options
    deaths = [moment for moment in moments if moment.ending in ("wall", "body")]
    safe = [moment for moment in moments if not moment.ending]
    nearing = [moment for moment in safe if _nears_food(moment)]
    missed = {}
    if (share := _confused(deaths, safe)) >= CONFUSED:
        missed["danger"] = f"{percent(share)} of deaths came from a state and action that were safe"
    share = _confused(nearing, [moment for moment in safe if not _nears_food(moment)])
    if share >= CONFUSED and not (options["wrap"] and "food" in options["sensors"]):
        missed["where the food is"] = (
            f"{percent(share)} of moves towards the food came from a state and action that led away"
        )
    if not missed:
        return None
    evidence = ", and ".join(f"{each} at other times" for each in missed.values())
    sensors = ["danger", "food", *["heading"] * ("straight" not in case.world.actions)]
    return (
        f"the state misses {' and '.join(missed)}. In random play, {evidence}",
        Remedy("Give it sensors that see what matters: {}.", options={"sensors": sensors}),
    )


def _nears_food(moment: Moment) -> bool:
    before, after, food = moment.scene.agent, moment.after.agent, moment.scene.food
    return bool(before and after and food and math.dist(after, food) < math.dist(before, food))


def _confused(these: list[Moment], others: list[Moment]) -> float:
    """The share of these whose state and action are also among the others'."""
    moves = {(moment.scene.text, moment.action) for moment in others}
    return sum((each.scene.text, each.action) in moves for each in these) / max(1, len(these))


def _coarse_bins(case: Evidence) -> Cause | None:
    if not (remedy := finer_bins(case)):
        return None
    cells, best = math.prod(case.world.options["bins"]), case.history.scores.max()
    blur = f"its bins make {cells:,} cells, too few to tell its situations apart"
    return f"{blur}. Its luckiest episode scored {number(best)}", remedy


def _forgetful(case: Evidence) -> Cause | None:
    """Look for one state and action with two outcomes, each sure to follow its own past."""
    if "bins" in case.world.options or not case.has_table:
        return None
    # In a slow world, this takes a small part of the time that training did.
    steps = min(PROBING_STEPS, case.run.steps // 10)
    for pasts in itertools.islice(_conflicts(_random_play(case, steps)), MOST_CONFLICTS):
        cost = AGREEING * sum(map(len, pasts))
        if cost <= 2 * steps and all(_always_follows(case, past) for past in pasts):
            one, other = (past[-1] for past in pasts)
            return (
                f"the state leaves out something that the world knows. In state {one.scene.text}, "
                f"action {one.action} leads to {one.after.text} for a reward of {one.reward:g} "
                f"after some earlier moves, and to {other.after.text} for {other.reward:g} after "
                "others. That is not chance: it repeats every time",
                Remedy("Add what the world remembers, such as what was picked up, to the state."),
            )
    return None


def _conflicts(moments: list[Moment]) -> Iterator[tuple[list[Moment], list[Moment]]]:
    """Pairs of games, up to a step in which the same state and action turned out differently."""
    firsts: dict[Hashable, tuple[int, int]] = {}
    began = 0
    for at, moment in enumerate(moments):
        first_began, first = firsts.setdefault((moment.scene, moment.action), (began, at))
        if _outcome(moments[first]) != _outcome(moment):
            yield moments[first_began : first + 1], moments[began : at + 1]
        if moment.ending:
            began = at + 1


def _outcome(moment: Moment) -> Hashable:
    return moment.after, moment.reward


def _always_follows(case: Evidence, past: list[Moment]) -> bool:
    """Whether new games that go the same way up to the last step also take that step alike."""
    agreeing = 0
    for seed in range(2, 2 + REPLAYS):
        game = case.playback(seed)
        for then in past:
            column = case.world.column_of(then.action)
            if game.ending or game.scene() != then.scene or not game.allows(column):
                break
            now = next_moment(game, column)
        else:
            if _outcome(now) != _outcome(past[-1]):
                return False
            if (agreeing := agreeing + 1) == AGREEING:
                return True
    return False
