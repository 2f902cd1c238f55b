"""The Q-table for the page: the few rows in view, and a grid's values and arrows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from qlearnlab.lab.paced_game import board
from qlearnlab.runs.run import Run
from qlearnlab.values.qtable import QTable
from qlearnlab.views import words
from qlearnlab.views.subjects import has_learned_choice, unlearned
from qlearnlab.worlds.table import HEADINGS

if TYPE_CHECKING:
    from qlearnlab.analysis.exact.solution import Solution


def window(run: Run, q: QTable, first: int | None, count: int, visited: bool) -> dict[str, Any]:
    """`count` rows from `first`, or around the current one. Only `visited` reads the others."""
    run.scene()
    current, visits = run.engine.state, run.q.visits
    listed: Any = range(len(q))
    if visited:
        met = np.einsum("ij->i", visits) > 0
        met[current] = True
        listed = np.flatnonzero(met)
    if first is None:
        place = int(np.searchsorted(listed, current)) if visited else current
        first = place - count // 2
    first = max(0, min(first, len(listed) - count))
    rows = np.array(listed[first : first + count])
    values = np.where(q.allowed[rows], q.array[rows], np.nan)
    return {
        "first": first,
        "listed": len(listed),
        "total": len(q),
        "current": current,
        "rows": [
            {
                "row": row,
                "name": run.world.describe(q.states[row]),
                "values": each,
                "untried": untried,
                "visits": visits[row].sum(),
            }
            for row, each, untried in zip(
                rows.tolist(), _nullable(values), unlearned(q, rows).tolist()
            )
        ],
    }


def on_board(run: Run, solution: "Solution | None") -> dict[str, Any]:
    """The board; on a grid, with each cell's best value and the ways that its best actions go."""
    grid, shown = run.world.grid, {"board": board(run.scene(), run.engine), "cells": []}
    if grid is None:
        return shown
    if solution is None and not run.has_table:
        return shown | {"verdict": "A network has no table to draw. Try Exact."}
    q = run.q if solution is None else solution.q
    values = q.state_values()
    best = (q.array == values[:, None]) & q.allowed if solution is None else solution.optimal
    best, known = best & ~unlearned(q), has_learned_choice(q)
    if grid.moves is None:
        # A robot has a state for each heading. Show a cell's best, and the way that it faces.
        values = np.where(known, values, -np.inf).reshape(-1, len(HEADINGS))
        ways, values = values == values.max(axis=1, keepdims=True), values.max(axis=1)
        places, known = grid.places[:: len(HEADINGS)], np.isfinite(values)
    else:
        ways = best @ (np.array(grid.moves)[:, None] == HEADINGS)
        places = grid.places
    inside = np.array([list(row) for row in grid.tiles])[*places.T]
    drawn = known & np.isfinite(values) & ~np.isin(inside, ["G", "H"])
    arrows = ways @ (1 << np.arange(len(HEADINGS)))  # One bit for each heading
    cells = zip(*places[drawn].T.tolist(), values[drawn].tolist(), arrows[drawn].tolist())
    return shown | {"cells": list(cells), "verdict": solution and _verdict(run, solution, drawn)}


def _verdict(run: Run, solution: "Solution", drawn: np.ndarray) -> str:
    said = f"Worked out from the rules: the start is worth {words.number(solution.start_value)}."
    if not run.has_table:
        return said
    live = np.repeat(drawn, len(run.q) // len(drawn))
    right = solution.optimal[np.arange(len(run.q)), run.q.policy()] & has_learned_choice(run.q)
    return f"{said} It has learned a best action in {right[live].sum():,} of {live.sum():,} states."


def _nullable(values: np.ndarray) -> list[list[float | None]]:
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()
