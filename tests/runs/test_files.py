"""Saving loses nothing and leaves nothing behind, and bad calls get an error."""

import io
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.base import files
from qlearnlab.runs import checkpoints, loading

HOLDER = """
import sys, time
from qlearnlab.base.files import atomic_write
with atomic_write(sys.argv[1]) as file:
    print("writing", flush=True)
    time.sleep(60)
"""


@pytest.fixture
def holder(tmp_path):
    """Another process, part-way through writing same.qrun."""
    command = [sys.executable, "-c", HOLDER, tmp_path / "same.qrun"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.kill()


def test_two_runs_cannot_train_to_one_file(holder, cli):
    result = cli("train", "robot", "--out", "same.qrun", "--force")
    assert (result.code, "Another run is being saved" in result.err) == (2, True)


def test_a_name_is_kept_for_the_whole_of_training(tmp_path):
    path, refusals = tmp_path / "same.qrun", []

    def rival():
        with pytest.raises(ql.InputError, match="Another run") as refusal:
            ql.train("robot", checkpoint=path)
        refusals.append(refusal)

    def start_rival(run):
        (thread := threading.Thread(target=rival)).start()
        thread.join()

    ql.train("robot-lesson", checkpoint=path, progress=start_rival)
    assert refusals
    assert ql.load(path).world.name == "robot-lesson"


@pytest.mark.parametrize("name", ["same.qrun", "other.qrun"])
def test_what_a_kill_leaves_is_removed_by_the_next_save(name, holder, tmp_path):
    holder.kill()
    holder.wait()
    assert list(tmp_path.glob(".*.part"))
    ql.train("robot").save(tmp_path / name)
    assert list(tmp_path.iterdir()) == [tmp_path / name]


def test_another_processs_draft_is_left_alone(holder, tmp_path):
    ql.train("robot").save(tmp_path / "other.qrun")
    assert list(tmp_path.glob(".*.part"))


@pytest.mark.parametrize(("name", "value"), [("array", -np.inf), ("allowed", False)])
def test_a_run_that_would_not_open_is_not_saved(name, value, tmp_path):
    run = ql.train("Taxi-v4", steps=100)
    run.save(path := tmp_path / "run.qrun")
    getattr(run.q, name)[3] = value
    for call in (lambda: run.save(path), lambda: run.advance_to(200), run.step):
        with pytest.raises(ql.InputError, match="The table"):
            call()
    assert ql.load(path).steps == 100


@pytest.fixture
def refusals(monkeypatch):
    """As on Windows: renaming fails this many times, as [count]."""
    left, replace = [0], Path.replace

    def refusing(draft, target):
        left[0] -= 1
        if left[0] >= 0:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    return left


def test_a_file_that_is_held_for_a_moment_is_still_replaced(refusals, tmp_path):
    refusals[0] = 3
    ql.train("robot").save(tmp_path / "run.qrun")
    assert ql.load(tmp_path / "run.qrun").finished


def test_a_failed_checkpoint_does_not_end_training(refusals, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(files, "WAIT_SECONDS", -1)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
    refusals[0] = 1
    ql.train("robot-lesson", checkpoint=tmp_path / "run.qrun")
    assert "Access is denied. Training goes on." in caplog.text
    assert ql.load(tmp_path / "run.qrun").episodes == 500


def test_a_failed_last_save_goes_under_another_name(refusals, cli, monkeypatch):
    monkeypatch.setattr(files, "WAIT_SECONDS", -1)
    refusals[0] = 1
    assert "saved to robot.qrun instead" in cli("train", "robot", "--out", "held.qrun").err
    assert ql.load("robot.qrun").finished


@pytest.mark.parametrize(
    "call",
    [
        lambda run: run.playback().step(10**6),
        lambda run: run.playback().step(-2),
        lambda run: run.playback().step(0.5),
        lambda run: run.playback().step(5),  # The mask forbids it.
        lambda run: run.playback().allows(6),
        lambda run: run.playback().advance(10**30),
        lambda run: run.playback().advance(1, games=-1),
        lambda run: run.playback().play("all"),
        lambda run: run.advance(-1),
        lambda run: run.advance(1, until_episode=None),
        lambda run: run.advance_to(1.5),
        lambda run: run.step(np.arange(3)),
        lambda run: run.act(0, action_mask=[1, [0, 1]]),
        lambda run: run.save(None),
        lambda run: ql.export(run, 3),
        lambda run: ql.report(run, None),
        lambda run: ql.load(None),
        lambda run: ql.load("a\0b"),
        lambda run: ql.load_sweep(None),
    ],
)
def test_a_bad_argument_is_an_error(call):
    with pytest.raises(ql.InputError):
        call(ql.train("Taxi-v4", steps=10))


def test_a_file_with_an_impossible_count_is_refused():
    run, file = ql.train("robot"), io.BytesIO()
    run.engine.now["quiet_episodes"] = 2**63 - 1
    run.write(file)
    with pytest.raises(ql.InputError, match="quiet episodes"):
        loading.read(file, "it")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no /dev/full")
def test_a_full_stdout_is_one_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "qlearnlab", "worlds"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.stderr == "Error: Cannot write the output: No space left on device.\n"
    assert result.returncode == 1
