"""Whether a folder holds the same sweep, so that its runs may be used."""

import hashlib
import json
from typing import Any

import gymnasium

from qlearnlab.analysis.sweeps.design import Design, label
from qlearnlab.analysis.sweeps.plan import Setup, as_data
from qlearnlab.base.fingerprint import fingerprint
from qlearnlab.worlds.absent import outline

Identity = dict[str, Any]  # A configuration's settings, and the hashes under these two names:
WORLD, CODE = "world", "code"
ADDED = {"double": True, "dueling": True, "fast_bias": True}  # For older folders that omit them


def identities(setups: list[Setup]) -> list[Identity]:
    """All that decides each configuration's results: its settings, its world, the user's code."""
    worlds = {world: _of_world(each) for world, each in {s.world: s for s in setups}.items()}
    result = []
    for setup in setups:
        world, code = worlds[setup.world]
        if code and setup.settings_have_code:
            code = fingerprint([code, setup.settings])
        if code and setup.own_measures:
            code = fingerprint([code, setup.own_measures])
        more: dict[str, Any] = {"problem_seed": "each run's seed"} if setup.redraws else {}
        if setup.measure_every:
            more["list of measures"] = list(setup.measures)
        result.append(as_data(setup.settings.as_dict()) | more | {WORLD: world, CODE: code})
    return result


def _of_world(setup: Setup) -> tuple[str, str | None]:
    digest = _digest(outline(setup.world))
    if not setup.world.portable:
        return digest, fingerprint(setup.make_world)
    # The user may have registered one of Gymnasium's worlds under a new id, with other arguments.
    spec = gymnasium.registry.get(setup.world.name)
    return digest, fingerprint(spec and [spec.entry_point, spec.kwargs, spec.additional_wrappers])


def _digest(described: dict[str, Any]) -> str:
    """Its mode counts, but not whether that had to be asked for."""
    options = described["options"].items()
    options = {name: each for name, each in options if (name, each) != ("mode", described["mode"])}
    text = json.dumps(as_data(described | {"options": options}))
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def why_unverifiable(old: list[Identity], new: list[Identity], setups: list[Setup]) -> str | None:
    """Why we cannot tell whether the user's code is still the same, if we cannot."""
    if any(each[CODE] is None for each in new):
        return "your code holds something that cannot be compared, such as a window or a connection"
    for before, setup in zip(old, setups):
        if CODE not in before and setup.has_user_code:  # Version 1 of the format
            return "an older qlearnlab wrote it, and did not record enough about your code"
    return None


def first_difference(
    then: Design, now: Design, old: list[Identity], new: list[Identity]
) -> str | None:
    """In words. A map is compared by its contents, so its file may move."""
    labels = [[label(each) for each in design.configurations] for design in (then, now)]
    if labels[0] != labels[1] or len(old) != len(new):
        return f"its configurations are {'; '.join(labels[0]):.200}"
    if then.seeds != now.seeds:
        return f"it has {len(then.seeds):,} seeds, from {then.seeds[0]} to {then.seeds[-1]}"
    for before, after in zip([_rules(then), *old], [_rules(now), *new]):
        if before.get(WORLD) != after.get(WORLD):
            return f"its world ({then.world}) had other options, another map or other code"
        for name in before | after:
            if name != CODE and before.get(name, ADDED.get(name)) != after.get(name):
                return f"its {name} is {before.get(name, 'unset')}, not {after.get(name, 'unset')}"
        if CODE in before and before[CODE] != after[CODE]:
            return (
                "it was run with other options or other code of yours (an object's attributes "
                "count too, so if they are random, give its class instead)"
            )
    return None


def _rules(design: Design) -> dict[str, Any]:
    names = ("measure", "more_measures", "measure_every", "evaluation_episodes")
    return {name: getattr(design, name) for name in names}
