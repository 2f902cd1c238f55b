"""Classes with habits that are found in public code."""

import dataclasses
import datetime
import enum
import itertools
import random
import sys
import types
from collections import deque

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import qlearnlab as ql
from qlearnlab.views.exports import export_bytes


class Hall:
    """Three cells; action 1 goes on."""

    n_actions = 2

    def reset(self):
        self.at = 0
        return self.see()

    def see(self):
        return (0, self.at)

    def step(self, action):
        self.at = max(0, self.at + int(action == 1) - int(action == 0))
        return self.see(), float(self.at == 2), self.at == 2


def hall(**members):
    return type("Hall", (Hall,), members)()


def played(env, **settings):
    result = ql.train(env, **{"steps": 3000} | settings).evaluate()
    return result.mean_reward, result.mean_length


@pytest.mark.parametrize("starts", [[0], [0, -1, -2]])
def test_labels_that_step_ignores_are_named(starts):
    def reset(self):
        self.at = random.choice(starts)
        return self.see()

    def step(self, action):
        return Hall.step(self, action) if action in (0, 1) else (self.see(), 0, False)

    env = hall(action_space=["back", "on"], reset=reset, step=step)
    [finding] = ql.diagnose(ql.train(env, steps=3000, max_steps=50))
    assert finding.message.startswith("No action ever changed the state")
    assert "step() was sent 'back', 'on'" in finding.message
    assert played(env, **finding.options)[0] == 1


def test_a_bandit_is_not_said_to_ignore_its_actions():
    env = hall(step=lambda self, action: (self.see(), action, False))
    assert ql.diagnose(ql.train(env, steps=3000, max_steps=50)) == []


@pytest.mark.parametrize(
    "result",
    [
        lambda state, reward, done: (reward, done, 0),
        lambda state, reward, done: (state, done, reward),
        lambda state, reward, done: (state, reward, {"done": done}, done),
        lambda state, reward, done: (reward, state, done),
        lambda state, reward, done: (state, done),
        lambda state, reward, done: state,
    ],
)
def test_values_in_another_order_are_refused(result):
    env = hall(step=lambda self, action: result(*Hall.step(self, action)))
    with pytest.raises(ql.InputError, match=r"\(next_state, reward, done\)"):
        played(env)


def test_two_values_are_a_task_with_no_end():
    assert played(hall(step=lambda self, action: ((0, action), action)), max_steps=20) == (20, 20)


@pytest.mark.parametrize("last", [None, "terminal"])
@pytest.mark.parametrize("settings", [{"bins": 4}, {"algorithm": "dqn", "hidden_layers": (8, 8)}])
def test_the_last_state_may_be_anything(last, settings):
    env = hall(see=lambda self: last if self.at == 2 else np.array([self.at / 2, 0.5]))
    assert played(env, **settings) == (1, 2)


