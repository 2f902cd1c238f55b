import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from rich.console import Console

import qlearnlab as ql
from qlearnlab.cli import COMMANDS
from qlearnlab.views.terminal import race

COMMAND = [sys.executable, "-m", "qlearnlab"]


def test_train_evaluate_play_and_table(cli):
    trained = cli("train", "robot", "--out", "robot.qrun")
    assert "while exploring" in trained.out
    assert "goal 100%" in trained.out

    result = cli("evaluate", "robot.qrun", "--episodes", 7, "--json").json()
    assert (result["mean_length"], result["endings"]) == (14, {"goal": 7})
    assert result["random"]["mean_score"] < 1

    played = cli("play", "robot.qrun").out
    assert played.count("Trained") == played.count("Random") == 1
    assert "14 steps" in played
    assert cli("play", "robot.qrun", "--json").json()["trained"]["ending"] == "goal"

    assert "row 0, column 0, facing east" in cli("table", "robot.qrun").out
    assert np.array_equal(
        cli("table", "robot.qrun", "--json").json()["array"], ql.load("robot.qrun").q.array
    )


def test_the_demo_trains_and_races(cli, monkeypatch):
    monkeypatch.setattr("qlearnlab.cli.demo.STEPS", 500_000)
    shown = cli("demo")
    assert "100%" in shown.err
    assert all(part in shown.out for part in ("while exploring", "Trained ─", "Random ─"))
    result = cli("demo", "--json").json()["evaluation"]
    assert result["mean_score"] > 20 > 1 > result["random"]["mean_score"]


