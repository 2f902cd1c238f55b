"""How each attribute of an environment is held in compiled code, judged by the values it took."""

import ast
import contextlib
from typing import Any

import numpy as np

from qlearnlab.worlds.compiled.encoding import NONE, Vocabulary, form_of
from qlearnlab.worlds.plain import atoms

LONGEST_TUPLE = 64  # A longer one compiles slowly, and becomes an array.


def member(name: str, context: ast.expr_context | None = None) -> ast.Attribute:
    """The tree for `self.name`."""
    return ast.Attribute(ast.Name("self", ast.Load()), name, context or ast.Load())


class Scalars:
    """A number or text, or tuples of them. Each number is an attribute of its own."""

    def __init__(self, name: str, seen: list[Any]) -> None:
        self.form = form_of(seen[0])
        columns = list(zip(*map(atoms, seen)))
        self.names = [f"{name}[{at}]" for at in range(len(columns))] if self.form else [name]
        self.types = [type(np.array(column).item(0)) for column in columns]  # The widest

    def values(self, encoded: Any) -> dict[str, Any]:
        """Zeros for a value of another form, as before the first reset."""
        fits = encoded is not None and form_of(encoded) == self.form
        numbers = atoms(encoded) if fits else [0] * len(self.names)
        return {
            name: np.array([number, kind()]).item(0)
            for name, kind, number in zip(self.names, self.types, numbers)
        }

    def tree(self, context: ast.expr_context) -> ast.expr:
        names = iter(self.names)

        def nested(form: Any) -> ast.expr:
            if form is None:
                return member(next(names), context)
            return ast.Tuple([nested(part) for part in form], context)

        return nested(self.form)


class Optional(Scalars):
    """A number or text that is None at times."""

    def __init__(self, name: str, seen: list[Any]) -> None:
        super().__init__(name, [NONE, *seen])

    def values(self, encoded: Any) -> dict[str, Any]:
        return super().values(NONE if encoded is None else encoded)

    def tree(self, context: ast.expr_context) -> ast.expr:
        held = super().tree(context)
        if not isinstance(context, ast.Load):
            return held
        return ast.IfExp(
            ast.Compare(held, [ast.Eq()], [ast.Constant(NONE)]), ast.Constant(None), held
        )


class Array:
    """An array, or lists, that keep one shape."""

    def __init__(self, name: str, arrays: list[np.ndarray], is_list: bool) -> None:
        self.name, self.shape, self.is_list = name, arrays[0].shape, is_list
        self.dtype = np.result_type(*{array.dtype for array in arrays})

    def values(self, encoded: Any) -> dict[str, Any]:
        with contextlib.suppress(ValueError):
            if np.shape(encoded) == self.shape:
                return {self.name: np.array(encoded, self.dtype)}
        return {self.name: np.zeros(self.shape, self.dtype)}

    def tree(self, context: ast.expr_context) -> ast.expr:
        return member(self.name, context)


def layout_of(name: str, seen: list[Any], words: Vocabulary) -> Scalars | Array | None:
    """None if compiled code cannot hold it."""
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if not seen or any(isinstance(value, dict) for value in seen):
            return None
        present = [value for value in seen if value is not None]
        if 0 < len(present) < len(seen):
            encoded = [words.encoded(value) for value in present]
            return None if tuple in map(type, encoded) else Optional(name, encoded)
        if all(map(_is_fixed, seen)):
            encoded = [words.encoded(value) for value in seen]
            is_short = len(list(atoms(encoded[0]))) <= LONGEST_TUPLE
            if is_short and len(set(map(form_of, encoded))) == 1 and encoded[0] != ():
                return Scalars(name, encoded)
        arrays = [as_array(value, words) for value in seen]
        if len({array.shape for array in arrays}) == 1 and arrays[0].ndim and arrays[0].size:
            return Array(name, arrays, not any(isinstance(value, np.ndarray) for value in seen))
    return None


def as_array(value: Any, words: Vocabulary) -> np.ndarray:
    is_numeric = isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    array = np.array(value if is_numeric else words.encoded(value), order="C")
    if array.dtype.kind not in "biuf":
        raise TypeError(value)
    return array


def _is_fixed(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_fixed, value))
    return not isinstance(value, list | np.ndarray)
