"""A recipe is right if running it gives the same table."""

import shlex
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.views.recipe import recipe


def same(run, other):
    return run.steps == other.steps and np.array_equal(run.q.array, other.q.array)


def by_python(run):
    names = {}
    exec(recipe(run).python, names)
    return names["run"]


def by_shell(run, cli):
    for line in recipe(run).shell.splitlines():
        program, *words = shlex.split(line)
        result = cli(*words, *["--out", "again.qrun"] * ("--out" not in words))
        assert (program, result.code) == ("qlearnlab", 0), result.err
    return ql.load("again.qrun")


def test_defaults_are_left_out(robot):
    assert recipe(robot).shell == "qlearnlab train robot-lesson"
    run = ql.Run(ql.world("snake", width=17, height=15, rewards={"food": 3}), alpha=0.5)
    assert recipe(run).shell == "qlearnlab train snake --width 17 --rewards food=3 --alpha 0.5"
    assert "stopped before the end of its budget" in recipe(run).caveat


@pytest.mark.parametrize(
    ("name", "options", "settings"),
    [
        ("robot", {"map": ["S.#", "..G"], "slip": 0.1}, {"steps": 900, "initial_q": -1e-7}),
        ("walker", {"map": ["S" + "." * 400 + "G"], "rewards": {"step": -0.01}}, {"steps": 900}),
        ("FrozenLake-v1", {"is_slippery": False, "desc": ["SF", "HG"]}, {"episodes": 20}),
        ("Taxi-v4", {"masks": False}, {"episodes": 5, "seed": 3}),
        ("snake", {"wrap": True, "sensors": ["food", "danger"]}, {"steps": 900}),
        ("MountainCar-v0", {"bins": [5, 7], "bounds": [[-1, 0.5], [-1, 1]]}, {"episodes": 1}),
    ],
)
def test_both_repeat_a_run(cli, name, options, settings):
    run = ql.train(ql.world(name, **options), **settings)
    assert recipe(run).caveat == ""
    assert same(run, by_python(run))
    assert same(run, by_shell(run, cli))


def test_both_repeat_a_run_that_settled_and_was_resumed(cli):
    run = ql.train("walker").resume(episodes=30, epsilon=0.5).resume(steps=77, alpha=0.1)
    run.save("first.qrun")
    assert recipe(ql.load("first.qrun")) == recipe(run)
    assert recipe(run).caveat == ""
    assert same(run, by_python(run))
    assert same(run, by_shell(run, cli))


def test_changes_before_the_first_step_are_folded_in(cli):
    run = ql.Run("robot-lesson", epsilon=0.3, episodes=9).resume(epsilon=0.5, steps=400)
    assert (recipe(run).caveat, recipe(run).shell.count("\n")) == ("", 0)
    assert same(run, by_python(run))
    assert same(run, by_shell(run, cli))


def test_python_repeats_settings_that_no_single_call_gives():
    run = ql.Run("robot-lesson", epsilon=0.3).resume(epsilon_start=0.5, steps=400)
    assert run.settings.decay_rate is None  # The lesson's own was dropped with the fixed epsilon.
    assert same(run, by_python(run))


def test_python_repeats_changes_made_mid_episode_and_steps_past_the_budget():
    run = ql.Run("robot-lesson", episodes=50)
    run.advance(123)
    run.resume(alpha=0.7).step()
    assert "part-way" in recipe(run).caveat
    assert "past its budget" in recipe(run).caveat
    assert same(run, by_python(run))


def test_both_repeat_a_resumed_import(cli, robot):
    ql.export(robot, "it's; $(a) table.csv")
    run = ql.load("it's; $(a) table.csv", "robot-lesson").resume(episodes=20)
    assert same(run, by_python(run))
    assert same(run, by_shell(run, cli))


def test_both_repeat_a_run_on_a_plugin_once_it_is_in_place(cli):
    Path("my_plugin.py").write_text(
        "def get_state(snake, food): return food.x > snake.body[0][0], snake.dx"
    )
    run = ql.train(ql.world("snake", plugin="my_plugin.py", width=6), steps=200).resume(steps=99)
    assert "in the place of my_plugin.py" in recipe(run).caveat
    assert same(run, by_python(run))
    assert same(run, by_shell(run, cli))


def test_what_cannot_be_written_is_said(awkward):
    assert "your own world (Awkward)" in recipe(awkward).caveat
    large = ql.Run(ql.world("walker", map=["S" + "." * 5000 + "G"]))
    assert "too large" in recipe(large).caveat
    assert len(recipe(large).shell) < 200
