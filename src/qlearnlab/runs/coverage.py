"""How much of its problem a log has seen."""

from typing import Any, NamedTuple

from qlearnlab.base.arrays import require
from qlearnlab.base.numerals import counted, number


class Coverage(NamedTuple):
    transitions: int  # The rows that were used
    skipped: int  # Rows whose episode did not terminate, and whose next state is not in the log
    states: int  # In which an action was tried
    actions: int
    tried: int  # Pairs of a state and an action
    tried_once: int
    unseen: int  # Transitions that go on to a state in which no action was tried...
    unseen_value: float  # ...and what such a state was taken to be worth

    @classmethod
    def checked(cls, stored: list[Any]) -> "Coverage":
        """From a run file."""
        *counts, value = stored
        coverage = cls._make([*map(int, counts), float(value)])
        require(0 < coverage.tried <= coverage.states * coverage.actions, "coverage")
        return coverage

    @property
    def share(self) -> float:
        """Of all the actions in the log's states, those that were tried: from 0 to 1."""
        return self.tried / (self.states * self.actions)

    def in_brief(self) -> str:
        pairs = f"{self.tried:,} of {self.states * self.actions:,} state-action pairs"
        return f"{counted(self.transitions, 'transition')}, {pairs} ({number(100 * self.share)}%)"

    def __str__(self) -> str:
        lines = [
            f"The log covers {self.in_brief()}.",
            f"States: {self.states:,}. Actions: {self.actions:,}. "
            f"Pairs tried only once: {self.tried_once:,}.",
        ]
        if self.unseen:
            lines.append(
                f"Transitions to a state in which the log never acts: {self.unseen:,}. Such a "
                f"state is taken to be worth {number(self.unseen_value)} (unseen_value)."
            )
        if self.skipped:
            lines.append(f"Rows left out because their next state is missing: {self.skipped:,}.")
        return "\n".join(lines)
