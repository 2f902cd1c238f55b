"""The Python code and the command that reproduce a run."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from qlearnlab.agents.algorithms import Algorithm
from qlearnlab.base.declared import Kind, Switch, declarations
from qlearnlab.base.literals import is_lost, is_marked, source_of
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import known_settings
from qlearnlab.worlds import sources
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.world import World

MAPS = ("map", "desc")  # Our option, and FrozenLake's
LONGEST_MAP = 4000  # Characters. Windows takes commands of up to 8,191.
PLUGIN = "my_plugin.py"
LINE = 88


class Recipe(NamedTuple):
    python: str
    shell: str
    caveat: str  # Empty if both repeat the run exactly, just as they stand


class WorldRecipe(NamedTuple):
    """How a world is made."""

    python: str
    words: list[str]  # On a command line: its source, then its flags
    caveats: list[str]


def recipe(run: Run) -> Recipe:
    """Only what differs from the defaults is written. Actions or values set by hand are not."""
    world, (first, changes) = world_recipe(run.world), _stages(run)
    exact = all(change.finished for change in changes)
    caveats = [*world.caveats]
    if not (algorithm := run.settings.algorithm).is_built_in:
        caveats.append(
            f"Both need your class {algorithm}. The command reads it from my_algorithm.py."
        )
    if run.imported_from:
        caveats.append(f"Both start from the table in {run.imported_from}.")
    if run.moved_at:
        caveats.append("The world changed part-way through. Both train in the last one throughout.")
    if not exact:
        caveats.append(
            "Settings changed part-way through. The Python repeats that; "
            "the command trains with the last settings throughout."
        )
    if not run.finished:
        caveats.append("This run stopped before the end of its budget. Both train to the end.")
    elif not run.just_finished:
        caveats.append("This run went on past its budget, which only the Python repeats.")

    stages = [first, *(change.settings for change in changes)]
    shell = _shell(run, world, stages if exact else [_asked_for(run)])
    return Recipe(_python(run, world, first, changes), shell, " ".join(caveats))


def world_recipe(world: World) -> WorldRecipe:
    source, word, plugin, caveats = naming(world.name, needs_code=not world.portable)
    options = _unusual_options(world) | plugin
    caveats += [
        f"Put your own {name} in place of the dots." for name in options if is_lost(options[name])
    ]
    for name in MAPS:
        if len(str(options.get(name))) > LONGEST_MAP:
            options[name] = "my_map.txt"
            caveats.append("The map is too large to write here: put yours in place of my_map.txt.")
    return WorldRecipe(call("ql.world", source, **options), [word, *flags(options)], caveats)


def naming(name: str, needs_code: bool) -> tuple[str, str, dict[str, str], list[str]]:
    """A world's source in Python and in a command, and the options and caveats that it needs."""
    if not needs_code:
        return repr(name), name, {}, []
    if name in WORLDS:
        caveat = f"Put the file with your own sensors or rewards in the place of {PLUGIN}."
        return repr(name), name, {"plugin": PLUGIN}, [caveat]
    caveat = f"Put your own world ({name}) in the place of MyWorld."
    return "MyWorld", "my_world.py:MyWorld", {}, [caveat]


def call(function: str, *arguments: str, **keywords: Any) -> str:
    """A call in Python, on one line if it fits. `arguments` are code; `keywords` are values."""
    parts = [*arguments]
    for name, value in keywords.items():
        code = source_of(value)
        parts.append(f"{name}={code}" if name.isidentifier() else f"**{{{name!r}: {code}}}")
    if len(line := f"{function}({', '.join(parts)})") <= LINE - len("world = "):
        return line
    return "".join([f"{function}(\n", *(f"    {part},\n" for part in parts), ")"])


def flags(values: Mapping[str, Any]) -> Iterator[str]:
    """Settings and options as a command line takes them."""
    declared = known_settings() | declarations(Options)
    for name, value in values.items():
        kind, flag = declared[name].kind if name in declared else None, name.replace("_", "-")
        if isinstance(value, Algorithm) and not value.is_built_in:
            yield from (f"--{flag}", f"my_algorithm.py:{value}")
        elif is_marked(value):
            yield from ("--option", f"{name}={source_of(value)}")
        elif isinstance(kind, Switch):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif kind and _same(kind.parse(text := as_typed(value)), value):
            yield from [f"--{flag}={text}"] if text.startswith("-") else [f"--{flag}", text]
        else:
            is_plain = isinstance(value, str) and Kind().parse(value) == value
            yield from ("--option", f"{name}={value if is_plain else _compact(value)}")


