import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import qlearnlab as ql
from qlearnlab.views import games
from qlearnlab.views.plots.chart import WRONG


def texts(axes):
    return [text.get_text() for text in axes.texts]


def stamps(axes):
    """The cells of the arrows that point each way, read from the shapes that were drawn."""
    found = {}
    for collection in axes.collections:
        if collection.get_zorder() == 4:
            tip = tuple(np.round(2 * collection.get_paths()[0].vertices[3]).astype(int).tolist())
            way = {(0, -1): "up", (1, 0): "right", (0, 1): "down", (-1, 0): "left"}[tip]
            cells = {(round(y), round(x)) for x, y in collection.get_offsets()}
            found[way] = found.get(way, set()) | cells
    return found


def test_the_curve_shows_means_with_greedy_play_apart(robot):
    figure = ql.plot(robot, of="reward", window=200)
    assert isinstance(figure, Figure)
    exploring, greedy = figure.axes[0].lines
    rewards = robot.history.rewards
    assert list(exploring.get_xdata()) == [200, 400, 500]
    means = [rewards[:200].mean(), rewards[200:400].mean(), rewards[400:].mean()]
    assert exploring.get_ydata() == pytest.approx(means)
    assert greedy.get_ydata() == pytest.approx([robot.evaluate().mean_reward])
    assert ql.plot(robot, by="steps").axes[0].lines[0].get_xdata()[-1] == robot.steps


def test_arrows_point_where_the_policy_goes_and_errors_are_marked():
    run = ql.Run(ql.world("walker", map=["S.", ".G"]), initial_q=0)
    run.q[0, 0]["down"] = run.q[0, 1]["left"] = run.q[1, 0]["right"] = 1
    learned, exact = ql.plot(run, "policy").axes[:2]
    assert stamps(learned) == {"down": {(0, 0)}, "left": {(0, 1)}, "right": {(1, 0)}}
    assert stamps(exact) == {"down": {(0, 0), (0, 1)}, "right": {(0, 0), (1, 0)}}
    red = [
        each
        for each in learned.collections
        if matplotlib.colors.same_color(each.get_edgecolor()[:1], [WRONG])
    ]
    assert [path.vertices[:4].mean(axis=0).round().tolist() for path in red[0].get_paths()] == [
        [1, 0]
    ]
    assert learned.lines[0].get_xydata().round().tolist() == [[0, 0], [0, 1], [1, 1]]


def test_frozen_lake_has_its_own_order_of_actions_and_its_exact_values():
    axes = ql.plot(ql.solve("FrozenLake-v1", gamma=0.99)).axes[0]
    assert "0.542" in texts(axes)
    assert (0, 0) in stamps(axes)["left"]
    assert (3, 2) in stamps(axes)["down"]


def test_the_heat_map_shows_the_most_visited_states(snake):
    axes = ql.plot(snake.q, rows=1).axes[0]
    row = snake.q.visits.sum(axis=1).argmax()
    assert axes.images[0].get_array().tolist() == [snake.q.array[row].tolist()]
    assert axes.get_yticklabels()[0].get_text() == snake.world.describe(snake.q.states[row])


def test_names_are_drawn_as_they_are_and_the_users_style_is_kept(awkward, tmp_path):
    before = dict(matplotlib.rcParams.copy().find_all("font|text|axes"))
    ql.plot(awkward, "table", tmp_path / "table.svg")
    assert {"$a^^$", "$\\frac$"} <= set(
        ElementTree.parse(tmp_path / "table.svg").getroot().itertext()
    )
    assert before == dict(matplotlib.rcParams.find_all("font|text|axes"))


def test_a_long_game_is_followed_at_first_and_shown_to_its_end(snake):
    seed = max(range(10), key=lambda seed: snake.evaluate(1, seed).mean_length)
    game, steps = snake.evaluate(1, seed), snake.steps
    trained, random = games.race(snake, seed)
    assert game.mean_length > len(trained) == len(random) == games.MOST_FRAMES
    assert [frame.length for frame in trained[:30]] == list(range(30))
    assert (trained[-1].score, trained[-1].length) == (game.mean_score, game.mean_length)
    assert random[-1].ending
    assert snake.steps == steps


def test_the_gif_moves_and_needs_no_board(robot, awkward):
    for run in (robot, awkward):
        with Image.open(io.BytesIO(ql.plot(run, "replay").gif)) as gif:
            assert gif.n_frames > run.evaluate(1).mean_length


def test_a_sweep_has_its_own_pictures(sweep):
    assert ql.plot(sweep).axes[0].images[0].get_array().shape == (2, 2)
    assert len(ql.plot(sweep, "curve", by="steps").axes[0].lines) == 4


def test_refusals_name_the_cause(robot, snake, sweep):
    for subject, keywords, cause in [
        (ql.Run("robot"), {}, "no episode"),
        (snake, {"kind": "policy"}, "no map"),
        (robot, {"kind": "curves"}, "Did you mean 'curve'"),
        (robot, {"out": "a.jpg"}, ".png or .svg"),
        (robot, {"kind": "replay", "out": "a.png"}, "in .gif"),
        (robot, {"rows": 3}, "takes no 'rows'"),
        (robot, {"window": 0}, "window must be"),
        (robot.q, {"kind": "replay"}, "needs a run"),
        (sweep, {"kind": "policy"}, "curve, scores, heatmap"),
        ("run.qrun", {}, "needs a run"),
    ]:
        with pytest.raises(ql.InputError, match=cause):
            ql.plot(subject, **keywords)
