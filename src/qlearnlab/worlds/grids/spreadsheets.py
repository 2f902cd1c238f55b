"""A map in an .xlsx workbook."""

from collections import defaultdict

from qlearnlab.base.workbook import Worksheet, read_sheets
from qlearnlab.errors import InputError
from qlearnlab.worlds.grids.layout import (
    MOST_CELLS,
    Layout,
    Line,
    check_size,
    count_marks,
    read_cells,
    spelled,
)
from qlearnlab.worlds.grids.marks import BLANK, Marks, legend_of
from qlearnlab.worlds.grids.text import read_lines, without_titles


def read_workbook(data: bytes, given: Marks) -> Layout:
    sheets = read_sheets(data, MOST_CELLS, with_styles=True)
    maps = {title: lines for title, sheet in sheets.items() if (lines := _lines(sheet, given))}
    if len(maps) > 1:
        titles = ", ".join(map(repr, maps))
        raise InputError(f"Several sheets may hold a map: {titles}. Save one on its own.")
    if not maps:
        for sheet in sheets.values():
            _check_walls_are_marked(sheet, [], given)
        return read_cells([], given)

    [(title, lines)] = maps.items()
    width = max(len(line.cells) for line in lines)
    check_size(len(lines), width)
    if width == 1:  # Whole rows, pasted into the first column
        texts = [(number, sheets[title].rows[number - 1] or [None]) for number, _ in lines]
        return read_lines([(at, "" if text is None else str(text)) for at, [text] in texts], given)
    lines = [Line(number, [*cells, *[BLANK] * (width - len(cells))]) for number, cells in lines]
    _check_walls_are_marked(sheets[title], lines, given)
    return read_cells(lines, given)


def _lines(sheet: Worksheet, given: Marks) -> list[Line]:
    rows = [list(map(spelled, row)) for row in sheet.rows]
    kept = without_titles(list(enumerate(map(",".join, rows), 1)), given)
    return [Line(number, rows[number - 1]) for number, _ in kept]


def _check_walls_are_marked(sheet: Worksheet, lines: list[Line], given: Marks) -> None:
    """Cells that we would read as floor must not differ in style as walls and floor would."""
    if not any(map(any, sheet.styles)):
        return
    legend = legend_of(count_marks(lines), given)
    styles = defaultdict(set)  # By what the cells mean
    for values, row_styles in zip(sheet.rows, sheet.styles):
        for value, style in zip(values, row_styles):
            styles[legend.get(spelled(value))].add(style)
    if BLANK in legend:  # A file leaves out the cells that have no value and no style.
        styles["floor"].add("")
    floor, walls = styles["floor"], styles["wall"]
    if len(floor) > 1 and (not walls or (floor & walls) - {""}):
        raise InputError(
            "This sheet seems to show walls only by colours or borders, and those are not read. "
            "Type # in each wall's cell. If they are only decoration, save the sheet as CSV."
        )
