"""What to try when an agent has not learned enough. Fixes for a known cause come first."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from qlearnlab.analysis.diagnosis import goals
from qlearnlab.analysis.diagnosis.evidence import Evidence, cut_short
from qlearnlab.analysis.diagnosis.finding import Remedy, rounded
from qlearnlab.analysis.diagnosis.retraining import EXPLORING, LEARNING_RATE, TUNING
from qlearnlab.worlds.python.bins import choose_bins
from qlearnlab.worlds.reach import fewest_steps

SHORT_SIGHTED = 0.5  # A gamma
COARSE = 8  # Times fewer cells than usual


def learn_more(evidence: Evidence) -> Iterator[Remedy]:
    for find in (_nonzero_alpha, _longer_episodes, higher_gamma, _some_discount, finer_bins):
        if remedy := find(evidence):
            yield from with_enough_steps(evidence, remedy)
    yield from other_settings(evidence)


def with_enough_steps(evidence: Evidence, remedy: Remedy) -> Iterator[Remedy]:
    """After a short run, the remedy alone is suggested only if a trial shows that it is enough."""
    if evidence.is_short:
        yield remedy._replace(needs_proof=True)
    yield remedy._replace(settings=(remedy.settings or {}) | _enough_steps(evidence))


def other_settings(evidence: Evidence) -> Iterator[Remedy]:
    """Small changes first, for a trial to judge. Without one, the defaults are the safest bet."""
    is_tuned = bool(evidence.run.steps and evidence.asked.keys() & set(TUNING))
    if evidence.is_short:
        yield _train_longer(evidence)._replace(needs_proof=is_tuned)
    for names in (EXPLORING, LEARNING_RATE) * is_tuned:
        if dropped := _dropped(evidence, names):
            yield _leave_out(dropped)._replace(needs_proof=True)
    if is_tuned and not evidence.world.preset:
        yield _leave_out(_dropped(evidence, TUNING) | _enough_steps(evidence))
    if evidence.world.preset:  # A lesson's or a textbook's settings are not the best known.
        usual = {n: v for n, v in evidence.advised.as_dict().items() if n in (*TUNING, "steps")}
        yield Remedy("Use settings that suit this world: {}.", _dropped(evidence, TUNING) | usual)
    if not evidence.is_short:
        yield _train_longer(evidence)._replace(needs_proof=not evidence.rise)
    if evidence.run.has_table:
        yield evidence.learned.lower_alpha(evidence.advised)._replace(needs_proof=True)
        if evidence.settings.algorithm.is_built_in and evidence.settings.algorithm != "q-learning":
            plain = {"algorithm": "q-learning"} | _enough_steps(evidence)
            yield Remedy("Use Q-learning: {}.", _dropped(evidence, TUNING) | plain)


def finer_bins(evidence: Evidence) -> Remedy | None:
    if not (bins := evidence.world.options.get("bins")) or not evidence.run.has_table:
        return None
    usual = choose_bins(None, len(bins))
    if math.prod(bins) * COARSE > math.prod(usual):
        return None
    return Remedy("Use more bins: {}.", options={"bins": usual[0]})


def _dropped(evidence: Evidence, names: Sequence[str]) -> dict[str, Any]:
    return {name: None for name in names if name in evidence.asked}


def _leave_out(settings: dict[str, Any]) -> Remedy:
    *others, last = (name for name, value in settings.items() if value is None)
    names = f"{', '.join(others)} and {last}" if others else last
    return Remedy(f"Leave out {names}, to use the default{'s' * bool(others)}.", settings)


def _enough_steps(evidence: Evidence) -> dict[str, Any]:
    return {"steps": _more_steps(evidence)} if evidence.is_short else {}


def _train_longer(evidence: Evidence) -> Remedy:
    return Remedy("Train for longer: {}.", {"steps": _more_steps(evidence)})


def _more_steps(evidence: Evidence) -> int:
    return int(rounded(max(evidence.advised.steps or 0, 4 * evidence.run.steps, 10_000)))


def _nonzero_alpha(evidence: Evidence) -> Remedy | None:
    if evidence.settings.alpha > 0:
        return None
    text = "Raise alpha, since at 0 nothing is ever learned: {}."
    return Remedy(text, {"alpha": evidence.learned.usual_alpha})


def _longer_episodes(evidence: Evidence) -> Remedy | None:
    limit, usual, exact = evidence.settings.max_steps, evidence.world.max_steps, evidence.exact
    if exact and exact.goal.any():
        needed = 1 + int(fewest_steps(exact.world.transitions)[exact.goal.max(axis=1) > 0].min())
        if limit < needed or (limit < min(usual, 3 * needed) and not exact.goal_chance):
            route = f"The shortest route takes {needed:,} steps. Allow more: {{}}."
            return Remedy(route, {"max_steps": max(usual, 4 * needed)})
    if limit < usual and (cut := cut_short(evidence.history)).any():
        text = "Allow longer episodes: {}."
        return Remedy(text, {"max_steps": usual}, needs_proof=bool(cut.mean() < 0.5))
    return None


def higher_gamma(evidence: Evidence) -> Remedy | None:
    gamma, exact = evidence.settings.gamma, evidence.exact
    if exact and exact.solution and exact.goal.any():  # Does gamma hide the goal?
        possible = goals.best_chance(exact.model, exact.start, exact.goal)
        is_blind = exact.best_goal_chance < goals.SMALL_CHANCE * possible
    else:
        is_blind = gamma <= SHORT_SIGHTED
    if is_blind and gamma < evidence.advised.gamma:
        return Remedy("Let later rewards count for more: {}.", {"gamma": evidence.advised.gamma})
    return None


def _some_discount(evidence: Evidence) -> Remedy | None:
    exact = evidence.exact
    if evidence.settings.gamma < 1 or not exact:
        return None
    if not ((exact.model.reward == 0) & ~exact.model.ends).any():
        return None
    text = (
        "With gamma 1 and no cost per step, a slow route is worth as much as a fast one. "
        "Lower gamma a little: {}."
    )
    return Remedy(text, {"gamma": 0.99})
