"""Varied problems with exact solutions, on which to try the defaults and the diagnosis.

`problem(index)` always gives the same one. Tune on the even indices, and report the odd ones.

    each = problem(7)
    run = ql.train(each.world, gamma=each.gamma)  # Or each.stepped(), a plain class
    each.share(run)  # 0 for random play, 1 for the best
"""

import math
import random
from functools import cached_property

import numpy as np

import qlearnlab as ql

COUNT = 240
TUNING, REPORTING = range(0, COUNT, 2), range(1, COUNT, 2)
MOVES = [(0, 1), (1, 0), (0, -1), (-1, 0)]

# Each family gives P[state][action], a list of (probability, next state, reward, done). States and
# actions are numbered from 0, play starts in state 0, and an action that is left out is forbidden.


def grid(rng, exits, step, walls=0.0):
    """`exits(side)` gives the reward for each cell that ends the walk."""
    side, slip = int(rng.integers(6, 19)), rng.choice([0, 0, 0.1, 0.2])
    ends = exits(side)
    blocked = {(r, c) for r in range(1, side - 1) for c in range(1, side) if rng.random() < walls}
    blocked -= ends.keys()

    def outcome(row, column, move):
        to = tuple(min(side - 1, max(0, x + dx)) for x, dx in zip((row, column), move))
        to = (row, column) if to in blocked else to
        return to[0] * side + to[1], ends.get(to, step), to in ends

    return {
        cell: {
            action: [
                (slip / 4 + (1 - slip) * (move == meant), *outcome(*divmod(cell, side), move))
                for move in MOVES
            ]
            for action, meant in enumerate(MOVES)
        }
        for cell in range(side * side)
    }


def maze(rng):
    """Sparse: nothing pays but the far corner."""
    return grid(rng, lambda side: {(side - 1, side - 1): 1}, step=0, walls=0.25)


