"""Users' own sensors and rewards, from Python and from a plugin."""

import random
import traceback
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab import lesson
from qlearnlab.worlds.snake import rules

SETTINGS = {"steps": 4000, "alpha": 0.1, "gamma": 0.9, "epsilon": 0.1}
PLUGIN = '''
from random import choice

def get_state(snake, food):
    x, y = snake.body[0]
    return (food.x > x, food.y > y, snake.dx, snake.dy)

def get_reward(game, ate_food, died):
    return -7 if died else 3 * ate_food

def east(game):
    """Whether the head is in the east."""
    return game.head[0] >= 10

def broken(game):
    return int("twelve")
'''


def get_state(snake, food):
    """The lesson's eight bits, as a student writes them."""
    x, y = snake.body[0]
    wall = x + snake.dx < 0 or (x + snake.dx) % 20 == 0
    moving = snake.dx == 1, snake.dx == -1, snake.dy == 1, snake.dy == -1
    return (wall, (x - 1, y) in snake.body, (x + 1, y) in snake.body, *moving, food.x > x)


def get_reward(game, ate_food, died):
    x, y = game.snake.body[0]
    closeness = 1 / (abs(game.food.x - x) + abs(game.food.y - y) + 1)
    return -10 if died else 10 if ate_food else closeness


def my_danger(game):
    (x, y), (dx, dy) = game.head, game.direction
    return game.blocked(x + dy, y - dx), game.blocked(x + dx, y + dy), game.blocked(x - dy, y + dx)


def learned(run):
    return {state: dict(row) for state, row in run.q.items() if any(row.values())}


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(PLUGIN)
    return "mine.py"


@pytest.mark.parametrize(
    "own",
    [
        {"sensors": get_state},
        {"rewards": get_reward},
        {"sensors": get_state, "rewards": get_reward},
    ],
)
def test_a_students_functions_learn_the_table_that_the_built_in_lesson_does(own):
    mine, theirs = (ql.train("snake-lesson", steps=4000, **each) for each in (own, {}))
    assert learned(mine) == learned(theirs)
    assert np.array_equal(mine.history.rewards, theirs.history.rewards)
    assert mine.evaluate(5).endings == theirs.evaluate(5).endings


@pytest.mark.parametrize("wrap", [False, True])
def test_own_sensors_mix_with_built_in_ones(wrap):
    run = ql.train("snake", sensors=["danger", my_danger, "food"], width=6, wrap=wrap, **SETTINGS)
    assert len(run.q) > 20
    assert all(state[:3] == state[3] and len(state) == 6 for state in run.q)
    assert run.world.describe((0, 1, 0, 7, "ahead", "left")) == (
        "danger: ahead; my_danger: 7; food: ahead, left"
    )


def test_the_view_follows_the_board_whatever_is_done_to_it():
    def vandal(game):
        board = run.engine.simulation.board
        assert game.snake.body == rules.body_of(board)
        assert (game.food.x, game.food.y, game.score) == (*rules.food_of(board), board.score())
        game.snake.body.clear()
        game.food.x = -1
        return 0

    run = ql.Run("snake", sensors=["danger", "food", vandal], width=5, height=4, **SETTINGS)
    assert run.resume().history.scores.max() > 3


def test_the_same_functions_run_on_a_lesson_game():
    random.seed(0)
    game = lesson.Game()
    assert get_state(game.snake, game.food)[:7] == (0, 1, 0, 1, 0, 0, 0)
    while game.running:
        ate, died = game.step((0, -1))
    assert (game.head, my_danger(game), get_reward(game, ate, died)) == ((10, 0), (0, 1, 0), -10)


def test_two_lambdas_are_two_sensors():
    run = ql.train("snake", sensors=[lambda game: "a", lambda game: ["b"]], steps=5)
    assert list(run.q) == [("a", ("b",))]


def test_a_saved_run_carries_on_exactly_even_with_chance_in_a_sensor(tmp_path):
    sensors = ["escape", get_state, lambda game: random.random() < 0.5]
    world = ql.world("snake", sensors=sensors, rewards=get_reward)
    ql.train(world, **SETTINGS | {"steps": 1501}).save(tmp_path / "a.qrun")
    resumed = ql.load(tmp_path / "a.qrun", world).resume(steps=2499)
    assert learned(resumed) == learned(ql.train(world, **SETTINGS))


def test_a_mistake_comes_back_with_the_students_traceback():
    def slips(game):
        return 1 / (game.score - 1) > 0

    with pytest.raises(ZeroDivisionError) as caught:
        ql.train("snake", sensors=["food", slips])
    assert traceback.extract_tb(caught.tb)[-1].name == "slips"
    assert caught.value.run.steps > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensors": [lambda game: None]}, "returned None"),
        ({"sensors": [get_reward]}, r"must take \(game\)"),
        ({"sensors": []}, "at least one sensor"),
        ({"sensors": "view", "view_size": 4}, "must be odd"),
        ({"rewards": get_state}, r"must take \(game, ate_food, died\)"),
        ({"rewards": lambda game, ate, died: None}, "finite number, not None"),
        ({"rewards": lambda game, ate, died: float("nan")}, "finite number, not nan"),
        ({"rewards": "get_reward"}, "give its file as plugin"),
        ({"plugin": "missing.py"}, "no file missing.py"),
        ({"plugin": "mine.py", "sensors": "eest"}, "Did you mean 'east'"),
        ({"plugin": "mine.py", "sensors": "choice"}, "sensor"),
    ],
)
def test_refusals_name_the_cause(plugin, options, message):
    with pytest.raises(ValueError, match=message):
        ql.train("snake", steps=5, **options)


def test_a_plugin_from_training_to_resuming(cli, plugin):
    train = ("train", "snake", "--plugin", plugin, "--json")
    first = cli(*train, "--steps", 500, "--out", "a.qrun").json()
    assert (first["options"]["sensors"], first["options"]["rewards"]) == (
        ["get_state"],
        "get_reward",
    )
    assert cli("evaluate", "a.qrun", "--plugin", plugin, "--json").json()["mean_length"] > 0
    assert cli("table", "a.qrun").code == 0
    assert "--plugin" in cli("evaluate", "a.qrun").err
    more = cli("train", "--resume", "a.qrun", "--plugin", plugin, "--steps", 200, "--json")
    assert more.json()["steps"] == 700

    mixed = cli(*train, "--steps", 50, "--sensors", "danger,east", "--rewards", "food=1").json()
    assert mixed["options"]["sensors"] == ["danger", "east"]
    assert mixed["options"]["rewards"]["food"] == 1


def test_a_sweep_compares_a_plugins_sensors(plugin):
    grid = {"sensors": [["danger"], ["east", "danger"]]}
    sweep = ql.sweep(
        "snake", grid, seeds=1, steps=200, evaluation_episodes=2, workers=1, plugin=plugin
    )
    assert [row["steps_trained"] for row in sweep.rows] == [200, 200]
