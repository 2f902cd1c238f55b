"""The defaults that change with a swept option or algorithm. They may explain a difference."""

from collections.abc import Collection, Sequence
from typing import Any

from qlearnlab.base.declared import declarations
from qlearnlab.runs.settings import Settings, applies

MOST_NAMED = 4


def differing_defaults(settings: Sequence[Settings], given: Collection[str]) -> dict[str, Any]:
    """For each setting that is not `given` and yet differs, its value in each configuration."""
    values = [each.all_values() for each in settings]
    return {
        name: [each.get(name) if applies(name, each) else None for each in values]
        for name in declarations(Settings)
        if name not in given and len({e.get(name) for e in values if applies(name, e)}) > 1
    }


def in_words(names: Collection[str]) -> str:
    if not names:
        return ""
    listed = ", ".join(list(names)[:MOST_NAMED])
    others = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
    return f" Defaults differ too ({listed}{others}): give them to compare like with like."
