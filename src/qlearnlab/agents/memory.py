"""What an agent keeps besides its values: copied when the table grows, and saved with the run."""

import json
import random
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.base.arrays import Arrays, arrays_in, copy_overlap, require
from qlearnlab.base.literals import from_literal, literal
from qlearnlab.errors import InputError

_GIVEN = frozenset(Agent.__annotations__) - {"explored", "rng"}  # The run provides these again.
_CONTAINERS = (dict, list, set, deque)
_AS_TEXT, _LOST = ".text", ".lost"  # End the name of what is not an array or a number


def memory_of(agent: Agent, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Its attributes by name. A named tuple counts as the arrays in it."""
    memory: dict[str, Any] = {}
    for name, value in vars(agent).items():
        if name not in _GIVEN and name not in settings and name not in agent.scratch:
            parts = arrays_in(value, f"{name}.") if hasattr(value, "_fields") else {}
            memory |= parts or {name: value}
    return memory


def carry_over(memory: Mapping[str, Any], agent: Agent) -> None:
    """Give an agent what another kept. Its arrays may be larger or smaller."""
    fresh = memory_of(agent, {})
    for name, value in memory.items():
        if _are_alike(value, fresh.get(name)):
            copy_overlap(value, fresh[name])
        elif "." not in name:
            setattr(agent, name, value)


def as_arrays(memory: Mapping[str, Any]) -> Arrays:
    """For a file. No object is pickled, so some may be lost."""
    saved = {}
    for name, value in memory.items():
        if isinstance(value, np.ndarray) and value.ndim and not value.dtype.hasobject:
            saved[name] = _without_empty_end(value)
        elif np.isscalar(value) and np.asarray(value).dtype.kind in "biuf":
            saved[name] = np.array(value)
        else:
            try:
                saved[name + _AS_TEXT] = np.frombuffer(json.dumps(_as_text(value)).encode(), "u1")
            except (ValueError, RecursionError):
                saved[name + _LOST] = np.zeros(0)
    return saved


def restore(saved: Mapping[str, np.ndarray], agent: Agent, is_trusted: bool) -> None:
    """Undo `as_arrays`. A trusted agent's code checks no index, so all of it must fit exactly."""
    fresh = memory_of(agent, {})
    for name, value in saved.items():
        if name.endswith(_LOST):
            raise InputError(
                f"A run file cannot hold {type(agent).__name__}'s self.{name.removesuffix(_LOST)}, "
                "so this run cannot train on. Keep only numbers, text, arrays and containers."
            )
        if name.endswith(_AS_TEXT):
            name = name.removesuffix(_AS_TEXT)
            value = _from_text(json.loads(value.tobytes()), fresh.get(name))
        elif value.ndim == 0:
            value = value.item()
        require(name.partition(".")[0] not in (*_GIVEN, *dir(Agent)), name)
        require(not callable(getattr(agent, name, None)), name)
        target: Any = fresh.get(name)
        if _are_alike(value, target) and _fits(value, target):
            target[: len(value)], target[len(value) :] = value, np.zeros((), target.dtype)
        else:
            is_array = isinstance(target, np.ndarray)
            require(not is_trusted or (type(value) is type(target) and not is_array), name)
            setattr(agent, name, value)


def _are_alike(one: Any, other: Any) -> bool:
    if not (isinstance(one, np.ndarray) and isinstance(other, np.ndarray)):
        return False
    return one.ndim == other.ndim > 0 and one.dtype == other.dtype


def _fits(saved: np.ndarray, target: np.ndarray) -> bool:
    return len(saved) <= len(target) and saved.shape[1:] == target.shape[1:]


def _without_empty_end(array: np.ndarray) -> np.ndarray:
    """A replay memory may be mostly empty."""
    in_use = np.flatnonzero(
        np.ascontiguousarray(array).view(np.uint8).reshape(len(array), -1).any(1)
    )
    return array[: in_use[-1] + 1 if len(in_use) else 0]


def _as_text(value: Any) -> Any:
    """A container's items are spelled one by one, since it may be large."""
    if isinstance(value, np.random.Generator):
        return literal(value.bit_generator.state)
    if isinstance(value, random.Random):
        return literal(value.getstate())
    if isinstance(value, _CONTAINERS):
        kind = next(each for each in _CONTAINERS if isinstance(value, each))
        items = value.items() if isinstance(value, dict) else value
        return [kind.__name__, *(literal(_with_plain_containers(each)) for each in items)]
    return literal(value)


def _with_plain_containers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_plain_containers(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_with_plain_containers, value))
    return value


def _from_text(text: Any, fresh: Any) -> Any:
    """`fresh` is what `setup` made. It knows a defaultdict's default, and a deque's length."""
    if isinstance(text, str):
        value = from_literal(text)
        if isinstance(fresh, np.random.Generator):
            fresh.bit_generator.state = value
        elif isinstance(fresh, random.Random):
            fresh.setstate(value)
        return fresh if isinstance(fresh, np.random.Generator | random.Random) else value
    kind = next(each for each in _CONTAINERS if each.__name__ == text[0])
    items: Iterator[Any] = map(from_literal, text[1:])
    if isinstance(fresh, deque):
        return deque(items, fresh.maxlen)
    return _filled(fresh, dict(items)) if kind is dict and isinstance(fresh, dict) else kind(items)


def _filled(fresh: dict[Any, Any], items: dict[Any, Any]) -> dict[Any, Any]:
    fresh.clear()
    for key, value in items.items():
        inner = fresh[key] if isinstance(fresh, defaultdict) and isinstance(value, dict) else None
        fresh[key] = _filled(inner, value) if isinstance(inner, dict) else value
    return fresh
