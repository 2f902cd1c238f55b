"""Rules that 5,000 real steps never meet are still read rightly, or refused with their line."""

import datetime
import enum
import functools
import logging
import random
import secrets
import sys
import time
import types
import uuid

import numba
import numpy as np
import pytest
from scipy import stats

import qlearnlab as ql

DEPTH = 30
torch = types.ModuleType("torch")
torch.rand = lambda size: 0.5
DRAWS, DEMAND = [random.random], stats.poisson(2)
OPEN, LOG = 1, logging.getLogger(__name__)


class Door(enum.IntEnum):
    SHUT = 0
    OPEN = 1


class Lock:
    """Only 30 right actions in a row reach `prize`. A wrong one ends the episode."""

    actions, count = (0, 1), 0

    def reset(self):
        self.at = 0
        self.begin()
        return 0

    def step(self, action):
        if not action:
            return self.at, 0, True
        self.at += 1
        note = self.move()
        return self.at, self.prize() if self.at == DEPTH else 0, self.at == DEPTH, {"note": note}

    def begin(self):
        self.count = 0

    def move(self):
        self.count += 1


def lock(**methods):
    return type("Mine", (Lock,), methods)


def value_of(source):
    return ql.solve(source, gamma=1).start_value


@numba.njit
def compiled_die():
    return np.random.randint(1, 7)


def with_default(env, draw=random.random):
    return draw() < 0.5


def importing(env):
    from datetime import datetime

    return datetime.now().second


def sevens():
    while True:
        yield 7


@pytest.mark.parametrize(
    ("prize", "says"),
    [
        (lambda env: secrets.randbelow(2), "operating system"),
        (lambda env: uuid.uuid4().int % 2, "operating system"),
        (lambda env: np.random.Generator(np.random.PCG64()).integers(2), "operating system"),
        (lambda env: time.perf_counter_ns() % 2, "the clock"),
        (lambda env: time.localtime().tm_hour, "the clock"),
        (lambda env: datetime.datetime.now().hour > 12, "the clock"),
        (lambda env: datetime.date.today().weekday(), "the clock"),
        (lambda env: f"{time.time()}".endswith("7"), "the clock"),
        (lambda env: torch.rand(1) < 0.1, "uses torch"),
        (lambda env: int(input()), "asks for input"),
        (lambda env: DRAWS[0]() < 0.5, "draws in a way"),
        (lambda env: env.draw() < 0.5, "draws in a way"),
        (importing, "the clock"),
        (lambda env: int(str(random.random())[2]), "continuous draw"),
        (with_default, "draws in a way"),
        (lambda env: next(env.prices), "generator sevens"),
        (lambda env: stats.beta.rvs(1, 2), "beta"),
    ],
)
def test_chance_from_elsewhere_is_refused_with_its_line(prize, says):
    source = lock(prize=prize, draw=functools.partial(random.random), prices=sevens())
    tracer = sys.gettrace()
    with pytest.raises(ql.InputError, match=says) as refusal:
        ql.world(source, mode="table")
    assert "of test_never_wrong.py" in str(refusal.value)
    assert sys.gettrace() is tracer


@pytest.mark.parametrize(
    ("prize", "mean"),
    [
        (lambda env: stats.bernoulli.rvs(0.3), 0.3),
        (lambda env: DEMAND.rvs(), 2),
        (lambda env: stats.norm.rvs(4, 2), 4),
        (lambda env: np.random.multinomial(1, [0.2, 0.2])[1], 0.8),
        (lambda env: compiled_die(), 3.5),
        (lambda env: np.random.sample() < 0.2, 0.2),
        (lambda env: np.random.ranf() < 0.2, 0.2),
    ],
)
def test_draws_through_other_libraries_are_followed(prize, mean):
    assert value_of(lock(prize=prize)) == pytest.approx(mean)


class Text(Lock):
    def prize(self):
        return int(str(self.count).endswith("30"))


class NamedText(Lock):
    def prize(self):
        label = f"day {self.count}"
        return {"day 30": 1}.get(label, 0)


class MissingKey(Lock):
    def begin(self):
        self.visits = {}

    def prize(self):
        try:
            self.visits[self.at] += 1
        except KeyError:
            return 1
        return 0


