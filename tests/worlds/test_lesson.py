import random

import pytest

import qlearnlab as ql
from qlearnlab import lesson


def test_the_robot_env_follows_the_lesson():
    env = lesson.RobotEnv()
    assert env.reset() == (0, 0, "east", "medium")
    assert env.step("forward") == ((0, 1, "east", "near"), 1, False)
    assert env.step("turn_left") == ((0, 1, "north", "near"), -0.1, False)
    assert env.step("forward") == ((0, 1, "north", "near"), -10, True)
    with pytest.raises(ql.InputError, match="Did you mean 'forward'"):
        env.step("forwards")


def test_the_shortest_route_earns_what_the_lesson_says():
    run, env = ql.train("robot"), lesson.RobotEnv()
    state, rewards, done = env.reset(), [], False
    while not done:
        state, reward, done = env.step(max(run.q[state], key=run.q[state].get))
        rewards.append(reward)
    assert (len(rewards), sum(rewards)) == (14, pytest.approx(60.8))


def test_choose_action_breaks_ties_at_random():
    random.seed(0)
    table = {"s": {"a": 1, "b": 1, "c": 0}}
    assert {lesson.choose_action(table, "s", 0) for _ in range(50)} == {"a", "b"}
    assert {lesson.choose_action(table, "s", 1) for _ in range(50)} == {"a", "b", "c"}
    assert lesson.choose_action({}, "new", 0) in lesson.ACTIONS


def test_update_q_by_hand():
    table = {"s": {"a": 2.0}, "t": {"a": 10.0}}
    assert lesson.update_q(table, "s", "a", 1, "t", 0.5, 0.9) is table
    assert table["s"]["a"] == 6
    assert lesson.update_q(table, "s", "a", -10, "t", 0.5, 0.9, done=True)["s"]["a"] == -2


def test_train_learns_and_reports_every_fifty_episodes(capsys):
    random.seed(0)
    table, rewards = lesson.train(lesson.RobotEnv())
    lines = capsys.readouterr().out.splitlines()
    assert (len(rewards), len(lines)) == (500, 10)
    assert f"{sum(rewards[-50:]) / 50:.2f}" in lines[-1]
    assert f"{0.995**500:.3f}" in lines[-1]
    assert lesson.run_episode(lesson.RobotEnv(), table, 0, 0.9, 0) > 60
