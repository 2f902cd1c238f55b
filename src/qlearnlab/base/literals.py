"""Python values as text, and back again with the same types. Reading never runs the text."""

import ast
import json
import math
import warnings
from typing import Any

import numpy as np

LONGEST = 2_000_000  # Characters. Parsing takes about 300 bytes for each.

# In JSON, a value that JSON would change is {PYTHON: its literal}, and one that has no literal is
# {LOST: its class's name}.
PYTHON, LOST = "$python", "$lost"

_CALLS = {"set": set, "frozenset": frozenset, "float": float}
_NUMBER_TYPES = {np.dtype(code).name for code in "?bhiqBHIQefd"}


def literal(value: Any) -> str:
    """Text for which `from_literal` gives this value. `ValueError` if there is none."""
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if kind in (type(None), bool, int, float, str, bytes, range):
        return repr(value)
    if kind is list:
        return f"[{', '.join(map(literal, value))}]"
    if kind is tuple:
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if kind is dict:
        return "{" + ", ".join(f"{literal(key)}: {literal(value[key])}" for key in value) + "}"
    if kind in (set, frozenset):
        items = "{" + ", ".join(sorted(map(literal, value))) + "}" if value else ""
        return items if kind is set and items else f"{kind.__name__}({items})"
    if kind is np.ndarray and value.size <= LONGEST and value.shape == np.shape(value.tolist()):
        if value.dtype.kind in "US":
            return f"np.array({literal(value.tolist())})"
        if value.dtype.name in _NUMBER_TYPES:
            return f"np.array({literal(value.tolist())}, '{value.dtype.name}')"
    if isinstance(value, np.generic) and value.dtype.name in _NUMBER_TYPES:
        return f"np.{value.dtype.name}({literal(value.item())})"
    raise ValueError(f"a {kind.__name__} has no literal")


def from_literal(text: str) -> Any:
    """The value that a literal stands for. `ValueError` for any other text."""
    try:
        if len(text) <= LONGEST:
            with warnings.catch_warnings(action="ignore"):
                return _value_of(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
        pass
    raise ValueError(f"{text!r:.60} is not a Python value")


def to_json(value: Any) -> Any:
    """A JSON value from which `from_json` gives this one again, unless it `is_lost`."""
    try:
        if len(text := literal(value)) <= LONGEST:
            return json.loads(json.dumps(value)) if _is_json(value) else {PYTHON: text}
    except (ValueError, RecursionError):
        pass
    return {LOST: type(value).__name__}


def from_json(stored: Any) -> Any:
    return from_literal(str(stored[PYTHON])) if _has_mark(stored, PYTHON) else stored


def is_lost(stored: Any) -> bool:
    return _has_mark(stored, LOST)


def is_marked(stored: Any) -> bool:
    """Whether it stands for a value that JSON cannot hold."""
    return _has_mark(stored, PYTHON) or is_lost(stored)


def source_of(stored: Any) -> str:
    """A stored value as Python code, which imports at most NumPy, as `np`."""
    if is_lost(stored):
        return "..."
    value = from_json(stored)
    return literal(value) if is_marked(stored) else repr(value)


def _has_mark(stored: Any, mark: str) -> bool:
    return isinstance(stored, dict) and stored.keys() == {mark}


def _is_json(value: Any) -> bool:
    if type(value) is dict:
        has_text_keys = all(type(key) is str and key not in (PYTHON, LOST) for key in value)
        return has_text_keys and all(map(_is_json, value.values()))
    if type(value) is list:
        return all(map(_is_json, value))
    return type(value) in (type(None), bool, int, str) or (
        type(value) is float and math.isfinite(value)
    )


def _value_of(node: Any) -> Any:
    match node:
        case ast.List(items):
            return list(map(_value_of, items))
        case ast.Tuple(items):
            return tuple(map(_value_of, items))
        case ast.Set(items):
            return set(map(_value_of, items))
        case ast.Dict(keys, values):
            return dict(zip(map(_value_of, keys), map(_value_of, values)))
        case ast.Call(ast.Name("range"), arguments, []):
            return range(*map(_value_of, arguments))
        case ast.Call(ast.Name(name), [] | [ast.Set() | ast.Constant()] as given, []) if (
            name in _CALLS
        ):
            return _CALLS[name](*map(_value_of, given))
        case ast.Call(ast.Attribute(ast.Name("np"), "array"), [items], []):
            return np.array(_listed(items))
        case ast.Call(ast.Attribute(ast.Name("np"), "array"), [items, ast.Constant(kind)], []) if (
            kind in _NUMBER_TYPES
        ):
            return np.array(_listed(items), str(kind))
        case ast.Call(ast.Attribute(ast.Name("np"), kind), [number], []) if kind in _NUMBER_TYPES:
            return np.dtype(kind).type(_listed(number))
    return ast.literal_eval(node)


def _listed(node: ast.expr) -> Any:
    """A value that is written out in full. A few letters of `range` could fill the memory."""
    if any(isinstance(each, ast.Name) and each.id == "range" for each in ast.walk(node)):
        raise ValueError("a range cannot be unpacked here")
    return _value_of(node)
