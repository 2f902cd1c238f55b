"""Gymnasium's Blackjack, written with totals in place of hands, so that it has few situations."""

import functools
import random
from collections import Counter
from typing import Any

from gymnasium import spaces

CARDS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10)  # The deck never runs out.
BUST, NATURAL = 0, 22  # How the dealer's hand may end, beside 17 to 21

Hand = tuple[int, bool]  # Its total, and whether that counts an ace as 11
EMPTY: Hand = (0, False)


class Blackjack:
    def __init__(self, natural: bool, sab: bool) -> None:
        self.action_space = spaces.Discrete(2)  # Stick, hit
        self.observation_space = spaces.Tuple([spaces.Discrete(n) for n in (32, 11, 2)])
        self.natural, self.sab = natural, sab

    def reset(self) -> Any:
        self.hand = with_card(with_card(EMPTY, random.choice(CARDS)), random.choice(CARDS))
        self.showing, self.has_natural = random.choice(CARDS), self.hand[0] == 21
        return self._state()

    def step(self, hit: int) -> Any:
        if hit:
            self.hand, self.has_natural = with_card(self.hand, random.choice(CARDS)), False
            return self._state(), -1 * (self.hand[0] > 21), self.hand[0] > 21
        ends = dealers_ends(with_card(EMPTY, self.showing), cards=1)
        [dealer] = random.choices(list(ends), list(ends.values()))
        if self.sab and self.has_natural and dealer != NATURAL:
            return self._state(), 1, True
        lead = self.hand[0] - min(dealer, 21)
        prize = 1.5 if self.has_natural and self.natural and not self.sab else 1
        return self._state(), prize if lead > 0 else -1 if lead < 0 else 0, True

    def _state(self) -> tuple[int, int, int]:
        return self.hand[0], self.showing, int(self.hand[1])


def with_card(hand: Hand, card: int) -> Hand:
    low, has_ace = hand[0] - 10 * hand[1] + card, hand[1] or card == 1
    return (low + 10, True) if has_ace and low <= 11 else (low, False)


@functools.cache
def dealers_ends(hand: Hand, cards: int) -> dict[int, float]:
    """The chance of each end. The dealer draws until 17."""
    if hand[0] >= 17:
        return {BUST if hand[0] > 21 else NATURAL if (hand[0], cards) == (21, 2) else hand[0]: 1.0}
    ends: Any = Counter()
    for card in CARDS:
        for end, chance in dealers_ends(with_card(hand, card), cards + 1).items():
            ends[end] += chance / len(CARDS)
    return dict(ends)
