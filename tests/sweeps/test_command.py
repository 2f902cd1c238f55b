import shlex

import gymnasium
import pytest

import qlearnlab as ql
from qlearnlab.views.plots.style import picture_bytes
from qlearnlab.views.plots.sweeps import plot_sweep_curves, plot_sweep_heatmap, plot_sweep_scores
from qlearnlab.views.sweep_recipe import sweep_recipe

QUICK = ("--seeds", 2, "--episodes", 3, "--evaluation-episodes", 1, "--workers", 1)


def test_the_table_and_the_verdict(cli):
    result = cli("sweep", "snake-repaired", "--epsilon", "0.1,0.9", "--seeds", 10)
    assert result.code == 0
    assert "greedy food" in result.out and "food while exploring" in result.out
    assert "clearly above epsilon=0.9" in " ".join(result.out.split())


@pytest.mark.parametrize(
    ("world", "typed", "name", "values"),
    [
        ("snake", "--sensors danger+food,food", "sensors", [["danger", "food"], ["food"]]),
        (
            "snake",
            "--sensors danger,food --sensors food",
            "sensors",
            [["danger", "food"], ["food"]],
        ),
        ("snake", "--wrap --no-wrap", "wrap", [True, False]),
        ("robot", "--rewards goal=1,2", "rewards", [{"goal": 1}, {"goal": 2}]),
        ("robot", "--rewards goal=1 --rewards turn=-2", "rewards", [{"goal": 1}, {"turn": -2}]),
        ("robot", "--start 0,1 --start 2,2", "start", [[0, 1], [2, 2]]),
        ("robot", "--initial-q -1,1e2", "initial_q", [-1, 100]),
        ("FrozenLake-v1", "--option is_slippery=true,false", "is_slippery", [True, False]),
    ],
)
def test_ways_to_write_an_axis(cli, world, typed, name, values):
    result = cli("sweep", world, *typed.split(), *QUICK, "--json", "--out", "kept").json()
    assert result["configurations"] == [{name: value} for value in values]
    again = shlex.split(sweep_recipe(ql.load_sweep("kept")).shell)[1:]
    assert cli(*again, "--json").json()["rows"] == result["rows"]


def test_a_list_as_train_takes_it_stays_one_value(cli):
    typed = ("--sensors", "danger,food", "--rewards", "food=1,death=-1")
    result = cli("sweep", "snake", *typed, *QUICK, "--json").json()
    assert result["configurations"] == [{}]
    assert result["fixed"]["rewards"] == {"food": 1, "death": -1}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("--max-steps 1,000", "Commas separate values"),
        ("--alpha 0.1,", "Commas separate values"),
        ("--alpha 0.1,fast", "not 'fast'"),
        ("--seed 1,2", "same seeds"),
        ("--option out=x", "argument of that name"),
        ("--width 5,6", "no option 'width'"),
    ],
)
def test_bad_flags_get_one_message(cli, typed, message):
    result = cli("sweep", "robot", *typed.split(), *QUICK)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_failures_in_a_users_world_are_shown_and_set_the_exit_code(cli, own_world):
    words = ("sweep", f"{own_world}:Corridor", "--option", "fragile=true", "--episodes", 3)
    result = cli(*words, "--seeds", 8, "--workers", 1)
    assert result.code == 1
    assert "the floor gave way" in result.out
    assert cli(*words, "--seeds", 8, "--workers", 1, "--json").json()["failures"]


def test_a_plugin_works_in_processes_and_an_edit_to_it_is_noticed(cli, plugin_sweep, tmp_path):
    alone = cli(*plugin_sweep, "--workers", 1).json()
    assert alone["failures"] == []
    assert cli(*plugin_sweep, "--workers", 2, "--out", "kept").json()["rows"] == alone["rows"]
    assert cli(*plugin_sweep, "--out", "kept").json()["rows"] == alone["rows"]
    plugin = tmp_path / "senses.py"
    plugin.write_text(plugin.read_text().replace("10 *", "200 *"))
    assert "other code" in cli(*plugin_sweep, "--out", "kept").err


def test_the_python_recipe_repeats_a_list_of_configurations():
    world = ql.world("robot-lesson", rewards={"goal": 5})
    sweep = ql.sweep(world, [{"alpha": 0.5}, {"gamma": 0.5}], seeds=[4, 1], measure="greedy_reward")
    names = {}
    exec(sweep_recipe(sweep).python, names)
    assert names["sweep"].outcomes == sweep.outcomes


def test_a_recipe_never_passes_a_wrapped_world_off_as_the_plain_one():
    wrapped = gymnasium.wrappers.ClipReward(gymnasium.make("CliffWalking-v1"), -5, 0)
    recipe = sweep_recipe(ql.sweep(wrapped, seeds=1, steps=5, max_steps=5, workers=1))
    assert "sweep my_world.py:MyWorld" in recipe.shell
    assert "your own world (CliffWalking-v1)" in recipe.caveat


def test_pictures_show_the_sweeps_own_figures():
    grid = {"alpha": [0.1, 0.5], "gamma": [0.5, 0.9, 0.99]}
    sweep = ql.sweep("robot-lesson", grid, seeds=3, measure="training_reward")
    curves, scores, heat = figures = [
        plot(sweep) for plot in (plot_sweep_curves, plot_sweep_scores, plot_sweep_heatmap)
    ]
    assert curves.axes[0].lines[4].get_ydata().tolist() == sweep.curve(4).mean.tolist()
    assert len(curves.axes[0].collections) == 6
    assert scores.axes[0].lines[0].get_xdata().tolist() == sweep.values(0).tolist()
    assert heat.axes[0].images[0].get_array()[1, 2] == sweep.summary()[5].mean
    assert all(b"robot-lesson" in picture_bytes(figure, "svg") for figure in figures)


def test_pictures_that_cannot_be_drawn_say_why():
    sweep = ql.sweep("robot-lesson", {"alpha": [0.1, 0.5]}, seeds=1, episodes=0)
    with pytest.raises(ql.InputError, match="two settings, and this has: alpha"):
        plot_sweep_heatmap(sweep)
    with pytest.raises(ql.InputError, match="no curves"):
        plot_sweep_curves(sweep)
