"""What a visitor can do and see, checked against the engine used directly."""

import dataclasses

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.lab.curve import MOST_POINTS, LiveCurve
from qlearnlab.worlds.catalog import WORLDS

ROBOT, SNAKE = {"world": "robot-lesson"}, {"world": "snake-repaired"}
EVERYTHING = {
    "boards": {"pace": 10},
    "table": {"first": 0, "count": 10, "follow": True, "visited": True},
    **{name: {} for name in ("curve", "findings", "update", "values", "scoreboard", "lesson")},
}


@pytest.mark.parametrize("world", WORLDS)
def test_every_world_can_be_stepped_and_shown(student, world):
    student.do("start", EVERYTHING, setup={"world": world})
    reply = student.do("step", EVERYTHING)
    assert reply["run"]["steps"] == 1 and reply["boards"]["learner"]["tiles"]
    if world == "snake-view":  # It has tiles.
        assert reply["table"] is None and "tilings" in reply["run"]["applying"]
    else:
        assert reply["table"]["current"] in [row["row"] for row in reply["table"]["rows"]]


def test_tiles_learn_in_the_lab_as_they_do_outside(student):
    student.do("start", setup={"world": "snake-view", "steps": 20_000})
    outside = ql.train("snake-view", steps=20_000)
    assert np.array_equal(student.train().history.scores, outside.history.scores)
    assert student.do("pause", EVERYTHING)["findings"]["review"]["score"] > 0


def test_watching_stepping_and_pausing_change_nothing_that_is_learned(student):
    student.do("start", setup=SNAKE)
    for _ in range(40):
        student.do("step", EVERYTHING)
    student.do("play")
    student.session.train_a_turn()
    student.do("pause", EVERYTHING)
    assert np.array_equal(student.train().q.array, ql.train("snake-repaired").q.array)


def test_the_test_score_is_that_of_evaluate(student):
    student.do("start", setup=SNAKE)
    result, shown = student.train().evaluate(), student.see("findings")
    assert shown["review"]["score"] == result.mean_score
    assert shown["random"] == result.random.mean_score


def test_earlier_selves_are_the_run_as_it_was(student):
    student.do("start", setup=SNAKE)
    student.train()
    assert student.see("boards", pace=0)["earlier"] == [10, 100, 1000]
    student.do("recall", episodes=100)
    recalled = student.session.trial.learner.playback.play(5).scores
    assert np.array_equal(recalled, ql.train("snake-repaired", episodes=100).evaluate(5).scores)


def test_a_turned_dial_is_marked_and_the_code_repeats_the_run(student, capsys):
    student.do("start", setup=ROBOT)
    student.do("dial", name="alpha", value=0.5)
    for _ in range(30):
        student.do("step")
    turned = student.do("dial", name="epsilon", value=0.2)["run"]
    assert turned["setup"] == ROBOT | {"alpha": 0.5, "epsilon": 0.2}
    assert student.see("curve")["marks"] == [
        {"episode": turned["episodes"], "dials": {"epsilon": 0.2}}
    ]
    run, names = student.train(), {}
    recipe = student.do("code")["result"]
    exec(recipe["python"], names)
    assert np.array_equal(names["run"].q.array, run.q.array)
    assert "memory" not in recipe["python"] + recipe["shell"]


def test_a_prediction_is_withheld_and_marked(student):
    predicting = {"update": {"predicting": True}}
    student.do("start", setup=ROBOT)
    terms = student.do("step", predicting, direction="east")["update"]["terms"]
    assert (terms["action"], terms["reward"], terms["new_value"]) == ("forward", 1, None)
    assert student.do("predict", predicting, value=0.2)["update"]["guessed_right"]
    assert "Take a step" in student.ask("predict", value=0.2)["error"]
    student.do("step", predicting, direction="north")
    student.do("step", predicting, direction="north")
    crash = student.do("predict", predicting, value=-10)["update"]
    assert crash["terminated"] and not crash["guessed_right"] and crash["terms"]["new_value"] == -2


