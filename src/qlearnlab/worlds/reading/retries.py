"""Loops that draw again until they like the result, such as "pick a cell that is no wall".

Their tree of branches has no end. But a retry that starts with the same variables as another has
the same future, so the tree folds into a small Markov chain.
"""

import dis
import functools
from collections.abc import Callable, Hashable
from types import CodeType, FrameType
from typing import Any

import numpy as np

from qlearnlab.worlds.reading.refusals import Unreadable, callers, is_users_frame

MOST_RETRIES = 100_000  # Rounds of `expected_visits`


class Retries:
    """Watches the draws of one run."""

    def __init__(self, fingerprint: Callable[[Any], Hashable]) -> None:
        self.fingerprint = fingerprint
        self.last_call: FrameType | None = None
        self.first_draws: dict[Hashable, Any] = {}  # By loop: its place, and the choices before it

    def at_this_draw(self, choices: list[int]) -> Hashable | None:
        """If a `while` loop has come back to its first draw, all that its future depends on."""
        stack, call = list(callers()), None
        while stack and not is_users_frame(stack[0]):
            call = stack.pop(0)
        if call is self.last_call:  # One call may draw several times, as with size=2.
            return None
        self.last_call = call
        loops = (_loop_around(each.f_code, each.f_lasti) for each in stack)
        depth, loop = next((each for each in enumerate(loops, 1) if each[1]), (0, None))
        if not loop or not loop[1]:  # A `for` loop keeps its progress where it cannot be seen.
            return None
        frames = stack[:depth]
        place = tuple((each.f_code, each.f_lasti) for each in frames)
        # The callers may hold earlier draws, unseen too. So the choices before the loop count.
        outer = tuple(each.f_lasti for each in stack[depth:])
        first = (place, tuple(choices))
        known = self.first_draws.setdefault((frames[-1], loop[0], outer), first)
        if known is first or known[0] != place:
            return None
        variables = self.fingerprint([dict(each.f_locals) for each in frames])
        return known, variables


@functools.lru_cache(4096)
def _loop_around(code: CodeType, offset: int) -> tuple[int, bool] | None:
    """Where the innermost loop around an instruction starts, and whether it is a `while`."""
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    jumps = (each for each in steps if "JUMP_BACKWARD" in each.opname)
    starts = [each.argval for each in jumps if each.argval <= offset <= each.offset]
    if not starts:
        return None
    head = next(each for each in steps if each.offset >= max(starts))
    return head.offset, head.opname != "FOR_ITER"


def expected_visits(links: list[tuple[int, int, float]], count: int) -> list[float]:
    """How often a chain that starts in state 0 is in each state, on average."""
    source, target, probability = map(np.array, zip(*links))
    visits, here = np.zeros(count), np.eye(1, count)[0]
    for _ in range(MOST_RETRIES):
        visits += here
        here = np.bincount(target, here[source] * probability, count)
        if here.sum() < 1e-17:
            return visits.tolist()
    raise Unreadable("a loop in it keeps drawing again, and hardly ever ends")
