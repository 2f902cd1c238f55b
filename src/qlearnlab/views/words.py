"""Numbers and names as people read them, the same in every view."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.base.numerals import counted as counted
from qlearnlab.base.numerals import number as number


def endings(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    return ", ".join(f"{name} {number(100 * count / total)}%" for name, count in counts.items())


def results(agents: Mapping[str, Any], score_name: str) -> tuple[list[str], list[list[str]]]:
    """Evaluations side by side: the headings, and a row for each."""
    shows_reward = score_name != "reward"
    headings = ["", score_name, "95% interval", "sd", "best", *["reward"] * shows_reward, "steps"]
    return [*headings, "how they ended"], [
        [
            name,
            number(result.mean_score),
            " to ".join(map(number, result.interval or ())) or "-",
            number(round(result.std_score, 9)),
            number(result.best_score),
            *[number(result.mean_reward)] * shows_reward,
            number(result.mean_length),
            endings(result.endings),
        ]
        for name, result in agents.items()
    ]
