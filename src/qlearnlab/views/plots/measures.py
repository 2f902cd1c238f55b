"""The measures that were taken while a run trained."""

from typing import Any

from matplotlib.figure import Figure

from qlearnlab.analysis.measures.names import title_of
from qlearnlab.analysis.sweeps.curves import BY
from qlearnlab.errors import InputError
from qlearnlab.views.plots import style
from qlearnlab.views.subjects import run_of


@style.styled()
def measure_curves(subject: Any, *, by: str = "episodes") -> Figure:
    """A panel for each, since their units differ."""
    run, by = run_of(subject, "A plot of measures"), BY.check("axis", by)
    names = [name for name in run.measures if name not in ("episode", "step")]
    if not names:
        raise InputError("This run was not measured. Train it with ql.track, or with --measure.")
    figure = style.new_figure(height=max(4.5, 1 + 2.2 * len(names)))
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    for axes, name in zip(panels, names):
        axes.plot(run.measures[by.removesuffix("s")], run.measures[name])
        axes.set_title(title_of(name, run.world.score_name), size=14)
        axes.grid(axis="y")
    panels[-1].set(xlabel=by, xlim=(0, None))
    panels[-1].xaxis.set_major_formatter(style.count_ticks())
    figure.suptitle(f"{run.settings.algorithm} on {run.world.name}")
    return figure
