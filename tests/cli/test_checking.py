import itertools
import sys
import time

import pytest

import qlearnlab as ql
from qlearnlab.analysis.diagnosis import evidence


def test_solve_draws_the_textbooks_values_and_arrows(cli):
    lines = [line.split() for line in cli("solve", "gridworld").out.splitlines()]
    assert ["22", "24.4", "22", "19.4", "17.5"] in lines
    assert [">", "^>v<", "<", "^>v<", "<"] in lines


def test_solve_shows_the_part_of_a_large_map_that_holds_the_start(cli, tmp_path):
    (tmp_path / "wide.txt").write_text(
        "\n".join(["G" + "." * 99, *["." * 100] * 9, "." * 99 + "S"])
    )
    out = cli("solve", "wide.txt", "--rows", 3).out
    assert "rows 8 to 10" in out
    assert "to 99)" in out
    assert max(map(len, out.splitlines())) <= 120


def test_solve_lists_states_where_there_is_no_map(cli):
    out = cli("solve", "Taxi-v4", "--gamma", 1, "--rows", 2).out
    assert "the start is worth 7.93" in out
    assert "2 of 500 states" in out


def test_solve_as_json_has_a_very_low_value_for_a_forbidden_action(cli):
    solved = cli("solve", "bias", "--json").json()
    assert (solved["start_value"], solved["best_return"], solved["gamma"]) == (0, 0, 1)
    assert solved["q"][0][:3] == [-0.1, 0, -1e9]
    assert solved["best_actions"][0] == ["right"]


def test_solve_grades_a_run(cli):
    run = ql.train("FrozenLake-v1", episodes=30)
    run.save("lake.qrun")
    graded = cli("solve", "lake.qrun", "--json").json()
    assert graded["gap"] == pytest.approx(graded["start_value"] - graded["policy_value"])
    assert graded["gap"] == ql.solve(run).gap(run) > 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["robot-lesson", "--gamma", 1], "unbounded"),
        (["snake"], "no table"),
        (["x.qrun"], "x.qrun"),
    ],
)
def test_solve_refuses_with_one_message(cli, words, cause):
    result = cli("solve", *words)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err


def test_a_healthy_run_is_graded_and_has_no_findings(cli):
    assert "Gap from optimal: 0. " in cli("train", "robot", "--out", "robot.qrun").out
    assert cli("diagnose", "robot.qrun", "--json").json() == {"findings": []}
    assert "No findings" in cli("diagnose", "robot.qrun").out


def test_the_top_findings_flags_mend_the_run(cli):
    farming = ["train", "robot-lesson", "--gamma", 0.99]
    out = cli(*farming, "--out", "farm.qrun").out
    assert "reward-farming: " in out
    assert "reward-farming: " in cli("diagnose", "farm.qrun").out
    mended = cli(*farming, *out.split("As flags: ")[1].split(), "--json").json()
    assert mended["findings"] == []
    assert mended["evaluation"]["endings"] == {"goal": 100}


def test_a_suggestion_uses_the_options_own_flag(cli):
    out = cli("train", "MountainCar-v0", "--bins", 1, "--episodes", 1).out
    assert "As flags: --bins 64 " in out


def test_a_gap_that_is_infinite_or_has_no_meaning(cli):
    assert "infinite" in cli("train", "cliff", "--episodes", 0).out
    exact = cli("train", "cliff", "--episodes", 0, "--json").json()["exact"]
    assert exact == {"start_value": -13, "policy_value": None, "gap": None}
    assert "unbounded" in cli("train", "robot-lesson", "--gamma", 1).out
    assert cli("train", "robot-lesson", "--gamma", 1, "--json").json()["exact"] is None


ROBOT = """
import random

class Robot:
    actions, calls = ("left", "right"), 0

    def reset(self):
        self.place = 0
        return self.see()

    def see(self):
        return self.place

    def step(self, action):
        Robot.calls += 1
        self.place = max(0, self.place + (1 if action == "right" else -1))
        return self.see(), -1, self.place == self.goal

class Near(Robot):
    goal = 3

class Far(Robot):
    goal = 5000

class Rolling(Near):
    def see(self):
        return [self.place + random.random() / 2]
"""


@pytest.mark.parametrize(
    "words",
    [
        "Near --steps 100",
        "Near --steps 5000",
        "Far --steps 100",
        "Far --steps 9000",
        "Near --episodes 40",
        "Rolling --bins 4 --steps 100",
        "Rolling --bins 4 --episodes 50",
        "Far --algorithm dqn --steps 700 --validate-every 300 --hidden-layers 4,4",
    ],
)
def test_what_is_not_asked_for_takes_no_more_steps_than_training(words, cli, tmp_path):
    (tmp_path / "robot.py").write_text(ROBOT)
    result = cli("train", *f"robot.py:{words}".split(), "--json").json()
    extra = sys.modules["your_robot"].Robot.calls - result["steps"]
    assert 0 < extra == result["extra_steps"] <= result["steps"]


def test_the_summary_counts_its_steps_and_a_flag_turns_them_off(cli, tmp_path):
    (tmp_path / "robot.py").write_text(ROBOT)
    said = cli("train", "robot.py:Near", "--steps", 100).out
    assert f"took {sys.modules['your_robot'].Robot.calls - 100} more steps" in said
    assert cli("train", "robot.py:Near", "--steps", 100, "--no-extra-steps").code == 0
    assert sys.modules["your_robot"].Robot.calls == 100
    assert "--bounds" in cli("train", "robot.py:Rolling", "--bins", 4, "--no-extra-steps").err


def test_a_diagnosis_does_not_depend_on_the_clock(monkeypatch):
    run = ql.train("MountainCar-v0", episodes=5)
    quick = ql.diagnose(run), evidence.Evidence(run).greedy.episodes
    ticks = itertools.count(step=100.0)
    for clock in ("monotonic", "perf_counter"):
        monkeypatch.setattr(time, clock, lambda: next(ticks) if next(ticks) < 1e4 else 1e4)
    assert (ql.diagnose(run), evidence.Evidence(run).greedy.episodes) == quick


def test_an_evaluation_gives_its_seed_and_an_interval(cli):
    run = ql.train("Taxi-v4")
    intervals = [run.evaluate(seed=seed).interval for seed in range(200)]
    assert 180 <= sum(low < 7.93 < high for low, high in intervals) <= 198
    low, high = intervals[1]
    assert f"seed 1: mean_score 8.21 (95% interval {low:.4g} to {high:.4g})" in repr(run.evaluate())
    run.save("taxi.qrun")
    said = cli("evaluate", "taxi.qrun").out
    assert "with seed 1" in said
    assert f"{low:.3g} to {high:.3g}" in said


def test_a_hundred_wins_on_a_slippery_floor_do_not_rule_out_a_loss():
    result = ql.train("walker", map=["S..G"], slip=0.1).evaluate()
    assert (result.mean_score, *result.interval) == pytest.approx((1, 0.963, 1), abs=1e-3)
