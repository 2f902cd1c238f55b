"""The Q-table and evaluations, as tables of text."""

from collections.abc import Mapping, Sequence

import numpy as np
from rich import box
from rich.table import Table
from rich.text import Text

from qlearnlab.learning.qtable import QTable
from qlearnlab.runs.evaluation import Evaluation
from qlearnlab.views import words

LOW, MIDDLE, HIGH = (230, 120, 40), (245, 245, 245), (70, 140, 230)  # Apart for colour-blind eyes


def q_grid(q: QTable, rows: Sequence[int], visits: np.ndarray) -> Table:
    """These rows of a table: blue above zero, orange below, and a star on the best actions."""
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=0)
    grid.add_column("state", overflow="fold")
    for heading in (*q.actions, "visits"):
        grid.add_column(Text(f" {heading} "), justify="right", no_wrap=True)

    values, allowed = q.array[rows], q.allowed[rows]
    scale = np.abs(values).max(initial=0) or 1
    for row, row_values, row_allowed in zip(rows, values, allowed):
        best, cells = row_values[row_allowed].max(), []
        for value, may in zip(row_values, row_allowed):
            star = "*" if value == best > row_values[row_allowed].min() else " "
            style = f"{'bold ' * (star == '*')}black on {_colour(value / scale)}"
            cells.append(
                Text(f"{words.number(value)}{star}", style, justify="right") if may else Text("- ")
            )
        grid.add_row(Text(q.world.describe(q.states[row])), *cells, f"{visits[row]:,} ")
    return grid


def results_table(results: Mapping[str, Evaluation], score_name: str) -> Table:
    """Agents side by side: the mean score, its standard deviation, the best, and more."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    shows_reward = score_name != "reward"
    for heading in ("", score_name, "sd", "best", *["reward"] * shows_reward, "steps"):
        table.add_column(Text(heading), justify="right" if heading else "left", no_wrap=True)
    table.add_column("how they ended")
    for name, result in results.items():
        table.add_row(
            name,
            words.number(result.mean_score),
            words.number(round(result.std_score, 9)),
            words.number(result.best_score),
            *[words.number(result.mean_reward)] * shows_reward,
            words.number(result.mean_length),
            Text(words.endings(result.endings)),
        )
    return table


def _colour(share: float) -> str:
    # The square root keeps small values visible beside one large one.
    end, weight = HIGH if share > 0 else LOW, abs(share) ** 0.5
    red, green, blue = (round(middle + weight * (far - middle)) for middle, far in zip(MIDDLE, end))
    return f"rgb({red},{green},{blue})"
