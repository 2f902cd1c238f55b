"""A folder never gives back another world's results, and the same command always resumes."""

import dataclasses
import functools
import os
import socket
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.analysis.sweeps import pickling
from qlearnlab.analysis.sweeps.identity import identities
from qlearnlab.analysis.sweeps.plan import plan
from qlearnlab.base.fingerprint import fingerprint

QUICK = {"seeds": 1, "episodes": 2, "evaluation_episodes": 1, "workers": 1}


class Bandit:
    actions = (0, 1)

    def __init__(self, thing=None, prize=None):
        self._kept, self._prize = thing, prize

    def reset(self):
        return 0

    def step(self, action):
        return 0, self._prize.size if self._prize else 0, True


class Prize:
    def __init__(self, size):
        self.size = size

    @functools.wraps(len)
    def decorated(self):
        return self.size


def with_a_one_at(index):
    return np.eye(1, 5000, index)  # Too long for its repr to show


PAIRS = {
    "number": (5, 12),
    "tuple": ((1, 2), [1, 2]),
    "set": ({(1, 2)}, {(2, 1)}),
    "array": (with_a_one_at(2000), with_a_one_at(2001)),
    "keys": ({1: 2}, {"1": 2}),
    "nested": ([Prize(Prize(1))], [Prize(Prize(2))]),
    "function": (lambda x: x + 1, lambda x: x - 1),
    "method": (Prize(1).decorated, Prize(2).decorated),
    "generator": (np.random.default_rng(1), np.random.default_rng(2)),
}
WAYS = {
    "object": lambda thing, **more: ql.sweep(Bandit(thing), **more),
    "class": lambda thing, **more: ql.sweep(Bandit, thing=thing, **more),
    "world": lambda thing, **more: ql.sweep(ql.world(Bandit, thing=thing), **more),
    "factory": lambda thing, **more: ql.sweep(lambda: Bandit(thing), **more),
}


def assert_only_the_first_resumes(sweep, first, second, out):
    assert sweep(first, out=out, **QUICK).rows == sweep(first, out=out, **QUICK).rows
    with pytest.raises(ql.InputError, match="holds another sweep"):
        sweep(second, out=out, **QUICK)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("pair", PAIRS)
def test_another_argument_is_refused(tmp_path, way, pair):
    assert_only_the_first_resumes(WAYS[way], *PAIRS[pair], tmp_path)


def test_another_wrapper_is_refused(tmp_path):
    def sweep(low, **more):
        env = gymnasium.wrappers.ClipReward(gymnasium.make("CartPole-v1"), low, 0.5)
        return ql.sweep(env, **more)

    assert_only_the_first_resumes(sweep, 0, -1, tmp_path)


def test_an_id_that_is_registered_with_other_arguments_is_refused(tmp_path, monkeypatch):
    def sweep(rows, **more):
        lake = gymnasium.spec("FrozenLake-v1")
        spec = dataclasses.replace(lake, id="MyLake-v0", kwargs={"desc": rows})
        monkeypatch.setitem(gymnasium.registry, spec.id, spec)
        return ql.sweep(spec.id, **more)

    assert_only_the_first_resumes(sweep, ["SF", "HG"], ["SH", "FG"], tmp_path)


def test_a_world_that_cannot_be_compared_runs_but_is_not_resumed(tmp_path):
    with socket.socket() as unconnected:
        assert ql.sweep(Bandit(unconnected), out=tmp_path, **QUICK).failures == []
        with pytest.raises(ql.InputError, match="cannot be compared"):
            ql.sweep(Bandit(unconnected), out=tmp_path, **QUICK)


def test_options_with_the_same_label_make_different_worlds():
    grid = [{"prize": Prize(1), "alpha": 0.1}, {"prize": Prize(2), "alpha": 0.2}]
    assert [row["greedy_reward"] for row in ql.sweep(Bandit, grid, **QUICK).rows] == [1, 2]
    with pytest.raises(ql.InputError, match="prize=Prize twice"):
        ql.sweep(Bandit, {"prize": [Prize(1), Prize(2)]}, **QUICK)


def test_a_lambda_on_an_axis_does_not_repeat_a_configuration():
    grid = {"sensors": [["danger", lambda game: 0]], "algorithm": ["sarsa", "dyna-q"]}
    design, _ = plan("snake", grid | {"planning_steps": [1, 5]}, 1, "greedy_score", 1, {})
    assert [each["planning_steps"] for each in design.configurations] == [None, 1, 5]


