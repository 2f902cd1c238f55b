"""Numbers and names as people read them, the same in every view."""

from collections.abc import Mapping
from typing import Any


def number(value: float) -> str:
    """Three significant figures, but whole thousands in full."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e15 else f"{value + 0.0:.3g}"


def endings(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    return ", ".join(f"{name} {number(100 * count / total)}%" for name, count in counts.items())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def results(agents: Mapping[str, Any], score_name: str) -> tuple[list[str], list[list[str]]]:
    """Evaluations side by side: the headings, and a row for each."""
    shows_reward = score_name != "reward"
    headings = ["", score_name, "sd", "best", *["reward"] * shows_reward, "steps"]
    return [*headings, "how they ended"], [
        [
            name,
            number(result.mean_score),
            number(round(result.std_score, 9)),
            number(result.best_score),
            *[number(result.mean_reward)] * shows_reward,
            number(result.mean_length),
            endings(result.endings),
        ]
        for name, result in agents.items()
    ]
