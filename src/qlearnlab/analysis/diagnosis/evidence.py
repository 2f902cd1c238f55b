"""What is known about a run. Each fact is worked out when a check first asks for it."""

import contextlib
import math
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.analysis.diagnosis import retraining
from qlearnlab.analysis.diagnosis.exact_answers import ExactAnswers, can_compare
from qlearnlab.analysis.diagnosis.learned import EVIDENCE_OF
from qlearnlab.analysis.diagnosis.replaying import watch_ending
from qlearnlab.base.numerals import number
from qlearnlab.errors import InputError
from qlearnlab.runs.defaults import best_known
from qlearnlab.runs.evaluation import (
    USUAL_SEED,
    Evaluation,
    OutOfStepsError,
    Playback,
    quick_evaluation,
)
from qlearnlab.runs.history import History
from qlearnlab.runs.loop import ENDLESS
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import Settings, overlay
from qlearnlab.worlds.world import Transition

FAR_OFF = 1 / 3
STRETCHES, SHORTEST_STRETCH = 10, 20  # Training is judged in parts, each of at least this many
MOST_RETRIED_OUTCOMES = 200_000  # In larger worlds, nothing is tried before it is suggested.
RIVAL_STEPS, STEPPED_RIVAL_STEPS = 3_000_000, 100_000