def as_typed(value: Any, joint: str = ",") -> str:
    if is_marked(value):
        return source_of(value)
    if isinstance(value, Mapping):
        return joint.join(f"{name}={as_typed(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        nested = any(isinstance(each, list | tuple) for each in value)
        return _compact(value) if nested else joint.join(map(as_typed, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def command(*words: str) -> str:
    return shlex.join(["qlearnlab", *words])


def _stages(run: Run) -> tuple[dict[str, Any], list[Any]]:
    """The settings to start with, and the changes to them."""
    if run.imported_from:  # It starts by being resumed.
        if run.changes and run.changes[0].step == 0:
            return run.changes[0].settings, run.changes[1:]
        return {}, run.changes
    if not run.changes:
        return _asked_for(run), []
    if not any(change.step for change in run.changes) and _give(_asked_for(run), run):
        return _asked_for(run), []
    return run.given, run.changes


def _asked_for(run: Run) -> dict[str, Any]:
    """The settings that give the run's present ones: those given, if they are enough."""
    now, given = run.settings.as_dict(), dict(run.given)
    for change in run.changes:
        given |= change.settings
    given = {name: now[name] for name in given if name in now}
    if not run.world.portable and not run.changes:
        return given  # Its defaults may depend on code that is not here.
    return given if _give(given, run) else now


def _give(given: dict[str, Any], run: Run) -> bool:
    return settings_for(run.world, given).as_dict() == run.settings.as_dict()


def _python(run: Run, world: WorldRecipe, first: dict[str, Any], changes: list[Any]) -> str:
    lines = ["import numpy as np"] * ("np." in world.python)
    lines += ["import qlearnlab as ql", "", f"world = {world.python}"]
    stops = [None if change.finished else change.step for change in changes]
    stops.append(run.steps if run.finished and not run.just_finished else None)
    for index, (settings, stop) in enumerate(zip([first, *(c.settings for c in changes)], stops)):
        if index == 0 and not run.imported_from:
            lines.append(
                call(f"run = ql.{'train' if stop is None else 'Run'}", "world", **settings)
            )
        else:
            if index == 0:
                file, options = repr(run.imported_from), _import_options(run)
                lines.append(call("run = ql.load", file, "world=world", **options))
            lines.append(call(f"run.{'resume' if stop is None else 'change'}", **settings))
        if stop:
            lines.append(f"run.advance_to({stop})")
    return "\n".join([*lines, "print(run.evaluate())"])


def _shell(run: Run, world: WorldRecipe, stages: list[dict[str, Any]]) -> str:
    first, *later = stages
    start = [f"--resume={run.imported_from}"] if run.imported_from else []
    for name, value in _import_options(run).items():
        start.append("--masks" if name == "masks" else f"--columns={','.join(value)}")
    out = ["--out", "again.qrun"] if later else []
    own_code = ["--plugin", PLUGIN] if run.world.name in WORLDS else world.words[:1]
    own_world = [] if run.world.portable else own_code
    lines = [command("train", *world.words, *start, *flags(first), *out)]
    if not (algorithm := run.settings.algorithm).is_built_in:
        later = [{"algorithm": algorithm, **each} for each in later]
    lines += [command("train", *own_world, "--resume", out[1], *flags(each)) for each in later]
    return "\n".join(lines)


def _import_options(run: Run) -> dict[str, Any]:
    """What `ql.load` needs to read the run's table in the same way again."""
    masks = run.imported_from and run.world.has_masks and "masks" in run.world.options
    options = {"columns": run.imported_columns, "masks": bool(masks)}
    return {name: value for name, value in options.items() if value}


def _unusual_options(world: World) -> dict[str, Any]:
    """The options that differ from the world's defaults."""
    options = dict(world.options)
    if not world.portable and world.name not in WORLDS:
        return _unlike({"masks": True}, options)
    unusual = _unlike(sources.rebuild(world.name, {}).options, options)
    if not world.portable or not unusual:
        return unusual
    # One option may move another's default, as a larger map does the cost of a step.
    is_large = any(len(str(options.get(name))) > LONGEST_MAP for name in MAPS)
    is_enough = not is_large and _same(sources.rebuild(world.name, unusual).options, options)
    return unusual if is_enough else options


def _unlike(usual: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    unlike = {name: value for name, value in options.items() if not _same(usual.get(name), value)}
    if isinstance(unlike.get("rewards"), Mapping):
        unlike["rewards"] = _unlike(usual.get("rewards", {}), unlike["rewards"])
    return unlike


def _same(one: Any, other: Any) -> bool:
    return json.loads(_compact(one)) == json.loads(_compact(other))


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
