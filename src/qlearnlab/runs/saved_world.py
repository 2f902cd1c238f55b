"""The world of a saved run: the same one again, another that the user names, or a stand-in."""

import copy
import inspect
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from qlearnlab.base.literals import is_lost
from qlearnlab.errors import InputError
from qlearnlab.worlds import sources
from qlearnlab.worlds.absent import AbsentWorld, outline
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.mdp import Mdp
from qlearnlab.worlds.options import SHAPING_STATES
from qlearnlab.worlds.own_loop import OwnLoopWorld
from qlearnlab.worlds.plain import plain_in_format_1
from qlearnlab.worlds.python.adapt import OWN_OPTIONS
from qlearnlab.worlds.python.attributes import attributes_of
from qlearnlab.worlds.python.old_gym import layers_of
from qlearnlab.worlds.world import World

Saved = Mapping[str, Any]  # What `described` wrote


def described(world: World) -> dict[str, Any]:
    attributes = None if world.attributes is None else dict(world.attributes)
    spelling = 1 if world.plain is plain_in_format_1 else 2
    data = {"data": data} if (data := world.as_data()) else {}
    return outline(world) | {"attributes": attributes, "spelling": spelling} | data


def world_for(saved: Saved, max_steps: int, source: Any, given: dict[str, Any]) -> World:
    """`source` and `given` are what the user passed: a world or its source, and options."""
    if saved["mode"] == OwnLoopWorld.mode:
        return OwnLoopWorld.again(saved, given)
    if given and (saved["portable"] or source is None):
        raise InputError(f"a run keeps its world, {next(iter(given))} included")
    # An environment that was stepped is stepped again, even if it could now be a table.
    mode = {"mode": "python"} if saved["mode"] == "python" and saved["name"] not in WORLDS else {}
    if saved["portable"] and source in (None, saved["name"]):
        return sources.rebuild(saved["name"], mode | saved["options"])
    if source is None and "data" in saved:
        return Mdp.from_data(saved["data"])
    if source is None:
        return _spelling_as(saved, AbsentWorld(saved, max_steps))

    options = {} if saved["portable"] else saved["options"]
    options = {name: each for name, each in options.items() if name not in given}
    makes_env = isinstance(source, str | type) or inspect.isfunction(source)
    lost = [name for name in options if is_lost(options[name]) and makes_env]
    if not lost and makes_env and saved["attributes"] is None and callable(source):
        lost = [name for name in _in_doubt(source, options) if name not in given]
    if lost:
        return _spelling_as(saved, AbsentWorld(saved, max_steps, _asking_for(lost)))

    if not sources.is_ours(source) and "mode" not in given:
        options = mode | options
    world = sources.with_saved_options(source, options, given)
    is_namesake = makes_env and world.env is not None and not other_than(saved, world)
    if is_namesake and (differing := _differing(saved, world.env, options, given)):
        return _spelling_as(saved, AbsentWorld(saved, max_steps, _asking_for(differing)))
    if saved["options"].get("masks") is False:
        world = world.without_masks()
    world = _spelling_as(saved, world)
    _check_fit(saved, world)
    return world


def other_than(saved: Saved, world: World) -> str | None:
    """The saved world in a few words, if this is another."""
    if world.name.rpartition(":")[2] != saved["name"].rpartition(":")[2]:  # As in module:Id-v0
        return str(saved["name"])
    if saved["mode"] != world.mode and saved["name"] not in WORLDS:
        return f"{saved['name']} with another mode"
    then, now = saved["options"], _as_json(world.options)
    names = [name for name in then | now if name != "mode" or name in then]
    if not saved["portable"] and saved["name"] not in WORLDS:  # Only some arguments are known.
        is_known = saved["attributes"] is not None
        names = [name for name in then if is_known and name in now and not is_lost(then[name])]
    for name in names:
        if then.get(name) != now.get(name):
            return f"{saved['name']} with another {name}"
    return None


def _asking_for(names: list[str]) -> str:
    return (
        f"This run's file does not hold the {', '.join(names):.200} that its world was made with. "
        "Give the world as you made it: ql.load(path, world=MyWorld(...)), or in a command "
        "--world with --option NAME=VALUE."
    )


def _differing(saved: Saved, env: Any, options: Saved, given: Saved) -> list[str]:
    """How an environment that was made here may differ from the one that the run was given."""
    if saved["attributes"] is None:
        doubts = _in_doubt(type(layers_of(env)[-1]), options)
        return [name for name in doubts if name not in given]
    then, now = saved["attributes"], attributes_of(env) if saved["attributes"] else {}
    return [name for name in then if then[name] != now.get(name, then[name])]


def _in_doubt(maker: Any, options: Saved) -> Iterator[str]:
    """The arguments that a format 1 file may have changed or left out."""
    for name, parameter in inspect.signature(maker).parameters.items():
        usual = parameter.default
        if name in options:
            if _may_have_changed(options[name], usual):
                yield name
        elif parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        elif name not in ("render_mode", "seed", *OWN_OPTIONS) and not _was_always_stored(usual):
            yield name


def _may_have_changed(stored: Any, usual: Any) -> bool:
    """A tuple became a list, and a key became text."""
    if isinstance(stored, list):
        holds_text = bool(stored) and all(isinstance(each, str) for each in stored)
        is_flat = not any(isinstance(each, list | dict) for each in stored)
        return not (holds_text or (is_flat and isinstance(usual, list)))
    if isinstance(stored, dict):
        was_no_text = re.compile(r"-?\d.*|true|false|null").fullmatch
        return any(was_no_text(key) or _may_have_changed(stored[key], None) for key in stored)
    return False


def _was_always_stored(usual: Any) -> bool:
    """Whether a value like this default would be in the file, had one been given."""
    return isinstance(usual, int | float | str) or (isinstance(usual, tuple) and len(usual) > 0)


def _spelling_as(saved: Saved, world: World) -> World:
    if saved["spelling"] == 1:
        world = copy.copy(world)
        world.plain = plain_in_format_1
    return world


def _check_fit(saved: Saved, world: World) -> None:
    given = _as_json(outline(world))
    pairs = {name: (saved[name], given[name]) for name in ("actions", "size")}
    pairs |= {
        name: (saved["options"].get(name), given["options"].get(name))
        for name in SHAPING_STATES
        if name != "bounds" or name in saved["options"]  # A network needs none.
    }
    for name, (then, now) in pairs.items():
        if then != now:
            raise InputError(f"it was trained with {name} {then}, and {world.name} has {now}")


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value))
