"""Numbers and names as people read them, the same in every view."""

from collections.abc import Mapping


def number(value: float) -> str:
    """Three significant figures, but whole thousands in full."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e15 else f"{value + 0.0:.3g}"


def endings(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    return ", ".join(f"{name} {number(100 * count / total)}%" for name, count in counts.items())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
