"""Classes that are written here: what is refused, what fails safely, and random programs."""

import itertools
import random
import re
import textwrap

import gymnasium
import numpy as np
import pytest
from scipy import stats

import qlearnlab as ql
from qlearnlab.base.rng import stream
from qlearnlab.base.scripts import load_script
from qlearnlab.worlds.compiled.draws import new_draws
from qlearnlab.worlds.compiled.program import call_entry

TEMPLATE = """\
import random, time
import numpy as np
SEEN = []
class Mine:
    actions = [0, 1]
    def __init__(self):
        self.steps, self.table, self.counts = 0, np.zeros(3), {{}}
    def reset(self):
        self.a, self.b, self.c, self.log, self.pair = 0, 1, 2.5, [], [0, 0]
        return 0
    def step(self, action):
        self.steps += 1
        reward = 0
{}
        return 0, reward, self.steps % 20 == 0
"""
FIRST_LINE = 14


@pytest.fixture
def written(tmp_path):
    numbers = itertools.count()

    def write(body):
        path = tmp_path / f"mine{next(numbers)}.py"
        path.write_text(TEMPLATE.format(textwrap.indent(body, " " * 8)), "utf-8")
        return load_script(path).Mine

    return write


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("reward = time.time()", "calls time.time"),
        ("print(action)", "calls print"),
        ("SEEN.append(action)", "calls SEEN.append"),
        ("self.log.append(1); reward = len(self.log)", "reads self.log, which changes its length"),
        ("self.counts[action] = 1; reward = self.counts[action]", "is a dict that changes"),
        ("np.random.seed(3)", "seeds a generator"),
        ("reward = np.random.zipf(2)", "draws with `zipf`"),
        ("reward = len(f'{action}')", "builds text"),
        ("Mine.total = 1", "changes a variable outside the object"),
        ("reward = np.ones(2).flat[action]", "uses `.flat`"),
        ("reward = np.polyval(self.table, 2)", "does something that compiled code cannot"),
    ],
)
def test_what_cannot_be_compiled_is_refused_with_its_line(written, line, problem, capsys):
    with pytest.raises(ql.InputError) as refusal:
        ql.world(written(line), mode="compiled")
    assert f"line {FIRST_LINE} of mine0.py (`{line}`)" in str(refusal.value)
    assert problem in str(refusal.value)
    assert "numba" not in str(refusal.value).lower()


def test_a_difference_from_python_is_refused(written):
    two_names_for_one_list = "self.other = self.pair\nself.other[0] += 1"
    with pytest.raises(ql.InputError, match=r"self.pair is \[1, 0\] in Python but \[0, 0\]"):
        ql.world(written(two_names_for_one_list), mode="compiled")


def test_a_wrapper_is_refused_and_not_dropped():
    env = gymnasium.wrappers.ClipReward(gymnasium.make("CartPole-v1"), 0, 0.5)
    with pytest.raises(ql.InputError, match="wrapped in ClipReward"):
        ql.world(env, mode="compiled")


def test_a_class_with_no_source_is_refused():
    names = {}
    exec(TEMPLATE.format(""), names)
    with pytest.raises(ql.InputError, match="source of reset cannot be found"):
        ql.world(names["Mine"], mode="compiled")


def test_late_errors_are_raised_with_their_lines(written):
    body = """\
if self.steps == 5001: reward = self.table[10**9 * action + 3]
if self.steps == 5002: reward = self.table[np.array([10**9])].sum()
if self.steps == 5003: self.pair[0] += 0.5
if self.steps == 5004: reward = 1 / (action - action)
if self.steps == 5005: reward = np.nan"""
    run = ql.train(written(body), mode="compiled", steps=5000)
    for line, error in enumerate([IndexError, IndexError, ValueError, ZeroDivisionError]):
        with pytest.raises(error, match=f"line {FIRST_LINE + line} of mine0.py"):
            run.resume(steps=1)
    with pytest.raises(ql.InputError, match="NaN or infinite"):
        run.resume(steps=1)


def test_an_edit_takes_effect_and_a_stale_class_is_refused(tmp_path):
    path, made = tmp_path / "mine.py", []
    for reward in (1, 20):
        path.write_text(TEMPLATE.format(f"        reward = {reward}"), "utf-8")
        made.append(load_script(path).Mine)
        game = ql.world(made[-1], mode="compiled").program.instance(stream(0, "test"))
        assert call_entry(game.for_loop, 0)[2] == reward
    with pytest.raises(ql.InputError, match="has changed since it was imported"):
        ql.world(made[0], mode="compiled")


def expression(chance, depth):
    if depth == 0:
        return chance.choice(["self.a", "self.b", "self.c", "self.pair[action]", "2", "-3", "0.5"])
    x, y, z = (expression(chance, depth - 1) for _ in range(3))
    return chance.choice(
        [
            *(f"({x} {sign} {y})" for sign in "+-*"),
            *(f"({x} {sign} {chance.choice([3, -4, 1.5])})" for sign in ("/", "//", "%")),
            *(f"max({x}, {y})", f"abs({x})", f"int({x})", f"np.clip({x}, -2, 4)"),
            *(f"({x} if {y} < {z} else action)", f"({x} + ({y} in [0, 2, 2.5]))"),
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_random_program_pays_what_its_class_pays(written, seed):
    chance = random.Random(seed)
    lines = [f"self.{name} = {expression(chance, 2)} % 7" for name in "abcabc"]
    lines += [f"self.pair[action] = int({expression(chance, 2)}) % 5"]
    lines += ["self.a += action + self.steps % 3", "reward = self.a + 2 * self.b - self.c"]
    env = written("\n".join(lines))()
    game = ql.world(env, mode="compiled").program.instance(stream(0, "test")).for_loop
    env.reset(), call_entry(game, -1)
    actions = chance.choices([0, 1], k=200)
    expected = [env.step(action)[1] for action in actions]
    assert len(set(expected)) > 1
    assert [call_entry(game, action)[2] for action in actions] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        *(("python", call) for call in ("uniform(2, 5)", "randint(-1, 3)", "gauss(1, 2)")),
        *(("python", call) for call in ("randrange(4)", "randrange(1, 9, 3)", "expovariate(3)")),
        *(("python", call) for call in ("choices([1, 2, 5], [1, 0, 3])", "sample([1, 2, 4], 2)")),
        *(("numpy", call) for call in ("uniform([0, 0], [1, 3])", "normal(np.zeros(3), 2)")),
        *(("numpy", call) for call in ("integers(3)", "integers(1, 3, 2, endpoint=True)")),
        *(("numpy", call) for call in ("poisson(3.5)", "poisson(700)", "binomial(9, 0.3)")),
        *(("numpy", call) for call in ("exponential(3)", "lognormal(1, 0.5)", "permutation(3)")),
        *(("numpy", call) for call in ("choice(3, p=[0.2, 0.1, 0.7])", "choice(4, 2, False)")),
    ],
)
def test_each_draw_has_the_distribution_of_the_original(kind, call):
    original = random.Random(0) if kind == "python" else np.random.default_rng(0)
    draw, count = compile(f"source.{call}", "", "eval"), 300 if re.search("700", call) else 2000

    def sample(source):
        """Weighted sums, which also show whether the numbers in one draw are independent."""
        drawn = np.array([eval(draw, {"source": source, "np": np}) for _ in range(count)])
        return drawn.shape, drawn.reshape(count, -1) @ (1 + np.arange(drawn[0].size))

    (shape, ours), (wanted, theirs) = sample(new_draws(stream(0, call))[kind]), sample(original)
    assert shape == wanted
    assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-3
