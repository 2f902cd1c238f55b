"""The cells of an .xlsx file, which may be damaged or unpack to an enormous size."""

import io
import re
import warnings
import zipfile
from typing import Any, NamedTuple

import openpyxl

from qlearnlab.errors import InputError

MOST_UNPACKED, MOST_BESIDE_CELLS = 80 * 10**6, 2 * 10**6
# Excel keeps each different text once, in a part of its own. One takes four tags.
STRINGS, MOST_STRINGS = "xl/sharedStrings.xml", 300_000
STYLES, FILL_OR_BORDER = "xl/styles.xml", re.compile(rb'fgColor|"solid"|gradientFill| style=')


class Worksheet(NamedTuple):
    rows: list[tuple[Any, ...]]
    styles: list[list[str]]  # Each cell's fill and borders, or "". Empty if no cell has any.


def sheets_in(data: bytes, most_cells: int) -> dict[str, list[tuple[Any, ...]]]:
    """Each visible sheet's rows, by its title. A formula gives the value that was saved with it."""
    return {title: sheet.rows for title, sheet in read_sheets(data, most_cells).items()}


def read_sheets(data: bytes, most_cells: int, with_styles: bool = False) -> dict[str, Worksheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_unpacked(archive, most_cells)
            styles = archive.read(STYLES) if with_styles and STYLES in archive.namelist() else b""
        with warnings.catch_warnings(action="ignore"):  # They concern features that we never read.
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            return _cells_in(book, most_cells, bool(FILL_OR_BORDER.search(styles)))
    except InputError:
        raise
    except Exception as error:  # A damaged file makes openpyxl raise nearly anything.
        raise InputError("This is not an .xlsx workbook, or it is damaged or encrypted.") from error


def _check_unpacked(archive: zipfile.ZipFile, most_cells: int) -> None:
    parts = archive.infolist()
    sheets = [part for part in parts if part.filename.startswith("xl/worksheets/")]
    strings = [part for part in parts if part.filename == STRINGS]
    media = [part for part in parts if part.filename.startswith("xl/media/")]
    size = sum(part.file_size for part in parts)
    beside = size - sum(part.file_size for part in sheets + strings + media)
    _check(size, MOST_UNPACKED, f"{MOST_UNPACKED // 10**6} MB, unpacked")
    _check(beside, MOST_BESIDE_CELLS, f"{MOST_BESIDE_CELLS // 10**6} MB of styles and notes")
    tags = sum(archive.read(part).count(b"<") for part in strings)
    _check(tags, 4 * MOST_STRINGS, f"{MOST_STRINGS:,} different texts")
    cells = sum(archive.read(part).count(b"<c") for part in sheets)
    _check(cells, most_cells, f"{most_cells:,} cells")


def _cells_in(book: Any, most_cells: int, with_styles: bool) -> dict[str, Worksheet]:
    sheets: dict[str, Worksheet] = {}
    known: dict[tuple[int, int], str] = {}
    cells = characters = 0
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
            rows, styles = sheets[sheet.title] = Worksheet([], [])
            for row in sheet.iter_rows(values_only=not with_styles):
                if with_styles:
                    styles.append([_style(cell, known) for cell in row])
                    row = tuple(cell.value for cell in row)
                cells += max(1, len(row))
                # One long text may be stored once and shown in every cell.
                characters += sum(len(value) for value in row if isinstance(value, str))
                _check(cells, most_cells, f"{most_cells:,} cells")
                _check(characters, MOST_UNPACKED, f"{MOST_UNPACKED // 10**6} MB of text")
                rows.append(row)
    return sheets


def _style(cell: Any, known: dict[tuple[int, int], str]) -> str:
    if not getattr(cell, "has_style", False):
        return ""
    if (key := (cell.style_array.fillId, cell.style_array.borderId)) not in known:
        known[key] = _fill(cell) + _borders(cell)
    return known[key]


def _fill(cell: Any) -> str:
    if not cell.fill.fill_type:
        return ""
    if not (colour := getattr(cell.fill, "fgColor", None)):
        return "gradient"
    is_white = str(colour.value).endswith("FFFFFF") or (colour.type, colour.value) == ("theme", 0)
    return "" if is_white and not colour.tint else f"{colour.type} {colour.value} {colour.tint}"


def _borders(cell: Any) -> str:
    """The same line on all four sides is only a table's grid."""
    sides = [getattr(cell.border, side) for side in ("top", "right", "bottom", "left")]
    lines = [side.style if side else None for side in sides]
    return str(lines) if len(set(lines)) > 1 else ""


def _check(amount: int, most: int, limit: str) -> None:
    if amount > most:
        raise InputError(f"The workbook is too large: the limit is {limit}. Save it as CSV.")
