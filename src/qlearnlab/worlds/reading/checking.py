"""Playing the real environment, to check that the table allows all that it does, as often."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.protocol import checked_reward, unpack_step
from qlearnlab.worlds.reading.merging import Table
from qlearnlab.worlds.reading.refusals import Unreadable
from qlearnlab.worlds.world import GOES_ON

CHECKED_STEPS = 5000
SURPRISE = 30  # A right table is this surprising once in e^30 comparisons.
ELSEWHERE = "It may take chance, or keep state, somewhere that cannot be followed"


def check(
    table: Table,
    environment: Environment,
    state_of: Callable[[Any], Any],
    limit: int,
    renew: Callable[[], None],
) -> None:
    """`renew` is called before each episode."""
    game = _Game(table, environment, state_of)
    while game.steps < CHECKED_STEPS:
        renew()
        game.play(min(limit, CHECKED_STEPS // 5))
    for (before, action), seen in game.seen.items():
        expected, count = game.expected(before, action), seen.total()
        for result, chance in expected.items():
            if count * _divergence(seen[result] / count, chance) > SURPRISE:
                raise Unreadable(
                    f"{game.move(before, action)} had one result in {seen[result]} of {count} real "
                    f"tries, but its draws give that a chance of {chance:.3g}. {ELSEWHERE}"
                )


class _Game:
    """It follows the rows that the environment may be in, given all that has been seen."""

    def __init__(self, table: Table, environment: Environment, state_of: Any) -> None:
        self.table, self.environment, self.state_of = table, environment, state_of
        self.shows = [*range(len(table.states)), *(row for row, _ in table.hidden)]
        self.choices, self.steps = random.Random(0), 0
        self.seen = defaultdict[tuple[int | None, int], Counter[Any]](Counter)
        self.starts = defaultdict[int | None, set[int]](set)
        for row in np.flatnonzero(table.transitions.start).tolist():
            self.starts[self.shows[row]].add(row)

    def play(self, steps: int) -> None:
        observation, info = self.environment.reset(self.steps, user=None)
        shown = self._row(observation)
        if not (rows := self.starts[shown]):
            raise Unreadable(
                f"a real reset() gave {observation!r:.60}, unlike its code. {ELSEWHERE}"
            )
        self.seen[None, 0][shown] += 1
        for step in range(1, steps + 1):
            allowed = self.environment.allowed(observation, info, GOES_ON)
            columns = range(len(self.environment.actions))
            action = self.choices.choice([c for c in columns if allowed is None or allowed[c]])
            sent, self.steps = self.environment.actions[action], self.steps + 1
            observation, reward, ending, info = unpack_step(self.environment.env.step(sent))
            result = self._row(observation), checked_reward(reward, sent), ending
            is_last = step == self.table.limit
            fits = [each for row in rows for each in self._fitting(row, action, *result, is_last)]
            if not fits or (is_last and ending == GOES_ON):
                raise Unreadable(
                    f"{self.move(min(rows), action)} really gave {observation!r:.60} and the "
                    f"reward {result[1]:g}, unlike its code. {ELSEWHERE}"
                )
            if len(rows) == 1 and not is_last:
                self.seen[min(rows), action][self._result(fits[0])] += 1
            if ending != GOES_ON:
                return
            rows = set(self.table.transitions.next_state[fits].tolist())

    def expected(self, row: int | None, action: int) -> dict[Any, float]:
        table, chances = self.table.transitions, defaultdict[Any, float](float)
        if row is None:
            return {shown: table.start[list(rows)].sum() for shown, rows in self.starts.items()}
        for each in range(table.first[row, action], table.last[row, action]):
            chances[self._result(each)] += table.probability[each]
        return chances

    def move(self, row: int | None, action: int) -> str:
        if row is None:
            return "reset()"
        state = self.table.states[self.shows[row]]
        return f"step({self.environment.actions[action]!r}) in state {state!r:.60}"

    def _row(self, observation: Any) -> int | None:
        try:
            return self.table.states.row(self.state_of(observation))
        except (InputError, TypeError, LookupError):
            return None

    def _result(self, outcome: int) -> Any:
        """As much of an outcome as one real step is sure to show."""
        table = self.table.transitions
        reward = table.reward[outcome] if table.reward_noise is None else None
        ending = table.ending[outcome]
        return None if ending else self.shows[table.next_state[outcome]], reward, ending

    def _fitting(
        self, row: int, action: int, shown: int | None, reward: float, ending: int, is_last: bool
    ) -> list[int]:
        table = self.table.transitions
        return [
            each
            for each in range(table.first[row, action], table.last[row, action])
            if (is_last or table.ending[each] == ending)
            and (self.shows[table.next_state[each]] == shown or (ending and shown is None))
            and abs(table.reward[each] - reward)
            <= (0 if table.reward_noise is None else SURPRISE * table.reward_noise[each])
        ]


def _divergence(share: float, chance: float) -> float:
    """Kullback and Leibler's, between two coins. It gives Chernoff's bound."""
    pairs = (share, chance), (1 - share, 1 - chance)
    return sum(seen * math.log(seen / max(due, 1e-300)) for seen, due in pairs if seen)
