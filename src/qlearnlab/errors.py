"""The one error that bad input raises."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something that was asked for cannot be done. The message names the cause."""


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = [str(each) for each in known]
    by_lower_case = {each.lower(): each for each in names}
    if close := difflib.get_close_matches(str(name).lower(), by_lower_case, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {by_lower_case[close[0]]!r}?")
    if not names:
        return InputError(f"Unknown {kind} {name!r}. There are none to choose from.")
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return InputError(f"Unknown {kind} {name!r}. Choose from: {listed}.")
