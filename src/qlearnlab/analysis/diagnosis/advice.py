"""Choosing what to suggest. Where training is cheap, each remedy is tried on a new run first."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from qlearnlab.analysis.diagnosis import retraining
from qlearnlab.analysis.diagnosis.evidence import Evidence, clearly_better
from qlearnlab.analysis.diagnosis.finding import Remedy, rounded
from qlearnlab.base.numerals import counted, number
from qlearnlab.errors import InputError
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.settings import Settings, check_given
from qlearnlab.worlds import sources
from qlearnlab.worlds.world import World

ONE_TRIAL, ALL_TRIALS = 10_000_000, 40_000_000  # In steps on a small table: a few seconds in all
NEAR_ENOUGH = 0.1  # The `share_lost` of a run that is mended
NO_IDEA = "Check that the state shows all that matters, and that the rewards ask for what you want."


class Advice(NamedTuple):
    text: str
    settings: dict[str, Any]
    options: dict[str, Any]
    tried: bool


class Trial(NamedTuple):
    remedy: Remedy
    after: Evidence


class TooCostlyError(Exception):
    """A remedy cannot be tried within the limits."""


def advise(
    evidence: Evidence, remedies: Iterable[Remedy], is_healthy: Callable[[Evidence], bool]
) -> Advice:
    """The first remedy that mends the run; or the one that gains most; or one that is untried."""
    trials, gains, untried = Trials(evidence), list[Trial](), list[Remedy]()
    for remedy in remedies:
        try:
            trial = trials.run(remedy)
        except TooCostlyError:
            untried += [] if remedy.needs_proof else [remedy]
            continue
        if trial and _mends(trial.after, evidence, is_healthy):
            return _advice(evidence, trial.remedy, _gain(trial.after, evidence))
        if trial and _gains(trial.after, evidence):
            gains.append(trial)
    if gains:
        remedy, after = max(gains, key=lambda trial: _worth(trial.after))
        return _advice(evidence, remedy, f"{_gain(after, evidence)} That is only part of the way.")
    if untried:
        return _advice(evidence, untried[0])
    failed = f"It was trained again in {counted(len(trials.done), 'way')}, and none helped. "
    return _advice(evidence, Remedy(failed * bool(trials.done) + NO_IDEA))


class Trials:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.done = evidence, list[tuple[Settings, Any]]()
        self.steps_left = ALL_TRIALS if evidence.is_cheap else 0

    def run(self, remedy: Remedy) -> Trial | None:
        """None if it changes nothing, repeats an earlier trial, or cannot be used here."""
        before = self.evidence
        if not (remedy.settings or remedy.options) or self.steps_left <= 0:
            raise TooCostlyError
        try:
            world = self._world(remedy)
            settings = settings_for(world, check_given(self._given(remedy)))
            if (settings, remedy.options) in self.done:
                return None
            if settings == before.settings and not remedy.options and before.run.finished:
                return None
            return self._train(remedy, world, settings)
        except InputError:
            return None

    def _train(self, remedy: Remedy, world: World, settings: Settings) -> Trial:
        before, cost = self.evidence, retraining.cost_of_a_step(world, settings)
        most = int(rounded(min(ONE_TRIAL, self.steps_left) // cost))
        shorter = remedy
        if (settings.steps or 0) > most and not settings.patience:  # Fewer steps may be enough.
            if most <= before.run.steps and "steps" in (remedy.settings or {}):
                raise TooCostlyError
            shorter = remedy._replace(settings=(remedy.settings or {}) | {"steps": most})
        run = retraining.new_run(before.run, world, self._given(shorter))
        retraining.train_within(run, most)
        self.steps_left -= cost * run.steps
        after = before.of_trial(run)
        if not run.finished or (shorter is not remedy and not _gains(after, before)):
            raise TooCostlyError
        self.done.append((settings, remedy.options))
        self.steps_left -= int(after.greedy.lengths.sum())
        return Trial(shorter, after)

    def _given(self, remedy: Remedy) -> dict[str, Any]:
        return retraining.laid_over(self.evidence.asked, remedy.settings or {})

    def _world(self, remedy: Remedy) -> World:
        world = self.evidence.world
        if not remedy.options:
            return world
        if not world.portable:
            raise TooCostlyError
        return sources.rebuild(world.name, retraining.changed_options(world, remedy.options))


def _mends(after: Evidence, before: Evidence, is_healthy: Callable[[Evidence], bool]) -> bool:
    is_good = after.exact.share_lost <= NEAR_ENOUGH if after.exact else _gains(after, before)
    return is_good and is_healthy(after)


def _is_exactly_comparable(after: Evidence, before: Evidence) -> bool:
    """Whether both have an exact value for one problem, and it was that value that fell short."""
    old, new = before.exact, after.exact
    return bool(old and new and old.solution and old.solution is new.solution and old.gap)


def _worth(after: Evidence) -> float:
    """To rank trials that all gained something."""
    return -after.exact.share_lost if after.exact else after.greedy.mean_score


def _gains(after: Evidence, before: Evidence) -> bool:
    if before.exact and after.exact and _is_exactly_comparable(after, before):
        return after.exact.share_lost < before.exact.share_lost - NEAR_ENOUGH
    is_same_game = after.settings.max_steps == before.settings.max_steps
    return (is_same_game or not after.is_low) and clearly_better(after.greedy, before.greedy)


def _gain(after: Evidence, before: Evidence) -> str:
    if before.exact and after.exact and _is_exactly_comparable(after, before):
        old, new = before.exact.policy_value, after.exact.policy_value
        if math.isfinite(old) and math.isfinite(new):
            old_text, new_text = before.exact.in_words(old), before.exact.in_words(new)
            return f"In a trial, that took the policy's value from {old_text} to {new_text}."
    if not clearly_better(after.greedy, before.greedy):
        return "In a trial, that left nothing to find."
    old, new = before.greedy.mean_score, after.greedy.mean_score
    scores = f"from {number(old)} to {number(new)} {before.world.score_name} an episode"
    return f"In a trial, that took greedy play {scores}."


def _advice(evidence: Evidence, remedy: Remedy, gain: str = "") -> Advice:
    settings, sentences = dict(remedy.settings or {}), [remedy.sentence]
    if "{}" not in remedy.text and settings.get("steps"):
        sentences.append(f"Give steps={settings['steps']}.")
    kept = retraining.laid_over(evidence.asked, settings)
    if contradicted := [name for name in evidence.asked if name not in kept | settings]:
        sentences.append(f"Leave out {' and '.join(contradicted)}.")
    text = " ".join([*sentences, gain]).strip()
    return Advice(text, settings | dict.fromkeys(contradicted), remedy.options or {}, bool(gain))
