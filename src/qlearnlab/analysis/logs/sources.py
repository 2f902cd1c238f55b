"""A log's columns, from a file, a DataFrame, a dict of columns or a list of rows."""

import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qlearnlab.analysis.logs.cells import Column
from qlearnlab.analysis.logs.headers import HOW_TO_NAME, count_known, roles_in
from qlearnlab.base.files import PathLike, typed_path
from qlearnlab.errors import InputError
from qlearnlab.runs.sheets import Row, Sheet, read_sheets

MOST_BYTES, MOST_ROWS = 250 * 10**6, 5_000_000
SUFFIXES = (".csv", ".tsv", ".txt", ".log", ".xlsx")
IN_ORDER = ("state", "action", "reward", "next_state")
# What the values in a tuple are, by how many there are
TUPLES = {4: IN_ORDER, 5: (*IN_ORDER, "done"), 6: (*IN_ORDER, "terminated", "truncated")}

Given = Mapping[str, list[str]]
Columns = dict[str, list[Column]]  # By role


def columns_of(log: Any, given: Given) -> Columns:
    if isinstance(log, str | os.PathLike):
        return _in_file(log, given)
    is_frame = hasattr(log, "columns")
    if not is_frame and not isinstance(log, Mapping):
        log = _by_column(log, given)
    names = list(log.columns if is_frame else log)
    roles = roles_in(list(map(str, names)), given)
    cells = {at: _listed(log[names[at]]) for places in roles.values() for at in places}
    if len(lengths := set(map(len, cells.values()))) > 1:
        raise InputError(f"its columns have different lengths: {sorted(lengths)}.")
    # Rows of Python values are taken as they are. Those of `csv.reader` are all text.
    is_text = is_frame or any(isinstance(cell, str) for cell in cells[roles["reward"][0]][:1])
    how = np.arange(lengths.pop()), Sheet(list, ",", "row"), is_text
    return {role: [Column(str(names[at]), cells[at], *how) for at in roles[role]] for role in roles}


def _in_file(path: PathLike, given: Given) -> Columns:
    file = typed_path(path)
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"a log's name must end in {', '.join(SUFFIXES)}.")
    try:
        with file.open("rb") as opened:
            data = b"" if file.stat().st_size > MOST_BYTES else opened.read(MOST_BYTES)
            if opened.read(1):
                raise InputError(f"it is too large: the limit is {MOST_BYTES // 10**6} MB.")
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error
    sheet, header = _header_in(read_sheets(data, file.suffix.lower()), given)
    roles = roles_in(header.cells, given)
    places = list(dict.fromkeys(itertools.chain(roles["reward"], *roles.values())))
    numbers, columns = sheet.columns(header, places, MOST_ROWS)
    cells, lines = dict(zip(places, columns)), np.array(numbers)
    return {
        role: [Column(header.cells[at], cells[at], lines, sheet, True) for at in roles[role]]
        for role in roles
    }


def _header_in(sheets: list[Sheet], given: Given) -> tuple[Sheet, Row]:
    """The row that is most like a header. Of those that are equally so, the first and widest."""

    def likeness(pair: tuple[Sheet, Row]) -> tuple[int, bool, int]:
        sheet, row = pair
        return count_known(row.cells, given), sheet.separator != " ", sum(map(bool, row.cells))

    found = [
        max(rows, key=likeness)
        for sheet in sheets
        if (rows := [(sheet, row) for row in sheet.headers() if count_known(row.cells, given)])
    ]
    if not found:
        raise InputError(
            f"it has no header such as state,action,reward,next_state,done. {HOW_TO_NAME}"
        )
    if sum(not sheet.separator and count_known(row.cells, given) == 2 for sheet, row in found) > 1:
        raise InputError("more than one of its sheets holds a log. Save the one you want as CSV.")
    return max(found, key=likeness)


def _by_column(log: Any, given: Given) -> dict[Any, Sequence[Any]]:
    if not np.iterable(log) or isinstance(log, bytes):
        raise InputError(f"a log is a file's path, a DataFrame or a list, not {log!r:.60}.")
    rows = list(itertools.islice(log, MOST_ROWS + 1))
    if not rows:
        raise InputError("it has no rows.")
    for at, row in enumerate(rows):
        is_row = isinstance(row, (tuple, list, dict, np.ndarray, np.void, Mapping))
        if not is_row or isinstance(row, Mapping) != isinstance(rows[0], Mapping):
            raise InputError(f"row {at} is {row!r:.60}. Rows must be all tuples, or all dicts.")
    if isinstance(rows[0], Mapping):
        names = dict.fromkeys(itertools.chain.from_iterable(rows))
        return {name: [row.get(name) for row in rows] for name in names}

    width = len(rows[0])
    for at, row in enumerate(rows):
        if len(row) != width:
            raise InputError(f"row {at} has {len(row)} values, and row 0 has {width}.")
    header = getattr(rows[0], "_fields", getattr(getattr(log, "dtype", None), "names", None))
    if not header and count_known(list(map(str, rows[0])), given) == 2:
        header = rows.pop(0)
    if not (header := header or (range(width) if given else TUPLES.get(width))):
        raise InputError(f"a row must be ({', '.join(TUPLES[5])}), not {rows[0]!r:.80}.")
    return {name: [row[at] for row in rows] for at, name in enumerate(header)}


def _listed(column: Any) -> list[Any]:
    if not hasattr(column, "__len__"):
        raise InputError(f"a column must be a list, not {column!r:.60}.")
    if len(column) > MOST_ROWS:
        raise InputError(f"it is too large: the limit is {MOST_ROWS:,} rows.")
    return column.tolist() if hasattr(column, "tolist") else list(column)
