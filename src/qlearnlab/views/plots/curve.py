"""A run's learning curve."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qlearnlab.analysis.sweeps.curves import BY, OF, round_window
from qlearnlab.base.declared import Whole
from qlearnlab.errors import InputError
from qlearnlab.runs.evaluation import Evaluation
from qlearnlab.runs.run import Run
from qlearnlab.views import words
from qlearnlab.views.games import evaluation_for_plot
from qlearnlab.views.plots import style
from qlearnlab.views.subjects import run_of

USUAL_POINTS, MOST_POINTS = 80, 20_000
FEWEST_FOR_BAND = 5
MOST_MARKED_CHANGES = 20


def learning_curve(
    subject: Any, *, of: str = "score", by: str = "episodes", window: int | None = None
) -> Figure:
    run = run_of(subject, "A learning curve")
    of, by = OF.check("curve", of), BY.check("axis", by)
    if not run.episodes:
        raise InputError("This run has finished no episode, so it has no learning curve.")
    if window is not None:
        window = Whole(math.ceil(run.episodes / MOST_POINTS), 10**9).check("window", window)
    return draw_curve(run, evaluation_for_plot(run), of, by, window)


@style.styled()
def draw_curve(
    run: Run,
    greedy: Evaluation | None,
    of: str = "score",
    by: str = "episodes",
    window: int | None = None,
) -> Figure:
    history = run.history
    window = min(run.episodes, window or round_window(run.episodes, USUAL_POINTS))
    ends = np.append(np.arange(window, run.episodes, window), run.episodes)
    x = ends if by == "episodes" else np.cumsum(history.lengths)[ends - 1]

    figure, decays = style.new_figure(), np.ptp(history.epsilons) > 0
    panels = figure.subplots(
        1 + decays, sharex=True, squeeze=False, height_ratios=[4, 1][: 1 + decays]
    )
    top, bottom = panels[0, 0], panels[-1, 0]
    _exploring(top, x, getattr(history, f"{of}s"), window)
    if tests := run.measures.get(f"greedy_{of}"):
        tested_at = run.measures[by.removesuffix("s")]
        top.plot(tested_at, tests, "--", color=style.RED, label="greedy tests")
    if greedy is not None:
        mean = getattr(greedy, f"mean_{of}")
        label = (
            f"greedy at the end: {words.number(mean)} ({words.counted(greedy.episodes, 'game')})"
        )
        top.plot(x[-1], mean, "D", color=style.RED, markersize=11, clip_on=False, label=label)
    changes = [each.episode if by == "episodes" else each.step for each in run.changes if each.step]
    for index, at in enumerate(changes[:MOST_MARKED_CHANGES]):
        label = "_" * bool(index) + "resumed or changed"
        top.axvline(at, color=style.FAINT_INK, linestyle=":", linewidth=1.5, label=label)
    if decays:
        bottom.plot(x, history.epsilons[ends - 1], color=style.GREEN)
        bottom.set(ylabel="epsilon", ylim=(0, None))

    name = {"score": run.world.score_name, "reward": "reward", "length": "steps"}[of]
    top.set(title=f"{run.settings.algorithm} on {run.world.name}", ylabel=f"{name} per episode")
    top.grid(axis="y")
    if name == "goals":
        top.set_ylim(-0.04, 1.04)
    bottom.set(xlabel=by, xlim=(0, None))
    bottom.xaxis.set_major_formatter(style.count_ticks())
    bottom.xaxis.get_major_locator().set_params(integer=True)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _exploring(axes: Axes, x: np.ndarray, values: np.ndarray, window: int) -> None:
    """The mean of each window of episodes, in a band that holds most of them."""
    starts = np.arange(0, len(values), window)
    means = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
    label = "while exploring" + f", mean of each {window:,}" * (window > 1)
    axes.plot(x, means, color=style.BLUE, marker="o" if len(x) <= 30 else "", label=label)
    # If episodes only win or lose, a band adds nothing to the mean.
    if window < FEWEST_FOR_BAND or len(x) < 2 or np.isin(values, (0, 1)).all():
        return
    whole = values[: starts[-1]].reshape(-1, window)
    shares = np.quantile(whole, (0.1, 0.9), axis=1), np.quantile(values[starts[-1] :], (0.1, 0.9))
    low, high = np.column_stack(shares)
    axes.fill_between(
        x, low, high, color=style.BLUE, alpha=0.2, lw=0, label="middle 80% of episodes"
    )
