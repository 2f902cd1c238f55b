"""Random numbers: Wang Yi's wyrand, whose whole state is one integer."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, fold_product


@compiled
class Rng(NamedTuple):
    """A stream of random numbers. Compiled code and plain Python draw the same ones."""

    state: np.ndarray

    def bits(self) -> np.uint64:
        counter = np.add(self.state[0], np.uint64(0xA0761D6478BD642F))  # It wraps round.
        self.state[0] = counter
        return fold_product(counter, counter ^ np.uint64(0xE7037ED1A0B428DB))

    def random(self) -> float:
        """Uniform in [0, 1)."""
        return self.random_and_coin()[0]

    def random_and_coin(self) -> tuple[float, Any]:
        """Uniform in [0, 1), and 0 or 1 from a bit that it leaves over."""
        bits = self.bits()
        return float(np.int64(bits >> np.uint64(11))) * 2.0**-53, np.int64(bits & np.uint64(1))

    def below(self, count: int) -> Any:
        """Uniform in 0, 1, ..., count - 1."""
        return np.int64((self.bits() >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))

    def normal(self) -> float:
        """Standard normal, by the Box-Muller transform."""
        return np.sqrt(-2 * np.log(1 - self.random())) * np.cos(2 * np.pi * self.random())


def stream(seed: int, purpose: str) -> Rng:
    """The stream that a seed gives for one purpose. Other purposes get unrelated streams."""
    digest = hashlib.blake2b(f"{purpose} {seed}".encode(), digest_size=8).digest()
    return Rng(np.array([int.from_bytes(digest, "little")], np.uint64))