class Evidence:
    """All that it plays and trains in a stepped world takes at most `spare_steps` in total."""

    def __init__(
        self, run: Run, evaluation: Evaluation | None = None, spare_steps: int = ENDLESS
    ) -> None:
        self.run, self.world, self.settings = run, run.world, run.settings
        self.history, self._evaluation = run.history, evaluation
        self.learned = EVIDENCE_OF[run.store.kind](run)
        self._spare_steps, self._steps_before = spare_steps, run.world.steps_taken
        self.asked = retraining.asked_for(run)

    def of_trial(self, run: Run) -> "Evidence":
        """The evidence on a run that tries a remedy for this one. It reuses what still holds."""
        after = Evidence(run)
        is_same_problem = run.world is self.world and run.settings.gamma == self.settings.gamma
        is_same_game = is_same_problem and run.settings.max_steps == self.settings.max_steps
        after.rival = self.rival if is_same_game else None
        if self.exact and is_same_problem:
            after.exact = ExactAnswers(run, self.exact.solution)
        return after

    @cached_property
    def is_repeatable(self) -> bool:
        """Whether it is a table that one of our algorithms filled, so that we can do so again."""
        run = self.run
        is_ours = run.has_table and self.settings.algorithm.is_built_in
        return bool(is_ours and run.steps and not run.imported_from and self.can_play)

    @cached_property
    def is_cheap(self) -> bool:
        """Whether training it again takes a second or so."""
        world = self.world
        if world.model:
            is_quick = world.model.transitions.probability.size <= MOST_RETRIED_OUTCOMES
        else:  # Snake may call the user's own functions, in Python.
            is_quick = world.mode == "compiled" and (world.portable or not world.hints)
        return is_quick and self.is_repeatable

    @cached_property
    def rival(self) -> Evaluation | None:
        """Where no best score is known: the games of a new run with default settings.

        In a stepped world it takes, with its games, no more steps than this run did.
        """
        if self.exact or self.world.model or self.world.hints or not self.is_repeatable:
            return None
        is_tuned = self.asked.keys() & set(retraining.TUNING)
        if not (is_tuned or (self.is_cheap and self.is_short)) or self.baseline is None:
            return None
        spare = ENDLESS if self.is_cheap else min(self.run.steps, self.steps_left)
        steps = min(RIVAL_STEPS if self.is_cheap else STEPPED_RIVAL_STEPS, spare * 2 // 3)
        steps = min(steps, self.advised.steps or steps)
        kept = {name: getattr(self.settings, name) for name in ("gamma", "max_steps", "seed")}
        given = kept | self.rival_method | {"steps": steps}
        with contextlib.suppress(OutOfStepsError, InputError):
            run = retraining.new_run(self.run, self.world, given)
            retraining.train_within(run, steps)
            return quick_evaluation(run.learner, spare - steps)
        return None

    @property
    def rival_method(self) -> dict[str, Any]:
        """Dyna-Q gets the most from a few steps, but its model needs exact states."""
        if self.is_cheap or "bins" in self.world.options:
            return {"algorithm": "q-learning"}
        return {"algorithm": "dyna-q", "planning_steps": 50}

    @cached_property
    def can_play(self) -> bool:
        """Whether there is a greedy game to look at."""
        with contextlib.suppress(OutOfStepsError):
            if self.world.can_play and not self._evaluation:
                self._evaluation = quick_evaluation(self.run.learner, self._spare_steps // 3)
        return self._evaluation is not None

    @property
    def greedy(self) -> Evaluation:
        if not self.can_play or self._evaluation is None:
            raise OutOfStepsError
        return self._evaluation

    @cached_property
    def baseline(self) -> Evaluation | None:
        """A random agent's games, unless the steps ran out."""
        with contextlib.suppress(OutOfStepsError):
            if self.steps_left >= self._spare_steps // 3:
                return self.greedy.random
        return None

    @property
    def random(self) -> Evaluation:
        if self.baseline is None:
            raise OutOfStepsError
        return self.baseline

    @property
    def steps_left(self) -> int:
        return self._spare_steps - (self.world.steps_taken - self._steps_before)

    def playback(self, seed: int = USUAL_SEED, random: bool = False) -> Playback:
        """Finish with one before taking the next, since each may use all the steps left."""
        return Playback(self.run.learner, seed, random, self.steps_left)

    @cached_property
    def exact(self) -> ExactAnswers | None:
        """The run compared with the exact solution, if that is quick to compute."""
        return ExactAnswers(self.run) if can_compare(self.run) else None

    @cached_property
    def advised(self) -> Settings:
        """What learns well in a world like this one."""
        given: dict[str, Any] = {"algorithm": self.settings.algorithm}
        if self.settings.tilings is not None:
            given["tilings"] = self.settings.tilings
        return overlay({"max_steps": self.world.max_steps, **best_known(self.world, given)}, given)

    @cached_property
    def is_short(self) -> bool:
        """Whether it was stopped well before the usual budget."""
        return not self.run.engine.settled and 2 * self.run.steps <= (self.advised.steps or 0)

    @cached_property
    def rise(self) -> tuple[float, float] | None:
        """The score in the middle and the last third, if it rose, and not by exploring less."""
        history = self.history
        if len(history) < 3 * SHORTEST_STRETCH or not self.can_play or self.baseline is None:
            return None
        _, middle, late = (history[part] for part in np.array_split(np.arange(len(history)), 3))
        before, now = middle.scores.mean(), late.scores.mean()
        luck = math.sqrt((middle.scores.var() + late.scores.var()) / len(late))
        if now - before <= max(3 * luck, (now - self.random.mean_score) / 5):
            return None
        return None if middle.epsilons.mean() - late.epsilons.mean() > 0.05 else (before, now)

    @cached_property
    def is_beaten(self) -> bool:
        """Whether the rival gets much further from random play, or earns as much far sooner."""
        if not (rival := self.rival) or clearly_better(self.greedy, rival):
            return False
        if not clearly_better(rival, self.greedy):
            return is_much_sooner(rival, self.greedy, self.settings.gamma)
        lead = abs(rival.mean_score - self.random.mean_score)
        return rival.mean_score - self.greedy.mean_score > FAR_OFF / 2 * lead

    @cached_property
    def is_blank(self) -> bool:
        """Whether it was never trained, and its values were neither imported nor set by hand."""
        return not self.run.steps and not self.learned.has_changed()

    @cached_property
    def last_steps(self) -> list[Transition]:
        """The end of the first greedy game that was cut short, if there is one."""
        games = np.flatnonzero(cut_short(self.greedy.history))
        if not len(games):
            return []
        return watch_ending(self.playback(self.greedy.seed), self.greedy, int(games[0]))

    @cached_property
    def should_end(self) -> bool:
        """Whether episodes are meant to end: every step gives the same reward, of 0 or less.

        In CartPole, and in tasks without an end, a long episode is a success instead."""
        history = self.history
        if len(history) and np.ptp(history.rewards) == 0:
            return bool(history.rewards[0] <= 0)
        if not self.can_play or self.greedy.best_reward > 0:
            return False
        paid = {step.reward for step in self.last_steps}
        if len(paid) != 1 or (paid == {0} and len(history)):
            return False
        return bool(np.allclose(self.greedy.rewards, paid.pop() * self.greedy.lengths))

    @cached_property
    def is_low(self) -> bool:
        """Whether greedy play is far from what is possible, as far as can be told."""
        if not self.can_play:
            return False
        if self.exact:
            return self.exact.share_lost > FAR_OFF
        if hints := self.world.hints:
            return self.greedy.mean_score < hints.low_score
        if self.is_beaten:
            return True
        best, greedy = self.history.rewards.max(initial=-np.inf), self.greedy.mean_reward
        if best <= greedy or math.isclose(best, greedy):
            return False
        return bool(greedy < (best + self.random.mean_reward) / 2)

    @property
    def performance(self) -> str:
        """How well it plays, as a sentence."""
        if self.exact and self.exact.solution:
            best, own = self.exact.solution.start_value, self.exact.policy_value
            words = self.exact.in_words
            worth = f"is worth {words(own)}" if math.isfinite(own) else "may never finish"
            return f"The greedy policy {worth}, and the best one is worth {words(best)}."
        scores = self.greedy.mean_score, self.random.mean_score
        sentence = (
            f"Greedy play averages {number(scores[0])} {self.world.score_name} an episode, "
            f"and random play {number(scores[1])}."
        )
        if self.rival and self.is_beaten:
            lengths = self.rival.mean_length, self.greedy.mean_length
            sooner = ", in {} steps and not {}".format(*map(number, lengths))
            sentence += (
                f" Without your settings, {self.rival_method['algorithm']} gets "
                f"{number(self.rival.mean_score)}"
                f"{sooner * (not clearly_better(self.rival, self.greedy))}."
            )
        return sentence


def is_much_sooner(one: Evaluation, other: Evaluation, gamma: float) -> bool:
    """Whether its prize is worth far more once discounted, if that comes at the last step."""
    ours, theirs = (each.rewards * gamma**each.lengths for each in (one, other))
    luck = math.sqrt(ours.var() / len(ours) + theirs.var() / len(theirs))
    is_shorter = one.mean_length < other.mean_length and other.rewards.min() >= 0
    return bool(is_shorter and ours.mean() - theirs.mean() > max(3 * luck, FAR_OFF * ours.mean()))


def clearly_better(one: Evaluation, other: Evaluation) -> bool:
    """Whether its score is higher by more than luck, and more than rounding."""
    luck = math.sqrt(one.std_score**2 / one.episodes + other.std_score**2 / other.episodes)
    return one.mean_score - other.mean_score > 3 * luck + 1e-9 * abs(other.mean_score)


def cut_short(history: History) -> np.ndarray:
    """Which episodes were truncated."""
    return history.records["ending"] < 0
