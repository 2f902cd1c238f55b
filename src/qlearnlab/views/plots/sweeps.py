"""Pictures of a sweep: learning curves with bands, every seed's score, and a heat map."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from qlearnlab.analysis.sweeps.design import spelled
from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.errors import InputError
from qlearnlab.views import words
from qlearnlab.views.plots import style
from qlearnlab.views.plots.style import new_figure, styled

MOST_CURVES, MOST_ROWS = len(style.COLOURS), 20
MOST_WRITTEN, MOST_TICKS = 12, 20  # Along one side of a heat map


@styled()
def plot_sweep_curves(
    sweep: Sweep, by: str = "episodes", of: str = "score", window: int | None = None
) -> Figure:
    """The mean score, reward or length while exploring, by episodes or steps, with 95% bands."""
    if not sweep.has_curves:
        raise InputError("No run of this sweep has finished an episode, so it has no curves.")
    places = _spread(sweep, MOST_CURVES)
    curves = [sweep.curve(place, by, of, window) for place in places]
    figure = new_figure()
    axes = figure.subplots()
    for index, curve in enumerate(curves):
        look = style.line_style(index)
        axes.fill_between(curve.x, curve.low, curve.high, color=look["color"], alpha=0.2, lw=0)
        axes.plot(curve.x, curve.mean, label=curve.label, marker="o" * (len(curve.x) < 3), **look)

    windows = {curve.window for curve in curves if len(curve.x)}
    per = f" (means per {max(windows):,})" if len(windows) == 1 and windows != {1} else ""
    name = {"score": sweep.design.score_name, "length": "episode length"}.get(of, of)
    name = sweep.title(of) if of in sweep.design.measures else f"{name} while exploring"
    axes.set(xlabel=f"{by} of training{per}", ylabel=name)
    axes.set_title(f"{sweep.world}: {_about(sweep, len(places))}, with 95% bands", wrap=True)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(style.count_ticks())
    axes.grid(axis="y")
    longest = max(len(curve.label) for curve in curves)
    figure.legend(loc="outside lower center", ncols=min(4, max(1, 80 // (longest + 7))))
    return figure


@styled()
def plot_sweep_scores(sweep: Sweep, measure: str | None = None) -> Figure:
    """A dot for every seed, under each configuration's mean and its 95% interval."""
    places, estimates = _spread(sweep, MOST_ROWS, measure), sweep.summary(measure)
    figure = new_figure(height=max(3.2, 1.6 + 0.6 * len(places)))
    axes = figure.subplots()
    scatter = np.linspace(-0.28, 0.28, len(sweep.seeds) + 2)[1:-1]  # Equal values stay apart.
    for row, place in enumerate(places):
        axes.plot(sweep.values(place, measure), row + scatter, "o", ms=5, alpha=0.45, c=style.BLUE)
        if estimate := estimates[place]:
            if estimate.low is not None and estimate.high is not None:
                axes.plot([estimate.low, estimate.high], [row, row], color=style.INK, lw=3)
            axes.plot(estimate.mean, row, "D", color=style.INK, ms=9)
    axes.set_yticks(range(len(places)), [textwrap.fill(sweep.labels[at], 36) for at in places])
    axes.set(xlabel=sweep.title(measure), ylim=(len(places) - 0.5, -0.5))
    figure.suptitle(f"{sweep.world}: {_about(sweep, len(places))}, with 95% intervals", size=16)
    axes.grid(axis="x")
    return figure


@styled()
def plot_sweep_heatmap(sweep: Sweep, measure: str | None = None) -> Figure:
    """The mean for each pair of values. A star marks those not clearly below the highest."""
    if len(sweep.grid) != 2:
        swept = ", ".join(sweep.grid) or "none"
        raise InputError(f"A heat map needs a sweep over two settings, and this has: {swept}.")
    (down, rows), (across, columns) = sweep.grid.items()
    cells = [(rows.index(c[down]), columns.index(c[across])) for c in sweep.configurations]
    means = np.full((len(rows), len(columns)), np.nan)
    for cell, estimate in zip(cells, sweep.summary(measure)):
        means[cell] = estimate.mean if estimate else np.nan
    lower = {each.second for each in sweep.comparisons(measure) if each.clear}

    figure = new_figure(height=max(4.5, min(8, 2 + 0.6 * len(rows))))
    axes = figure.subplots()
    image = axes.imshow(means, cmap=style.LOW_TO_HIGH, aspect="auto", origin="lower")
    figure.colorbar(image, label=sweep.title(measure))
    written = max(means.shape) <= MOST_WRITTEN
    for label, (row, column) in zip(sweep.labels, cells):
        mean = means[row, column]
        text = words.number(mean) * written + "*" * (label not in lower)
        if text and not np.isnan(mean):
            ink = style.ink_on(image.cmap(image.norm(mean)))
            size = 14 if len(columns) <= 7 else 10
            axes.text(column, row, text, ha="center", va="center", color=ink, size=size)
    for axis, name, values in ((axes.xaxis, across, columns), (axes.yaxis, down, rows)):
        ticks = range(0, len(values), -(-len(values) // MOST_TICKS))
        axis.set_ticks(ticks, [_short(values[at]) for at in ticks])
        axis.set_label_text(name)
    if sum(len(tick.get_text()) + 2 for tick in axes.get_xticklabels()) > 60:
        axes.tick_params("x", labelrotation=45)
    axes.set_title(f"{sweep.world}: means of {words.counted(len(sweep.seeds), 'seed')}")
    best = sweep.ends(measure)[0]
    side = "below" if best == "highest" else "above"
    figure.supxlabel(f"* the {best}, and those not clearly {side} it", size=12, c=style.FAINT_INK)
    return figure


def _spread(sweep: Sweep, most: int, measure: str | None = None) -> list[int]:
    """Every configuration; or, of too many, some at even steps from the highest to the lowest."""
    if len(sweep.labels) <= most:
        return list(range(len(sweep.labels)))
    ranking = sweep.ranking(measure) or [0]
    steps = np.linspace(0, len(ranking) - 1, min(most, len(ranking)))
    return [ranking[round(step)] for step in steps]


def _about(sweep: Sweep, shown: int) -> str:
    seeds, total = words.counted(len(sweep.seeds), "seed"), len(sweep.labels)
    order = "highest to lowest" if sweep.ends()[0] == "highest" else "lowest to highest"
    return seeds if shown == total else f"{shown} of {total:,}, {order}, on {seeds}"


def _short(value: object) -> str:
    if type(value) is int:
        return f"{value:,}"
    return f"{value:.4g}" if isinstance(value, float) else spelled(value)
