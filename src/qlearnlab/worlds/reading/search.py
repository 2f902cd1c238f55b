"""Finding every situation that an environment can reach, breadth first from `reset`.

For each situation and action, the attributes are put back and `step` is called once for each way in
which its draws can fall. Whenever an attribute turns out to vary, or to matter, it starts again.
"""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.protocol import LARGEST_REWARD, checked_reward, unpack_step
from qlearnlab.worlds.reading.branches import Tree, current
from qlearnlab.worlds.reading.continuous import Continuous
from qlearnlab.worlds.reading.elsewhere import Tripwire
from qlearnlab.worlds.reading.fingerprints import Fingerprinter, IsContinuous
from qlearnlab.worlds.reading.ignored import (
    Number,
    StepCount,
    first_change,
    is_ignored,
    is_quantity,
)
from qlearnlab.worlds.reading.memory import MISSING, Memory
from qlearnlab.worlds.reading.refusals import Needed, Unreadable
from qlearnlab.worlds.states import SeenStates
from qlearnlab.worlds.world import GOES_ON

MOST_SITUATIONS, MOST_PER_STATE = 100_000, 10_000
MOST_CALLS = 3_000_000  # To `step`, in one search
MOST_GROWTH = 500  # Items that a kept container may gain
FIRST_CHASE, LONGEST_CYCLE = 200, 40  # Situations before `_chase` is first tried; its steps
TOO_LONG = f"reading it takes over {MOST_CALLS:,} calls to step()"
HEAVY = 1000  # Outcomes of one step
ENDED = -1
_UNSET = (type(None), type(MISSING))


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


