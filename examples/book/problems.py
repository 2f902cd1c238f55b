"""The problems of Sutton and Barto (2018) that are not built in, as plain classes."""

import functools
import random
from collections import Counter

MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
CARDS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10)


class Bandit:
    """Section 2.3. Each pull is an episode. In a sweep, each seed draws its own ten arms."""

    actions = 10

    def __init__(self):
        self.means = [random.gauss(0, 1) for _ in range(10)]
        self.best_arm = self.means.index(max(self.means))
        self.pulled_best = []

    def reset(self):
        return 0

    def step(self, arm):
        self.pulled_best.append(arm == self.best_arm)
        return 0, random.gauss(self.means[arm], 1), True


class SmallGridworld:
    """Example 4.1. It ends in two of the corners."""

    actions = tuple(MOVES)

    def reset(self):
        self.cell = divmod(random.randint(1, 14), 4)
        return self.cell

    def step(self, move):
        self.cell = tuple(min(3, max(0, at + by)) for at, by in zip(self.cell, MOVES[move]))
        return self.cell, -1, self.cell in ((0, 0), (3, 3))


class Gambler:
    """Example 4.3. It bets on a coin until it has 100 or nothing."""

    actions = range(1, 51)

    def reset(self):
        self.capital = random.randint(1, 99)
        return self.capital

    def legal_actions(self):
        return list(range(1, min(self.capital, 100 - self.capital) + 1))

    def step(self, stake):
        self.capital += stake if random.random() < 0.4 else -stake
        return self.capital, int(self.capital == 100), self.capital in (0, 100)


class Blackjack:
    """Example 5.3. It starts in any state, each as likely as the others."""

    actions = ("stick", "hit")

    def reset(self):
        self.total, self.dealer = random.randint(12, 21), random.randint(1, 10)
        self.usable_ace = random.randint(0, 1)
        return self.total, self.dealer, self.usable_ace

    def step(self, action):
        if action == "hit":
            self.total, self.usable_ace = add(self.total, self.usable_ace, random.choice(CARDS))
            reward, done = -(self.total > 21), self.total > 21
        else:
            ends = dealers_totals(*add(0, 0, self.dealer))
            [dealer] = random.choices(list(ends), list(ends.values()))
            reward, done = (self.total > dealer) - (self.total < dealer), True
        return (self.total, self.dealer, self.usable_ace), reward, done


def add(total, usable_ace, card):
    low = total - 10 * usable_ace + card
    return (low + 10, 1) if (usable_ace or card == 1) and low <= 11 else (low, 0)


@functools.cache
def dealers_totals(total, usable_ace):
    """The chance of each total. The dealer draws until 17, and going bust counts as 0."""
    if total >= 17:
        return {total if total <= 21 else 0: 1.0}
    ends = Counter()
    for card in CARDS:
        for end, chance in dealers_totals(*add(total, usable_ace, card)).items():
            ends[end] += chance / len(CARDS)
    return ends


class RandomWalk:
    """Examples 6.2 and 7.1. With one action, an action's value is its state's value."""

    actions = ("walk",)

    def __init__(self, states=5, left_reward=0):
        self.states, self.left_reward = states, left_reward

    def reset(self):
        self.place = (self.states + 1) // 2
        return self.place

    def step(self, action):
        self.place += random.choice((-1, 1))
        prizes = {0: self.left_reward, self.states + 1: 1}
        return self.place, prizes.get(self.place, 0), self.place in prizes


class BlockingMaze:
    """Example 8.2. A wall crosses the maze, with a gap in one column."""

    actions = tuple(MOVES)

    def __init__(self, gap):
        self.gap = gap

    def reset(self):
        self.cell = (5, 3)
        return self.cell

    def step(self, move):
        row, column = (at + by for at, by in zip(self.cell, MOVES[move]))
        if 0 <= row < 6 and 0 <= column < 9 and (row != 3 or column == self.gap):
            self.cell = row, column
        return self.cell, int(self.cell == (0, 8)), self.cell == (0, 8)
