"""Bad runs get a finding, its evidence is true, and its suggestion was tried."""

import random
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.analysis.diagnosis import advice
from qlearnlab.analysis.diagnosis.exact_answers import ExactAnswers
from qlearnlab.analysis.diagnosis.retraining import asked_for, laid_over
from qlearnlab.base.scripts import load_script
from qlearnlab.cli.summary import Summary

CLASSROOM = {"alpha": 0.1, "epsilon": 0.1, "episodes": 300}
Door = load_script(Path(__file__).parents[1] / "reading/problems.py").KeyAndDoor


class TwoPrizes:
    """A small prize lies one step to the left, and a large one far to the right."""

    actions, calls = (-1, 1), 0

    def reset(self):
        self.at = 1
        return self.at

    def step(self, action):
        self.at, self.calls = self.at + action, self.calls + 1
        return self.at, {0: 1, 12: 10}.get(self.at, 0), self.at in (0, 12)


class FewAllowed:
    """Only 2 of its 30 actions are ever allowed."""

    n_actions, info = 30, (("action_mask", np.arange(30) < 2),)

    def reset(self):
        return 0, dict(self.info)

    def step(self, action):
        return 0, action + random.random() / 10, True, dict(self.info)


class LongStates(TwoPrizes):
    def reset(self):
        return (super().reset(),) * 75

    def step(self, action):
        at, _, done = super().step(action)
        return (at,) * 75, -1, done


def test_a_suggestion_gains_what_it_says():
    run = ql.train("near-far", **CLASSROOM)
    finding = ql.diagnose(run)[0]
    mended, solution = ql.train("near-far", **CLASSROOM | finding.settings), ql.solve(run)
    before, after = solution.policy_value(run), solution.policy_value(mended)
    assert finding.tried
    assert f"from {before:.3g} to {after:.3g}" in finding.suggestion
    assert solution.gap(mended) == 0


def test_longer_training_is_advised_only_where_it_works():
    short = ql.train("maze", steps=5)
    assert ql.diagnose(short)[0].suggestion.startswith("Train for longer")
    never_explores = ql.train("near-far", epsilon=0, initial_q=-1, steps=50)
    finding = ql.diagnose(never_explores)[0]
    assert finding.tried
    assert "longer" not in finding.suggestion
    assert finding.settings["epsilon"] is None


def test_trials_keep_to_their_limit_and_then_claim_nothing(monkeypatch):
    run, trained = ql.train("near-far", **CLASSROOM), []
    train_within = advice.retraining.train_within

    def counted(trial, most_steps):
        train_within(trial, most_steps)
        trained.append(trial.steps)

    monkeypatch.setattr(advice, "ALL_TRIALS", 3)
    monkeypatch.setattr(advice.retraining, "train_within", counted)
    finding = ql.diagnose(run)[0]
    assert sum(trained) == 3
    assert not finding.tried
    assert "trial" not in finding.suggestion
    assert finding.settings["epsilon"] is None


def test_wandering_at_gamma_1_has_no_gap_but_gets_a_finding():
    rows = ["S.....", *["......"] * 4, ".....G"]
    world = ql.world("walker", map=rows, rewards={"step": 0}, slip=0.1)
    run = ql.train(world, gamma=1, steps=1, max_steps=60)
    run.q.array[:, world.column_of("right")] += 1  # From the last column, only slips lead down.
    assert ql.solve(run).gap(run) == 0
    finding = ql.diagnose(run)[0]
    assert (finding.code, finding.settings["gamma"]) == ("too-slow", 0.99)
    assert f"{run.evaluate().endings['truncated']} of 100 games" in finding.message


def test_a_gap_counts_against_the_lead_over_random_play():
    """Every step pays about 100, so the gap is only 1% of the value."""
    world = ql.mdp({0: {0: [(1, 0, 100, False)], 1: [(1, 0, 101, False)]}}, start=0)
    run = ql.train(world, gamma=0.9, epsilon=0, initial_q=0, steps=1000)
    run.q.array[0] = 1, 0
    assert ExactAnswers(run).random_value == pytest.approx(1005)
    assert "worth 1,000, and the best one is worth 1,010" in ql.diagnose(run)[0].message


def test_random_play_keeps_to_the_mask():
    P = {0: {0: [(1, 1, 2, False)]}, 1: {0: [(1, 0, 0, True)], 1: [(0.5, 1, 4, True)] * 2}}
    assert ExactAnswers(ql.Run(ql.mdp(P, start=0), gamma=0.5)).random_value == pytest.approx(3)


def test_a_dearer_last_road_is_still_a_way_to_finish():
    P = {
        0: {0: [(1, 0, -3, True)], 1: [(1, 1, -5, False)]},
        1: {0: [(1, 0, -1, True)], 1: [(1, 0, -5, False)]},
    }
    assert ql.diagnose(ql.train(ql.mdp(P, start=0))) == []


def test_a_stepped_run_that_never_saw_the_better_prize():
    world = TwoPrizes()
    run = ql.train(world, epsilon=0.1, steps=9000)
    assert run.history.rewards.max() == 1
    (finding,) = Summary(run).findings
    assert "dyna-q gets 10" in finding.message
    assert finding.settings["epsilon"] is None
    assert not finding.tried
    assert world.calls <= 2 * run.steps


def test_a_limit_that_hides_the_rest_of_an_endless_task():
    class Stairs(TwoPrizes):
        def step(self, action):
            self.at = max(0, self.at + action)
            return self.at, 0.1 * (self.at == 0) + (self.at == 8), False

    finding = ql.diagnose(ql.train(Stairs(), steps=5000, max_steps=3))[0]
    assert "It met 1 state only on the last step" in finding.message
    assert finding.settings["max_steps"] == 1000


@pytest.mark.parametrize("mode", ["python", "table"])
def test_a_door_that_only_sometimes_ends_the_episode(mode):
    run = ql.train(ql.world(Door, mode=mode), steps=30_000, max_steps=200)
    assert ql.diagnose(run)[0].code == "hidden-state"


def test_forbidden_actions_are_not_counted_as_untried():
    run = ql.train(FewAllowed(), steps=40, alpha=0, epsilon=1)
    assert "allow 2 moves, and it tried 2 of them fewer" in ql.diagnose(run)[0].message


def test_long_states_stay_out_of_messages():
    run = ql.Run(LongStates(), max_steps=50)
    run.q[(1,) * 75][1] = run.q[(2,) * 75][-1] = 1
    message = ql.diagnose(run)[0].message
    assert message == "Greedy play never finishes: it goes round a loop of 2 steps, choosing 1, -1."


def test_changes_replace_what_they_contradict():
    given = {"episodes": 5, "epsilon": 0.1, "alpha": 0.5, "seed": 3}
    changes = {"steps": 9, "epsilon_start": 1.0, "alpha": None}
    assert laid_over(given, changes) == {"seed": 3, "steps": 9, "epsilon_start": 1.0}
    run = ql.train("near-far", steps=10).resume(steps=20, alpha=0.5)
    assert asked_for(run) == {"steps": 30, "alpha": 0.5}