@pytest.mark.parametrize("world", ["snake", "snake-repaired", "cliff"])
def test_an_arrow_key_moves_the_agent_that_way(student, world):
    student.do("start", setup={"world": world})
    for direction, way in (("north", [-1, 0]), ("east", [0, 1])):
        update = student.do("step", {"update": {}}, direction=direction)["update"]
        before, after = (update[when]["board"]["agent"] for when in ("before", "after"))
        assert np.subtract(after, before).tolist() == way


def test_exact_values_and_arrows(student):
    student.do("start", setup={"world": "gridworld"})
    assert student.see("values")["cells"] == []
    top = student.do("exact", {"values": {}}, on=True)["values"]["cells"][:5]
    assert [round(cell[2], 1) for cell in top] == [22.0, 24.4, 22.0, 19.4, 17.5]
    assert [cell[3] for cell in top] == [0b0010, 0b1111, 0b1000, 0b1111, 0b1000]
    assert student.ask("dial", name="gamma", value=1)["error"]
    assert not student.do()["run"]["exact"]


def test_designs_join_the_scoreboard_best_first(student):
    for sensors in (["heading"], ["danger", "food"]):
        setup = {"world": "snake", "sensors": sensors, "steps": 200_000}
        size = student.do("preview", setup=setup)["result"]["world"]["size"]
        student.do("design", setup=setup)
        student.wait()
    best, worst = student.see("scoreboard")["designs"]
    assert size == 72 and best["label"] == "danger + food" and best["score"] > worst["score"]
    walled_in = {"world": "walker", "map": ["S#G"]}
    assert "reach" in student.do("preview", setup=walled_in)["result"]["problem"]


def test_a_comparison_is_the_sweep(student):
    student.do("start", setup=ROBOT | {"epsilon_min": 0.1, "alpha": 0.5})
    student.do("compare", name="epsilon", values="0.1, 0.9", seeds=5)
    student.wait()
    sweep = ql.sweep("robot-lesson", {"epsilon": [0.1, 0.9]}, seeds=5, alpha=0.5, workers=1)
    outcome = student.see("comparison")["outcome"]
    assert outcome["verdict"] == sweep.verdict()
    assert outcome["lines"][1]["mean"] == pytest.approx(sweep.curves()[1].mean, abs=1e-4)


def test_a_link_as_a_browser_spells_it_is_still_the_same_run(student):
    student.do("start", setup={"world": "walker", "seed": 2**60 + 1})
    student.do("restart", changes={"start": [0, 1]})
    link = student.do("step")["run"]["setup"] | {"seed": float(2**60)}
    assert student.do("arrive", setup=link)["run"]["steps"] == 1


def test_a_network_trained_in_turns_is_the_one_that_train_gives(student):
    settings = {"algorithm": "dqn", "steps": 3000, "validate_every": 1000}
    student.do("start", setup={"world": "snake", "sensors": ["view"], **settings})
    student.session.trial.run.network.validation_seconds = 0
    run, names = student.train(), {}
    exec(student.do("code")["result"]["python"].replace("print", ""), names)
    assert len(run.network.validations) == 3
    assert np.array_equal(names["run"].network.validations, run.network.validations)


def test_the_last_run_can_be_brought_back(student):
    student.do("start", setup=ROBOT)
    student.do("step")
    student.do("start", setup={"world": "maze"})
    student.do("restart", changes={"alpha": 0.3})
    assert student.do("bring_back")["run"]["setup"] == ROBOT


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"world": "Taxi-v4"}, "Unknown world"),
        ({"world": "this:Zen-v0"}, "Unknown world"),
        ({"world": __file__}, "Unknown world"),
        ({"world": "walker", "map": __file__}, "may not name a file"),
        ({"world": "snake", "plugin": __file__}, "may not name a file"),
        ({"world": "snake", "width": 51}, "at most 50"),
        ({"world": "walker", "map": ["S"] + ["G"] * 50}, "at most 50"),
        ({"world": "maze", "algorithm": "dyna-q", "planning_steps": 201}, "at most 200"),
        ({"world": "maze", "algorithm": "dqn", "hidden_layers": [512, 1]}, "at most 512"),
        ({"world": "maze", "memory_limit": 10**6}, "memory_limit"),
        ({"world": "cliff", "rewards": {"step": 1e90}}, "at most 1,000,000"),
        ({"world": "maze", "alpha": 2}, "from 0 to 1"),
    ],
)
def test_set_ups_past_a_limit_are_refused_by_name(student, setup, cause):
    for command in ("arrive", "start", "design"):
        assert cause in student.ask(command, setup=setup)["error"]


