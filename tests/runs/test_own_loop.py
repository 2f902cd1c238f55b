"""The user's own loop: `ql.Run(actions=...)`, `choose` and `learn`."""

import enum
import json
import os
import runpy
import subprocess
import sys
from collections import defaultdict

import gymnasium
import numpy as np
import pytest

import qlearnlab as ql

ACTIONS = ["left", "right", "wait"]
TABLES = ["q-learning", "sarsa", "expected-sarsa", "double-q", "q-lambda", "dyna-q"]


class Move(enum.Enum):
    LEFT = -1
    RIGHT = 1


class Boosted(ql.Agent):
    boost: float = 1.0

    def setup(self):
        self.explorations = 0

    def learn(self, state, action, reward, next_state, terminated):
        self.explorations += self.explored
        future = 0.0 if terminated else self.best(next_state)
        self.update(state, action, self.boost * reward, future)


class Corridor:
    actions = ACTIONS

    def reset(self):
        self.place = 0
        return 0

    def step(self, action):
        self.place = max(0, self.place + {"left": -1, "right": 1, "wait": 0}[action])
        return self.place, 10.0 if self.place == 5 else -1.0, self.place == 5


def drive(run, steps, world=None):
    """Yields each step. A world that is given is carried on from where it stands."""
    state = world.place if world else (world := Corridor()).reset()
    for _ in range(steps):
        action = run.choose(state)
        next_state, reward, done = world.step(action)
        run.learn(state, action, reward, next_state, done)
        yield state, action, reward, next_state, done
        state = world.reset() if done else next_state


def trained(steps=2000, **settings):
    run = ql.Run(actions=ACTIONS, **settings)
    list(drive(run, steps))
    return run


def as_dict(run):
    return {state: dict(run.q[state]) for state in run.q}


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_it_learns_what_a_dict_learns(algorithm):
    run = ql.Run(actions=ACTIONS, algorithm=algorithm, alpha=0.3, gamma=0.9, epsilon=0.3)
    steps, q = list(drive(run, 1500)), defaultdict(float)
    taken_next = [step[1] for step in steps[1:]] + [run.choose(steps[-1][3])]
    for (state, action, reward, after, done), next_action in zip(steps, taken_next):
        choices = [next_action] if algorithm == "sarsa" else ACTIONS
        future = 0 if done else max(q[after, each] for each in choices)
        q[state, action] += 0.3 * (reward + 0.9 * future - q[state, action])
    assert {pair: run.q[pair[0]][pair[1]] for pair in q} == pytest.approx(q, abs=1e-12)
    assert run.history.lengths.sum() + run.engine.length * run.engine.playing == 1500
    assert (run.history.rewards == 11 - run.history.lengths).all()


@pytest.mark.parametrize("algorithm", [*TABLES, Boosted])
def test_every_table_algorithm_learns_and_carries_on_exactly_from_a_file(algorithm, tmp_path):
    whole, run, world = (
        trained(algorithm=algorithm),
        ql.Run(actions=ACTIONS, algorithm=algorithm),
        Corridor(),
    )
    world.reset()
    list(drive(run, 3, world))  # Part-way through an episode
    run.save(tmp_path / "a.qrun")
    run = ql.load(tmp_path / "a.qrun", algorithm=algorithm)
    list(drive(run, 1997, world))
    assert as_dict(run) == as_dict(whole)
    assert run.history.records.tobytes() == whole.history.records.tobytes()
    assert [run.act(state) for state in range(5)] == ["right"] * 5


def test_it_gives_the_run_that_train_gives():
    settings = {"algorithm": Boosted, "boost": 2.0, "steps": 500, "seed": 3, "max_steps": 10**6}
    settings |= {"alpha": 1, "alpha_decay": "visits", "epsilon_start": 0.2, "epsilon_min": 0.05}
    ours, theirs = ql.Run(actions=ACTIONS, **settings), ql.train(Corridor, **settings)
    list(drive(ours, 500))
    assert as_dict(ours) == as_dict(theirs)
    assert ours.history.epsilons.tolist() == theirs.history.epsilons.tolist()
    assert ours.agent.explorations == theirs.agent.explorations > 0


