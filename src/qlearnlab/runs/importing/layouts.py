"""Finding a Q-table in a CSV or .xlsx file: under a header, in long form, or as numbers alone."""

import statistics
from collections.abc import Sequence

from qlearnlab.errors import InputError
from qlearnlab.runs.importing.forms import read_long, read_values, read_wide
from qlearnlab.runs.importing.names import ActionNames
from qlearnlab.runs.importing.parsed_table import ParsedTable
from qlearnlab.runs.sheets import Row, Sheet, heading, is_number, is_word
from qlearnlab.runs.spelling import HEADINGS
from qlearnlab.worlds.world import World

ACTION = ("action", "a")
VALUE = ("value", "q", "q_value", "qvalue", "q_val", "action_value", "q(s,a)", "q(s,_a)")


def table_in(sheets: list[Sheet], world: World) -> ParsedTable:
    actions = ActionNames(world)
    for sheet in sheets:
        for header in sheet.headers():
            if found := _under_header(sheet, header, actions):
                return found
    for sheet in sheets:
        if found := _long_without_header(sheet, actions):
            return found
    # With no names to go by, the right sheet or separator is the one that shows most rows.
    rows, sheet = max(
        ((_rows_of_values(sheet, len(actions)), sheet) for sheet in sheets),
        key=lambda each: (len(each[0]), each[1].separator != ","),  # It may be a decimal comma.
        default=([], Sheet(list)),
    )
    if not rows:
        raise InputError(
            f"no row names each of {world.name}'s actions once, or has a number for each. "
            f"A table for it has the columns state, {actions}; or else state, action, value."
        )
    places = actions.places(rows[0].cells) or actions.numbered(rows[0].cells)
    if places and _numbers_are_header(sheet, rows[0], places, world):
        return read_wide(sheet, rows[0], places)
    return _without_known_header(sheet, rows[0], actions)


def _under_header(sheet: Sheet, header: Row, actions: ActionNames) -> ParsedTable | None:
    names = list(map(heading, header.cells))
    if places := actions.places(header.cells) or actions.numbered(header.cells):
        has_words = not all(is_number(header.cells[place]) for place in places)
        if has_words or "state" in names:
            return read_wide(sheet, header, places)
    if (action := _place_of(ACTION, names)) and (value := _place_of(VALUE, names)):
        return read_long(sheet, header, *action, *value)
    return None


def _long_without_header(sheet: Sheet, actions: ActionNames) -> ParsedTable | None:
    """Most rows end in an action and a number, and the same state comes again."""
    rows = [row for row in sheet.top if len(row.cells) > 2 and actions.knows(row.cells[-2])]
    if 2 * len(rows) <= len(sheet.top) or len({tuple(row.cells[:-2]) for row in rows}) == len(rows):
        return None
    line, cells = rows[0]
    if sum(map(bool, cells)) == len(actions) and is_number(cells[-2]):
        return None  # They may all be values.
    header = Row(line - 1, ["part" if cell else "" for cell in cells])
    return read_long(sheet, header, len(cells) - 2, len(cells) - 1)


def _rows_of_values(sheet: Sheet, actions: int) -> list[Row]:
    """The first rows that have a number for each action, less titles such as `alpha,0.1,0.5`."""
    rows = [row for row in sheet.top if sum(map(is_number, row.cells)) >= actions]
    usual = statistics.multimode(len(row.cells) for row in rows)
    return [row for row in rows if len(row.cells) in usual or not is_word(row.cells[0])]


def _numbers_are_header(sheet: Sheet, row: Row, places: list[int], world: World) -> bool:
    """A first row such as `0,1` may name the actions, or hold the first state's values."""
    labels = [cell for at, cell in enumerate(row.cells) if cell and at not in places]
    if any("." in row.cells[at] for at in places) or not all(map(is_word, labels)):
        return False
    key = [cell for cell in next(sheet.below(row), row).cells[: min(places)] if cell]
    if not labels and not key and world.size is not None:  # Only one reading has enough rows.
        return sum(1 for _ in sheet.below(row)) == world.size
    if (not labels and not key) or (labels and key and all(map(is_word, key))):
        raise InputError(
            f"line {row.line} may be a header, or the first state's values. If it is a header, "
            "give the table a column called `state`. If not, write its 0 as 0.0."
        )
    return True


def _without_known_header(sheet: Sheet, first: Row, actions: ActionNames) -> ParsedTable:
    """The last numbers in each row are its values, and what stands before them is its state."""
    start = _same_width_above(sheet, first, actions) or first
    if "state" in map(heading, start.cells) or not any(map(is_number, start.cells)):
        return _under_other_names(sheet, start, actions)
    places = [at for at, cell in enumerate(first.cells) if is_number(cell)][-len(actions) :]
    parts = [at for at in range(places[0]) if first.cells[at]]
    return read_values(sheet, _blank_header(start), parts, places)


def _same_width_above(sheet: Sheet, first: Row, actions: ActionNames) -> Row | None:
    """Such a row is no title. It is a header, or values with a mistake in them."""
    above = [row for row in sheet.top if row.line < first.line]
    if not above or len(above[-1].cells) != len(first.cells):
        return None
    # Split at its spaces, a title can have as many words as the table has columns.
    return above[-1] if sheet.separator != " " or any(map(actions.knows, above[-1].cells)) else None


def _under_other_names(sheet: Sheet, header: Row, actions: ActionNames) -> ParsedTable:
    """The last columns are taken for the actions. The user must say which is which."""
    columns = [at for at, cell in enumerate(header.cells) if heading(cell) not in HEADINGS]
    return read_wide(sheet, header, columns[-len(actions) :] or [0])


def _blank_header(first: Row) -> Row:
    return Row(first.line - 1, [""] * len(first.cells))


def _place_of(wanted: Sequence[str], names: list[str]) -> list[int]:
    return [names.index(name) for name in wanted if name in names][:1]
