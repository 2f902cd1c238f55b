"""From an environment's class to one that does the same, in the part of Python that Numba knows.

`Translation` collects the new class's methods and attributes. `rewriting.py` writes each method.
"""

import ast
import inspect
from types import FunctionType
from typing import Any

import numpy as np

from qlearnlab.worlds.compiled.attributes import (
    LONGEST_TUPLE,
    Array,
    Scalars,
    as_array,
    layout_of,
    member,
)
from qlearnlab.worlds.compiled.encoding import SEQUENCES, Vocabulary, form_of
from qlearnlab.worlds.compiled.sample import Sample
from qlearnlab.worlds.compiled.source import Place, changed_attributes, function_in
from qlearnlab.worlds.plain import atoms


class Translation:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.cls, self.words = sample, type(sample.env), Vocabulary()
        self.changed = changed_attributes(self.cls, sample.entries) | sample.changed
        self.layouts: dict[str, Scalars | Array | None] = {}  # Of the attributes that are used
        self.constants: dict[str, np.ndarray] = {}
        self._constant_names: dict[int, tuple[str, Any]] = {}  # Holds each, so that its id lasts
        # Numba imports a function's module when it reads its cache, and this one always exists.
        self.globals: dict[str, Any] = {"__name__": "__main__"}
        self.names: dict[FunctionType, str] = {}  # Of the methods that they become
        self.waiting: list[tuple[FunctionType, Any]] = []  # Each with its `self` or its `cls`
        self.methods: dict[str, FunctionType] = {}
        self.places: list[Place] = []  # Of the statements that may raise an error

    def layout(self, name: str) -> Scalars | Array | None:
        if name not in self.layouts:
            self.layouts[name] = layout_of(name, self.sample.values_of(name), self.words)
        return self.layouts[name]

    def attributes_of(self, env: Any) -> dict[str, Any]:
        """What the translated object holds when it stands as this environment does."""
        held: dict[str, Any] = {}
        for name, layout in self.layouts.items():
            try:
                value = getattr(env, name)
                encoded = value if isinstance(layout, Array) and _is_numeric(value) else None
                encoded = self.words.encoded(value) if encoded is None else encoded
            except (AttributeError, TypeError):
                encoded = None
            held |= layout.values(encoded) if layout else {}
        return held

    def method(self, found: Any, cls: type | None = None) -> ast.expr:
        """Every function becomes a plain method, since any may draw a random number."""
        function = function_in(found)
        if function not in self.names:
            self.names[function] = f"{function.__name__}_{len(self.names)}_"
            first = (cls or self.cls) if isinstance(found, classmethod) else self.sample.env
            self.waiting.append((function, None if isinstance(found, staticmethod) else first))
        return member(self.names[function])

    def define(self, definition: ast.FunctionDef, file: str) -> None:
        module = ast.fix_missing_locations(ast.Module([definition], []))
        exec(compile(module, file, "exec", dont_inherit=True), self.globals, self.methods)

    def outside(self, thing: Any) -> ast.expr:
        """A function or a class that stays as it is."""
        name = f"{getattr(thing, '__name__', '')}_"
        while self.globals.setdefault(name, thing) is not thing:
            name += "_"
        return ast.Name(name, ast.Load())

    def constant(self, value: Any) -> ast.expr:
        """A value that never changes. `TypeError` or `ValueError` if there can be no such thing."""
        if value is None:
            return ast.Constant(None)
        if inspect.isroutine(value) or isinstance(value, type | np.ufunc | np.dtype):
            return self.outside(value)
        if isinstance(value, set | frozenset):
            value = sorted(value, key=repr)
        if isinstance(value, dict):
            raise TypeError(value)
        is_long = isinstance(value, SEQUENCES) and len(value) > LONGEST_TUPLE
        has_arrays = isinstance(value, SEQUENCES) and all(map(_is_numeric, value)) and value
        if is_long or has_arrays or isinstance(value, np.ndarray):
            name = f"constant_{len(self.constants)}_"  # One for each object, however often used
            name = self._constant_names.setdefault(id(value), (name, value))[0]
            self.constants[name] = as_array(value, self.words)
            return member(name)
        encoded = self.words.encoded(value)
        return ast.Constant(_alike(encoded))


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _alike(encoded: Any) -> Any:
    """Numba can index a tuple only if its items have one type, so (1, 2.5) becomes (1.0, 2.5)."""
    if not isinstance(encoded, tuple) or len(set(map(form_of, encoded))) != 1:
        return encoded
    columns = [np.array(column).tolist() for column in zip(*map(atoms, encoded))]
    return tuple(_nested(iter(row), encoded[0]) for row in zip(*columns)) or encoded


def _nested(numbers: Any, like: Any) -> Any:
    return tuple(_nested(numbers, part) for part in like) if type(like) is tuple else next(numbers)