class Division(Lock):
    def prize(self):
        try:
            self.rate = 1 / (self.count - DEPTH)
        except ZeroDivisionError:
            return 1
        return 0


class IsMember(Lock):
    def begin(self):
        self.door = Door.SHUT

    def move(self):
        self.door = Door(self.at > 20)

    def prize(self):
        door = self.door
        return int(door is Door.OPEN)


class IsNumber(Lock):
    def move(self):
        self.count = int(self.at > 20)

    def prize(self):
        return int(self.count is OPEN)


class IsTrue(Lock):
    def begin(self):
        self.has = {"key": False}

    def move(self):
        self.has["key"] = self.at > 20

    def prize(self):
        return int(self.has["key"] is True)


class TwoNames(Lock):
    def begin(self):
        self.piles = ([], [])
        self.pile = self.piles[0]

    def prize(self):
        self.pile.append(1)
        return len(self.piles[0])


class View(Lock):
    def begin(self):
        self.all = np.zeros(4)
        self.keys = self.all[2:]

    def prize(self):
        self.keys[0] = 1
        return self.all.sum()


class FirstView(View):
    __init__ = View.begin

    def begin(self):
        self.all[:] = 0


@pytest.mark.parametrize(
    "source",
    [Text, NamedText, MissingKey, Division, IsMember, IsNumber, IsTrue, TwoNames, View, FirstView],
)
def test_an_attribute_that_matters_is_never_ignored(source):
    env = source()
    env.reset()
    assert value_of(source) == sum(env.step(1)[1] for _ in range(DEPTH)) == 1


def test_a_change_that_the_next_branch_undoes_is_seen():
    class Switch(Lock):
        def __init__(self):
            self.floor, self.lamps = [[0] * 50 for _ in range(50)], [0]

        def prize(self):
            self.lamps[0] ^= 1
            return random.randrange(2)

    class Lit(Switch):
        def prize(self):
            return super().prize() + self.lamps[0]

    with pytest.raises(ql.InputError, match=r"depends on the episodes before it.*`lamps`"):
        ql.world(Lit, mode="table")


def test_reset_is_tried_after_every_way_of_stopping():
    class Checkpoint:
        actions = (0, 1)
        at = (0,)

        def reset(self):
            self.at = (5,) if self.at == (677,) else (0,)
            return self.at

        def step(self, action):
            self.at = (self.at[0] + 1,)
            return self.at, 0, not action or self.at == (1000,)

    with pytest.raises(ql.InputError, match="depends on the episodes before"):
        ql.world(Checkpoint, mode="table")


def test_logs_of_all_kinds_are_still_ignored():
    class Chatty:
        actions = (0, 1)

        def reset(self):
            self.count, self.lines, self.visits = 0, [], {}
            self.began = datetime.datetime.now()
            return 0

        def step(self, action):
            self.count += 1
            line = f"{datetime.datetime.now():%H:%M} step {self.count:3d}"
            print(line, "of " + str(self.count), time.strftime("%X"))
            LOG.warning("step %s", self.count)
            self.lines.append(line)
            try:
                self.visits[action] += 1
            except KeyError:
                self.visits[action] = 1
            info = {"text": f"step {self.count}"}
            return action, action, False, info

    world = ql.world(Chatty, mode="table")
    assert (world.size, world.leaves_out) == (2, ())


class Game:
    def __init__(self):
        self.at, self.has_key, self.moves, self.history = 1, False, 0, []

    def play(self, move):
        self.at, self.moves = min(3, max(0, self.at + move)), self.moves + 1
        self.has_key |= self.at == 0
        self.history.append(move)


class Arcade:
    actions = (-1, 1)

    def reset(self):
        self.game = Game()
        return self.game.at

    def step(self, action):
        self.game.play(action)
        game = self.game
        return game.at, -1, (game.at == 3 and game.has_key) or game.moves >= 50


def test_an_object_that_reset_makes_is_read_like_any_other():
    world = ql.world(Arcade, mode="table")
    assert (world.max_steps, world.leaves_out) == (50, ("game.has_key",))
    assert value_of(world) == -4


class Drift:
    actions = (-1, 1)

    def reset(self):
        self.at, self.left = 0, 6
        return 0

    def step(self, action):
        self.at, self.left = self.at + action, self.left - 1
        return self.at, self.at, self.left == 0


