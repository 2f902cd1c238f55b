"""The conclusions of docs/claims.md, from that page's own commands."""

import re
from pathlib import Path

import pytest

import qlearnlab as ql

PAGE = Path(__file__).parents[2] / "docs" / "claims.md"


@pytest.fixture
def sweep_into(cli):
    def run(folder):
        page = PAGE.read_text(encoding="utf-8")
        [words] = re.findall(rf"^\$ qlearnlab (sweep .* --out {folder})$", page, re.MULTILINE)
        assert cli(*words.split()).code == 0
        return ql.load_sweep(folder)

    return run


def clearly_above(sweep, first, second, measure=None):
    comparison = sweep.compare(first, second, measure)
    return comparison.clear and comparison.difference.mean > 0


def test_a_large_epsilon_is_slow_and_curves_mislead(sweep_into):
    sweep = sweep_into("epsilon")
    assert clearly_above(sweep, "epsilon=0.1", "epsilon=0.9")
    assert clearly_above(sweep, "epsilon=0.01", "epsilon=0.1", "exploring_score")
    assert not sweep.compare("epsilon=0.01", "epsilon=0.1").clear


def test_a_small_epsilon_starts_slowly_and_catches_up(sweep_into):
    sweep = sweep_into("steps")
    behind = [
        clearly_above(sweep, {"steps": steps, "epsilon": 0.1}, {"steps": steps, "epsilon": 0.01})
        for steps in sweep.grid["steps"]
    ]
    assert behind == [True, True, False]
    assert sweep.values({"steps": 500_000, "epsilon": 0.01}).min() > 10


def test_alpha_is_best_between_the_extremes(sweep_into):
    sweep = sweep_into("alpha")
    for alpha in (0.005, 0.6, 0.9):
        assert clearly_above(sweep, {"alpha": 0.1}, {"alpha": alpha})
    assert sweep.values({"alpha": 0.6}).std() > 2 * sweep.values({"alpha": 0.1}).std()


def test_gamma_chooses_the_far_reward_just_where_the_sums_say(sweep_into):
    rows = sweep_into("near-far").rows
    assert {row["greedy_reward"] for row in rows} == {1, 10}
    for row in rows:
        far = row["epsilon"] == 1 and 10 * row["gamma"] ** 7 > row["gamma"]
        assert row["greedy_reward"] == (10 if far else 1)


def test_only_a_patient_and_practised_robot_gives_up_the_goal(sweep_into):
    lower = [each.second for each in sweep_into("gamma").comparisons() if each.clear]
    assert lower == ["episodes=5000, gamma=0.99"]
