"""Running a function once for every way in which its random draws can fall.

A draw calls `choose`. The first run takes the first option of each draw, and notes the others. Each
later run repeats the choices of an earlier one, up to a draw where it takes another option.
"""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np

from qlearnlab.worlds.reading.refusals import MightFail, Needed, Unreadable, at_this_line, this_line
from qlearnlab.worlds.reading.retries import Retries, expected_visits

MOST_BRANCHES = 100_000  # Of one call to `reset` or `step`
MOST_DRAWS = 1000  # In one such call
HOPELESS = 10**12  # Ways for dice to fall, as when cards are shuffled
MOST_GUESSES = 64
# A long run of draws is dropped once it is this unlikely, or some would never end.
LONG, NEGLIGIBLE = 20, 1e-15

Result = TypeVar("Result", bound=Hashable)


class _Now(threading.local):
    branch: "Branch | None" = None
    is_reading = False


now = _Now()


class _Cut(BaseException):
    """The rest of this branch is known already, or is too unlikely to count."""


class Branch:
    """One run. It starts with the given choices and guesses."""

    def __init__(self, tree: "Tree[Any]", choices: list[int], guesses: Sequence[bool] = ()) -> None:
        self.tree, self.choices, self.draws = tree, choices, 0
        self.guesses, self.guessed = list(guesses), list[str]()
        self.is_rerun = bool(guesses)
        self.reach = 1.0  # The probability of all its choices
        self.ways = 1.0  # At least, in which its draws of many options could have fallen
        self.origin, self.probability = 0, 1.0  # The last retry that it passed; of those since
        self.retries = Retries(tree.fingerprint)
        self.floats: list[tuple[float, Any]] = []  # What `float()` gave for a continuous draw
        self.has_failed = False  # If so, the real code would have crashed: it is no rule.
        self.stopped: BaseException | None = None

    def choose(self, weights: Sequence[float]) -> int:
        """The number of one option. The weights sum to 1."""
        is_new = self.draws == len(self.choices)
        if (retry := self.retries.at_this_draw(self.choices[: self.draws])) is not None:
            self._pass(retry, is_new)
        if is_new:
            if self.is_rerun or (self.draws > LONG and self.reach < NEGLIGIBLE):
                self.stop(_Cut())
            first, *others = (option for option, weight in enumerate(weights) if weight > 0)
            if self.ways > HOPELESS and not self.origin:
                self.tree.too_many()
            self.tree.add([[*self.choices, option] for option in others])
            self.choices.append(first)
        option = self.choices[self.draws]
        self.draws += 1
        if self.draws > MOST_DRAWS:
            refuse(f"draws more than {MOST_DRAWS:,} times in one step")
        if self.tree.is_replay and (option >= len(weights) or not weights[option]):
            self.stop(_Cut())
        if option >= len(weights):
            refuse("draws from other options each time that it is run from the same state")
        if (likeliest := max(weights)) < 0.4:
            self.ways /= likeliest
        self.reach *= weights[option]
        self.probability *= weights[option]
        return option

    def guess(self, name: str) -> bool:
        """An answer to a question about a value that is not known. The other is tried too."""
        self.guessed.append(name)
        if len(self.guessed) > MOST_GUESSES:
            self.stop(Needed(name))
        if len(self.guesses) < len(self.guessed):
            self.guesses.append(False)
        return self.guesses[len(self.guessed) - 1]

    def stop(self, reason: BaseException) -> NoReturn:
        self.stopped = self.stopped or reason  # In case a bare `except:` swallows it
        raise reason

    def _pass(self, retry: Hashable, is_new: bool) -> None:
        numbers = self.tree.retries
        is_known = retry in numbers
        if self.is_rerun and not is_known:
            self.stop(Needed(self.guessed[-1]))
        number = numbers.setdefault(retry, len(numbers) + 1)
        if is_new and not self.is_rerun:
            self.tree.links.append((self.origin, number, self.probability))
        self.origin, self.probability = number, 1.0
        if is_new and is_known:
            self.stop(_Cut())


