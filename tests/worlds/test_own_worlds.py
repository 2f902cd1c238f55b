"""Plain classes in the classroom's style."""

import dataclasses
import enum
import random
import traceback

import numpy as np
import pytest

import qlearnlab as ql

SETTINGS = {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2}


class Corridor:
    """Five cells. Reaching the last pays 1."""

    actions = ("left", "right")

    def reset(self):
        self.place = 0
        return self.observe()

    def step(self, action):
        self.place = max(0, self.place + (1 if action == "right" else -1))
        return self.result(self.observe(), float(self.place == 4), self.place == 4)

    def observe(self):
        return self.place

    def result(self, state, reward, done):
        return state, reward, done


def corridor(**methods):
    return type("Corridor", (Corridor,), methods)()


def table_of(env, **options):
    return ql.train(ql.world(env, **options), episodes=30, **SETTINGS).q


def test_defaults_learn_the_corridor():
    run = ql.train(Corridor(), steps=5000)
    assert run.world.mode == "python"
    assert run.q[0]["right"] == pytest.approx(0.99**3, abs=1e-3)
    assert run.evaluate().endings == {"terminated": 100}


@pytest.mark.parametrize("extra", [({},), (False,), (False, {}), (np.False_, None)])
def test_three_four_and_five_values_give_the_same_table(extra):
    longer = corridor(result=lambda self, *values: (*values, *extra))
    assert np.array_equal(table_of(longer).array, table_of(Corridor()).array)


@pytest.mark.parametrize(
    ("ending", "learned"),
    [
        ((False, True, {}), 9),
        ((True, {"TimeLimit.truncated": True}), 9),
        ((True, False, {}), 0),
        ((True, True, {}), 0),
    ],
)
def test_a_time_limit_keeps_the_future_and_a_termination_drops_it(ending, learned):
    run = ql.train(
        corridor(step=lambda self, action: (1, 0, *ending)), episodes=0, alpha=1, gamma=0.9
    )
    run.q[1]["left"] = 10
    run.step("right")
    assert run.q[0]["right"] == learned


def test_reset_may_return_info_and_a_state_may_be_a_pair():
    with_info = corridor(reset=lambda self: (Corridor.reset(self), {"prob": 1}))
    assert table_of(with_info).states[0] == 0
    assert table_of(corridor(observe=lambda self: (self.place, 1))).states[0] == (0, 1)


class Side(enum.Enum):
    NEAR, FAR = range(2)


@dataclasses.dataclass(frozen=True)
class Place:
    cell: int
    side: Side


class Mutable:
    pass


def changed_in_place(env):
    env.held = getattr(env, "held", Mutable())
    env.held.place = env.place
    return env.held


SPELLINGS = {
    "numbers": lambda env: random.choice([int, np.int64, np.array])(env.place),
    "arrays": lambda env: np.array([[env.place], [0.5]]),
    "lists": lambda env: [env.place, [1]],
    "dicts": lambda env: dict(random.sample([("a", env.place), ("b", np.ones(2))], 2)),
    "sets": lambda env: frozenset({env.place, "x"}),
    "nan": lambda env: (env.place, float("nan")),
    "dataclasses": lambda env: Place(env.place, Side.FAR),
    "one object": changed_in_place,
}


@pytest.mark.parametrize("observe", SPELLINGS.values(), ids=SPELLINGS)
def test_equal_observations_share_a_row_also_after_loading(observe, tmp_path):
    env = corridor(observe=observe)
    ql.train(env, episodes=10, **SETTINGS).save(tmp_path / "run.qrun")
    run = ql.load(tmp_path / "run.qrun", world=env).resume(episodes=20)
    assert np.array_equal(run.q.array, table_of(Corridor()).array)
    assert run.act(env.reset()) == "right"


def test_actions_reach_the_world_as_they_were_given():
    moves = {(-1, 0): "left", (1, 0): "right"}
    env = corridor(actions=None, step=lambda self, move: Corridor.step(self, moves[tuple(move)]))
    assert table_of(env, actions=[[-1, 0], [1, 0]])[3][(1, 0)] == pytest.approx(1)
    with pytest.raises(ql.InputError, match="does not say what its actions are"):
        ql.world(env)


def test_an_action_called_n_is_not_taken_for_their_number():
    env = Corridor()
    env.actions = enum.IntEnum("Compass", ["e", "s", "n", "w"])
    assert ql.world(env).actions == tuple(env.actions)


