"""What is known about a run. Each fact is worked out when a check first asks for it."""

import contextlib
import math
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.analysis.diagnosis.exact_answers import ExactAnswers, can_compare
from qlearnlab.analysis.diagnosis.learned import EVIDENCE_OF
from qlearnlab.analysis.diagnosis.replaying import watch_ending
from qlearnlab.base.numerals import number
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


class Evidence:
    """All the games that it plays take at most `spare_steps` in total."""

    def __init__(
        self, run: Run, evaluation: Evaluation | None = None, spare_steps: int = ENDLESS
    ) -> None:
        self.run, self.world, self.settings = run, run.world, run.settings
        self.history, self._evaluation = run.history, evaluation
        self.learned = EVIDENCE_OF[run.store.kind](run)
        self._spare_steps, self._steps_before = spare_steps, run.world.steps_taken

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
        return self.advised_with()

    def advised_with(self, **given: Any) -> Settings:
        given["algorithm"] = self.settings.algorithm
        if self.settings.tilings is not None:
            given["tilings"] = self.settings.tilings
        return overlay({"max_steps": self.world.max_steps, **best_known(self.world, given)}, given)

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
        best, greedy = self.history.rewards.max(initial=-np.inf), self.greedy.mean_reward
        if best <= greedy or math.isclose(best, greedy):
            return False
        return bool(greedy < (best + self.random.mean_reward) / 2)

    @property
    def performance(self) -> str:
        """How well it plays, as a sentence."""
        if self.exact and self.exact.solution:
            best, own = self.exact.solution.start_value, self.exact.policy_value
            worth = f"is worth {number(own)}" if math.isfinite(own) else "may never finish"
            return f"The greedy policy {worth}, and the best one is worth {number(best)}."
        scores = self.greedy.mean_score, self.random.mean_score
        return (
            f"Greedy play averages {number(scores[0])} {self.world.score_name} an episode, "
            f"and random play {number(scores[1])}."
        )


def cut_short(history: History) -> np.ndarray:
    """Which episodes were truncated."""
    return history.records["ending"] < 0