def test_a_seed_method_is_called():
    class OldSeeding(Hall):
        def __init__(self):
            self.seed()

        def seed(self, seed=None):
            self.np_random = np.random.default_rng(seed)

        def step(self, action):
            return self.see(), self.np_random.random(), True

    first, again, other = (ql.train(OldSeeding, steps=50, seed=seed).q.array for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_mask_holds_for_one_step():
    def step(self, action):
        self.at += 1
        return self.see(), float(action == 0), self.at == 5

    env = hall(reset=lambda self: (Hall.reset(self), {"action_mask": [0, 1]}), step=step)
    assert played(env) == (4, 5)


@pytest.mark.parametrize(
    "members",
    [
        {"legal_actions": lambda self: [1] if self.at == 0 else [0, 1]},
        {"get_valid_actions": lambda self, state: {1} if state == (0, 0) else range(2)},
        {"available_moves": property(lambda self: np.flatnonzero([self.at > 0, True]))},
        {"valid_actions": lambda self: [self.at > 0, True]},
        {"action_masks": lambda self: np.array([self.at > 0, 1], np.int8)},
        {"see": lambda self: {"at": self.at, "action_mask": [self.at > 0, 1]}},
    ],
    ids=lambda members: next(iter(members)),
)
def test_only_legal_actions_are_taken(members):
    def step(self, action):
        assert self.at > 0 or action == 1
        return Hall.step(self, action)

    assert played(hall(step=step, **members)) == (1, 2)


@pytest.mark.parametrize(
    ("space", "mask"),
    [
        (spaces.MultiDiscrete([2, 3]), (np.int8([0, 1]), np.int8([1, 0, 1]))),
        (spaces.MultiDiscrete([2, 3]), [0, 1, 1, 0, 1]),
        (spaces.MultiDiscrete([2, 3]), [0, 0, 0, 1, 0, 1]),
        (spaces.Tuple([spaces.Discrete(2), spaces.Discrete(3)]), ([0, 1], [1, 0, 1])),
    ],
)
def test_a_mask_for_each_part_of_an_action(space, mask):
    taken = set()

    def step(self, action):
        taken.add(tuple(map(int, action)))
        return 0, 0, False, False, {"action_mask": mask}

    env = hall(action_space=space, reset=lambda self: (0, {"action_mask": mask}), step=step)
    ql.train(env, steps=200, epsilon=1)
    assert taken == {(1, 0), (1, 2)}


def old(name, **members):
    """A class as the old `gym` package names it."""
    return type(name, (), {"__module__": "gym.spaces", **members})()


def test_old_gyms_spaces_and_wrappers():
    box = old("Box", low=np.zeros(2), high=np.ones(2), shape=(2,), dtype=np.dtype(float))
    inner = hall(
        observation_space=box,
        action_space=old("MultiBinary", n=3),
        see=lambda self: np.array([self.at / 2, random.random()]),
        step=lambda self, bits: (*Hall.step(self, int(bits.all())), {}),
    )
    wrapper = type("Wrapper", (), {"__module__": "gym.core"})
    members = {
        "__module__": "gym.wrappers",
        "__getattr__": lambda self, name: getattr(inner, name),
        "reset": lambda self, **keywords: inner.reset(**keywords),
        "env": inner,
        "_max_episode_steps": 30,
    }
    world = ql.world(type("TimeLimit", (wrapper,), members)(), bins=3)
    assert (len(world.actions), world.size, world.max_steps) == (8, 9, 30)
    assert ql.world(inner).size == 4096
    assert played(world, steps=20_000) == (1, 2)


class Mission(gymnasium.Space):
    """As MiniGrid's: it does not say whether it can be flattened."""


class Errand(gymnasium.Env):
    action_space = spaces.Discrete(2)
    observation_space = spaces.Dict(image=spaces.Box(0, 255, (2, 2), np.uint8), mission=Mission())

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.wanted = int(self.np_random.integers(2))
        return {"image": np.ones((2, 2), np.uint8), "mission": f"take {self.wanted}"}, {}

    def step(self, action):
        reward = float(action == self.wanted)
        return self.reset()[0], reward, True, False, {}


def test_dqn_reads_a_mission_and_an_id_needs_no_version(monkeypatch):
    monkeypatch.setitem(sys.modules, "errands", types.ModuleType("errands"))
    spec = gymnasium.envs.registration.EnvSpec("Errand-v3", Errand, max_episode_steps=7)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    with pytest.warns(UserWarning, match="latest version"):
        assert ql.world("errands:Errand").max_steps == 7
    assert played("Errand", algorithm="dqn", hidden_layers=(8, 8)) == (1, 1)


@dataclasses.dataclass(frozen=True)
class Red:
    seconds: int


@dataclasses.dataclass
class Green:
    seconds: int


class Short:
    __slots__ = ("hidden",)

    def __init__(self, hidden):
        self.hidden = hidden

    def __repr__(self):
        return "<state>"


class Tensor:
    __slots__ = ()

    def __array__(self, dtype=None, copy=None):
        return np.array([0, isinstance(self, Hot), 0])

    def __repr__(self):
        return "tensor([0, ..., 0])"


class Hot(Tensor):
    pass


class Node:
    def __init__(self, number):
        self.number, self.neighbours = number, [self]

    def __repr__(self):
        return "node"


Light = enum.Enum("Light", ["RED", "GREEN"])
SPELLED = {
    "dataclasses": (Red(0), Green(0)),
    "nested dataclasses": ((1, Red(0)), (1, (0,))),
    "enums": tuple(Light),
    "frozensets": (frozenset({1, "a"}), frozenset({2})),
    "arrays": (np.eye(2), np.ones((2, 2))),
    "bytes": (b"a", b"b"),
    "deques": (deque([1, 2]), deque([2, 1])),
    "not a number": ((0, float("nan")), (0, 1.5)),
    "a position and a dict": ((0, {"key": False}), (0, {"key": True})),
    "a position and an empty dict": ((0, {}), (0, {"key": True})),
}
OBJECTS = {
    "a short repr": (Short(0), Short(1)),
    "a graph's nodes": (Node(0), Node(1)),
    "dates": (datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)),
    "classes": (Red, Green),
}


