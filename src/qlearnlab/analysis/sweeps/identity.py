"""Whether two sweeps are the same one, so that their runs may be mixed."""

import contextlib
import dataclasses
import dis
import functools
import hashlib
import inspect
import json
import re
import sys
from collections.abc import Collection, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from qlearnlab.analysis.sweeps.design import Design, label
from qlearnlab.analysis.sweeps.parcel import own_modules, pack
from qlearnlab.analysis.sweeps.plan import Setup, as_data
from qlearnlab.errors import InputError
from qlearnlab.worlds.absent import outline
from qlearnlab.worlds.transitions import Transitions

_DATA = (int, float, str, tuple, list, dict, set, frozenset, np.ndarray, np.generic)


def identities(setups: list[Setup]) -> list[dict[str, Any]]:
    """All that decides each configuration's results: its settings, defaults too, and its world."""
    digests = {world: _digest(each) for world, each in {s.world: s for s in setups}.items()}
    return [each.settings.as_dict() | {"world": digests[each.world]} for each in setups]


def first_difference(
    then: Design, now: Design, old: list[dict[str, Any]], new: list[dict[str, Any]]
) -> str | None:
    """In words. What was fixed counts by its effect, so a map may move but not change."""
    labels = [[label(each) for each in design.configurations] for design in (then, now)]
    if labels[0] != labels[1] or len(old) != len(new):
        return f"its configurations are {'; '.join(labels[0]):.200}"
    if then.seeds != now.seeds:
        return f"it has {len(then.seeds):,} seeds, from {then.seeds[0]} to {then.seeds[-1]}"
    for before, after in zip([_rules(then), *old], [_rules(now), *new]):
        if before.get("world") != after.get("world"):
            return f"its world ({then.world}) had other options, another map or other code"
        for name in before | after:
            if before.get(name) != after.get(name):
                return f"its {name} is {before.get(name, 'unset')}, not {after.get(name, 'unset')}"
    return None


def _rules(design: Design) -> dict[str, Any]:
    return {"measure": design.measure, "evaluation_episodes": design.evaluation_episodes}


def _digest(setup: Setup) -> str:
    facts = [outline(setup.world)]
    if not setup.world.portable:
        own, contents = {"__main__", *own_modules()}, list[Any]()
        with contextlib.suppress(InputError):  # What was reached before that must do.
            pack(setup.make_world, contents)
        facts += [_facts(each, own) for each in contents]
    texts = {re.sub(r" at 0x\w+", "", json.dumps(as_data(fact))) for fact in facts}
    return hashlib.blake2b("".join(sorted(texts)).encode(), digest_size=8).hexdigest()


def _facts(thing: Any, own: Collection[str]) -> Any:
    """What the user's world is made of: its code, constants and arguments, but not its state."""
    match thing:
        case FunctionType() if thing.__module__ in own or thing.__module__ not in sys.modules:
            used = {name: thing.__globals__.get(name) for name in _globals_in(thing.__code__)}
            used |= inspect.getclosurevars(thing).nonlocals
            return [_code(thing.__code__), thing.__defaults__, _data_in(used)]
        case functools.partial():
            return _data_in(thing.keywords)
        case type() | ModuleType() if getattr(thing, "__module__", thing.__name__) in own:
            return _data_in(vars(thing))
        case EnvSpec():
            return thing.kwargs
        case Transitions():
            arrays = (getattr(thing, field.name) for field in dataclasses.fields(thing))
            return hashlib.blake2b(b"".join(map(_bytes, arrays))).hexdigest()
        case _ if isinstance(thing, gymnasium.Env) or type(thing).__module__ in own:
            arguments = inspect.signature(type(thing).__init__).parameters
            given = _data_in({name: getattr(thing, name, None) for name in arguments})
            return [type(thing).__name__, given]
    return None


def _code(code: Any) -> Any:
    """Comments and line numbers do not count."""
    if not isinstance(code, CodeType):
        return code
    return [code.co_code.hex(), code.co_names, [_code(each) for each in code.co_consts]]


def _globals_in(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    loaded = (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    return [*loaded, *(name for each in inner for name in _globals_in(each))]


def _data_in(values: Mapping[str, Any]) -> dict[str, Any]:
    return {n: v for n, v in values.items() if isinstance(v, _DATA) and not n.startswith("__")}


def _bytes(array: np.ndarray | None) -> bytes:
    return b"" if array is None else array.tobytes()