def test_work_and_memory_run_out_with_a_message(student):
    factory = student.session.factory
    factory.limits = dataclasses.replace(factory.limits, megabytes=1, work_minutes=0.001)
    student.do("design", setup={"world": "bias", "episodes": 10**8})
    student.wait()
    assert "30,302 episodes" in student.ask()["notice"]
    student.do("design", setup={"world": "gridworld", "steps": 10**12, "max_steps": 10**5})
    student.wait()
    assert "0.001 minutes" in student.ask()["notice"]
    student.do("compare", name="alpha", values="0.1, 0.2", seeds=2)
    student.wait()
    assert "a comparison may take" in student.ask()["notice"]
    assert "at most 300" in student.ask("compare", name="alpha", values="0 1", seeds=151)["error"]


def test_a_curve_kept_up_to_date_equals_one_made_at_the_end():
    history, curve = ql.train("robot-lesson", episodes=3001).history, LiveCurve()
    for episodes in (0, 1, 399, 401, 950, 3001):
        points = curve.points(history[:episodes])
    assert len(points["scores"]) <= MOST_POINTS and points["episodes"][-1] == 3000
    assert np.allclose(points["scores"], history.scores[:3000].reshape(-1, 8).mean(axis=1))


def test_a_suggestion_can_be_tried(student):
    student.do("start", setup={"world": "snake-lesson"})
    student.train()
    assert student.see("findings")["review"]["findings"][0]["code"] == "hidden-state"
    student.do("try_suggestion")
    student.train()
    assert student.see("findings")["review"]["score"] > 10


def test_marks_show_what_the_snake_senses(student):
    sensors = list(student.session.factory.sensors)
    student.do("start", setup={"world": "snake", "sensors": sensors, "width": 6, "height": 5})
    for _ in range(2):  # From the middle to the top edge
        moment = student.do("step", {"update": {}}, direction="north")["update"]["after"]
    assert [each["name"] for each in moment["senses"]] == sensors
    assert [each["place"] for each in moment["marks"] if each["kind"] == "danger"] == [[-1, 3]]


def test_a_plugins_sensors_are_listed_and_its_errors_reach_the_teacher(
    open_lab, join, tmp_path, faults
):
    (plugin := tmp_path / "mine.py").write_text(
        'def high_up(game):\n    """Is it in the top half?"""\n'
        "    return game.snake.body[0][1] < 7\n"
        "def broken(game):\n    return 1 / 0\n"
    )
    visitor = join(open_lab(plugin=str(plugin)))
    assert visitor.forms["sensors"]["high_up"] == {"help": "Is it in the top half?", "size": None}
    visitor.do("design", setup={"world": "snake", "sensors": ["high_up", "danger"], "episodes": 20})
    board = visitor.until(lambda reply: reply["scoreboard"]["designs"], EVERYTHING)["scoreboard"]
    assert board["designs"][0]["label"] == "high_up + danger"
    assert visitor.request("/upload/run", visitor.request("/download/run").content).is_success
    assert "ZeroDivision" in visitor.ask("start", setup=SNAKE | {"sensors": ["broken"]})["error"]
    assert faults.pop().exc_info[0] is ZeroDivisionError


def test_a_network_is_shown_without_a_table_and_drops_a_tables_alpha(student):
    student.do("start", setup=SNAKE | {"alpha": 0.5, "seed": 4})
    run = student.do("restart", changes={"algorithm": "dqn"})["run"]
    assert run["setup"] == SNAKE | {"algorithm": "dqn", "seed": 4} and not run["has_table"]
    assert "batch_size" in run["applying"] and "initial_q" not in run["applying"]
    reply = student.do("step", EVERYTHING)
    terms = reply["update"]["terms"]
    assert reply["table"] is None and terms["td_error"] == terms["td_target"] - terms["value"]
