"""Each lesson can be passed by doing what it says, and what it says afterwards is true."""

import numpy as np

from qlearnlab.lab.curriculum import LESSONS

PREDICTING = {"update": {"predicting": True}}


def begin(student, name, place):
    task = student.do("lesson", {"lesson": {}}, name=name, place=place)["lesson"]["task"]
    assert task["moral"] is None
    return task


def passed(student):
    return student.see("lesson")["task"]["moral"] is not None


def right(student, answer):
    return student.do("answer", answer=answer)["result"] is None


def right_choices(student, task):
    if task["compare"]:
        assert "Compare first" in student.do("answer", answer=task["answers"][0])["result"]
        student.do("compare", **task["compare"])
        student.wait()
    return [choice for choice in task["answers"] if right(student, choice)]


def predict(student, **step):
    terms = student.do("step", PREDICTING, **step)["update"]["terms"]
    error = terms["reward"] + terms["gamma"] * round(terms["future"], 3) - round(terms["value"], 3)
    student.do("predict", value=round(terms["value"] + terms["alpha"] * error, 2))


def design(student, **changes):
    student.do("design", setup=student.session.trial.setup | changes)
    student.wait()


def test_trial_and_error(student):
    begin(student, "trial-and-error", 0)
    for direction in ["east"] * 2 + ["south"] * 7 + ["east"] * 5:
        assert not passed(student)
        student.do("step", direction=direction)
    assert passed(student)
    begin(student, "trial-and-error", 1)
    run = student.train()
    assert passed(student)
    begin(student, "trial-and-error", 2)
    result = run.evaluate()
    assert result.mean_score == 1
    assert not right(student, result.mean_length + 1) and right(student, result.mean_length)


def test_one_update(student):
    begin(student, "one-update", 0)
    student.do("step", {"update": {}}, action=0)
    assert student.ask("predict", value=0.2)["error"]  # The answer was on show.
    predict(student, action=0)
    assert passed(student)
    begin(student, "one-update", 1)
    predict(student, direction="north")
    assert not passed(student)
    predict(student, direction="north")
    assert passed(student)
    begin(student, "one-update", 2)
    assert any(predict(student) or passed(student) for _ in range(10))


def test_explore_or_exploit(student):
    begin(student, "explore-or-exploit", 0)
    student.session.trial.run.advance_to(100_000)
    turned = student.do("dial", name="epsilon", value=0.5)["run"]["episodes"]
    assert not passed(student)
    run = student.train()
    before, after = run.history.scores[turned - 100 : turned], run.history.scores[-100:]
    assert passed(student) and after.mean() < before.mean() < run.evaluate().mean_score
    assert right_choices(student, begin(student, "explore-or-exploit", 1)) == ["0.1"]


def test_alpha_and_gamma(student):
    assert right_choices(student, begin(student, "alpha-and-gamma", 0)) == ["0.2"]
    begin(student, "alpha-and-gamma", 1)
    assert "Train first" in student.do("answer", answer=0.5)["result"]
    student.train()
    assert not right(student, 1) and right(student, 0.5)
    begin(student, "alpha-and-gamma", 2)
    for gamma, goes_far in ((0.6, False), (0.8, True)):
        student.do("dial", name="gamma", value=gamma)
        student.train()
        assert passed(student) == goes_far


def test_design_the_state(student):
    task = begin(student, "design-the-state", 0)
    student.train()
    assert right_choices(student, task) == ["under 3"]
    begin(student, "design-the-state", 1)
    design(student, sensors=["danger", "food"], steps=1_000_000)
    assert passed(student)
    begin(student, "design-the-state", 2)
    design(student, steps=1_000_000)
    assert not passed(student)
    design(student, sensors=["danger", "food", "room"], steps=1_000_000)
    assert passed(student)


def test_farming(student):
    task = begin(student, "farming", 0)
    student.train()
    assert right_choices(student, task) == ["drives in circles"]
    assert student.see("findings")["review"]["findings"][0]["code"] == "reward-farming"
    for rewards, fixed in (({}, False), ({"forward": -0.1}, True)):
        student.session.passed.clear()
        begin(student, "farming", 1)
        design(student, rewards=rewards)
        assert passed(student) == fixed


def test_when_a_table_is_too_small(student):
    begin(student, "too-small", 0)
    table = student.train()
    assert np.median(table.q.visits.sum(axis=1)) <= 2
    assert not right(student, 72) and right(student, len(table.q))
    begin(student, "too-small", 1)
    network = student.train()
    assert passed(student) and network.steps == table.steps
    assert network.evaluate().mean_score > 2 * table.evaluate().mean_score


def test_every_task_is_marked_in_one_way():
    for lesson in LESSONS.values():
        assert all(bool(task.done) != bool(task.answer and task.hint) for task in lesson.tasks)
