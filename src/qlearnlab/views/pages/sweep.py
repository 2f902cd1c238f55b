"""A sweep's report."""

from collections.abc import Iterator

from markupsafe import Markup

from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.views.elements import table, tag
from qlearnlab.views.pages.parts import drawing, facts, note, reproduction, section
from qlearnlab.views.plots.sweeps import plot_sweep_curves, plot_sweep_heatmap, plot_sweep_scores
from qlearnlab.views.sweep_recipe import sweep_recipe
from qlearnlab.views.sweep_table import failure_lines, sweep_table


def title(sweep: Sweep) -> str:
    return f"A sweep of {', '.join(sweep.grid) or 'seeds'} on {sweep.world}"


def sections(sweep: Sweep) -> Iterator[Markup]:
    counts = {
        "configurations": len(sweep.labels),
        "seeds": len(sweep.seeds),
        "runs": len(sweep.rows),
    }
    yield facts("figures", {name: f"{each:,}" for name, each in counts.items()})
    yield section("Result", summary(sweep, most_rows=2000))
    if sweep.ranking():
        if len(sweep.grid) == 2:
            yield section("Both settings", drawing(plot_sweep_heatmap(sweep), "A heat map"))
        yield section("Every seed", drawing(plot_sweep_scores(sweep), "Each seed's result"))
    if sweep.has_curves:
        yield section("Learning", drawing(plot_sweep_curves(sweep), "The learning curves"))
    yield reproduction(sweep_recipe(sweep))


def summary(sweep: Sweep, most_rows: int) -> Markup:
    header, rows = sweep_table(sweep)
    key = "Brackets hold 95% intervals."
    if len(rows) > most_rows:
        key += f" These are the {most_rows:,} highest of {len(rows):,} configurations."
        rows = [rows[place] for place in sweep.ranking()[:most_rows]]
    failures = (tag("div.finding", tag("p", line)) for line in failure_lines(sweep))
    return Markup().join(
        [tag("p.verdict", sweep.verdict()), *failures, table(header, rows), note(key)]
    )
