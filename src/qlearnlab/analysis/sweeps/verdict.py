"""A sweep's conclusions, and the sentence that states them."""

from typing import Any, NamedTuple

from qlearnlab.analysis.statistics import Estimate
from qlearnlab.base.numerals import counted, number

MOST_NAMED = 2


class PairedTest(NamedTuple):
    """Two configurations, compared seed by seed."""

    first: str
    second: str
    difference: Estimate | None  # First minus second. Its interval is for this pair alone.
    p_value: float  # Corrected for the number of pairs in the sweep
    clear: bool


class Winner(NamedTuple):
    label: str
    configuration: dict[str, Any]
    first: Estimate  # Tends to be too high, because luck helped to choose the winner
    fresh: Estimate | None  # Only the winner by the sweep's own measure is run again.


def verdict(
    winner: Winner | None,
    comparisons: list[PairedTest],
    title: str,
    failed: int,
    unfinished: int,
    is_loss: bool = False,
) -> str:
    finding = (
        _finding(winner, comparisons, title, is_loss) if winner else f"No run has measured {title}"
    )
    caveats = {"failed": failed, "not yet run": unfinished}
    notes = [f"{counted(count, 'run')} {what}" for what, count in caveats.items() if count]
    return "; ".join([finding, *notes]) + "."


def in_figures(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return f"{number(estimate.mean)} (one seed)"
    return f"{number(estimate.mean)} ({number(estimate.low)} to {number(estimate.high)})"


def _finding(winner: Winner, comparisons: list[PairedTest], title: str, is_loss: bool) -> str:
    score = f"{in_figures(winner.fresh or winner.first)}{' on fresh seeds' * bool(winner.fresh)}"
    level = [each.second for each in comparisons if not each.clear]
    beaten = [each.second for each in comparisons if each.clear]
    if not comparisons:
        return f"With {winner.label}: {title} {score}"
    if not beaten:
        return f"No clear difference in {title}: {winner.label} leads with {score}, maybe by luck"
    draws = f"no clear difference from {_named(level, 'or')}, but " if level else ""
    best, side = ("Lowest", "below") if is_loss else ("Highest", "above")
    lead = f"clearly {side} {_named(beaten, 'and')}"
    return f"{best} in {title} is {winner.label}, with {score}: {draws}{lead}"


def _named(labels: list[str], joint: str) -> str:
    return f" {joint} ".join(labels) if len(labels) <= MOST_NAMED else f"{len(labels):,} others"