class Guess:
    """One step, which pays for the place of the state in a list."""

    n_actions = 2

    def __init__(self, states):
        self.states = states

    def reset(self):
        self.which = random.randrange(len(self.states))
        return self.states[self.which]

    def step(self, action):
        return self.states[self.which], float(action == self.which % 2), True


@pytest.mark.parametrize("states", (SPELLED | OBJECTS).values(), ids=SPELLED | OBJECTS)
def test_unequal_states_have_rows_of_their_own_also_after_loading(states, tmp_path):
    ql.train(Guess(states), steps=300).save(tmp_path / "run.qrun")
    run = ql.load(tmp_path / "run.qrun", world=Guess(states))
    assert (len(run.q), run.evaluate().mean_reward) == (2, 1)


@pytest.mark.parametrize("states", SPELLED.values(), ids=SPELLED)
def test_the_policy_file_knows_the_states_that_training_took(states):
    run, names = ql.train(Guess(states), steps=300), {}
    exec(export_bytes(run, "py"), names)
    assert list(map(names["act"], states)) == list(map(run.act, states)) == [0, 1]


@pytest.mark.parametrize("states", OBJECTS.values(), ids=OBJECTS)
def test_a_policy_file_that_could_not_is_refused(states):
    with pytest.raises(ql.InputError, match="cannot recognise"):
        export_bytes(ql.train(Guess(states), steps=300), "py")


@pytest.mark.parametrize(
    "space",
    [
        spaces.Box(0, 1000, (2,), np.int64),
        spaces.MultiDiscrete([[2, 3], [2, 2]]),
        spaces.Dict(z=spaces.Box(0, 1, (1, 2)), a=spaces.Discrete(3), m=spaces.Box(-5, 5)),
    ],
)
def test_the_policy_file_takes_observations(space):
    space.seed(0)
    env = Guess([space.sample() for _ in range(40)])
    env.observation_space = space
    run, names = ql.train(env, steps=2000), {}
    exec(export_bytes(run, "py"), names)
    actions = list(map(run.act, env.states))
    assert list(map(names["act"], env.states)) == actions
    assert set(actions) == {0, 1}


class Board:
    """It equals its mirror image, and its count of moves does not matter."""

    moves = itertools.count()

    def __init__(self, *cells):
        self.cells, self.move = cells, next(self.moves)

    def __eq__(self, other):
        return self.cells in (other.cells, other.cells[::-1])

    def __hash__(self):
        return hash(min(self.cells, self.cells[::-1]))


def test_a_states_own_equality_is_respected_also_after_loading(tmp_path):
    def boards():
        return Guess([Board(0, 1), Board(1, 1), Board(1, 0), Board(1, 1)])

    ql.train(boards(), steps=300).save(tmp_path / "run.qrun")
    run = ql.load(tmp_path / "run.qrun", world=boards())
    assert run.evaluate().mean_reward == 1
    assert run.q[Board(1, 0)] == run.q[Board(0, 1)] != run.q[Board(1, 1)]
    assert len(run.resume(steps=100).q) == 2


def test_a_tensor_counts_by_all_its_numbers():
    assert set(ql.train(Guess([Tensor(), Hot()]), steps=50).q) == {(0, 0, 0), (0, 1, 0)}


def test_a_state_that_contains_itself_is_refused():
    state = [0]
    state.append(state)
    with pytest.raises(ql.InputError, match="contains itself"):
        ql.train(Guess([state]))
