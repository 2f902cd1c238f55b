"""Exploring by novelty, and an alpha that falls with reversals: the defaults for tables."""

from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.base.scripts import load_script

TESTS = Path(__file__).parents[1]
mine = load_script(TESTS / "agents/mine.py")
problems = load_script(TESTS / "reading/problems.py")
Battery = load_script(TESTS / "compiled/classes.py").Battery


class Paying:
    """One state and one action, which pays these rewards in turn."""

    n_actions = 1

    def __init__(self, rewards=(1, 2, 3, -9, 9)):
        self.rewards = iter(rewards)

    def reset(self):
        return 0

    def step(self, action):
        return 0, next(self.rewards), True


def test_alpha_falls_only_when_a_value_changes_direction():
    run = ql.Run(Paying)
    alphas = [run.step().alpha for _ in range(5)]
    # From the second episode on, 100 reversals are assumed. The value rises thrice, then falls.
    assert alphas[1:] == pytest.approx([10 / 111, 10 / 111, 10 / 111, 10 / 112])


def test_novelty_is_learned_from_visits():
    run = ql.Run(Paying)
    run.step()
    assert run.agent.explorer.table[0, 0] == pytest.approx((1 + 0.995) / 2)


@pytest.mark.parametrize(
    ("gamma", "max_steps", "discount"),
    [(0.99, 10**6, 0.995), (1, 100, 0.995), (0.9999, 10**6, 0.9995), (1, 5000, 0.999)],
)
def test_novelty_reaches_further_where_rewards_do(gamma, max_steps, discount):
    run = ql.Run("robot")
    run.change(gamma=gamma, max_steps=max_steps)
    assert run.agent.explorer.discount == pytest.approx(discount)


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_epsilon_is_the_share_of_steps_that_explore(share):
    run = ql.Run("robot", exploration="novelty", epsilon=share, max_steps=20)
    assert np.mean([run.step().explored for _ in range(1000)]) == pytest.approx(share, abs=0.03)


def test_an_epsilon_given_later_means_epsilon_greedy(tmp_path):
    run = ql.train("robot", steps=500).resume(steps=500, epsilon=0.1)
    run.save(tmp_path / "run.qrun")
    run = ql.load(tmp_path / "run.qrun")
    assert (run.settings.exploration, run.epsilon) == ("epsilon-greedy", 0.1)
    run.change(exploration="novelty")
    assert run.epsilon == 1


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "double-q", mine.Mine])
def test_it_is_saved_and_resumed_exactly(algorithm, tmp_path):
    straight = ql.train("FrozenLake-v1", algorithm=algorithm, steps=5000)
    part = ql.Run("FrozenLake-v1", algorithm=algorithm, steps=5000)
    part.advance_to(3001)
    part.save(tmp_path / "run.qrun")
    again = {} if isinstance(algorithm, str) else {"algorithm": algorithm}
    resumed = ql.load(tmp_path / "run.qrun", **again).resume()
    assert resumed.settings.exploration == "novelty"
    assert np.array_equal(resumed.agent.explorer.table, straight.agent.explorer.table)
    assert np.array_equal(resumed.agent.q, straight.agent.q)


def test_a_stepped_world_gets_past_the_nearest_ending():
    run = ql.train(problems.Pits(size=12), steps=60_000)
    assert run.evaluate(1).mean_reward == 100 - 21


@pytest.mark.parametrize(("problem", "gamma"), [("Corridor", 0.99), ("Gambler", 1)])
def test_a_long_route_and_many_noisy_actions_are_learned_with_one_recipe(problem, gamma):
    world = ql.world(getattr(problems, problem), mode="table")
    run = ql.train(world, gamma=gamma, steps=1_000_000, alpha=1, alpha_decay="reversals")
    assert ql.solve(world, gamma=gamma).gap(run) < 0.029


def test_free_floats_are_binned_dimension_by_dimension(tmp_path):
    run = ql.train(Battery, steps=8000)
    assert run.world.options["bins"] == [24, 5, 12]
    run.save(tmp_path / "run.qrun")
    for world in (Battery, ql.world(Battery)):
        assert np.array_equal(ql.load(tmp_path / "run.qrun", world=world).q.array, run.q.array)


def test_finding_bins_takes_a_quarter_of_the_budget_at_most():
    run = ql.train(problems.Thermostat, steps=1000)
    assert run.world.options["bins"] == [64]
    assert run.world.steps_taken <= 1250


def test_a_run_without_bins_gets_none_later(tmp_path):
    ql.train(problems.Thermostat, steps=100).save(tmp_path / "run.qrun")
    run = ql.load(tmp_path / "run.qrun", world=problems.Thermostat).resume(steps=1000)
    assert "bins" not in run.world.options


def test_the_summary_says_how_full_the_bins_are(cli):
    told = cli("train", f"{problems.__file__}:Thermostat", "--steps", 8000).out
    assert "States are 64 bins" in told
    assert "of the 64 cells" in told


def test_a_sweep_bins_as_training_does():
    swept = ql.sweep(problems.Thermostat, {"gamma": [0.9]}, steps=4000, seeds=[3])
    run = ql.train(problems.Thermostat, gamma=0.9, steps=4000, seed=3)
    assert swept.rows[0]["training_reward"] == pytest.approx(run.history.rewards.mean())
