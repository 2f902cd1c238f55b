"""Whether two sweeps are the same one, so that their runs may be mixed."""

import functools
import hashlib
import json
from typing import Any

from qlearnlab.analysis.sweeps.design import Design, label
from qlearnlab.learning.settings import Settings
from qlearnlab.worlds.absent import outline
from qlearnlab.worlds.world import World


def identity(world: World, settings: Settings) -> dict[str, Any]:
    """All that decides a configuration's results: its settings, defaults too, and its world."""
    return settings.as_dict() | {"world": _digest(world)}


def first_difference(
    then: Design, now: Design, old: list[dict[str, Any]], new: list[dict[str, Any]]
) -> str | None:
    """In words. What was fixed counts by its effect, so a map may move but not change."""
    labels = [[label(each) for each in design.configurations] for design in (then, now)]
    if labels[0] != labels[1] or len(old) != len(new):
        return f"its configurations are {'; '.join(labels[0]):.200}"
    if then.seeds != now.seeds:
        return f"it has {len(then.seeds):,} seeds, from {then.seeds[0]} to {then.seeds[-1]}"
    for before, after in zip([vars(then), *old], [vars(then) | _rules(now), *new]):
        for name in before | after:
            if before.get(name) != after.get(name):
                if name == "world":
                    return f"its world ({then.world}) had other options, another map or other code"
                return f"its {name} is {before.get(name)}, not {after.get(name)}"
    return None


def _rules(design: Design) -> dict[str, Any]:
    return {"measure": design.measure, "evaluation_episodes": design.evaluation_episodes}


@functools.lru_cache(maxsize=1)
def _digest(world: World) -> str:
    return hashlib.blake2b(json.dumps(outline(world)).encode(), digest_size=8).hexdigest()