class Route(NamedTuple):
    """How a situation was first reached."""

    came_from: int
    column: int
    choices: list[int]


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
        self.starts: list[Chances] = []  # Of a new object's `reset`, and of later ones that differ
        self.limit: int | None = None  # On the steps of an episode, if it keeps one
        self.calls = self._first_calls = 0
        self._tripwire = Tripwire()
        self._numbers: dict[Situation, int] = {}
        self._routes: list[Route | None] = []  # For each situation
        self._rows: dict[Hashable, int] = {}
        self._per_row = Counter[int]()
        self._met: list[set[Hashable]] = [set() for _ in memory.names]  # Each attribute's values
        self._shortest: dict[int, int] = {}
        self._ends: dict[Hashable, tuple[Any, ...]] = {}  # By key, values after an episode's end
        self._tried = defaultdict[tuple[int, ...], set[Hashable]](set)  # By the places read
        self._newest: dict[int, int] = {}  # By place, the last situation to bring a new value
        self._next_chase = FIRST_CHASE

    @property
    def ever_ends(self) -> bool:
        return bool(self._ends)

    def run(self, report: Callable[["Search"], Any]) -> None:
        self.starts.append(self._resets(self.memory.initial)[0])
        self._first_calls = self.calls
        while len(self.outcomes) < len(self.situations):
            self._explore(report)
            self._find_limit()
            if self.ever_ends:
                self._try_later_resets()
        self.memory.check_constants()
        self.memory.check_outside()

    def _explore(self, report: Callable[["Search"], Any]) -> None:
        while (number := len(self.outcomes)) < len(self.situations):
            self.outcomes.append(self._actions(number))
            if len(self.situations) > self._next_chase:
                for start in sorted(set(self._newest.values())):
                    self._chase(start, report)
                self._newest.clear()
                self._next_chase = 2 * len(self.situations)
            report(self)

    def _actions(self, number: int) -> dict[int, Chances]:
        allowed, values = self.situations[number].allowed, self.values[number]
        columns = range(len(self.environment.actions))
        taken = (column for column in columns if allowed is None or allowed[column])
        return {column: self._follow(self._step(number, values, column)) for column in taken}

    def _check_prospects(self) -> None:
        """Refuse at once if the work that is already in sight is far past the limit."""
        done, actions = len(self.outcomes), len(self.environment.actions)
        so_far = self.calls - self._first_calls
        each = so_far / done if done else current().tree.count * actions
        if each * len(self.situations) > 5 * MOST_CALLS:
            raise self._too_large(TOO_LONG)

    def _chase(self, start: int, report: Callable[["Search"], Any]) -> None:
        """Repeat the last steps to a new value. If it never stops, a limit soon says so."""
        cycle, route = list[Route](), self._routes[start]
        while route and len(cycle) < LONGEST_CYCLE:
            cycle.insert(0, route)
            route, number, steps = self._routes[route.came_from], start, 0
            known, most_steps = len(self.situations), 100 + 10 * self._steps_allowed()[0]
            while (number := self._replay(number, cycle)) >= known:
                known, steps = len(self.situations), steps + len(cycle)
                if steps > most_steps:
                    raise self._too_large(TOO_LONG)
                report(self)

    def _replay(self, number: int, cycle: list[Route]) -> int:
        """The situation that these steps lead to, or ENDED."""
        for _, column, choices in cycle:
            if (allowed := self.situations[number].allowed) and not allowed[column]:
                return ENDED
            tree = Tree(self._step(number, self.values[number], column), self.memory.with_variables)
            outcome = tree.replay(choices)
            self.calls += 1
            if outcome is None or (number := outcome.situation) == ENDED:
                return ENDED
        return number

    def _try_later_resets(self) -> None:
        """An episode may stop anywhere. But `reset` can only tell apart what it reads."""
        stops = [(each.key, values) for each, values in zip(self.situations, self.values)]
        for key, values in [*self._ends.items(), *stops]:
            if not any(_at(key, places) in tried for places, tried in self._tried.items()):
                chances, places = self._resets(values)
                self._tried[places].add(_at(key, places))
                if chances != self.starts[0] and chances != self.starts[-1]:
                    self.starts.append(chances)

    def _resets(self, values: tuple[Any, ...]) -> tuple[Chances, tuple[int, ...]]:
        """Its outcomes, and the places of the values on which they may depend."""
        values, read = self._with_counters(values, lambda name, counter: Number(name)), set[int]()

        def reset() -> Outcome:
            self.memory.restore(values)
            with self.memory.noting_reads() as places:
                observation, info = self.environment.reset(None, user=None)
            read.update(places)
            return self._arrive(observation, info, GOES_ON, route=None)

        return self._follow(reset), tuple(sorted(read))

    def _step(
        self, number: int, values: Any, column: int, is_last: bool = False
    ) -> Callable[[], Outcome]:
        action = self.environment.actions[column]

        def step() -> Outcome:
            if current().tree.count > HEAVY:
                self._check_prospects()
            self.memory.restore(values)
            observation, reward, ending, info = _unpack(self.environment.env.step(action))
            paid = _reward(reward, action)
            if is_last and ending == GOES_ON:
                return Outcome(number, self.situations[number].row)
            route = Route(number, column, current().choices)
            return Outcome(*self._arrive(observation, info, ending, route)[:2], *paid, ending)

        return step

    def _follow(self, call: Callable[[], Outcome]) -> Chances:
        def follow() -> Chances:
            tree = Tree(call, self.memory.with_variables)
            chances = tree.outcomes()
            self.calls += tree.count
            return chances

        chances = self._tripwire.watch(follow)
        if self.calls > MOST_CALLS:
            raise self._too_large(TOO_LONG)
        return chances

    def _arrive(self, observation: Any, info: Any, ending: int, route: Route | None) -> Outcome:
        allowed = self.environment.allowed(observation, info, ending) if ending == GOES_ON else None
        values = self.memory.values()
        last = None if ending == GOES_ON or not route else self.situations[route.came_from].row
        row = self._row(observation, last)
        counts = [values[place] for place in self.counters]
        key, values = self.memory.situation(values, self.kept, strict=ending == GOES_ON)
        if ending != GOES_ON:
            self._ends.setdefault(key, values)
            return Outcome(ENDED, row)
        self._count(counts, is_reset=route is None)
        situation = Situation(key, row, None if allowed is None else tuple(allowed.tolist()))
        if situation not in self._numbers:
            if current().is_rerun:  # It differs from the first run. It must not be added.
                return Outcome(len(self.situations), row)
            self._routes.append(route)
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
        self._per_row[situation.row] += 1
        if len(self.situations) > MOST_SITUATIONS:
            raise self._too_large(f"it has over {MOST_SITUATIONS:,} situations")
        if self._per_row[situation.row] > MOST_PER_STATE:
            raise self._too_large(f"one state hides over {MOST_PER_STATE:,} situations")
        for place, value in enumerate(values):
            if situation.key[place] not in self._met[place]:
                self._met[place].add(situation.key[place])
                self._newest[place] = len(self.situations) - 1
            if len(self._met[place]) > len(self._per_row) + MOST_PER_STATE:
                raise self._too_large("it hides too much behind its states")
            size = 0 if is_ignored(value) else operator.length_hint(value)
            if size > self._shortest.setdefault(place, size) + MOST_GROWTH:
                raise self._too_large(f"`{self.memory.names[place]}` keeps growing")

    def _too_large(self, problem: str) -> BaseException:
        if name := self._steps_allowed()[1]:  # Only its step limit may keep it finite.
            return Needed(name)
        count, name = max(zip(map(len, self._met), self.memory.names), default=(0, ""))
        hint = f". `{name}` has taken {count:,} values" * (count > MOST_GROWTH)
        return Unreadable(problem + hint)

    def _steps_allowed(self) -> tuple[float, str]:
        """The steps until a counter's answers first change, which may be never, and its name."""
        changes = [(math.inf, "")]
        for place, counter in self.counters.items():
            if counter.rate:
                changes.append(
                    (first_change(counter.asked, counter.rate), self.memory.names[place])
                )
        return min(changes)

    def _with_counters(self, values: Any, value_of: Callable[[str, Any], Any]) -> tuple[Any, ...]:
        changed = list(values)
        for place, counter in self.counters.items():
            if not is_quantity(values[place]) and type(values[place]) not in _UNSET:
                raise Needed(self.memory.names[place])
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
        steps, name = self._steps_allowed()
        if steps == math.inf:
            return
        for number, outcomes in enumerate(self.outcomes):
            late = self._with_counters(self.values[number], lambda _, c: c.start + steps * c.rate)
            for column, usual in outcomes.items():
                last = self._follow(self._step(number, late, column, is_last=True))
                if any(each.ending == GOES_ON for each in last) or _seen(last) != _seen(usual):
                    raise Needed(name)
        self.limit = int(steps) + 1


def _at(key: Any, places: tuple[int, ...]) -> Hashable:
    return tuple([key[place] for place in places])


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
