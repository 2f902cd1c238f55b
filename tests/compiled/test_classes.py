"""A compiled class does what the class does, and works wherever a built-in world does."""

import functools
import hashlib
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.base.scripts import load_script

FILE = Path(__file__).with_name("classes.py")
classes = load_script(FILE)
STYLES = ["Thermostat", "Battery", "Maze", "Seeker", "TiredVehicle", "Shelves", "Pits", "Boat"]


@functools.cache
def compiled(name):
    return ql.world(getattr(classes, name), mode="compiled")


def digest(run):
    return hashlib.sha256(run.q.array.tobytes() + run.history.records.tobytes()).hexdigest()


@pytest.mark.parametrize("name", STYLES)
def test_each_style_passes_the_check_against_its_class(name):
    assert compiled(name).mode == compiled(name).options["mode"] == "compiled"


def test_a_class_without_chance_learns_the_same_table_in_both_modes():
    settings = {"steps": 3000, "alpha": 0.5, "epsilon": 0.3}
    fast, stepped = ql.train(compiled("Pits"), **settings), ql.train(classes.Pits, **settings)
    assert list(fast.q.states) == list(stepped.q.states)
    assert digest(fast) == digest(stepped)


def test_a_thermostat_gets_bins_and_learns_the_best_rule():
    run = ql.train(compiled("Thermostat"))
    assert run.world.options["bins"] == [64]
    assert [run.act(degrees) for degrees in (19.0, 20.0, 22.0)] == ["on", "on", "off"]
    assert run.evaluate().mean_reward > -72  # "On below 21" gets -69.
    assert not ql.diagnose(run)


def test_numbers_with_few_values_get_a_bin_each():
    world = compiled("Battery")
    assert world.options["bins"][:2] == [24, 5]
    assert [world.state_of((hour, 2.5 * (hour % 5), 50))[:2] for hour in range(24)] == [
        (hour, hour % 5) for hour in range(24)
    ]


def test_a_state_is_in_the_bin_that_a_stepped_world_gives_it():
    run = ql.Run(compiled("Thermostat"), epsilon=1)
    options = {name: run.world.options[name] for name in ("bins", "bounds")}
    stepped = ql.world(classes.Thermostat, **options)
    for _ in range(300):
        assert run.step().next_state == stepped.state_of(run.engine.simulation.observation)


def test_masks_are_obeyed():
    run = ql.Run(classes.Gambler, mode="compiled", epsilon=1)
    steps = [run.step() for _ in range(300)]
    assert all(0 < step.action <= min(step.state, 10 - step.state) for step in steps)
    assert {step.action for step in steps} == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("name", ["Thermostat", "Maze"])
def test_it_resumes_exactly_from_a_file_in_the_middle_of_an_episode(name, tmp_path):
    settings = {"alpha": 0.3, "epsilon": 0.5}
    part = ql.train(compiled(name), steps=1001, **settings)
    assert part.engine.playing
    part.evaluate(3)
    part.save(tmp_path / "part.qrun")
    resumed = ql.load(tmp_path / "part.qrun", world=getattr(classes, name)).resume(steps=999)
    assert digest(resumed) == digest(ql.train(compiled(name), steps=2000, **settings))
    assert list(ql.load(tmp_path / "part.qrun").q.states) == list(part.q.states)


def test_text_in_a_state_is_spelled_as_text():
    run = ql.train(compiled("Maze"), steps=20_000)
    assert {mood for _, mood in run.q.states} == {"fresh", "muddy"}
    assert run.act(((2, 2), "muddy")) == "right"
    assert run.playback().scene().text == "((0, 0), 'fresh')"


def test_it_leaves_the_object_and_the_global_generators_alone():
    env, before = classes.Thermostat(), random.getstate()
    ql.train(env, mode="compiled", steps=100)
    assert (vars(env), random.getstate()) == ({}, before)
    assert (classes.random, classes.np, classes.choice) == (random, np, random.choice)


def test_a_sweep_runs_in_threads(monkeypatch):
    sweep = functools.partial(
        ql.sweep, classes.Thermostat, {"alpha": [0.1, 0.5]}, mode="compiled", seeds=3, steps=2000
    )
    monkeypatch.setattr("qlearnlab.analysis.sweeps.scheduler.work_in_process", None)
    rows = sweep(workers=2).rows
    assert rows == sweep(workers=1).rows
    assert not any(row["error"] for row in rows)


def test_the_commands_take_it_and_suggest_it(cli):
    thermostat = f"{FILE}:Thermostat"
    assert "--mode compiled" in cli("train", thermostat, "--steps", 500).out
    assert "--mode table" in cli("train", f"{FILE}:Pits", "--steps", 500).out
    out = cli("train", thermostat, "--mode", "compiled", "--steps", 500, "--out", "a.qrun").out
    assert "States are 64 bins" in out
    assert "try --mode" not in out
    assert cli("evaluate", "a.qrun", "--world", thermostat).code == 0
    assert cli("export", "a.qrun", "--out", "a.csv").code == 0


def outcomes():
    return [digest(ql.train(compiled(name), steps=500)) for name in ("Thermostat", "Maze")]


def test_without_numba_the_runs_are_the_same():
    command = [sys.executable, "-W", "error", __file__]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == outcomes()


if __name__ == "__main__":
    print(json.dumps(outcomes()))
