"""The Q-table and evaluations, as tables of text."""

from collections.abc import Mapping, Sequence

import numpy as np
from rich import box
from rich.table import Table
from rich.text import Text

from qlearnlab.learning.qtable import QTable
from qlearnlab.runs.evaluation import Evaluation
from qlearnlab.views import words
from qlearnlab.views.shades import SHADES, shades_of
from qlearnlab.views.subjects import best_actions


def q_grid(q: QTable, rows: Sequence[int], visits: np.ndarray) -> Table:
    """These rows of a table: blue above zero, orange below, and a star on the best actions."""
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=0)
    grid.add_column("state", overflow="fold")
    for heading in (*q.actions, "visits"):
        grid.add_column(Text(f" {heading} "), justify="right", no_wrap=True)

    values, allowed = q.array[rows], q.allowed[rows]
    best, shades = best_actions(values, allowed), shades_of(values)
    for row, *columns in zip(rows, values, allowed, best, shades):
        cells = []
        for value, may, is_best, shade in zip(*columns):
            star, style = (
                "*" if is_best else " ",
                f"{'bold ' * bool(is_best)}black on {SHADES[shade]}",
            )
            cells.append(
                Text(f"{words.number(value)}{star}", style, justify="right") if may else Text("- ")
            )
        grid.add_row(Text(q.world.describe(q.states[row])), *cells, f"{visits[row]:,} ")
    return grid


def results_table(results: Mapping[str, Evaluation], score_name: str) -> Table:
    """Agents side by side: the mean score, its standard deviation, the best, and more."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    (*headings, endings), rows = words.results(results, score_name)
    for heading in headings:
        table.add_column(Text(heading), justify="right" if heading else "left", no_wrap=True)
    table.add_column(endings)
    for row in rows:
        table.add_row(*map(Text, row))
    return table