def test_a_step_limit_makes_an_endless_line_finite():
    assert value_of(Drift) == 1 + 2 + 3 + 4 + 5 + 6


def test_endless_growth_is_refused_without_searching_every_situation():
    class Savings:
        actions = range(20)

        def reset(self):
            self.money = 0
            return 0

        def step(self, action):
            calls()
            self.money += action == 19
            return action, self.money, False

    calls = iter(range(40_000)).__next__  # Breadth first, it takes over 200,000.
    with pytest.raises(ql.InputError, match="`money` has taken 10,0"):
        ql.world(Savings, mode="table")


def test_hopeless_work_is_refused_before_it_is_done():
    class Rental:
        actions = range(11)

        def reset(self):
            self.cars = (0, 0)
            return self.cars

        def step(self, action):
            calls()
            self.cars = tuple(
                (n + random.randrange(15) + random.randrange(15)) % 21 for n in self.cars
            )
            return self.cars, 0, False

    calls = iter(range(10_000)).__next__  # One step has 50,625 outcomes.
    with pytest.raises(ql.InputError, match="over 3,000,000 calls"):
        ql.world(Rental, mode="table")


def test_a_task_with_no_end_starts_as_a_new_object_does():
    class Stock:
        actions = (0, 1)

        def __init__(self):
            self.level = 3

        def reset(self):
            return self.level

        def step(self, action):
            self.level = max(0, self.level - action)
            return self.level, self.level, False

    assert ql.solve(Stock, gamma=0.5).start_value == pytest.approx(6)


def written_by(seed):
    """A class put together from habits, and the chance of its coin, which `step` may be given."""
    rules = random.Random(seed)
    pays = [rules.randint(-3, 3) for _ in range(7)]
    start, add, read = rules.choice(
        [
            (lambda: 0, lambda m, x: (m + x) % 3, lambda m: m == 2),
            (lambda: 0, lambda m, x: m + x, lambda m: "2" in f"{m}"),
            (lambda: Door.SHUT, lambda m, x: Door(m ^ x), lambda m: m is Door.OPEN),
            (list, lambda m, x: m.append(x) or m, lambda m: m[-2:] == [1, 1]),
            (set, lambda m, x: m.add(x) or m, lambda m: 0 in m),
            (dict, lambda m, x: m.update({x: True}) or m, lambda m: m.get(0) is True),
            (lambda: np.zeros(2), lambda m, x: np.add.at(m, x, 1) or m, lambda m: m[0] > 1),
            (Game, lambda m, x: m.play(2 * x - 1) or m, lambda m: m.has_key),
        ]
    )
    draw, chance = rules.choice(
        [
            (lambda: random.random() < 0.3, 0.3),
            (lambda: np.random.choice(2, p=[0.9, 0.1]), 0.1),
            (lambda: random.randint(1, 4) == 4, 0.25),
            (lambda: np.random.binomial(1, 0.6), 0.6),
        ]
    )
    counts_from, bonus = rules.randrange(1, 6), rules.choice([0, 4])

    class Written:
        actions = (0, 1)

        def reset(self):
            self.day, self.memory, self.total, self.log = 0, start(), 0, []
            return 0

        def step(self, action, coin=None):
            outcome = action ^ int(draw() if coin is None else coin)
            self.memory = add(self.memory, outcome)
            self.day += 1
            reward = pays[self.day + outcome] + bonus * (self.total > 2)
            if self.day >= counts_from and read(self.memory):
                reward += 5
            self.total += reward
            self.log.append(f"day {self.day}: {self.total}")
            return self.day, reward, self.day == 5

    return Written, chance


def best_by_hand(source, chance, past=()):
    """Expectimax, replaying the class itself from the start for every history."""

    def worth(move):
        env = source()
        env.reset()
        _, reward, done = [env.step(*each) for each in (*past, move)][-1]
        return reward + (0 if done else best_by_hand(source, chance, (*past, move)))

    return max((1 - chance) * worth((a, 0)) + chance * worth((a, 1)) for a in source.actions)


@pytest.mark.parametrize("seed", range(24))
def test_generated_classes_have_the_values_that_trying_everything_gives(seed):
    source, chance = written_by(seed)
    assert value_of(source) == pytest.approx(best_by_hand(source, chance), abs=1e-8)