def test_masks_apply_to_choosing_and_to_the_target():
    taken = []

    def step(self, action):
        taken.append(action)
        return 1, -1, False, False, {"action_mask": [0, 1, 1]}

    env = corridor(actions=[0, 1, 2], step=step)
    run = ql.train(env, episodes=0, alpha=1, gamma=1, epsilon=0.5)
    run.q[1][1], run.q[1][2] = -3, -5
    assert run.step(0).new_value == -4
    with pytest.raises(ql.InputError, match="forbids"):
        run.step(0)
    run.resume(steps=500)
    assert set(taken[1:]) == {1, 2}
    assert run.act(1) != 0
    assert run.act(1, [1, 0, 0]) == 0
    assert run.act("never seen", [0, 0, 1]) == 2


@pytest.mark.parametrize("reward", [float("nan"), np.float32("inf"), None, "1", [1, 2]])
def test_a_reward_that_is_no_finite_number_stops_training(reward):
    env = corridor(result=lambda self, state, _, done: (state, reward if done else 0, done))
    with pytest.raises(ql.InputError, match="must be a finite number") as caught:
        ql.train(env, episodes=5)
    assert np.isfinite(caught.value.run.q.array).all()


def test_an_exception_keeps_its_traceback_and_the_run():
    calls = []

    def faulty_step(self, action):
        calls.append(action)
        return Corridor.step(self, action) if len(calls) != 100 else 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        ql.train(corridor(step=faulty_step), episodes=50)
    assert traceback.extract_tb(caught.tb)[-1].name == "faulty_step"
    run = caught.value.run
    assert run.steps == 99
    assert run.resume().episodes == 50


def test_the_seed_fixes_a_world_that_uses_the_global_generators(tmp_path):
    def noisy(self, state, reward, done):
        return state, reward + random.random() + np.random.normal(), done

    env, before = corridor(result=noisy), random.getstate()
    straight = ql.train(env, episodes=40, **SETTINGS)
    halves = ql.train(env, episodes=20, **SETTINGS)
    halves.evaluate()
    halves.save(tmp_path / "run.qrun")
    halves = ql.load(tmp_path / "run.qrun", world=env).resume(episodes=20)
    assert np.array_equal(halves.q.array, straight.q.array)
    assert random.getstate() == before


def test_an_episode_starts_again_if_evaluation_has_used_the_environment():
    run = ql.train(Corridor(), episodes=0)
    assert run.step("right").next_state == 1
    run.evaluate(1)
    assert run.step("right").state == 0


def test_a_run_opens_without_its_world_but_does_not_play(tmp_path):
    run = ql.train(Corridor(), episodes=10)
    run.save(tmp_path / "run.qrun")
    alone = ql.load(tmp_path / "run.qrun")
    assert dict(alone.q[3]) == dict(run.q[3])
    assert np.array_equal(alone.history.rewards, run.history.rewards)
    with pytest.raises(ql.InputError, match="world="):
        alone.evaluate()
    alone.save(tmp_path / "copy.qrun")
    assert ql.load(tmp_path / "copy.qrun", world=Corridor).evaluate().mean_reward == 1
    with pytest.raises(ql.InputError, match="actions"):
        ql.load(tmp_path / "run.qrun", world=corridor(actions="abc"))


def test_numbers_can_be_binned():
    env = corridor(observe=lambda self: [self.place + random.random() / 2])
    assert list(table_of(env, bins=5, bounds=[(0, 5)]).states) == [(n,) for n in range(5)]


def test_the_table_grows_up_to_the_memory_limit():
    env = corridor(observe=lambda self: random.getrandbits(60))
    with pytest.raises(ql.InputError, match="too large for memory") as caught:
        ql.train(env, steps=10**6, memory_limit=1)
    assert len(caught.value.run.q) > 5000


def test_a_class_on_the_command_line(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Line:\n"
        "    def __init__(self, length): self.length = length\n"
        "    def reset(self): self.x = 0; print('hello'); return 0\n"
        "    def step(self, a):\n"
        "        self.x = max(0, self.x + a)\n"
        "        return self.x, -1, self.x == self.length\n"
    )
    options = ["--actions=-1,1", "--option", "length=3", "--steps", 2000]
    assert (
        cli("train", "mine.py:Line", *options, "--out", "a.qrun", "--json").json()["mode"]
        == "python"
    )
    assert cli("evaluate", "a.qrun", "--world", "mine.py:Line", "--json").json()["mean_length"] == 3
    assert "--world" in cli("evaluate", "a.qrun").err
    assert "'Line'" in cli("train", "mine:Lime").err