def test_flags_mean_what_the_python_names_mean(cli):
    flags = "--width 9 --wrap --sensors danger,food --rewards food=5,death=-7"
    flags += " --episodes 1e2 --epsilon-start 0.5"
    assert cli("train", "snake", *flags.split(), "--out", "a.qrun").code == 0
    world = ql.world(
        "snake", width=9, wrap=True, sensors=["danger", "food"], rewards={"food": 5, "death": -7}
    )
    assert np.array_equal(
        ql.load("a.qrun").q.array, ql.train(world, episodes=100, epsilon_start=0.5).q.array
    )
    assert "danger: left, ahead; food: ahead, right" in cli("table", "a.qrun").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train robot --alpha 2", "alpha must be"),
        ("train robot --gamma nan", "not NaN"),
        ("train robot --episodes -5", "episodes must be"),
        ("train robot --episodes many", "'many'"),
        ("train snake --width 1 --height 1", "must be a whole number"),
        ("train snak", "Did you mean 'snake'"),
        ("train snake --sensors danger,fod", "Did you mean 'food'"),
        ("train snake --rewards fod=1", "Did you mean 'food'"),
        ("train robot --width 5", "no option 'width'"),
        ("train robot --epsiodes 5", "--episodes"),
        (
            "train Taxi-v4 --algorithm dyna-q --option is_rainy=true --memory-limit 1",
            "too large for memory",
        ),
        ("train robot --out missing/robot.qrun", "Cannot write"),
        ("train robot --out .", "folder"),
        ("train", "Name a world"),
        ("trian", "train"),
        ("evaluate missing.qrun", "Cannot read"),
        ("evaluate ~missing.qrun", "Cannot read"),
        ("train robot --option source=1", "Unknown option 'source'"),
        ("train FrozenLake-v1 --option max_episode_steps=many", "max_episode_steps must be"),
        ("evaluate damaged.qrun", "damaged"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, line, cause):
    (tmp_path / "damaged.qrun").write_bytes(b"PK\x03\x04 and no more")
    result = cli(*line.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_a_run_is_never_overwritten_unasked(cli):
    cli("train", "robot", "--episodes", 5, "--out", "a.qrun")
    assert "--force" in cli("train", "robot", "--out", "a.qrun").err
    cli("train", "--resume", "a.qrun", "--episodes", 2, "--out", "b.qrun")
    assert (ql.load("a.qrun").episodes, ql.load("b.qrun").episodes) == (5, 7)
    cli("train", "--resume", "a.qrun", "--episodes", 1)
    cli("train", "robot", "--episodes", 1, "--out", "b.qrun", "--force")
    assert (ql.load("a.qrun").episodes, ql.load("b.qrun").episodes) == (6, 1)


def test_a_full_disk_is_not_taken_for_a_saved_run(cli, monkeypatch):
    def full_disk(*args, **kwargs):
        raise OSError(28, "No space left on device")

    cli("train", "robot", "--episodes", 5, "--out", "a.qrun")
    monkeypatch.setattr(np, "save", full_disk)
    result = cli("train", "--resume", "a.qrun", "--episodes", 5)
    assert (result.code, ql.load("a.qrun").episodes) == (2, 5)
    assert "could not be kept" in result.err
    assert "carry on" not in result.err


def test_a_quick_run_leaves_no_file(cli, tmp_path):
    assert cli("train", "robot", "--json").json()["out"] is None
    assert not list(tmp_path.iterdir())


def test_worlds_lists_and_describes(cli):
    assert "snake-repaired" in cli("worlds").out
    assert cli("worlds", "robot-lesson", "--json").json()["settings"]["decay_rate"] == 0.995


def test_what_a_users_code_prints_stays_out_of_the_json(cli, tmp_path):
    (tmp_path / "chatty.py").write_text(
        "print('hello')\n"
        "class Chatty:\n"
        "    actions = [0]\n"
        "    def reset(self): return 0\n"
        "    def step(self, action): print('step'); return 0, 1, True\n"
    )
    world = "chatty.py:Chatty"
    results = [cli("train", world, "--episodes", 2, "--out", "a.qrun", "--json")]
    results.append(cli("worlds", world, "--json"))
    for command in ("evaluate", "play", "table", "diagnose", "export"):
        results.append(cli(command, "a.qrun", "--world", world, "--json"))
    assert all(result.json() and "hello" in result.err for result in results)


def save_a_run_that_met(state):
    class Once:
        actions = (0,)

        def reset(self):
            return state

        def step(self, action):
            return state, 1, True

    ql.train(Once(), episodes=1).save("a.qrun")


def test_an_infinite_part_of_a_state_is_null_in_json(cli):
    save_a_run_that_met((3, float("inf")))
    assert cli("table", "a.qrun", "--json").json()["states"] == [[3, None]]


def test_a_state_gives_the_terminal_no_orders(cli):
    save_a_run_that_met("\x1b[2J[bold]:smile:\x9b")
    assert "\n[2J[bold]:smile: " in cli("table", "a.qrun").out


def test_the_race_is_animated_on_a_terminal(monkeypatch):
    monkeypatch.setattr(race, "FRAMES_PER_SECOND", 1000)
    screen = Console(force_terminal=True, width=100, height=30, _environ={"TERM": "xterm"})
    with screen.capture() as captured:
        race.Race(ql.train("robot"), seed=1).show(screen, speed=30)
    assert captured.get().count("Trained") > 2
    assert "14 steps" in captured.get()


@pytest.mark.parametrize("width", [60, 80, 120])
def test_both_snake_boards_are_shown_whole(width):
    screen = Console(width=width)
    with screen.capture() as captured:
        screen.print(race.Race(ql.train("snake", sensors="danger,food", steps=0), seed=1))
    rows = [line for line in captured.get().splitlines() if line.startswith("│")]
    assert len(rows) == 15
    assert "".join(rows).count(".") == 2 * (20 * 15 - 3 - 1)  # Less the snake and the food.


def test_help_never_loads_numba():
    code = (
        "import sys; from qlearnlab.cli import COMMANDS, main\n"
        "for name in COMMANDS: main([name, '--help'])\n"
        "assert 'numba' not in sys.modules"
    )
    shown = subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=True,
    )
    assert shown.stdout.count("Usage: qlearnlab") == len(COMMANDS)


def test_a_terminal_without_utf_8():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.run(
        [*COMMAND, "train", "robot"], capture_output=True, env=ascii_only, check=True
    )
    assert "####" in shown.stdout.decode("ascii")
    assert b"?" not in shown.stdout


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_ends_it_quietly(flags):
    with subprocess.Popen(
        [*COMMAND, "worlds", *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_keeps_a_run_that_had_no_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from pathlib import Path\n"
        "class Mine:\n"
        "    actions = [0]\n"
        "    def reset(self): return 0\n"
        "    def step(self, action): Path('started').touch(); return 0, 1, True\n"
    )
    with subprocess.Popen(
        [*COMMAND, "train", "mine.py:Mine", "--episodes", "1e7"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (tmp_path / "started").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert b"--resume Mine.qrun" in process.stderr.read()
    assert process.returncode == 130
    assert ql.load(tmp_path / "Mine.qrun").episodes > 0
