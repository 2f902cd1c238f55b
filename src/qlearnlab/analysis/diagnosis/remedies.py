"""What to try when an agent has not learned enough: the first thing that stands in its way."""

import math

from qlearnlab.analysis.diagnosis import goals
from qlearnlab.analysis.diagnosis.evidence import Evidence, cut_short
from qlearnlab.analysis.diagnosis.finding import Remedy, rounded
from qlearnlab.worlds.python.bins import choose_bins
from qlearnlab.worlds.reach import fewest_steps

SHORT_SIGHTED = 0.5  # A gamma
COARSE = 8  # Times fewer cells than usual


def learn_more(case: Evidence) -> Remedy:
    return (
        _any_alpha(case)
        or _longer_episodes(case)
        or longer_sight(case)
        or _some_discount(case)
        or finer_bins(case)
        or _steadier_sarsa(case)
        or _optimism(case)
        or _some_exploring(case)
        or Remedy("Train for longer: {}.", _longer(case))
    )


def finer_bins(case: Evidence) -> Remedy | None:
    if not (bins := case.world.options.get("bins")) or not case.run.has_table:
        return None
    usual = choose_bins(None, len(bins))
    if math.prod(bins) * COARSE > math.prod(usual):
        return None
    return Remedy("Use more bins: {}.", options={"bins": usual[0]})


def _longer(case: Evidence) -> dict[str, int]:
    advised = case.advised.steps or 0
    times = 10 if case.world.model else 4
    return {"steps": int(rounded(max(advised, times * case.run.steps, 10_000)))}


def _any_alpha(case: Evidence) -> Remedy | None:
    if case.settings.alpha > 0:
        return None
    return Remedy(
        "Raise alpha, since at 0 nothing is ever learned: {}.",
        {"alpha": case.alpha.usual} | _longer(case),
    )


def _longer_episodes(case: Evidence) -> Remedy | None:
    limit, usual, exact = case.settings.max_steps, case.world.max_steps, case.exact
    if exact and exact.goal.any():
        needed = 1 + int(fewest_steps(exact.world.transitions)[exact.goal.max(axis=1) > 0].min())
        if limit < needed or (limit < min(usual, 3 * needed) and not exact.goal_chance):
            route = f"The shortest route takes {needed:,} steps. Allow more: {{}}."
            return Remedy(route, {"max_steps": max(usual, 4 * needed)})
    elif limit < usual and len(case.history) and cut_short(case.history).all():
        return Remedy("Allow longer episodes: {}.", {"max_steps": usual})
    return None


def longer_sight(case: Evidence) -> Remedy | None:
    gamma, exact = case.settings.gamma, case.exact
    if exact and exact.solution and exact.goal.any():  # Is the goal worth too little to show?
        possible = goals.best_chance(exact.model, exact.start, exact.goal)
        is_blind = exact.best_goal_chance < goals.HARDLY * possible
    else:
        is_blind = gamma <= SHORT_SIGHTED
    if is_blind and gamma < case.advised.gamma:
        return Remedy("Let later rewards count for more: {}.", {"gamma": case.advised.gamma})
    return None


def _some_discount(case: Evidence) -> Remedy | None:
    exact = case.exact
    if case.settings.gamma < 1 or not exact:
        return None
    if not ((exact.model.reward == 0) & ~exact.model.ends).any():
        return None
    text = "At gamma 1 dawdling costs nothing, so nothing marks the way on. Discount a little: {}."
    return Remedy(text, {"gamma": 0.99} | _longer(case))


def _steadier_sarsa(case: Evidence) -> Remedy | None:
    """SARSA's own exploring is a kind of luck, in any world."""
    if case.settings.algorithm != "sarsa" or not case.alpha.stays_high():
        return None
    remedy = case.alpha.lowered(case.advised.alpha)
    return remedy._replace(settings=(remedy.settings or {}) | _longer(case))


def _optimism(case: Evidence) -> Remedy | None:
    """Untried actions look best, so the agent seeks them out. It needs a discount to wear off."""
    settings, exact = case.settings, case.exact
    if not case.run.has_table or settings.gamma == 1 or not case.run.steps:
        return None
    if exact and exact.solution:
        if settings.initial_q >= exact.solution.start_value:
            return None
        value = float(f"{case.advised_with(gamma=settings.gamma).initial_q:.6g}")
    elif settings.initial_q <= 0 and len(case.history) and not case.history.rewards.any():
        value = 1.0
    else:
        return None
    text = "Start from high values, which draws it to what it has not tried, and give it time: {}."
    return Remedy(text, {"initial_q": value} | _longer(case))


def _some_exploring(case: Evidence) -> Remedy | None:
    settings = case.settings
    if settings.epsilon == 0 and case.world.noisy:
        return Remedy(
            "Let it try other actions, and give it time: {}.", {"epsilon": 0.1} | _longer(case)
        )
    return None
