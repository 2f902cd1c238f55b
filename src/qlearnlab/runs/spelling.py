"""States and actions as the text of one cell or key, and back. Reading never runs the text."""

import ast
import functools
import json
import re
import warnings
from typing import Any

LONGEST = 100_000  # Characters in one state
HEADINGS = ("state", "description", "best_action", "visits", "untried")  # The other columns
FORBIDDEN = -1e9  # A forbidden action's value in a file. JSON and spreadsheets have no -inf.

_WORDS = {"true": True, "false": False, "none": None, "null": None, "inf": float("inf")}
_BARE = re.compile(r"[^\W\d]+( [^\W\d]+)*")  # No spreadsheet takes this for a date or a formula.
_ATOM = r"""\s*(?:-?\d{1,18}|True|False|'[\w -]*')\s*"""
_FLAT_TUPLE = re.compile(rf"\({_ATOM}(?:,{_ATOM})+\)")
_NUMPY_SCALAR = re.compile(r"(u?int|float)\d*|bool_?|str_|array")


def spell(value: Any) -> str:
    """A plain state or action as Python writes it, but with no quotes round simple words."""
    if not isinstance(value, str):
        return repr(value)
    if _BARE.fullmatch(value) and value.lower().replace(" ", "_") not in (*_WORDS, *HEADINGS):
        return value
    return json.dumps(value, ensure_ascii=not value.isprintable())


def parse(text: str) -> Any:
    """What `spell` or `str` wrote. Text that is no literal stands for itself."""
    if _FLAT_TUPLE.fullmatch(text):  # Most states are, and their parts repeat.
        return tuple(map(_parse_part, text[1:-1].split(",")))
    if text.isascii() and text.isdecimal() and len(text) < 19:
        return int(text)
    try:
        if text.startswith('"') and text.endswith('"'):
            return json.loads(text)
        if len(text) > LONGEST or (_BARE.fullmatch(text) and text.lower() not in _WORDS):
            return text
        with warnings.catch_warnings(action="ignore"):
            return _value_of(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return text


_parse_part = functools.lru_cache(2**14)(lambda text: parse(text.strip()))


def _value_of(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int() | float() | str() | None):
            return node.value
        case ast.UnaryOp(ast.USub(), operand) if type(size := _value_of(operand)) in (int, float):
            return -size
        case ast.Tuple(items) | ast.List(items):
            return tuple(map(_value_of, items))
        case ast.Name(word):  # Spreadsheets write TRUE.
            return _WORDS.get(word.lower(), word)
        case ast.Attribute(ast.Name("np"), "True_" | "False_" as word):
            return word == "True_"
        case ast.Call(ast.Name(kind) | ast.Attribute(ast.Name("np"), kind), [inner]) if (
            _NUMPY_SCALAR.fullmatch(kind)
        ):
            return _value_of(inner)  # NumPy 2 writes np.int64(3) inside a tuple.
        case ast.Call(ast.Name(), [], [_, *_] as fields):  # A named tuple or a dataclass
            return tuple(_value_of(field.value) for field in fields)
    raise ValueError("not a literal")
