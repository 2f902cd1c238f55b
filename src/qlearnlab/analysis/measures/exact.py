"""Measures that compare a run with its world's exact answers. Each method is one of them."""

import functools
from functools import cached_property

import numpy as np

from qlearnlab.analysis.exact.solution import Solution
from qlearnlab.errors import InputError
from qlearnlab.runs.policies import states_in_play
from qlearnlab.runs.run import Run
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.world import GOES_ON, World


def model_for(world: World, measure: str) -> TableWorld:
    if not world.model:
        raise InputError(
            f"{measure} needs exact answers, and {world.name} has no table of transitions. "
            'For your own class, use mode="table".'
        )
    return world.model


@functools.lru_cache(2)  # A sweep's runs share it.
def _solution(world: TableWorld, gamma: float, max_steps: int) -> Solution:
    return Solution(world, gamma, max_steps)


class Exact:
    """For one run, for as long as its world and its settings stay the same."""

    def __init__(self, run: Run, world: TableWorld) -> None:
        self.run, self.world, self.settings = run, world, run.settings
        self.counted: np.ndarray | int = 0  # The visits that `optimal_actions` has seen

    @cached_property
    def solution(self) -> Solution:
        return _solution(self.world, self.settings.gamma, self.settings.max_steps)

    @cached_property
    def in_play(self) -> np.ndarray:
        return np.flatnonzero(states_in_play(self.world))

    @cached_property
    def true_values(self) -> np.ndarray:
        if self.settings.exploration == "policy":
            return self.solution.policy_values(self.settings.policy)[self.in_play]
        return self.solution.values[self.in_play]

    def gap(self) -> float:
        """What the start is worth to the best policy, minus its worth to the greedy one."""
        return self.solution.gap(self.run)

    def regret(self) -> float:
        """The best mean return for each episode so far, minus the rewards that were earned."""
        return self.run.episodes * self.solution.best_return - self.run.history.rewards.sum()

    def value_error(self) -> float:
        """The root mean square of the learned value minus the true one, over the states."""
        errors = self.run.q.state_values()[self.in_play] - self.true_values
        return np.sqrt(errors @ errors / len(errors))

    def td_error(self) -> float:
        """The root mean square of one step's TD error, over the steps as they were visited.

        Chance is part of it, so in a noisy world it stays above 0 when the values are right.
        """
        q, table, shows = self.run.q, self.world.transitions, self.world.shows
        future = np.where(table.ending == GOES_ON, q.state_values()[shows][table.next_state], 0)
        errors = table.reward + self.settings.gamma * future - table.per_outcome(q.array[shows])
        squares = errors**2 + (0 if table.reward_noise is None else table.reward_noise**2)
        means = table.per_pair(table.probability * squares)[: len(q)]
        return np.sqrt(np.average(means, weights=q.visits)) if q.visits.any() else np.nan

    def optimal_actions(self) -> float:
        """Of the actions that training has taken since this was last measured."""
        visits = self.run.q.visits.copy()
        taken, self.counted = visits - self.counted, visits
        optimal = self.solution.optimal[: len(visits)]
        return np.average(optimal, weights=taken) if taken.any() else np.nan

    def optimal_states(self) -> float:
        """The share of the states in which the greedy action is optimal."""
        return self.solution.optimal[self.in_play, self.run.q.policy()[self.in_play]].mean()
