"""A Q-table as a coloured spreadsheet."""

import functools
import itertools
from typing import Any, BinaryIO

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter

from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run
from qlearnlab.values.qtable import QTable
from qlearnlab.views.exports.records import as_text
from qlearnlab.views.exports.tables import columns_of
from qlearnlab.views.shades import SHADES, shades_of
from qlearnlab.views.subjects import learned_values, table_of

MOST_VALUES = 250_000
HEADING, FORBIDDEN, UNTRIED = "Table heading", "Forbidden action", "Untried action"
KEY = (
    "Blue is above zero and orange below. Bold marks the best actions; grey, forbidden ones; "
    "grey italics, those that were never tried."
)


def write_xlsx(subject: Any, file: BinaryIO) -> None:
    q = table_of(subject)
    if q.array.size > MOST_VALUES:
        raise InputError(
            f"This table has {q.array.size:,} values, and a coloured spreadsheet takes up to "
            f"{MOST_VALUES:,}. Export it as .csv or .npy."
        )
    book = Workbook(write_only=True)
    _add_table(book, q)
    about = book.create_sheet("About")
    about.column_dimensions["A"].width = 20
    for name, fact in _facts(subject).items():
        about.append([_cell(about, name, HEADING), as_text(str(fact))])
    book.save(file)


def _add_table(book: Workbook, q: QTable) -> None:
    names = np.array(_add_styles(book))
    learned, best = learned_values(q)
    shaded = names[2 * shades_of(learned) + best]
    styles = np.select([~q.allowed, np.isnan(learned)], [FORBIDDEN, UNTRIED], shaded).tolist()
    columns = {name: list(cells) for name, cells in columns_of(q).items()}

    sheet = book.create_sheet("Q-table")
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(q) + 1}"
    for place, (name, cells) in enumerate(columns.items(), 1):
        texts = [name, *(cell for cell in cells if isinstance(cell, str))]
        width = max(10, *map(len, texts)) + 4
        sheet.column_dimensions[get_column_letter(place)].width = min(80, width)
    sheet.append([_cell(sheet, name, HEADING) for name in columns])
    # Styling a cell is slow, and a row is written out at once, so each column reuses its cells.
    cell_for = functools.cache(lambda column, style: _cell(sheet, None, style))
    for (state, *cells), row_styles in zip(zip(*columns.values()), styles):
        values = list(itertools.starmap(cell_for, enumerate(row_styles)))
        for cell, value in zip(values, cells):
            cell.value = value
        sheet.append([state, *values, *cells[len(values) :]])


def _add_styles(book: Workbook) -> list[str]:
    """Returns the names of a plain and a bold style for each shade.

    Numbers keep the General format, since saving a sheet as CSV keeps only the digits shown.
    """
    styles = [
        NamedStyle(
            f"Value {place}{' best' * bold}",
            Font("Calibri", 11, bold=bold),
            PatternFill("solid", shade[1:]),
        )
        for place, shade in enumerate(SHADES)
        for bold in (False, True)
    ]
    white = Font("Calibri", 11, bold=True, color="FFFFFF")
    grey = Font("Calibri", 11, color="999999")
    heading = NamedStyle(
        HEADING, white, PatternFill("solid", "1C2530"), alignment=Alignment("left")
    )
    untried = NamedStyle(UNTRIED, Font("Calibri", 11, italic=True, color="999999"))
    for style in (*styles, heading, NamedStyle(FORBIDDEN, grey), untried):
        book.add_named_style(style)
    return [style.name for style in styles]


def _cell(sheet: Any, value: Any, style: str) -> Any:
    cell = WriteOnlyCell(sheet, value)
    cell.style = style
    return cell


def _facts(subject: Any) -> dict[str, Any]:
    facts = {"key": KEY, "world": subject.world.name}
    if isinstance(subject, Run):
        facts |= {"episodes trained": subject.episodes, "steps trained": subject.steps}
        facts |= subject.settings.as_dict()
    return facts
