"""The Q-table as a heat map."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import FuncNorm, ListedColormap
from matplotlib.figure import Figure

from qlearnlab.base.declared import Whole
from qlearnlab.errors import InputError
from qlearnlab.views import words
from qlearnlab.views.plots import style
from qlearnlab.views.shades import SHADES, scale_of, signed_power
from qlearnlab.views.subjects import UNLEARNED, leading_rows, learned_values, table_of, which_rows

MOST_LABELLED_ROWS, MOST_LABELLED_ACTIONS, MOST_VALUES = 100, 16, 10**7
LABEL_WIDTH = 64  # Letters. A longer label takes two lines.


@style.styled()
def table_heat_map(subject: Any, *, rows: int = 24) -> Figure:
    q = table_of(subject)
    shown = leading_rows(q, Whole(1, MOST_VALUES // len(q.actions)).check("rows", rows))
    if not len(shown):
        raise InputError("This table has met no state yet, so there is nothing to draw.")
    (values, best), allowed = learned_values(q, shown), q.allowed[shown]
    named, few_actions = len(shown) <= MOST_LABELLED_ROWS, len(q.actions) <= MOST_LABELLED_ACTIONS
    states = (
        [_label(q.world.describe(q.states[row]), LABEL_WIDTH, 2) for row in shown] if named else []
    )
    actions = [_label(str(action), 16, 1) for action in q.actions] if few_actions else []

    column = max(1.0, 0.12 * max(map(len, actions), default=0))
    lines = [line for state in states for line in state.splitlines()]
    width = 2 + 0.1 * max(map(len, lines), default=0) + (column * len(actions) or 8)
    height = 1.6 + len(states) * (0.46 if len(lines) > len(states) else 0.32)
    figure = style.new_figure(max(8, width), max(3.5, height) if named else 8)
    axes, scale = figure.subplots(), scale_of(values[allowed])
    root = (lambda value: signed_power(value, 0.5), lambda value: signed_power(value, 2))
    image = axes.imshow(
        np.ma.masked_array(values, ~allowed | np.isnan(values)),
        ListedColormap(SHADES),
        FuncNorm(root, -scale, scale),
        aspect="auto",
        interpolation="nearest",
    )
    figure.colorbar(image, label="value", aspect=30).outline.set_visible(False)
    figure.suptitle(f"{q.world.name}: {which_rows(q, len(shown))}", size=16)

    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelcolor=style.INK)
    if actions:
        axes.set_xticks(range(len(actions)), actions, size=13)
    if states:
        axes.set_yticks(range(len(states)), states, size=12)
    else:
        axes.set(yticks=[], ylabel="states")
    if actions and states:
        _write_values(axes, values, allowed, best)
    return figure


def _write_values(axes: Axes, values: np.ndarray, allowed: np.ndarray, best: np.ndarray) -> None:
    for row, column in np.argwhere(allowed):
        value, is_best = values[row, column], bool(best[row, column])
        text = "?" if np.isnan(value) else words.number(value) + "*" * is_best
        weight = "bold" if is_best else "normal"
        axes.text(column, row, text, ha="center", va="center", size=12, weight=weight, c="black")
    axes.hlines(np.arange(len(values) - 1) + 0.5, *axes.get_xlim(), style.PAPER, linewidth=1.5)
    axes.vlines(np.arange(values.shape[1] - 1) + 0.5, *axes.get_ylim(), style.PAPER, linewidth=1.5)
    blank = "" if allowed.all() else "; a blank is forbidden"
    untried = f"; {UNLEARNED}" * bool(np.isnan(values).any())
    axes.set_xlabel(f"* marks the best actions{untried}{blank}", size=12, color=style.FAINT_INK)


def _label(text: str, width: int, most_lines: int) -> str:
    lines = textwrap.wrap(text[: (most_lines + 1) * width], width)
    return "\n".join(lines[:most_lines]) + "…" * (len(lines) > most_lines)
