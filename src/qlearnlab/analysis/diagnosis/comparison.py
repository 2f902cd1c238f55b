"""A run on a table world, beside that world's exact answers."""

import math
from functools import cached_property

import numpy as np

from qlearnlab.analysis.diagnosis import goals
from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.solution import Solution, policy_of, solve
from qlearnlab.errors import InputError
from qlearnlab.learning.learner import TableLearner
from qlearnlab.runs.run import Run
from qlearnlab.worlds.table import TableWorld

# Beyond these, solving would hold up a summary for more than a few seconds.
MOST_CHANCE_OUTCOMES, MOST_NETWORK_STATES = 5_000_000, 50_000
FAR_OFF = 0.3  # Of all that the best policy gains and pays


def can_compare(run: Run) -> bool:
    world = run.world
    if not isinstance(world, TableWorld):
        return False
    if not isinstance(run.learner, TableLearner) and world.size > MOST_NETWORK_STATES:
        return False
    return not world.noisy or world.transitions.probability.size <= MOST_CHANCE_OUTCOMES


class Comparison:
    def __init__(self, run: Run) -> None:
        assert isinstance(run.world, TableWorld)
        self.world, self.settings, self.start = run.world, run.settings, run.world.transitions.start
        self.policy = policy_of(run, run.world)
        self.solution: Solution | None = None
        self.refusal: InputError | None = None  # Why there is no solution
        try:
            self.solution = solve(run)
        except InputError as error:
            self.refusal = error
        self.model = self.solution.model if self.solution else Model.of(run.world.transitions)

    @cached_property
    def policy_value(self) -> float:
        assert self.solution
        try:
            return self.solution.policy_value(self.policy)
        except InputError:  # It takes so long to finish that it as good as never does.
            return -math.inf

    @property
    def gap(self) -> float:
        assert self.solution
        return self.solution.shortfall(self.policy_value)

    @cached_property
    def goal(self) -> np.ndarray:
        """For each state and action, the chance that it reaches a goal."""
        return goals.goal_chances(self.world)

    @cached_property
    def goal_chance(self) -> float:
        """The greedy policy's chance of reaching a goal, given all the time that it needs."""
        return goals.chance_under(self.policy, self.model, self.start, self.goal)

    @cached_property
    def best_route(self) -> np.ndarray:
        """The rows that the best policy may pass through."""
        assert self.solution
        chain = self.model.following(self.solution.policy)
        return np.flatnonzero(chain.forwards.reach(self.start > 0))

    @cached_property
    def is_far_off(self) -> bool:
        if self.solution is None or self.gap == 0:
            return False
        # V* alone is no yardstick: prizes and costs may cancel, and noise may dwarf both.
        best, noise = (
            self.model.following(self.solution.policy),
            self.world.transitions.reward_noise,
        )
        gross = Model(np.abs(best.reward), *best.parts[1:])
        stake = self.solution.start_value_of(gross) + (0 if noise is None else noise.max())
        # SARSA learns the best route for an agent that goes on exploring, which is a safer one.
        return self.gap > stake * FAR_OFF * (2 if "sarsa" in self.settings.algorithm else 1)
