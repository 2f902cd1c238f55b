"""What a diagnosis is made of."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Remedy(NamedTuple):
    """One thing to try. `{}` in the text stands for its settings and options."""

    text: str
    settings: dict[str, Any] | None = None
    options: dict[str, Any] | None = None


@dataclass(frozen=True)
class Finding:
    code: str
    message: str  # What is wrong, with the evidence
    suggestion: str  # One thing to try
    # The suggestion as keywords for `ql.train` and `ql.world`. Empty if code must change.
    settings: dict[str, Any] = field(default_factory=dict, hash=False)
    options: dict[str, Any] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, code: str, message: str, remedy: Remedy) -> "Finding":
        settings, options = remedy.settings or {}, remedy.options or {}
        changes = ", ".join(f"{name}={value!r}" for name, value in (options | settings).items())
        return cls(code, message, remedy.text.format(changes), settings, options)

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.suggestion}"


def rounded(value: float) -> float:
    """To two significant figures, for a number that someone is to type."""
    return float(f"{value:.2g}")
