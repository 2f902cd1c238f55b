"""The Q-table, evaluations and sweeps, as tables of text."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from rich import box
from rich.table import Table
from rich.text import Text

from qlearnlab.runs.evaluation import Evaluation
from qlearnlab.values.qtable import QTable
from qlearnlab.views import words
from qlearnlab.views.shades import SHADES, shades_of
from qlearnlab.views.subjects import learned_values


def plain_table(**look: Any) -> Table:
    """A table with one line, under its headings."""
    return Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, **look)


def q_grid(q: QTable, rows: Sequence[int], visits: np.ndarray) -> Table:
    """These rows of a table: blue above zero, orange below, and a star on the best actions."""
    grid = plain_table(padding=0)
    grid.add_column("state", overflow="fold")
    for heading in (*q.actions, "visits"):
        grid.add_column(Text(f" {heading} "), justify="right", no_wrap=True)

    values, best = learned_values(q, rows)
    for row, *columns in zip(rows, values, q.allowed[rows], best, shades_of(values)):
        cells = map(_value, *columns)
        grid.add_row(Text(q.world.describe(q.states[row])), *cells, f"{visits[row]:,} ")
    return grid


def _value(value: float, allowed: bool, is_best: bool, shade: int) -> Text:
    if not allowed:
        return Text("- ")
    if np.isnan(value):
        return Text("? ")
    star, weight = ("*", "bold ") if is_best else (" ", "")
    return Text(words.number(value) + star, f"{weight}black on {SHADES[shade]}", justify="right")


def results_table(results: Mapping[str, Evaluation], score_name: str) -> Table:
    """Agents side by side: the mean score, its standard deviation, the best, and more."""
    table = plain_table()
    (*headings, endings), rows = words.results(results, score_name)
    for heading in headings:
        table.add_column(Text(heading), justify="right" if heading else "left", no_wrap=True)
    table.add_column(endings)
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def fitted_table(headings: list[str], rows: list[list[str]], width: int) -> Table:
    """On a narrow screen, each interval goes under its mean."""
    fits = sum(max(map(len, column)) + 3 for column in zip(headings, *rows)) - 3 <= width
    table = plain_table(collapse_padding=not fits)
    for heading in headings:
        table.add_column(Text(heading if fits else _stacked(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell if fits else _stacked(cell)) for cell in row))
    return table


def _stacked(cell: str) -> str:
    if figures := re.fullmatch(r"(\S+) \((.+ to .+)\)", cell):
        return "\n".join(figures.groups())
    return textwrap.fill(cell, 11, break_long_words=False, break_on_hyphens=False)
