"""What a diagnosis is made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

LONGEST_NAME = 50  # Letters for one state or action in a message


class Remedy(NamedTuple):
    """One thing to try. `{}` in the text stands for its settings and options.

    A setting of None is to be left out.
    """

    text: str
    settings: dict[str, Any] | None = None
    options: dict[str, Any] | None = None
    needs_proof: bool = False  # Whether to suggest it only if a trial shows that it works

    @property
    def sentence(self) -> str:
        changes = ((self.options or {}) | (self.settings or {})).items()
        return self.text.format(", ".join(f"{n}={v!r}" for n, v in changes if v is not None))


class Fault(NamedTuple):
    """What a check finds."""

    code: str
    message: str
    remedies: Iterable[Remedy]  # The likeliest first


@dataclass(frozen=True)
class Finding:
    code: str
    message: str  # What is wrong, with the evidence
    suggestion: str  # One thing to try, and what it gained if it was tried
    # The suggestion as keywords for `ql.train` and `ql.world`. Empty if code must change.
    settings: dict[str, Any] = field(default_factory=dict, hash=False)
    options: dict[str, Any] = field(default_factory=dict, hash=False)
    tried: bool = False  # Whether a new run with the suggestion was trained, and did better

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.suggestion}"


def rounded(value: float) -> float:
    """To two significant figures, for a number that someone is to type."""
    return float(f"{value:.2g}")


def brief(value: Any) -> str:
    """A state or an action for a message. A state may be hundreds of numbers."""
    text = str(value)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 3]}..."
