"""The policy and the values, for states that are two or three numbers, as in Blackjack."""

import numbers
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from qlearnlab.errors import InputError
from qlearnlab.runs.policies import states_in_play
from qlearnlab.values.qtable import LearnedTable, QTable
from qlearnlab.views import words
from qlearnlab.views.plots import style
from qlearnlab.views.plots.chart import UNVISITED
from qlearnlab.views.subjects import has_learned_choice

MOST_PANELS, MOST_CELLS, MOST_TICKS = 8, 1_000_000, 11


@style.styled()
def state_chart(q: QTable, labels: Any = None) -> Figure:
    """A column of panels for each value of the third number: the one that has the fewest."""
    rows, places = _places(q, _rows_to_draw(q))
    labels = _labels(labels, places.shape[1])
    levels, cells = zip(*(np.unique(column, return_inverse=True) for column in places.T))
    split = min((2, 1, 0), key=lambda part: len(levels[part])) if len(levels) == 3 else None
    down, across = (part for part in range(len(levels)) if part != split)
    count = 1 if split is None else len(levels[split])
    if count * len(levels[down]) * len(levels[across]) > MOST_CELLS:
        raise InputError("These states take too many values for a chart. Sort them into bins.")

    images = np.full((2, count, len(levels[down]), len(levels[across])), np.nan)
    panel = 0 if split is None else cells[split]
    images[0][panel, cells[down], cells[across]] = q.policy()[rows]
    images[1][panel, cells[down], cells[across]] = q.state_values()[rows]
    shown = np.unique(np.linspace(0, count - 1, min(count, MOST_PANELS)).round().astype(int))

    figure = style.new_figure(max(7, 2.5 + 3.4 * len(shown)), 8)
    panels = figure.subplots(2, len(shown), sharex=True, sharey=True, squeeze=False)
    few = len(q.actions) <= len(style.COLOURS) - 1  # The last one is too like "never visited".
    colours = ListedColormap(style.COLOURS[: len(q.actions)]) if few else style.LOW_TO_HIGH
    finite = images[1][np.isfinite(images[1])]
    looks = (
        (colours, Normalize(-0.5, len(q.actions) - 0.5)),
        (style.LOW_TO_HIGH, Normalize(finite.min(initial=np.inf), finite.max(initial=-np.inf))),
    )
    for row, (axes_row, look) in enumerate(zip(panels, looks)):
        for axes, level in zip(axes_row, shown):
            image = axes.imshow(images[row, level], *look, aspect="auto", origin="lower")
            axes.set_facecolor(UNVISITED)
            if row == 0 and split is not None:
                axes.set_title(f"{labels[split]} = {words.number(levels[split][level])}", size=14)
        if row == 1:
            figure.colorbar(image, ax=axes_row, label="value")
        elif few:
            key = [Patch(color=c, label=str(a)) for a, c in zip(q.actions, style.COLOURS)]
            axes.legend(handles=key, title="action", loc="upper left", bbox_to_anchor=(1, 1))
        else:
            ticks = _spread(len(q.actions))
            bar = figure.colorbar(image, ax=axes_row, label="action")
            bar.set_ticks(ticks, labels=[str(q.actions[at]) for at in ticks])
    for axis, part in ((axes.yaxis, down), (axes.xaxis, across)):
        ticks = _spread(len(levels[part]))
        axis.set_ticks(ticks, [words.number(levels[part][at]) for at in ticks])
    for axes in panels.ravel():
        axes.tick_params(labelsize=10)
    figure.supxlabel(labels[across], size=14)
    figure.supylabel(labels[down], size=14)
    some = f", {len(shown)} of {count:,} layers" * (len(shown) < count)
    figure.suptitle(f"{q.world.name}: policy and values{some}")
    return figure


def _rows_to_draw(q: QTable) -> np.ndarray:
    """Those where it has learned to act, or may have to act."""
    if isinstance(q, LearnedTable):
        return np.flatnonzero(has_learned_choice(q))
    return np.flatnonzero(states_in_play(q.world.model)) if q.world.model else np.arange(len(q))


def _places(q: QTable, rows: np.ndarray) -> tuple[list[int], np.ndarray]:
    """A few states may be of another kind, as a solution's hidden ones are. They are left out."""
    if not len(rows):
        raise InputError("This table has learned nothing yet, so there is no policy to draw.")
    for size in (2, 3):
        places = {row: state for row in rows if _is_numbers(state := q.states[row], size)}
        if len(places) > len(rows) / 2:
            return list(places), np.array(list(places.values()), float)
    raise InputError(
        f"{q.world.name} has no map to draw a policy on, and its states are not two or three "
        "numbers. Try the kind 'table'."
    )


def _is_numbers(state: Any, size: int) -> bool:
    is_sized = isinstance(state, tuple) and len(state) == size
    return is_sized and all(isinstance(part, numbers.Real) for part in state)


def _labels(labels: Any, count: int) -> list[str]:
    if labels is None:
        return [f"state[{part}]" for part in range(count)]
    if not isinstance(labels, list | tuple) or len(labels) != count:
        raise InputError(f"labels must list {count} names: one for each number in a state.")
    return list(map(str, labels))


def _spread(count: int) -> list[int]:
    return list(range(0, count, -(-count // MOST_TICKS)))
