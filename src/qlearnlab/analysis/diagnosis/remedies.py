"""What to try when an agent has not learned enough: a fix for the first cause that is found."""

import math

from qlearnlab.analysis.diagnosis import goals
from qlearnlab.analysis.diagnosis.evidence import Evidence, cut_short
from qlearnlab.analysis.diagnosis.finding import Remedy, rounded
from qlearnlab.worlds.python.bins import choose_bins
from qlearnlab.worlds.reach import fewest_steps

SHORT_SIGHTED = 0.5  # A gamma
COARSE = 8  # Times fewer cells than usual


def learn_more(evidence: Evidence) -> Remedy:
    return (
        _nonzero_alpha(evidence)
        or _longer_episodes(evidence)
        or higher_gamma(evidence)
        or _some_discount(evidence)
        or finer_bins(evidence)
        or _steadier_sarsa(evidence)
        or _optimism(evidence)
        or _some_exploring(evidence)
        or Remedy("Train for longer: {}.", _longer(evidence))
    )


def finer_bins(evidence: Evidence) -> Remedy | None:
    if not (bins := evidence.world.options.get("bins")) or not evidence.run.has_table:
        return None
    usual = choose_bins(None, len(bins))
    if math.prod(bins) * COARSE > math.prod(usual):
        return None
    return Remedy("Use more bins: {}.", options={"bins": usual[0]})


def _longer(evidence: Evidence) -> dict[str, int]:
    advised = evidence.advised.steps or 0
    times = 10 if evidence.world.model else 4
    return {"steps": int(rounded(max(advised, times * evidence.run.steps, 10_000)))}


def _nonzero_alpha(evidence: Evidence) -> Remedy | None:
    if evidence.settings.alpha > 0:
        return None
    return Remedy(
        "Raise alpha, since at 0 nothing is ever learned: {}.",
        {"alpha": evidence.learned.usual_alpha} | _longer(evidence),
    )


def _longer_episodes(evidence: Evidence) -> Remedy | None:
    limit, usual, exact = evidence.settings.max_steps, evidence.world.max_steps, evidence.exact
    if exact and exact.goal.any():
        needed = 1 + int(fewest_steps(exact.world.transitions)[exact.goal.max(axis=1) > 0].min())
        if limit < needed or (limit < min(usual, 3 * needed) and not exact.goal_chance):
            route = f"The shortest route takes {needed:,} steps. Allow more: {{}}."
            return Remedy(route, {"max_steps": max(usual, 4 * needed)})
    elif limit < usual and len(evidence.history) and cut_short(evidence.history).all():
        return Remedy("Allow longer episodes: {}.", {"max_steps": usual})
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
    return Remedy(text, {"gamma": 0.99} | _longer(evidence))


def _steadier_sarsa(evidence: Evidence) -> Remedy | None:
    """SARSA's exploration adds noise to its targets, even in a deterministic world."""
    if evidence.settings.algorithm != "sarsa" or not evidence.learned.alpha_stays_high():
        return None
    remedy = evidence.learned.lower_alpha(evidence.advised.alpha)
    return remedy._replace(settings=(remedy.settings or {}) | _longer(evidence))


def _optimism(evidence: Evidence) -> Remedy | None:
    """Optimistic initial values make untried actions look best. They need a gamma below 1."""
    settings, exact = evidence.settings, evidence.exact
    if "initial_q" not in settings.as_dict() or settings.gamma == 1 or not evidence.run.steps:
        return None
    if exact and exact.solution:
        if settings.initial_q >= exact.solution.start_value:
            return None
        value = float(f"{evidence.advised_with(gamma=settings.gamma).initial_q:.6g}")
    elif settings.initial_q <= 0 and len(evidence.history) and not evidence.history.rewards.any():
        value = 1.0
    else:
        return None
    text = "Start with high values, so that it tries new actions, and train for longer: {}."
    return Remedy(text, {"initial_q": value} | _longer(evidence))


def _some_exploring(evidence: Evidence) -> Remedy | None:
    settings = evidence.settings
    if settings.epsilon == 0 and evidence.world.noisy:
        return Remedy(
            "Let it explore, and train for longer: {}.", {"epsilon": 0.1} | _longer(evidence)
        )
    return None
