"""A sweep's summary as plain text in rows and columns, for any view to lay out."""

from collections import Counter

from qlearnlab.analysis.statistics import Estimate
from qlearnlab.analysis.sweeps.design import spelled
from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.analysis.sweeps.verdict import in_figures
from qlearnlab.views import words

MOST_FAILURES = 5


def sweep_table(sweep: Sweep) -> tuple[list[str], list[list[str]]]:
    """The headings, and a row for each configuration. Brackets hold 95% intervals."""
    columns = {name: [spelled(each[name]) for each in sweep.configurations] for name in sweep.grid}
    estimates = sweep.summary()
    columns[sweep.title()] = list(map(_figures, estimates))
    columns["sd"] = [words.number(e.std) if e and e.std is not None else "-" for e in estimates]
    # Counting goals does not show how good the route was, so add the reward.
    rewards = ["greedy_reward"] if sweep.design.score_name == "goals" else []
    for measure in ("greedy_score", *rewards, "exploring_score", *sweep.design.more_measures):
        columns[sweep.title(measure)] = list(map(_figures, sweep.summary(measure)))
    if len(sweep.labels) > 1:
        columns[f"against the {sweep.ends()[0]}"] = _against_best(sweep)
    return list(columns), [list(row) for row in zip(*columns.values())]


def failure_lines(sweep: Sweep) -> list[str]:
    """The commonest causes, each with one run that shows it."""
    failures = sweep.failures
    examples = {row["error"]: row for row in reversed(failures)}
    causes = Counter(row["error"] for row in failures)
    lines = [
        f"{words.counted(count, 'run')} failed, first {examples[cause]['configuration']} "
        f"on seed {examples[cause]['seed']}: {cause}"
        for cause, count in causes.most_common(MOST_FAILURES)
    ]
    others = len(causes) - len(lines)
    return lines + [f"The rows hold {words.counted(others, 'other cause')}."] * bool(others)


def _figures(estimate: Estimate | None) -> str:
    return in_figures(estimate) if estimate else "-"


def _against_best(sweep: Sweep) -> list[str]:
    best, worse = sweep.ends()
    standings = {sweep.labels[place]: best for place in sweep.ranking()[:1]}
    for each in sweep.comparisons():
        standings[each.second] = f"clearly {worse}" if each.clear else "no clear difference"
    return [standings.get(label, "-") for label in sweep.labels]
