"""A run on a table world, compared with that world's exact solution."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from qlearnlab.analysis.diagnosis import goals
from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.solution import Solution, policy_of, solve
from qlearnlab.base.numerals import number
from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run

# Above these limits, solving would delay a summary by more than a few seconds.
MOST_CHANCE_OUTCOMES, MOST_NETWORK_STATES = 5_000_000, 50_000
MOST_RANDOM_OUTCOMES = 500_000


def can_compare(run: Run) -> bool:
    if not (world := run.world.model):
        return False
    if not run.has_table and world.size > MOST_NETWORK_STATES:
        return False
    return not world.noisy or world.transitions.probability.size <= MOST_CHANCE_OUTCOMES


class ExactAnswers:
    def __init__(self, run: Run, solution: Solution | None = None) -> None:
        world = run.world.model
        assert world
        self.world, self.shows = world.fully_observed, world.shows
        self.settings, self.start = run.settings, world.transitions.start
        self.policy = policy_of(run, world)
        self.solution: Solution | None = None
        self.refusal: InputError | None = None  # Why there is no solution
        try:
            self.solution = solution or solve(run)
        except InputError as error:
            self.refusal = error
        self.model = self.solution.model if self.solution else Model.of(world.transitions)

    @cached_property
    def policy_value(self) -> float:
        assert self.solution
        try:
            return self.solution.policy_value(self.policy)
        except InputError:  # It takes so long to finish that we count it as never.
            return -math.inf

    @property
    def gap(self) -> float:
        assert self.solution
        return self.solution.shortfall(self.policy_value)

    @cached_property
    def random_value(self) -> float:
        """What random play is worth. It is -inf if it may never finish, or is slow to work out."""
        assert self.solution
        if self.model.outcomes > MOST_RANDOM_OUTCOMES:
            return -math.inf
        try:
            return self.solution.start_value_of(self.model.at_random())
        except InputError:
            return -math.inf

    def in_words(self, value: float) -> str:
        """With enough digits to show the gap, which may be a small part of the value."""
        if not 0 < self.gap < abs(value) / 20:
            return number(value)
        return f"{value:,.{2 + round(math.log10(abs(value) / self.gap))}g}"

    @cached_property
    def goal(self) -> np.ndarray:
        """For each state and action, the chance that it reaches a goal."""
        return goals.goal_chances(self.world)

    @cached_property
    def goal_chance(self) -> float:
        """The greedy policy's chance of reaching a goal, given all the time that it needs."""
        return goals.chance_under(self.policy, self.model, self.start, self.goal)

    @cached_property
    def best_goal_chance(self) -> float:
        """The same for the best policy."""
        assert self.solution
        return goals.chance_under(self.solution.policy, self.model, self.start, self.goal)

    @cached_property
    def best_route(self) -> np.ndarray:
        """The rows that the best policy may pass through."""
        assert self.solution
        chain = self.model.following(self.solution.policy)
        return np.flatnonzero(chain.forwards.reach(self.start > 0))

    @cached_property
    def share_lost(self) -> float:
        """From 0 for the best policy, to 1 for one that is useless by either measure."""
        if self.solution is None or self.gap == 0:
            return 0.0
        return max(self._share_of_rewards_lost(), self._share_of_lead_lost())

    def _share_of_lead_lost(self) -> float:
        """The gap, relative to the best policy's lead over random play."""
        assert self.solution
        lead = self.solution.shortfall(self.random_value)
        is_real = 1e-3 * abs(self.solution.start_value) < lead < math.inf
        return min(1, self.gap / lead) if is_real else 0.0

    def _share_of_rewards_lost(self) -> float:
        """The gap relative to the size of the rewards, or else the share of goals missed."""
        assert self.solution
        # V* alone is a poor scale: rewards and costs may cancel, and noise may exceed both.
        best = self.model.following(self.solution.policy)
        noise = self.world.transitions.reward_noise
        stake = self.solution.start_value_of(replace(best, reward=np.abs(best.reward)))
        stake += 0 if noise is None else noise.max()
        lost = self.gap / max(stake, self.gap)
        goals_missed = 1 - self.goal_chance / self.best_goal_chance if self.best_goal_chance else 0
        # A detour is a lesser fault, and SARSA takes one on purpose.
        return lost / 2 if goals_missed < 0.01 else max(lost, goals_missed)