def test_code_in_the_settings_is_compared_and_copied():
    def setup_with(boost):
        class Mine(ql.Agent):
            def learn(self, *step):
                return boost

        [setup] = plan("robot-lesson", {}, 1, "greedy_score", 1, {"algorithm": Mine})[1]
        return setup

    one, same, other = identities([setup_with(1), setup_with(1), setup_with(2)])
    assert one == same != other
    assert setup_with(1).has_user_code
    with pickling.loaded(pickling.dumps(setup_with(3).settings)[0]) as settings:
        assert settings.algorithm.agent().learn() == 3


def test_objects_may_refer_to_each_other_in_long_cycles():
    def ring(last):
        first = link = Prize(None)
        for _ in range(5000):
            link = Prize({link})
        first.size = link, last
        return first

    assert fingerprint(ring(1)) == fingerprint(ring(1)) != fingerprint(ring(2))


SCRIPT = """
import abc, collections, dataclasses, enum, functools, logging, random, re, sys, time, typing
import gymnasium, numba, numpy as np
import qlearnlab as ql
import helpers.rules

start = time.time()
T, Point = typing.TypeVar("T"), collections.namedtuple("Point", "x y")
log, __BONUS = logging.getLogger("maze"), 1

class Move(enum.Enum):
    LEFT, RIGHT = [-1], [1]

@dataclasses.dataclass(frozen=True, slots=True)
class Trap:
    name: str
    cost: float = 0.25

@numba.njit
def double(x):
    return 2 * x

def bonus():
    return sum(__BONUS for _ in "ab")

class Base(abc.ABC, typing.Generic[T]):
    @property
    def goal(self):
        return 3

    @staticmethod
    @functools.cache
    def unused():
        return 7

class Maze(Base[int], gymnasium.Env):
    action_space, observation_space = gymnasium.spaces.Discrete(2), gymnasium.spaces.Discrete(4)

    def __init__(self):
        self.start, self.traps = Point(0, 0), {Trap("pit"), Trap("lava"), Trap("bog")}
        self.doors = {frozenset("ab"), frozenset("cd"), "e", "f"}
        self.dice = random.Random(), np.random.default_rng(), np.random.RandomState()
        self.slip, self.pattern = self.np_random.random, re.compile("a")

    def reset(self, seed=None):
        self.place = self.start.x
        return self.place, {}

    def step(self, action):
        log.debug("step %s", double)
        self.place = max(0, self.place + list(Move)[action].value[0])
        done = self.place == self.goal and "x" not in {"a", "b", "c"}
        return self.place, helpers.rules.COST + bonus(), done, False, {}

trained = ql.world(Maze)
ql.train(trained, steps=3)
for name, source in {"class": Maze, "object": Maze(), "world": trained}.items():
    try:
        ql.sweep(source, seeds=1, steps=3, max_steps=3, workers=1, out=name).verdict()
        assert not ql.load_sweep(name).failures, ql.load_sweep(name).failures
        print("done")
    except ql.InputError as error:
        print(error)
"""


def test_the_same_script_resumes_in_a_new_process_until_it_is_edited(tmp_path):
    (tmp_path / "helpers").mkdir()

    def run(script, hash_seed, cost=-1):
        (tmp_path / "maze.py").write_text(script)
        (tmp_path / "helpers" / "rules.py").write_text(f"COST = {cost}")
        environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        command = [sys.executable, "-B", "maze.py"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert run(SCRIPT, 1) == run(f"# A comment\n{SCRIPT}", 2) == "done\n" * 3
    assert run(SCRIPT, 1, cost=-2).count("other code") == 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.25", "0.5"),
        ("[-1], [1]", "[-2], [1]"),
        ("2 * x", "3 * x"),
        ('"maze"), 1', '"maze"), 2'),
        ("return 3", "return 2"),
        ("return 7", "return 8"),
        ("self.place + list", "self.place - list"),
    ],
)
def test_an_edit_anywhere_is_noticed(old, new):
    def of(script):
        names = {"__name__": "__main__"}
        exec(script.replace("import helpers.rules", "").partition("trained =")[0], names)
        return fingerprint(names["Maze"])

    assert of(SCRIPT) == of(SCRIPT) != of(SCRIPT.replace(old, new))