class Tree(Generic[Result]):
    """All the branches of one call. `fingerprint` tells the environment's situations apart."""

    def __init__(self, call: Callable[[], Result], fingerprint: Callable[[Any], Hashable]) -> None:
        self.call, self.fingerprint = call, fingerprint
        self.waiting = deque[list[int]]([[]])  # Oldest first: a retry is met by its shortest path.
        self.count, self.is_replay = 1, False
        self.retries: dict[Hashable, int] = {}
        self.links: list[tuple[int, int, float]] = []  # From one retry to another, and how likely

    def add(self, branches: list[list[int]]) -> None:
        self.waiting += branches
        self.count += len(branches)
        if self.count > MOST_BRANCHES:
            self.too_many()

    def too_many(self) -> NoReturn:
        refuse(f"is one of the draws that give one step over {MOST_BRANCHES:,} outcomes")

    def outcomes(self) -> dict[Result, float]:
        """Each result of the call, and its probability."""
        leaves = []
        while self.waiting:
            branch = Branch(self, self.waiting.popleft())
            result = self._run_branch(branch)
            if branch.guessed:
                self._try_other_guesses(branch, result)
            if result is not None:
                leaves.append((result, branch.origin, branch.probability))
        visits = expected_visits(self.links, 1 + len(self.retries)) if self.links else [1.0]
        chances: dict[Result, float] = {}
        for result, origin, probability in leaves:
            chances[result] = chances.get(result, 0) + visits[origin] * probability
        if not abs(sum(chances.values()) - 1) < 1e-9:
            raise Unreadable("its draws go on too long, or differ between runs from one state")
        return chances

    def replay(self, choices: list[int]) -> Result | None:
        """The result of the one branch that starts with these choices, if there is one."""
        self.is_replay = True
        return self._run_branch(Branch(self, list(choices)))

    def _run_branch(self, branch: Branch) -> Result | None:
        now.branch, result = branch, None
        try:
            result = self.call()
        except _Cut:
            pass
        except MightFail:
            branch.has_failed = True
        except Exception:
            if branch.guessed and not branch.stopped:  # A wrong guess may have caused it.
                raise Needed(branch.guessed[-1]) from None
            if not branch.stopped:
                raise
        finally:
            now.branch = None
        if branch.stopped and not isinstance(branch.stopped, _Cut):
            raise branch.stopped
        return None if branch.stopped else result

    def _try_other_guesses(self, first: Branch, result: Result | None) -> None:
        """An unknown value does not matter, if every answer about it gives the same result."""
        branch, expected = first, (result, first.draws, first.reach, first.origin)
        for _ in range(MOST_GUESSES):
            guesses = branch.guesses[: len(branch.guessed)]
            while guesses and guesses[-1]:
                guesses.pop()
            if not guesses:
                return
            name = branch.guessed[len(guesses) - 1]
            branch = Branch(self, first.choices, [*guesses[:-1], True])
            found = self._run_branch(branch), branch.draws, branch.reach, branch.origin
            if found != expected and not branch.has_failed:
                break
        raise Needed(name)


def current() -> Branch:
    if now.branch is None:
        raise Unreadable(f"{this_line()} uses a value that was kept outside the object")
    return now.branch


def choose(weights: Sequence[float] | np.ndarray) -> int:
    """One option, with a chance in proportion to its weight."""
    weights = weights.tolist() if isinstance(weights, np.ndarray) else weights
    if not (total := sum(weights)) > 0 or min(weights) < 0:
        raise ValueError("there is nothing to choose from, or a probability is below 0")
    return current().choose([weight / total for weight in weights])


def below(count: int) -> int:
    """One of 0, 1, ..., count - 1."""
    if count > MOST_BRANCHES:
        refuse(f"draws one of {count:,} values, and the limit is {MOST_BRANCHES:,}")
    if count < 1:
        raise ValueError("there is nothing to choose from")
    return current().choose([1 / count] * count)


def refuse(problem: str) -> NoReturn:
    current().stop(at_this_line(problem))