def pits(rng):
    """Deceptive: steps cost, and a pit ends them sooner than the goal."""

    def exits(side):
        cells = rng.integers(1, side - 1, (side // 3, 2)).tolist()
        return dict.fromkeys(map(tuple, cells), -10) | {(side - 1, side - 1): 100}

    return grid(rng, exits, step=-1)


def coin(rng):
    """Deceptive: a small prize lies near the start, and a large one far away."""
    near = int(rng.integers(1, 3)), int(rng.integers(0, 3))
    return grid(rng, lambda side: {near: 1, (side - 1, side - 1): 20}, step=0, walls=0.1)


def river(rng):
    """Continuing and deceptive: the large reward is against the current."""
    last, onward = int(rng.integers(4, 20)), rng.uniform(0.3, 0.6)
    return {
        at: {
            0: [(1, max(0, at - 1), 0.005 * (at == 0), False)],
            1: [
                (chance, min(last, max(0, at + move)), 1 * (at == last), False)
                for move, chance in ((-1, 0.05), (0, 0.95 - onward), (1, onward))
            ],
        }
        for at in range(last + 1)
    }


def lock(rng):
    """Sparse: one wrong action of several undoes all progress."""
    length, actions, cost = int(rng.integers(5, 25)), int(rng.integers(2, 6)), rng.choice([0, 0.01])
    keys = rng.integers(actions, size=length)
    return {
        at: {
            action: [(1, (at + 1) % length, 1 if at == length - 1 else -cost, at == length - 1)]
            if action == keys[at]
            else [(1, 0, 0, False)]
            for action in range(actions)
        }
        for at in range(length)
    }


def garnet(rng):
    """Continuing: random transitions, and rewards that may all be far from 0."""
    states, actions = int(rng.integers(10, 150)), int(rng.integers(2, 9))
    branches, offset = int(rng.integers(1, 6)), rng.choice([0, 0, 3, -3])
    return {
        state: {
            action: [
                (chance, int(rng.integers(states)), offset + rng.normal(), False)
                for chance in rng.dirichlet(np.ones(branches))
            ]
            for action in range(actions)
        }
        for state in range(states)
    }


def casino(rng):
    """Noisy: each room has many bets, most of which lose a little, and a way out."""
    rooms, bets, spread = int(rng.integers(2, 9)), int(rng.integers(8, 40)), rng.uniform(0.5, 3)

    def bet(room):
        mean, is_last = rng.normal(-0.3, 0.25), room == rooms - 1
        return [(0.5, (room + 1) % rooms, mean + luck, is_last) for luck in (-spread, spread)]

    leave = [(1, 0, 0, True)]
    return {room: dict(enumerate([leave, *map(bet, [room] * bets)])) for room in range(rooms)}


def stakes(rng):
    """Noisy and masked: bet up to what you have, until you are rich or ruined."""
    goal, luck = int(rng.integers(12, 70)), rng.uniform(0.25, 0.45)
    start = int(rng.integers(goal // 4, goal // 2 + 1))

    def bet(money, stake):
        results = (luck, money + stake), (1 - luck, money - stake)
        return [(p, (to - start) % goal, 1 * (to == goal), to in (0, goal)) for p, to in results]

    return {
        (money - start) % goal: {
            stake - 1: bet(money, stake) for stake in range(1, max(1, min(money, goal - money)) + 1)
        }
        if money
        else {0: [(1, 0, 0, True)]}
        for money in range(goal)
    }


def inventory(rng):
    """Continuing, noisy and masked: order what fits on the shelf."""
    shelf, mean, fee = int(rng.integers(8, 30)), rng.uniform(2, 6), rng.uniform(0, 12)
    demand = np.array([mean**count / math.factorial(count) for count in range(14)])

    def day(stock, order):
        cost = 2 * order + fee * (order > 0) + 0.1 * stock
        sales = np.minimum(stock + order, range(14)).tolist()
        chances = demand / demand.sum()
        return [(p, stock + order - n, 5 * n - cost, False) for p, n in zip(chances, sales)]

    return {
        stock: {order: day(stock, order) for order in range(shelf - stock + 1)}
        for stock in range(shelf + 1)
    }


def machine(rng):
    """Continuing, all costs: run a machine that wears, mend it, or replace it."""
    worst, wear, price = int(rng.integers(5, 40)), rng.uniform(0.1, 0.6), rng.uniform(3, 30)
    return {
        age: {
            0: [(wear, min(worst, age + 1), -age / 4, False), (1 - wear, age, -age / 4, False)],
            1: [(0.7, max(0, age - 3), -price / 3, False), (0.3, age, -price / 3, False)],
            2: [(1, 0, -price, False)],
        }
        for age in range(worst + 1)
    }


def roads(rng):
    """Masked, all costs: the cheapest route through towns, on roads that may be jammed."""
    towns, jams = int(rng.integers(20, 200)), rng.choice([0, 0.2])

    def road(to):
        toll, to = rng.uniform(1, 10), min(towns, max(0, int(to)))
        costs = (1 - jams, toll), (jams, 3 * toll)
        return [(chance, to % towns, -cost, to == towns) for chance, cost in costs]

    def exits(town):
        return [town + 1, *(town + rng.integers(-8, 9, rng.integers(1, 6)))]

    return {town: dict(enumerate(map(road, exits(town)))) for town in range(towns)}


def selling(rng):
    """Noisy: take today's offer, or pay to wait for another, until time runs out."""
    days, offers, cost = int(rng.integers(4, 20)), int(rng.integers(4, 12)), rng.uniform(0, 0.3)

    def wait(day):
        if day == days - 1:
            return [(1, 0, 0, True)]
        return [(1 / offers, (day + 1) * offers + each, -cost, False) for each in range(offers)]

    return {
        day * offers + offer: {0: wait(day), 1: [(1, 0, offer, True)]}
        for day in range(days)
        for offer in range(offers)
    }


FAR_SIGHTED = (maze, pits, coin, river, lock, stakes, roads)  # A low gamma would hide their prize.
FAMILIES = (*FAR_SIGHTED, garnet, casino, inventory, machine, selling)


class Stepped:
    """A problem as a plain class, which shows nothing of its model."""

    def __init__(self, P):
        self.P, self.n_actions = P, max(map(len, P.values()))
        self.masks = {state: [a in P[state] for a in range(self.n_actions)] for state in P}

    def reset(self):
        self.state = 0
        return 0, {"action_mask": self.masks[0]}

    def step(self, action):
        chance, total = random.random(), 0.0
        for outcome in self.P[self.state][action]:
            total += outcome[0]
            if chance < total:
                break
        _, self.state, reward, done = outcome
        return self.state, reward, done, {"action_mask": self.masks[self.state]}


class Problem:
    def __init__(self, name, P, gamma):
        self.name, self.P, self.gamma = name, P, gamma

    @cached_property
    def world(self):
        return ql.mdp(self.P, start=0)

    def stepped(self):
        return Stepped(self.P)

    @cached_property
    def best(self):
        return ql.solve(self.world, gamma=self.gamma).start_value

    @cached_property
    def at_random(self):
        return self.value(lambda state: list(self.P[state]))

    def value(self, choices):
        """The start's exact value, if each step takes one of `choices(state)` at random."""
        onward, rewards = np.zeros((len(self.P), len(self.P))), np.zeros(len(self.P))
        for state in self.P:
            actions = choices(state)
            for action in actions:
                for chance, to, reward, done in self.P[state][action]:
                    rewards[state] += chance * reward / len(actions)
                    onward[state, to] += chance * (not done) / len(actions)
        return np.linalg.solve(np.eye(len(self.P)) - self.gamma * onward, rewards)[0]

    def share(self, run):
        """How much of the way from random play to the best the run's greedy policy gets."""

        def greedy(state):
            return [run.act(state, [a in self.P[state] for a in range(len(run.world.actions))])]

        return (self.value(greedy) - self.at_random) / (self.best - self.at_random)


def problem(index):
    rng, family = np.random.default_rng(index), FAMILIES[index // 2 % len(FAMILIES)]
    scale = 10.0 ** rng.integers(-3, 7)
    gamma = 0.99 if family in FAR_SIGHTED else float(rng.choice([0.9, 0.95, 0.99]))
    while True:
        P = {
            state: {
                action: [(float(p), to, scale * reward, done) for p, to, reward, done in each if p]
                for action, each in actions.items()
            }
            for state, actions in sorted(family(rng).items())
        }
        made = Problem(f"{family.__name__} {index}", P, gamma)
        if made.best - made.at_random > 0.01 * abs(made.best):  # Or there is nothing to learn.
            return made
