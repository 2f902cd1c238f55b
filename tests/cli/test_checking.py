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
    assert "As flags: --bins 64\n" in out


def test_a_gap_that_is_infinite_or_has_no_meaning(cli):
    assert "infinite" in cli("train", "cliff", "--episodes", 0).out
    exact = cli("train", "cliff", "--episodes", 0, "--json").json()["exact"]
    assert exact == {"start_value": -13, "policy_value": None, "gap": None}
    assert "unbounded" in cli("train", "robot-lesson", "--gamma", 1).out
    assert cli("train", "robot-lesson", "--gamma", 1, "--json").json()["exact"] is None


def test_the_summary_of_a_slow_world_plays_fewer_games(monkeypatch):
    class Slow:
        actions = (0, 1)

        def reset(self):
            return 0

        def step(self, action):
            time.sleep(0.002)
            return 0, action, True

    monkeypatch.setattr(evidence, "PLAYING_SECONDS", 0.01)
    greedy = evidence.Evidence(ql.train(Slow(), episodes=5)).greedy
    assert 1 <= greedy.random.episodes <= greedy.episodes == len(greedy.rewards) < 100
