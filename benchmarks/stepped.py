"""Gymnasium's stepped worlds with no settings, on ten seeds. About twenty minutes on one core.

A million hands of Blackjack take longer than training does. So each policy's mean is worked out
exactly, and the first is also played for a million hands, as a check on that.
"""

import functools
import sys
import time
from collections import Counter

from measure import show

import qlearnlab as ql

TARGETS = {"Blackjack-v1": -0.05, "MountainCar-v0": -130, "CartPole-v1": 400}
CARDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10]


def worth(total, ace):
    return total + 10 if ace and total <= 11 else total


@functools.cache
def dealer_ends(total, ace):
    """The chance of each final score, with 0 for bust."""
    if worth(total, ace) >= 17:
        return {worth(total, ace) if total <= 21 else 0: 1.0}
    ends = Counter()
    for card in CARDS:
        for score, chance in dealer_ends(total + card, ace or card == 1).items():
            ends[score] += chance / len(CARDS)
    return ends


def blackjack_mean(run):
    """By Sutton and Barto's rules, as Blackjack-v1 has them: a natural beats any other 21."""

    @functools.cache
    def value(total, ace, shown, natural=False):
        score = worth(total, ace)
        if total > 21:
            return -1
        if run.act((score, shown, int(score != total))) == 1:
            return sum(value(total + card, ace or card == 1, shown) for card in CARDS) / len(CARDS)
        if natural:
            return 1 - sum({shown, card} == {1, 10} for card in CARDS) / len(CARDS)
        ends = dealer_ends(shown, shown == 1).items()
        return sum(chance * ((score > other) - (score < other)) for other, chance in ends)

    deals = [(a, b, shown) for a in CARDS for b in CARDS for shown in CARDS]
    total = sum(value(a + b, 1 in (a, b), shown, {a, b} == {1, 10}) for a, b, shown in deals)
    return total / len(deals)


def measure(world):
    means, times = [], []
    for seed in range(10):
        began = time.process_time()
        run = ql.train(world, mode="python", seed=seed, progress=False)
        times.append(time.process_time() - began)
        is_blackjack = world == "Blackjack-v1"
        means.append(blackjack_mean(run) if is_blackjack else run.evaluate(200).mean_reward)
        print(f"{world}, seed {seed}: {means[-1]:.4g} after {times[-1]:.1f} s", file=sys.stderr)
        if is_blackjack and seed == 0:
            print(f"  over a million hands: {run.evaluate(10**6).mean_reward}", file=sys.stderr)
    reached = sum(mean >= TARGETS[world] for mean in means)
    return world, TARGETS[world], reached, min(means), sum(means) / 10, max(times)


if __name__ == "__main__":
    headings = ["World", "Target", "Seeds that reach it", "Worst", "Mean", "Longest (CPU s)"]
    show(headings, map(measure, sys.argv[1:] or TARGETS))
