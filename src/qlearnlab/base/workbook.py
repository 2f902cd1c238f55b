"""The cells of an .xlsx file, which may be damaged or unpack to an enormous size."""

import io
import warnings
import zipfile
from typing import Any

import openpyxl

from qlearnlab.errors import InputError

MOST_UNPACKED, MOST_BESIDE_SHEETS = 80 * 10**6, 2 * 10**6


def sheets_in(data: bytes, most_cells: int) -> dict[str, list[tuple[Any, ...]]]:
    """Each visible sheet's rows, by its title. A formula gives the value that was saved with it."""
    try:
        _check_unpacked(data, most_cells)
        with warnings.catch_warnings(action="ignore"):  # They concern styles, which we never read.
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            return _cells_in(book, most_cells)
    except InputError:
        raise
    except Exception as error:  # A damaged file makes openpyxl raise nearly anything.
        raise InputError("This is no .xlsx workbook, or it is damaged or encrypted.") from error


def _check_unpacked(data: bytes, most_cells: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
        sheets = [part for part in parts if part.filename.startswith("xl/worksheets/")]
        size = sum(part.file_size for part in archive.infolist())
        beside = sum(part.file_size for part in parts) - sum(part.file_size for part in sheets)
        if size > MOST_UNPACKED or beside > MOST_BESIDE_SHEETS:
            raise InputError(
                f"The workbook is too large: it may unpack to {MOST_UNPACKED // 10**6} MB, with "
                f"{MOST_BESIDE_SHEETS // 10**6} MB of text and styles. Save it as CSV."
            )
        _check_count(sum(archive.read(part).count(b"<c") for part in sheets), most_cells)


def _cells_in(book: Any, most_cells: int) -> dict[str, list[tuple[Any, ...]]]:
    sheets: dict[str, list[tuple[Any, ...]]] = {}
    count = 0
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
            rows = sheets[sheet.title] = []
            for row in sheet.iter_rows(values_only=True):
                count += max(1, len(row))
                _check_count(count, most_cells)
                rows.append(row)
    return sheets


def _check_count(cells: int, most: int) -> None:
    if cells > most:
        raise InputError(f"The workbook is too large: the limit is {most:,} cells.")
