"""V* and the optimal actions: on the map where there is one, and otherwise as a list."""

import math
from collections.abc import Iterator

import numpy as np
from rich.console import RenderableType
from rich.text import Text

from qlearnlab.analysis.exact.solution import Solution
from qlearnlab.views import words
from qlearnlab.views.terminal.board import TILES, window
from qlearnlab.views.terminal.tables import plain_table
from qlearnlab.worlds.table import HEADINGS, Grid

ARROWS = "^>v<"  # In the order of HEADINGS


def solution_pictures(solution: Solution, width: int, most_rows: int) -> Iterator[RenderableType]:
    if grid := solution.world.grid:
        yield from _maps(solution, grid, width, most_rows)
    else:
        yield from _listing(solution, most_rows)


def _maps(solution: Solution, grid: Grid, width: int, most_rows: int) -> Iterator[RenderableType]:
    start = grid.places[solution.world.transitions.start.argmax()].tolist()
    height, breadth = len(grid.tiles), len(grid.tiles[0])
    rows = window(start[0], height, most_rows)
    columns = window(start[1], breadth, width // (1 + len(ARROWS)))
    values, arrows = _by_cell(solution, grid, rows, columns)

    facing = "" if grid.headings is None else ", facing the best way"
    ways = "Best moves" if grid.headings is None else "Best ways to face"
    fitting = window(start[1], breadth, width // (1 + max(map(len, values.values()), default=1)))
    for title, cells, shown in (
        (f"V*{facing}", values, min(columns, fitting, key=len)),
        (f"{ways}, ties included", arrows, columns),
    ):
        if (len(rows), len(shown)) != (height, breadth):
            title += f" (rows {rows[0]} to {rows[-1]}, columns {shown[0]} to {shown[-1]})"
        yield Text(f"\n{title}", style="bold")
        yield _map(grid, cells, rows, shown)


Cells = dict[tuple[int, int], str]


def _by_cell(solution: Solution, grid: Grid, rows: range, columns: range) -> tuple[Cells, Cells]:
    """The value and the arrows of each cell in view. The robot has four states in each."""
    in_view = np.isin(grid.places[:, 0], rows) & np.isin(grid.places[:, 1], columns)
    states: dict[tuple[int, int], list[int]] = {}
    for state in np.flatnonzero(in_view).tolist():
        row, column = grid.places[state].tolist()
        if grid.tiles[row][column] not in "GH":
            states.setdefault((row, column), []).append(state)

    values, arrows = {}, {}
    for cell, here in states.items():
        best = solution.values[here].max()
        if grid.headings is not None:
            ties = [
                state for state in here if math.isclose(solution.values[state], best, rel_tol=1e-12)
            ]
            ways = set(grid.headings[ties].tolist())
        else:
            moves = np.array(grid.moves)[solution.optimal[here[0]]]
            ways = {HEADINGS.index(move) for move in moves}
        values[cell] = words.number(best)
        arrows[cell] = "".join(ARROWS[way] for way in sorted(ways))
    return values, arrows


def _map(grid: Grid, cells: Cells, rows: range, columns: range) -> Text:
    labels = {(row, column): grid.label(row, column) for row in rows for column in columns}
    width = max(map(len, [*cells.values(), *labels.values()]), default=1)
    text = Text(no_wrap=True)
    for row in rows:
        for column in columns:
            mark = grid.tiles[row][column]
            if (row, column) in cells:
                shown, style = cells[row, column], "bold black on cyan1" if mark == "S" else ""
            else:
                shown = mark * width if mark == "#" else labels[row, column]
                style = TILES.get(mark, ("", ""))[1]
            text.append(" ").append(shown.rjust(width), style)
        text.append("\n" * (row != rows[-1]))
    return text


def _listing(solution: Solution, most_rows: int) -> Iterator[RenderableType]:
    world = solution.world
    table = plain_table()
    table.add_column("state", overflow="fold")
    table.add_column("V*", justify="right")
    table.add_column("best actions")
    for row in np.argsort(-world.transitions.start, kind="stable")[:most_rows].tolist():
        state = world.states[row]
        actions = ", ".join(map(str, solution.best_actions(state)))
        table.add_row(
            Text(world.describe(state)), words.number(solution.values[row]), Text(actions)
        )
    yield ""
    yield table
    if most_rows < world.size:
        yield f"\n{most_rows:,} of {world.size:,} states, starts first. --rows shows more."
