"""The reader follows the usual draws, and refuses what it cannot follow."""

import itertools
import math
import os
import random
import time
from collections import Counter
from pathlib import Path
from random import choice

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.base.scripts import load_script

RNG, VISITS = np.random.default_rng(), []


def paying(draw):
    """One step, whose reward is the draw."""

    class Bet:
        n_actions = 1

        def __init__(self):
            self.rng, self.python = np.random.default_rng(), random.Random()

        def reset(self):
            return 0

        def step(self, action):
            return 0, draw(self), True

    return Bet


def free_cell(env, side=6):
    while True:
        cell = random.randrange(side), random.randrange(side)
        if cell[0] >= side - 2:
            return cell[0]


def tosses(env):
    count = 1
    while random.random() < 0.5:
        count += 1
    return count


def shuffled(env):
    cards = [1, 2, 6]
    env.rng.shuffle(cards)
    random.shuffle(cards)
    return cards[0]


@pytest.mark.parametrize(
    ("draw", "mean"),
    [
        (lambda env: int(0.2 < random.random() <= 0.5), 0.3),
        (lambda env: int(np.random.rand() < 1e-9) * 1e9, 1),
        (lambda env: int(random.uniform(2, 6)), 3.5),
        (lambda env: choice([1, 2, 6]), 3),
        (lambda env: random.choices([0, 10], [3, 1])[0], 2.5),
        (lambda env: sum(random.sample(range(4), 2)), 3),
        (lambda env: env.python.randint(1, 6), 3.5),
        (lambda env: RNG.integers(1, 7, size=2).max(), 161 / 36),
        (lambda env: np.random.default_rng().binomial(10, 0.3), 3),
        (lambda env: env.rng.poisson(4.5), 4.5),
        (lambda env: env.rng.geometric(0.25), 4),
        (lambda env: np.random.choice(3, p=[0.5, 0, 0.5]), 1),
        (lambda env: np.argmax(np.cumsum([0.2, 0.8]) > env.rng.random()), 0.8),
        (lambda env: round(random.gauss(3, 1)), 3),
        (lambda env: int(np.random.randn() > 1), math.erfc(0.5**0.5) / 2),
        (lambda env: float(2 + np.random.normal(1, 3)), 3),
        (lambda env: max(0.5, random.random()), 0.625),
        (free_cell, 4.5),
        (lambda env: free_cell(env, 3) * 10 + free_cell(env, 3), 16.5),
        (tosses, 2),
        (shuffled, 3),
    ],
)
def test_the_usual_draws(draw, mean):
    assert ql.solve(paying(draw)).start_value == pytest.approx(mean, abs=1e-9)


def test_noise_in_a_reward_is_played():
    run = ql.Run(paying(lambda env: random.gauss(1, 2)), mode="table")
    assert run.evaluate(4000).rewards.std() == pytest.approx(2, abs=0.1)


class Walk:
    actions = (-1, 1)

    def reset(self):
        self.at, self.steps, self.total, self.best, self.log = 0, 0, 0.0, 0, []
        self.visits = np.zeros(4)
        return 0

    def step(self, action):
        self.at, self.steps = min(3, max(0, self.at + action)), self.steps + 1
        self.total += self.pay()
        self.best = max(self.best, self.total)
        self.visits[self.at] += 1
        self.log.append(f"step {self.steps} at {time.time()}")
        return self.at, self.pay(), self.at == 3 or self.steps == 9, {"total": self.total}

    def pay(self):
        return -1


def test_counters_totals_and_logs_are_ignored():
    world = ql.world(Walk, mode="table")
    assert (world.size, world.max_steps, world.leaves_out) == (4, 9, ())


def test_a_counter_that_changes_a_reward_is_hidden_state():
    class Late(Walk):
        def pay(self):
            return -1 - 5 * (self.steps == 3)

    assert ql.world(Late, mode="table").leaves_out == ("steps",)
    assert ql.solve(Late, gamma=1).start_value == -8


