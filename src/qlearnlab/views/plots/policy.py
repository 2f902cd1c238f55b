"""Values and policy arrows on a world's map, beside the exact ones."""

import contextlib
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from qlearnlab.analysis.diagnosis.exact_answers import can_compare
from qlearnlab.analysis.exact.iteration import Iterate
from qlearnlab.analysis.exact.solution import Solution
from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run
from qlearnlab.values.qtable import QTable
from qlearnlab.views.plots import style
from qlearnlab.views.plots.chart import Chart, MapLayer
from qlearnlab.views.plots.state_chart import state_chart
from qlearnlab.views.subjects import gamma_of, has_learned_choice, table_of
from qlearnlab.worlds.reach import UNREACHED, fewest_steps
from qlearnlab.worlds.table import TableWorld

PANEL_INCHES, LARGEST_CELL_INCHES = 6.5, 1.2


@style.styled()
def policy_map(subject: Any, *, labels: Any = None) -> Figure:
    q = table_of(subject)
    if not (world := q.world.model) or not world.grid:
        return state_chart(q, labels)
    rows, columns = len(world.grid.tiles), len(world.grid.tiles[0])
    layers = _layers(subject, q, world)

    is_wide = columns > 1.8 * rows  # Then one goes above the other.
    cell = min(LARGEST_CELL_INCHES, PANEL_INCHES / max(rows, columns / (1 + 0.7 * is_wide)))
    down, across = (len(layers), 1) if is_wide else (1, len(layers))
    width, height = across * (max(4.5, columns * cell) + 0.5), down * (max(1, rows * cell) + 0.8)
    figure = style.new_figure(max(8, width + 1.2), height + 1.1)
    figure.set_layout_engine("compressed")
    panels = figure.subplots(down, across, squeeze=False).ravel()

    chart = Chart(world, world.grid, cell)
    reached = fewest_steps(world.transitions) != UNREACHED  # A walled-off cell would set the scale.
    shown = np.concatenate([layer.values[chart.drawn(layer) & reached] for layer in layers])
    low, high = (shown.min(), shown.max()) if len(shown) else (0, 1)
    colours = ScalarMappable(Normalize(low, high if high > low else low + 1), style.LOW_TO_HIGH)
    for axes, layer in zip(panels, layers):
        chart.draw(axes, layer, colours)
    figure.colorbar(colours, ax=panels, label="value", aspect=30).outline.set_visible(False)
    gamma = gamma_of(subject)
    figure.suptitle(world.name + ("" if gamma is None else f", gamma {gamma:g}"))
    if chart.key:
        figure.legend(
            chart.key.values(),
            chart.key,
            loc="outside lower center",
            ncols=3 * across,
            fontsize=12,
            columnspacing=1.2,
            handletextpad=0.4,
        )
    return figure


def _layers(subject: Any, q: QTable, world: TableWorld) -> list[MapLayer]:
    if isinstance(subject, Solution):
        return [_exact(subject, subject.policy)]
    if isinstance(subject, Iterate):
        title, known = f"After {subject.number:,}", np.ones(len(q), bool)
        return [MapLayer(title, subject.values, subject.policy, known)]
    policy, known, gamma = q.policy(), has_learned_choice(q), gamma_of(subject)
    learned = MapLayer(
        "Learned" if gamma is not None else "Values", q.state_values(), policy, known
    )
    if gamma is not None and can_compare(subject):
        with contextlib.suppress(InputError):  # At gamma 1 there may be no exact values.
            solution = Solution(world, gamma, world.max_steps)
            if isinstance(subject, Run) and subject.settings.exploration == "policy":
                exact = next(solution.policy_iteration(subject.settings.policy))
                return [learned, MapLayer("Exact", exact.values, exact.policy, known)]
            right = solution.optimal[np.arange(len(q)), policy]
            # Among equally good actions, show the learner's, so that the two differ only in errors.
            return [
                learned._replace(wrong=~right),
                _exact(solution, np.where(right & (gamma < 1), policy, solution.policy)),
            ]
    return [learned]


def _exact(solution: Solution, policy: np.ndarray) -> MapLayer:
    known = np.ones(len(policy), bool)
    return MapLayer("Exact", solution.values, policy, known, ties=solution.optimal)
