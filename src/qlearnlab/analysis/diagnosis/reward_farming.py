"""`reward-farming`: the rewards ask for something other than the goal."""

import itertools
from collections.abc import Iterator

import numpy as np

from qlearnlab.analysis.diagnosis import goals
from qlearnlab.analysis.diagnosis.evidence import MOST_RETRIED_OUTCOMES, Evidence, cut_short
from qlearnlab.analysis.diagnosis.exact_answers import ExactAnswers
from qlearnlab.analysis.diagnosis.finding import Fault, Remedy, rounded
from qlearnlab.analysis.diagnosis.loops import lap_in_words, trapped
from qlearnlab.analysis.diagnosis.remedies import higher_gamma, learn_more
from qlearnlab.analysis.diagnosis.replaying import last_lap
from qlearnlab.analysis.diagnosis.retraining import changed_options
from qlearnlab.analysis.exact.solution import UnboundedError, solve
from qlearnlab.base.numerals import number
from qlearnlab.errors import InputError
from qlearnlab.worlds import sources
from qlearnlab.worlds.world import World

IN_GENERAL = Remedy("Give every step a small cost, and give the goal the highest reward.")


def reward_farming(evidence: Evidence) -> Fault | None:
    if evidence.exact:
        return _solved(evidence.exact)
    return _watched(evidence) if evidence.can_play and not evidence.world.hints else None


def goal_too_far(evidence: Evidence) -> Fault | None:
    exact = evidence.exact
    if not exact or not exact.goal.any() or exact.goal_chance >= goals.SMALL_CHANCE:
        return None
    if not higher_gamma(evidence):
        return None
    message = (
        f"At gamma {evidence.settings.gamma:.15g}, the goal is too far to matter: a policy that "
        "never reaches the goal is as good as any, and greedy play hardly ever does."
    )
    return Fault("reward-farming", message, learn_more(evidence))


def _solved(exact: ExactAnswers) -> Fault | None:
    solution, gamma = exact.solution, exact.settings.gamma
    if isinstance(exact.refusal, UnboundedError) and exact.refusal.pays and exact.goal.any():
        instead = "a loop earns rewards for ever, which is worth more than finishing"
    elif solution and goals.avoids_goal(solution, exact.goal):
        share, lap = trapped(exact, solution.policy)
        does = lap if share > 0.5 else "ends the episode in another way"
        instead = (
            f"it {does}. That is worth {number(solution.start_value)}, and finishing is worth less"
        )
    else:
        return None
    message = (
        f"At gamma {gamma:.15g}, the best policy for these rewards never reaches the goal: "
        f"{instead}. More training will not fix that."
    )
    remedies = (each for each in _candidates(exact) if _fixes(each, exact))
    return Fault("reward-farming", message, itertools.chain(remedies, [IN_GENERAL]))


def _candidates(exact: ExactAnswers) -> Iterator[Remedy]:
    world, gamma = exact.world, exact.settings.gamma
    rewards = world.options.get("rewards", {}) if world.portable else {}
    steps = {name: pay for name, pay in rewards.items() if name not in world.endings.values()}
    if paying := [name for name, pay in steps.items() if pay > 0]:
        cost = max((pay for pay in steps.values() if pay < 0), default=-0.01)
        options = {"rewards": dict.fromkeys(paying, cost)}
        yield Remedy("Give each step a cost, and reward only the goal: {}.", options=options)
    if "goal" in rewards:
        for times in (10, 100, 1000):
            options = {"rewards": {"goal": rounded(times * max(1, *map(abs, rewards.values())))}}
            yield Remedy("Raise the reward for the goal: {}.", options=options)
    for other in sorted((0.5, 0.8, 0.9, 0.99, 0.999), key=lambda other: abs(other - gamma)):
        weigh = "more" if other > gamma else "less"
        yield Remedy(f"Let later rewards count for {weigh}: {{}}.", {"gamma": other})


def _fixes(remedy: Remedy, exact: ExactAnswers) -> bool:
    """Whether the best policy would then head for the goal."""
    world: World = exact.world
    gamma = (remedy.settings or {}).get("gamma", exact.settings.gamma)
    if exact.world.transitions.probability.size > MOST_RETRIED_OUTCOMES:
        return remedy.options is not None
    try:
        if remedy.options:
            world = sources.rebuild(world.name, changed_options(world, remedy.options))
        solution = solve(world, gamma=gamma)
    except InputError:
        return False
    chance = goals.chance_under(solution.policy, solution.model, exact.start, exact.goal)
    return chance > goals.best_chance(exact.model, exact.start, exact.goal) / 2


def _watched(evidence: Evidence) -> Fault | None:
    """Look for a loop that is preferred to a larger final reward. Surviving is not farming."""
    greedy, gamma = evidence.greedy, evidence.settings.gamma
    finished = evidence.history[~cut_short(evidence.history)]
    if not len(finished) or greedy.mean_reward <= 0 or not cut_short(greedy.history).all():
        return None
    rate = (greedy.rewards / greedy.lengths).max()
    if (finished.rewards <= 1.01 * rate * finished.lengths).all():
        return None
    if not (lap := last_lap(evidence.last_steps)):
        return None
    best_step = max(step.reward for step in evidence.last_steps)
    # Any total above what the loop's best step could earn must come from a final reward.
    prize = (finished.rewards - best_step * (finished.lengths - 1)).max()
    pay = float(np.mean([step.reward for step in lap]))
    if prize <= 1.01 * best_step or pay <= (1 - gamma) * prize:
        return None
    message = (
        f"At gamma {gamma:.15g}, the best policy for these rewards never reaches the goal: greedy "
        f"play {lap_in_words(lap)}. That earns {number(pay)} a step for ever, which is worth more "
        f"than the {number(prize)} or so for finishing."
    )
    return Fault("reward-farming", message, [IN_GENERAL])