def test_without_numba_it_gives_the_same_table():
    code = f"import runpy; t = runpy.run_path({__file__!r}); print(t['as_dict'](t['trained'](300)))"
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip() == str(as_dict(trained(300))), done.stderr


def test_schedules_follow_the_budget_which_never_stops_the_loop():
    run = ql.Run(actions=2, epsilon_start=1.0, epsilon_min=0.1, alpha=0.5, alpha_min=0.05)
    for _ in range(5000):  # More episodes than the history first has room for
        run.learn(0, run.choose(0), 1, None, True)
    assert run.history.epsilons[[0, 400, 800]] == pytest.approx([1, 0.1**0.5, 0.1])
    assert (run.episodes, run.alpha, run.finished) == (5000, 0.05, True)


def test_masks_bound_both_the_choice_and_the_future():
    run = ql.Run(actions=ACTIONS, alpha=1, gamma=1, epsilon=0.5)
    run.q["b"]["left"], run.q["b"]["right"] = 9, 2
    assert {run.choose("a", np.array([0, 1, 1])) for _ in range(100)} == {"right", "wait"}
    run.learn("a", "wait", 1, "b", False, next_action_mask=[False, True, True])
    assert (run.q["a"]["wait"], run.act("b"), run.act("b", [1, 1, 1])) == (3, "right", "left")
    run.learn("b", "right", 0, "end", True, next_action_mask=[0, 0, 0])


def test_a_truncated_step_keeps_its_future():
    run = ql.Run(actions=1, alpha=1, gamma=0.5, initial_q=4)
    run.learn("a", 0, 1, "b", False, truncated=True)
    run.learn("c", 0, 1, "b", np.True_, truncated=True)
    assert (run.q["a"][0], run.q["c"][0]) == (3, 1)
    assert run.history.endings.tolist() == ["truncated", "terminated"]


def test_an_abandoned_episode_is_truncated_and_leaves_no_trace():
    run = ql.Run(actions=1, algorithm="q-lambda", alpha=1, gamma=1)
    for _ in range(4100):
        run.learn("a", run.choose("a"), 0, "b", False)
    run.learn("c", 0, 5, "d", True)
    assert run.history.count_endings() == {"truncated": 4100, "terminated": 1}
    assert (run.q["a"][0], run.q["c"][0], run.steps) == (0, 5, 4101)


def test_the_table_grows_even_through_a_held_reference():
    run = ql.Run(actions=1, alpha=1, gamma=1)
    q = run.q
    for state in range(10_000):
        run.learn(state, 0, state, state + 1, False)
    for state in range(20_000, 50_000):
        q[state][0] = 1
    run.learn("last", 0, 1, 49_999, False)
    assert (q["last"][0], q[9_999][0], q[17][0]) == (2, 9_999, 17)


@pytest.mark.parametrize(
    "actions", [Move, [(0, 1), (1, 0)], {"b", "a"}, [np.zeros(2), np.ones(2)], [[1], [2]]]
)
def test_any_actions_and_states_survive_a_file(actions, tmp_path):
    run = ql.Run(actions=actions, alpha=1, epsilon=0)
    states = [np.array([[1, 2]]), {"x": 1}, "text", (Move.LEFT, 0.5), frozenset({3})]
    second = run.choose(states[0], [0, 1])
    for state in states:
        run.learn(state, second, 1, None, True)
    run.save(tmp_path / "a.qrun")
    again = ql.load(tmp_path / "a.qrun", **{"actions": Move} if actions is Move else {})
    assert [repr(again.choose(state)) for state in states] == [repr(second)] * 5
    assert len(again.q) == 5


def test_enum_actions_must_be_given_again(tmp_path):
    ql.Run(actions=Move).save(tmp_path / "a.qrun")
    ql.load(tmp_path / "a.qrun").save(tmp_path / "a.qrun")
    with pytest.raises(ql.InputError, match=r"ql.load\(path, actions="):
        ql.load(tmp_path / "a.qrun").choose(0)
    with pytest.raises(ql.InputError, match="trained with the actions"):
        ql.load(tmp_path / "a.qrun", actions=["up", "down"])


