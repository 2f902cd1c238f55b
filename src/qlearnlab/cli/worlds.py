from typing import Any

from rich.table import Table

import qlearnlab as ql
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import options_of, source_of
from qlearnlab.cli.output import console, print_json, stdout_kept_clean
from qlearnlab.worlds.catalog import WORLDS


def worlds(
    world: flags.Source = "",
    *,
    json: flags.Json = False,
    options: flags.OptionFlags = None,
    option: flags.MoreOptions = None,
) -> None:
    if world:
        with stdout_kept_clean(json):
            facts = _facts(ql.world(source_of(world), **options_of(options, option)))
    else:
        facts = {name: entry.help for name, entry in WORLDS.items()}
    if json:
        print_json(facts if world else {"worlds": facts})
        return
    listing = Table.grid(padding=(0, 2))
    listing.add_column(style="bold")
    for name, fact in facts.items():
        listing.add_row(name, _in_words(fact, "\n"))
    console().print(listing)
    if not world:
        console().print("\nA Gymnasium id, a map's file or my_world.py:MyWorld works too.")
        console().print("For one world's options and settings: qlearnlab worlds snake")


def _facts(world: "ql.World") -> dict[str, Any]:
    from qlearnlab.runs.defaults import settings_for

    facts = {
        "name": world.name,
        "mode": world.mode,
        "states": world.size,
        "actions": list(world.actions),
        "endings": list(world.endings.values()),
        "options": world.options,
        "settings": settings_for(world, {}).as_dict(),
    }
    if world.sensor_help:
        facts["sensors"] = dict(world.sensor_help)
    return facts


def _in_words(fact: Any, between: str = ", ") -> str:
    if isinstance(fact, dict):
        return between.join(f"{name}: {_in_words(value)}" for name, value in fact.items())
    return ", ".join(map(str, fact)) if isinstance(fact, list) else str(fact)
