"""Finding every situation that an environment can reach, breadth first from `reset`.

For each situation and action, the attributes are put back and `step` is called once for each way in
which its draws can fall. Whenever an attribute turns out to vary, or to matter, it starts again.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.protocol import LARGEST_REWARD, checked_reward, unpack_step
from qlearnlab.worlds.reading.branches import Tree, current
from qlearnlab.worlds.reading.continuous import Continuous
from qlearnlab.worlds.reading.fingerprints import Fingerprinter, IsContinuous
from qlearnlab.worlds.reading.ignored import Number, StepCount, first_change, is_ignored
from qlearnlab.worlds.reading.memory import Memory
from qlearnlab.worlds.reading.refusals import Needed, Unreadable
from qlearnlab.worlds.states import SeenStates
from qlearnlab.worlds.world import GOES_ON

MOST_SITUATIONS, MOST_PER_STATE = 100_000, 10_000
MOST_CALLS = 3_000_000  # To `step`, in one search
MOST_GROWTH = 500  # Items that a kept container may gain
RESET_CALLS = 10_000  # Spent on checking that `reset` forgets the last episode
ENDED = -1


class Situation(NamedTuple):
    key: Any  # The fingerprint of each value
    row: int  # Of the state that the agent sees
    allowed: tuple[bool, ...] | None


class Outcome(NamedTuple):
    situation: int  # Its number, or ENDED
    row: int
    reward: float = 0.0
    noise: float = 0.0
    ending: int = GOES_ON


Chances = dict[Outcome, float]


@dataclass
class StepCounter:
    start: int | None = None
    rate: int | None = None
    asked: set[Any] = field(default_factory=set)


class Search:
    """One attempt. An attribute is ignored unless it is `kept`, or is one of the `counters`."""

    def __init__(
        self,
        environment: Environment,
        state_of: Callable[[Any], Any],
        states: SeenStates,
        memory: Memory,
        kept: set[str],
        counters: set[str],
    ) -> None:
        self.environment, self.state_of, self.states = environment, state_of, states
        self.memory, self.kept = memory, kept
        self.counters = {memory.names.index(name): StepCounter() for name in sorted(counters)}
        self.situations: list[Situation] = []
        self.values: list[tuple[Any, ...]] = []  # For each situation
        self.outcomes: list[dict[int, Chances]] = []  # For each situation and allowed action
        self.starts: list[Chances] = []  # Of a new object's `reset`, and then of later ones
        self.limit: int | None = None  # On the steps of an episode, if it keeps one
        self.calls = self._reset_cost = 0
        self._numbers: dict[Situation, int] = {}
        self._rows: dict[Hashable, int] = {}
        self._per_row = Counter[int]()
        self._met: set[tuple[int, Hashable]] = set()  # Each attribute's values
        self._unlike: list[tuple[Any, ...]] = []  # Situations in which one was met first
        self._shortest: dict[int, int] = {}

    def run(self, report: Callable[["Search"], Any]) -> None:
        self.starts.append(self._resets(self.memory.initial))
        self._explore(report)
        # An episode may stop anywhere. Try `reset` from situations that are spread over them all.
        tries = max(3, min(200, RESET_CALLS // self._reset_cost))
        stride = 1 + len(self._unlike) // tries
        for values in self._unlike[::-stride]:
            self.starts.append(self._resets(values))
        self._explore(report)
        self._find_limit()
        self.memory.check_constants()
        self.memory.check_outside()

    def _explore(self, report: Callable[["Search"], Any]) -> None:
        while (number := len(self.outcomes)) < len(self.situations):
            allowed, values = self.situations[number].allowed, self.values[number]
            columns = range(len(self.environment.actions))
            taken = (column for column in columns if allowed is None or allowed[column])
            self.outcomes.append({column: self._steps(number, values, column) for column in taken})
            if self.calls > MOST_CALLS:
                raise self._too_large(f"reading it takes over {MOST_CALLS:,} calls to step()")
            report(self)

    def _resets(self, values: tuple[Any, ...]) -> Chances:
        before = self.calls
        values = self._with_counters(values, lambda name, counter: Number(name))

        def reset() -> Outcome:
            self.memory.restore(values)
            observation, info = self.environment.reset(None, user=None)
            return self._arrive(observation, info, GOES_ON, came_from=None)

        chances = self._follow(reset)
        self._reset_cost = self.calls - before
        return chances

    def _steps(self, number: int, values: Any, column: int, is_last: bool = False) -> Chances:
        action, row = self.environment.actions[column], self.situations[number].row

        def step() -> Outcome:
            self.memory.restore(values)
            observation, reward, ending, info = _unpack(self.environment.env.step(action))
            paid = _reward(reward, action)
            if is_last and ending == GOES_ON:
                return Outcome(number, row)
            return Outcome(*self._arrive(observation, info, ending, row)[:2], *paid, ending)

        return self._follow(step)

    def _follow(self, call: Callable[[], Outcome]) -> Chances:
        tree = Tree(call, self.memory.with_variables)
        chances = tree.outcomes()
        self.calls += tree.count
        return chances

    def _arrive(self, observation: Any, info: Any, ending: int, came_from: int | None) -> Outcome:
        allowed = self.environment.allowed(observation, info, ending) if ending == GOES_ON else None
        values = self.memory.values()
        row = self._row(observation, came_from if ending != GOES_ON else None)
        counts = [values[place] for place in self.counters]
        key, values = self.memory.situation(values, self.kept, strict=ending == GOES_ON)
        if ending != GOES_ON:
            self._note(key, values)
            return Outcome(ENDED, row)
        self._count(counts, is_reset=came_from is None)
        situation = Situation(key, row, None if allowed is None else tuple(allowed.tolist()))
        if situation not in self._numbers:
            if current().is_rerun:  # It differs from the first run. It must not be added.
                return Outcome(len(self.situations), row)
            self._add(situation, values)
        return Outcome(self._numbers[situation], row)

    def _row(self, observation: Any, if_none: int | None) -> int:
        try:
            key = Fingerprinter(())(observation)
        except IsContinuous:
            raise Unreadable("its state holds a continuous draw") from None
        if key not in self._rows:
            try:
                self._rows[key] = self.states.add(self.state_of(observation))
            except (InputError, TypeError, LookupError):
                if if_none is None:
                    raise
                return if_none  # The last state is often None, or a word.
        return self._rows[key]

    def _add(self, situation: Situation, values: tuple[Any, ...]) -> None:
        self._numbers[situation] = len(self.situations)
        self.situations.append(situation)
        self.values.append(
            self._with_counters(values, lambda name, it: StepCount(name, it.start, it.asked))
        )
        self._note(situation.key, values)
        self._per_row[situation.row] += 1
        if len(self.situations) > MOST_SITUATIONS:
            raise self._too_large(f"it has over {MOST_SITUATIONS:,} situations")
        if self._per_row[situation.row] > MOST_PER_STATE:
            raise self._too_large(f"one state hides over {MOST_PER_STATE:,} situations")
        for place, value in enumerate(values):
            size = 0 if is_ignored(value) else operator.length_hint(value)
            if size > self._shortest.setdefault(place, size) + MOST_GROWTH:
                raise Unreadable(f"`{self.memory.names[place]}` keeps growing")

    def _note(self, key: Any, values: tuple[Any, ...]) -> None:
        if not self._met.issuperset(enumerate(key)):
            self._met.update(enumerate(key))
            self._unlike.append(values)

    def _too_large(self, problem: str) -> Unreadable:
        if not self._met:
            return Unreadable(problem)
        place, count = Counter(place for place, _ in self._met).most_common(1)[0]
        name = self.memory.names[place]
        return Unreadable(f"{problem}. `{name}` has taken {count:,} values, and may never stop")

    def _with_counters(self, values: Any, value_of: Callable[[str, Any], Any]) -> tuple[Any, ...]:
        changed = list(values)
        for place, counter in self.counters.items():
            changed[place] = value_of(self.memory.names[place], counter)
        return tuple(changed)

    def _count(self, counts: list[Any], is_reset: bool) -> None:
        """A counter starts at one number, and moves by the same amount at every step."""
        for count, (place, counter) in zip(counts, self.counters.items()):
            if is_reset and type(count) is int and counter.start in (None, count):
                counter.start = count
                continue
            if not is_reset and type(count) is StepCount and count.asked is counter.asked:
                rate = count.value - (counter.start or 0)
                if rate and counter.rate in (None, rate):
                    counter.rate = rate
                    continue
            raise Needed(self.memory.names[place])

    def _find_limit(self) -> None:
        """Where a counter's answers first change, the episode must end, with no other effect."""
        moving = {place: each for place, each in self.counters.items() if each.rate}
        changes = {place: first_change(it.asked, it.rate or 0) for place, it in moving.items()}
        if (steps := min(changes.values(), default=math.inf)) == math.inf:
            return
        for number, outcomes in enumerate(self.outcomes):
            late = self._with_counters(self.values[number], lambda _, c: c.start + steps * c.rate)
            for column, usual in outcomes.items():
                last = self._steps(number, late, column, is_last=True)
                if any(each.ending == GOES_ON for each in last) or _seen(last) != _seen(usual):
                    raise Needed(self.memory.names[min(changes, key=changes.__getitem__)])
        self.limit = int(steps) + 1


def _seen(chances: Chances) -> dict[Hashable, float]:
    """The chance of each state and reward."""
    totals = Counter[Hashable]()
    for outcome, chance in chances.items():
        totals[outcome.row, outcome.reward, outcome.noise] += chance  # type: ignore[assignment]
    return {seen: round(chance, 12) for seen, chance in totals.items()}


def _unpack(result: Any) -> tuple[Any, Any, int, Any]:
    if type(result) in (tuple, list):
        for part in filter(is_ignored, result):
            if len(result) < 4 or part is not result[-1]:  # It may be the info.
                part.needed()
    return unpack_step(result)


def _reward(reward: Any, action: Any) -> tuple[float, float]:
    """Its mean and its standard deviation."""
    if type(reward) is np.ndarray and reward.size == 1:
        reward = reward.item()
    if is_ignored(reward):
        reward.needed()
    reward = next((drawn for given, drawn in current().floats if given is reward), reward)
    mean, deviation = reward.moments() if type(reward) is Continuous else (reward, 0.0)
    is_plain = type(mean) in (int, float) and abs(mean) < LARGEST_REWARD
    return float(mean) if is_plain else checked_reward(mean, action), deviation
