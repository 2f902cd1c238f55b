"""A log's column, read as numbers, as yes or no, or as states and actions."""

import contextlib
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.runs.sheets import Sheet, is_number
from qlearnlab.runs.spelling import parse
from qlearnlab.worlds.plain import atoms, plain

BLANK = -1  # The code of an empty cell
MISSING = frozenset(("", "nan", "NaN", "<NA>", "NA", "N/A", "#N/A", "None", "null", "NULL"))
YES = ("1", "1.0", "1,0", "true", "t", "yes", "y", "x", "wahr", "vrai", "verdadero", "done")
NO = ("0", "0.0", "0,0", "false", "f", "no", "n", "falsch", "faux", "falso")

_ARRAY = re.compile(r"\[[-+\d.e\s\[\]]+\]")  # As NumPy prints one, with no commas
_GAP = re.compile(r"(?<=[\d.\]])\s+(?=[-+\d.\[])")
_NOT_NUMBERS = re.compile(r"(?:np\.)?(?:float\d*|u?int\d*|array)\(|dtype=\w+|[(\[,;\])]")


@dataclass
class Column:
    name: str
    cells: list[Any]
    lines: Any  # For messages: each cell's line or row
    sheet: Sheet
    is_text: bool  # Whether text in it may spell a value, such as (1, 2)
    is_part: bool = False  # Whether it is one of several that make up a state

    def fault(self, row: int, problem: str) -> InputError:
        cell = self.cells[row]
        shown = "blank" if str(cell).strip() == "" else f"{cell!r:.60}"
        return InputError(f"{self.name} is {shown} on {self.where(row)}. {problem}")

    def where(self, row: int) -> str:
        return f"{self.sheet.unit} {self.lines[row]}"

    def numbers(self) -> np.ndarray:
        """A blank is NaN."""
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            return np.array(self.cells, float).reshape(len(self.cells))
        texts = ["" if text in MISSING else text for text in map(str.strip, map(str, self.cells))]
        return self.sheet.numbers(texts, self.lines)

    def flags(self) -> np.ndarray:
        """A blank is no."""
        distinct, codes = encoded(self.cells)
        words = [" ".join(map(str, atoms(plain(cell)))).strip() for cell in distinct]
        for code, word in enumerate(words):
            if word not in MISSING and word.lower() not in (*YES, *NO):
                raise self.fault(int((codes == code).argmax()), "It must be true or false.")
        return np.array([word.lower() in YES for word in words])[codes]

    def values(self, missing: frozenset[str] = MISSING) -> tuple[list[Any], np.ndarray]:
        """The different values in it, and each cell's place among them, or BLANK."""
        distinct, codes = encoded(self.cells)
        first_rows = _first_places(codes)
        filled = [code for code, cell in enumerate(distinct) if not self._is_blank(cell, missing)]
        read = self._read([self.cells[row] for row in first_rows[filled]], first_rows[filled])
        # Two spellings, such as 1 and 1.0, may be one value.
        new_codes = encoded(read)[1]
        recode = np.full(len(distinct), BLANK)
        recode[filled] = new_codes
        return [read[at] for at in _first_places(new_codes)], recode[codes]

    def measurements(self) -> np.ndarray:
        """A row of numbers for each cell, which holds one or several. A blank is a row of NaN."""
        first = next((cell for cell in self.cells if not self._is_blank(cell, MISSING)), "")
        if not str(plain(first)).rstrip().endswith((")", "]")):
            return self.numbers()[:, None]
        width = len(_parts(first) if isinstance(first, str) else list(atoms(plain(first))))
        numbers = np.full((len(self.cells), width), np.nan)
        for row, cell in enumerate(self.cells):
            try:
                numbers[row] = parts = _parts(cell)
                is_whole = len(parts) == width
            except (TypeError, ValueError):
                is_whole = False
            if not is_whole and not self._is_blank(cell, MISSING):
                raise self.fault(row, f"With bins, each state here must be {width} numbers.")
        return numbers

    def _is_blank(self, cell: Any, missing: frozenset[str]) -> bool:
        if isinstance(cell, str):
            return cell.strip() in missing if self.is_text else not cell
        return cell is None or plain(cell) == "nan" or type(cell).__name__ == "NAType"

    def _read(self, cells: list[Any], rows: np.ndarray) -> list[Any]:
        cells = self._parsed(cells, rows) if self.is_text else cells
        # Whole numbers turn into floats in an array, or in a column with a blank in it.
        return [int(it) if isinstance(it, float) and it.is_integer() else it for it in cells]

    def _parsed(self, cells: list[Any], rows: np.ndarray) -> list[Any]:
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
        numeric = {at: it for at, it in enumerate(cells) if isinstance(it, str) and is_number(it)}
        texts, rows = list(numeric.values()), rows[list(numeric)]
        if any(re.match(r"0\d", text) for text in texts):  # A board such as 001020 is text.
            return cells
        if self._has_commas_in_numbers(texts, rows):
            for at, number in zip(numeric, self.sheet.numbers(texts, self.lines[rows]).tolist()):
                cells[at] = number
        return [_value_of(cell) if isinstance(cell, str) else cell for cell in cells]

    def _has_commas_in_numbers(self, texts: list[str], rows: np.ndarray) -> bool:
        """1,5 is a number beside 2, or as one part of a state. Otherwise it may be a pair."""
        with_comma = ["," in text for text in texts]
        if self.is_part or not any(with_comma) or not all(with_comma):
            return any(with_comma)
        if self.sheet.separator == ",":
            return False
        raise self.fault(
            rows[0],
            "That may be a number or a pair. Write a pair in brackets. "
            "For a number, use a decimal point, or give bins.",
        )


def encoded(cells: list[Any]) -> tuple[list[Any], np.ndarray]:
    """The different cells in the order in which they come, and each one's place among them."""
    places: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        codes = np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))
    except TypeError:  # Lists and arrays have no hash.
        return encoded(list(map(plain, cells)))
    return list(places), codes


def _first_places(codes: np.ndarray) -> np.ndarray:
    """Where each code from `encoded` first comes."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def _value_of(text: str) -> Any:
    value = parse(_GAP.sub(",", text) if _ARRAY.fullmatch(text) else text)
    return text if value is None else value  # An action may be called none.


def _parts(cell: Any) -> Any:
    return _NOT_NUMBERS.sub(" ", cell).split() if isinstance(cell, str) else np.ravel(cell)