def test_a_container_that_changes_far_from_the_start_is_state():
    class Coin:
        actions = (0, 1)

        def __init__(self):
            self.coins = {40}

        def reset(self):
            self.at = 0
            self.coins.add(40)
            return 0

        def step(self, action):
            self.at = min(41, self.at + 1) * action
            found = self.at in self.coins
            self.coins.discard(self.at)
            return self.at, int(found), False

    assert ql.solve(Coin, gamma=0.99).start_value == pytest.approx(0.99**39)


class Endless(Walk):
    def step(self, action):
        self.log.append(0)
        return 0, len(self.log), False


class Remembers(Walk):
    has_won = False

    def reset(self):
        self.at = 1 if self.has_won else 0
        return self.at

    def step(self, action):
        self.has_won = True
        return self.at, 0, True


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (load_script(Path(__file__).with_name("problems.py")).Thermostat, "continuous draw"),
        (Endless, "`log` keeps growing"),
        (Remembers, "depends on the episodes before"),
        (paying(lambda env: env.rng.beta(1, 2)), r"line \d+ of test_reader.py.*beta"),
        (paying(lambda env: math.exp(random.random() / 1e30)), r"line \d+ of test_reader.py"),
        (paying(lambda env: int(float(random.random()) < 1e-6)), r"line \d+ of test_reader.py"),
        (paying(lambda env: os.urandom(1)[0] // 255), "operating system"),
        (paying(lambda env: int(time.time() % 100 < 1)), "the clock"),
        (paying(lambda env: random.seed(1) or 0), "seeds a generator"),
        (paying(lambda env: VISITS.append(1) or 0), "`VISITS`, which is kept outside"),
        (paying(lambda env: random.randrange(10**9)), "1,000,000,000 values"),
        (paying(lambda env: np.random.PCG64(SEEDS()).random_raw() % 2), "unlike its"),
    ],
)
def test_refusals_name_the_cause(source, says):
    real = random.random, np.random.default_rng, time.time, choice
    with pytest.raises(ql.InputError, match=says):
        ql.world(source, mode="table")
    assert real == (random.random, np.random.default_rng, time.time, choice)


SEEDS = itertools.count().__next__


def generated(seed):
    """A small class with rules drawn from a seed, and a flag that its state leaves out."""
    rules = random.Random(seed)
    size, slip, limit = rules.randint(3, 6), rules.random(), rules.randint(4, 9)
    pays = [[rules.randint(-3, 3) for _ in range(2)] for _ in range(size)]
    switch, end, late_cost = rules.randrange(size), rules.randrange(1, size), rules.choice([0, 2])
    jump = rules.choice(
        [lambda: random.randint(-1, 2), lambda: np.random.poisson(1), lambda: RNG.binomial(3, 0.4)]
    )

    class Generated:
        actions = (1, -1)

        def reset(self):
            self.place, self.flag, self.steps, self.path = [random.randrange(2)], False, 0, []
            return self.place[0]

        def step(self, action):
            self.place[0] = (
                int(self.place[0] + (jump() if random.random() < slip else action)) % size
            )
            self.flag ^= self.place[0] == switch
            self.steps += 1
            self.path.append(action)
            reward = pays[self.place[0]][self.flag] - late_cost * (self.steps >= limit)
            return (
                self.place[0],
                reward,
                (self.place[0] == end and self.flag) or self.steps >= limit,
            )

    return Generated


@pytest.mark.parametrize("seed", range(20))
def test_generated_classes_play_as_their_tables_do(seed):
    games, totals = 4000, []
    for mode in ("table", "python"):
        run = ql.Run(generated(seed), mode=mode)
        for state in range(2):
            run.q[state][-1] = 1e9
        played = run.evaluate(games)
        totals.append(Counter(zip(played.rewards.tolist(), played.lengths.tolist())))
    table, stepped = totals
    for result in table | stepped:
        assert abs(table[result] - stepped[result]) < 6 * (table[result] + stepped[result]) ** 0.5