def test_bins_reach_the_file_the_policy_and_a_world(tmp_path):
    bounds = [[-1.2, 0.6], [-0.07, 0.07]]
    run = ql.Run(actions=gymnasium.spaces.Discrete(3), bins=[4, 2], bounds=bounds, alpha=1)
    run.learn(np.array([-0.5, 0.01]), 2, 1, [9, -9], False)
    assert list(run.q) == [(1, 1), (3, 0)]
    run.save(tmp_path / "a.qrun")
    ql.export(run, tmp_path / "policy.py")
    exported = runpy.run_path(str(tmp_path / "policy.py"))["act"]
    loaded = (ql.load(tmp_path / "a.qrun", world) for world in (None, "MountainCar-v0"))
    assert [act([-0.6, 0.05]) for act in (exported, *(each.act for each in loaded))] == [2, 2, 2]
    with pytest.raises(ql.InputError, match="must be numbers"):
        run.choose(["a", "b"])


def test_a_run_opens_in_a_world_that_orders_things_differently(tmp_path):
    env, run = gymnasium.make("CliffWalking-v1"), ql.Run(actions=[3, 2, 1, 0])
    for _ in range(200):
        state, done = env.reset()[0], False
        while not done:
            after, reward, done, *_ = env.step(action := run.choose(state))
            run.learn(state, action, reward, after, done)
            state = after
    run.save(tmp_path / "a.qrun")
    played = ql.load(tmp_path / "a.qrun", world="CliffWalking-v1")
    assert played.evaluate(1).mean_reward == -13
    assert dict(played.q[36]) == dict(run.q[36])
    with pytest.raises(ql.InputError, match="state of FrozenLake"):
        ql.load(tmp_path / "a.qrun", world="FrozenLake-v1")


def test_commands_work_on_its_file_or_ask_for_a_world(cli):
    trained().save("a.qrun")
    for name in ("t.csv", "t.json", "t.npy", "t.xlsx", "t.py"):
        assert cli("export", "a.qrun", "--out", name).code == 0
    assert runpy.run_path("t.py")["act"](2) == "right"
    assert ql.load("t.csv", Corridor).evaluate(1).mean_reward == 6
    assert ql.load("t.json", Corridor).evaluate(1).mean_reward == 6
    for words in (["table"], ["plot"], ["report"], ["export", "--what", "history"]):
        assert cli(words[0], "a.qrun", *words[1:]).code == 0
    assert json.loads(cli("diagnose", "a.qrun", "--json").out) == {"findings": []}
    for words in (["evaluate"], ["play"], ["solve"], ["train", "--resume"]):
        result = cli(*words, "a.qrun")
        assert (result.code, "no world" in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.learn(0, "up", 0, 1, False), "Unknown action 'up'"),
        (lambda run: run.learn(0, "left", (1, 2), 0, False), "reward must be a finite number"),
        (lambda run: run.learn(0, "left", float("nan"), 1, False), "finite number, not nan"),
        (lambda run: run.learn(0, "left", 10**400, 1, False), "finite number"),
        (lambda run: run.learn(0, "left", 0, 1, "False"), "must be True or False"),
        (lambda run: run.learn(0, "left", 0, 1, False, {}), "must be True or False"),
        (lambda run: run.learn(0, "left", 0, None, False, True), "next_state may be None only"),
        (lambda run: run.choose(0, [0, 0, 0]), "allows no action"),
        (lambda run: run.choose(0, ACTIONS), "True or False for each of the 3"),
        (lambda run: run.choose(0, [0, 1]), "True or False for each of the 3"),
        (lambda run: run.resume(episodes=5), "no world"),
        (lambda run: run.step(), "no world"),
        (lambda run: run.evaluate(), "no world"),
        (lambda run: ql.Run(), "actions="),
        (lambda run: ql.Run(actions=[]), "from 1 to"),
        (lambda run: ql.Run(actions=2.5), "must be a list"),
        (lambda run: ql.Run(actions=["a", "a"]), "listed twice"),
        (lambda run: ql.Run(actions=2, bins=5), "bins need bounds"),
        (lambda run: ql.Run(actions=2, algorithm="dqn"), "needs a world"),
        (lambda run: ql.Run("robot").choose(0), "With a world, use step"),
    ],
)
def test_bad_input_is_refused_and_learns_nothing(call, message):
    run = ql.Run(actions=ACTIONS)
    with pytest.raises(ql.InputError, match=message):
        call(run)
    assert (run.steps, len(run.q), run.changes) == (0, 0, [])
