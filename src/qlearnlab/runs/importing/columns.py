"""Which of a file's columns belongs to each of the world's actions."""

from collections.abc import Iterable, Sequence
from typing import Any

from qlearnlab.errors import InputError
from qlearnlab.runs.importing.names import ActionNames
from qlearnlab.runs.importing.parsed_table import ParsedTable
from qlearnlab.runs.importing.rows import wrong_shape
from qlearnlab.runs.spelling import parse, spell
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.world import World

HOW_TO_GIVE = "give the actions in the file's order: columns=[...], or --columns in a command."


def given_columns(columns: Any) -> list[str] | None:
    """The user's `columns` as text. They come as a list of actions, or joined by commas."""
    if columns is None:
        return None
    if isinstance(columns, str):  # Actions such as (0, 1) have commas of their own.
        columns = parse(f"[{columns}]") if "(" in columns else columns.split(",")
    if isinstance(columns, str | set | frozenset) or not isinstance(columns, Iterable):
        raise InputError(f"columns must be a list of actions, not {columns!r:.60}.")
    return [each.strip() if isinstance(each, str) else spell(plain(each)) for each in columns]


def column_order(
    found: ParsedTable, world: World, given: Sequence[str] | None, notes: list[str]
) -> list[int]:
    """For each action, its column in the file. An order that is only assumed gets a note."""
    actions, names, shape = ActionNames(world), found.actions, found.values.shape
    count = shape[-1] if shape else 0
    theirs = f"{count:,} actions" if names is None else f"the actions {', '.join(names):.200}"
    mismatch = f"it has {theirs}, and {world.name} has {actions}."
    if count != len(actions):
        raise wrong_shape(shape, world) if found.states is None else InputError(mismatch)
    named = actions.places(names or [])
    numbered = list(range(count)) if names is None else actions.numbered(names)

    if given is not None:
        order = actions.places(given) or actions.numbered(given)
        if order is None or len(given) != count:
            raise InputError(
                f"columns must name each action of {world.name} once: {actions}. "
                f"You gave {', '.join(given):.200}."
            )
        if numbered:
            return [numbered[place] for place in order]
        if named not in (None, order):
            raise InputError(f"it names {theirs}, and columns gives another order. Leave it out.")
        return order
    if named:
        return named
    if not numbered:
        raise InputError(f"{mismatch} If these are the same, {HOW_TO_GIVE}")
    if not found.is_in_order:
        notes.append(
            f"The columns have no names, so this order is assumed: {actions}. "
            f"If that is wrong, {HOW_TO_GIVE}"
        )
    return numbered
