"""What can be known about an expression in a function before it runs."""

import ast
import builtins
import contextlib
import inspect
import operator
import random
from types import FunctionType
from typing import Any

import numpy as np

from qlearnlab.worlds.compiled.attributes import Array
from qlearnlab.worlds.compiled.draws import SEEDING, draw_in, kind_of_draws
from qlearnlab.worlds.compiled.encoding import NUMBERS
from qlearnlab.worlds.compiled.source import changed_by, function_in, holds_rules, root_of
from qlearnlab.worlds.compiled.translation import Translation

UNKNOWN: Any = object()
_COMPARISONS: dict[type, Any] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


class Known:
    def __init__(
        self, program: Translation, function: FunctionType, tree: ast.FunctionDef, first: Any
    ) -> None:
        """`first` is the environment for a method, a class for a class method, or else None."""
        self.program, self.env = program, program.sample.env
        self.first = None if first is None else function.__code__.co_varnames[0]
        self.this = self.first if first is self.env else None  # Its name for `self`
        cells = zip(function.__code__.co_freevars, function.__closure__ or ())
        self.outer = vars(builtins) | function.__globals__ | {n: c.cell_contents for n, c in cells}

        nodes = list(ast.walk(tree))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        self.stored = [node.id for node in names if not isinstance(node.ctx, ast.Load)]
        parameters = [node.arg for node in nodes if isinstance(node, ast.arg)]
        inner = [node.name for node in nodes[1:] if isinstance(node, ast.FunctionDef)]
        self.locals = dict.fromkeys([*self.stored, *parameters, *inner], UNKNOWN)
        if self.first and not self.this:
            self.locals[self.first] = first
        roots = [root_of(target) for node in nodes if (target := changed_by(node))]
        self._changed = {root.id for root in roots if isinstance(root, ast.Name)}
        self._indexed = {
            node.value.id
            for node in nodes
            if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.value, ast.Name)
        }

    def note(self, name: str, value: Any) -> bool:
        """A local that is set once to a table or a generator needs no variable. Says if this is."""
        is_table = isinstance(value, dict | set) and len(value) > 0
        is_table = is_table and (name in self._indexed or isinstance(value, set))
        is_fixed = self.stored.count(name) == 1 and name not in self._changed
        if is_noted := bool(is_fixed and (is_table or kind_of_draws(value))):
            self.locals[name] = value
        return is_noted

    def attribute(self, node: ast.AST) -> str | None:
        """The name in `self.name`."""
        match node:
            case ast.Attribute(ast.Name(this), name) if this == self.this:
                return name
        return None

    def member(self, node: ast.AST) -> Any:
        """The method or property that `self.name` or `super().name` finds, or UNKNOWN."""
        classes = list(self.program.cls.__mro__)
        match node:
            case ast.Attribute(ast.Call(ast.Name("super"), args), name):
                after = self.value(args[0]) if args else self.outer.get("__class__")
                classes = classes[classes.index(after) + 1 :] if after in classes else []
            case ast.Attribute(_, name) if self.attribute(node):
                classes = [] if name in getattr(self.env, "__dict__", {}) else classes
            case _:
                return UNKNOWN
        found = next((vars(cls)[name] for cls in classes if name in vars(cls)), UNKNOWN)
        return found if isinstance(function_in(found), FunctionType) else UNKNOWN

    def draw(self, function: ast.expr) -> tuple[str, str] | None:
        """If this is one of the functions that draw: its kind and its name."""
        match function:
            case ast.Attribute(holder, name) if kind := kind_of_draws(self.value(holder)):
                return kind, name
        return draw_in(self.value(function))

    def array(self, node: ast.expr) -> Array | None:
        """The layout of `self.name`, if it is an array or a list that changes."""
        name = self.attribute(node)
        layout = self.program.layout(name) if name and name in self.program.changed else None
        return layout if isinstance(layout, Array) else None

    def is_list(self, node: ast.expr) -> bool:
        """Whether it is a list or a tuple in Python, but may be something else once compiled."""
        if isinstance(node, ast.Call):
            return self.value(node.func) in (tuple, list)
        array = self.array(root_of(node))
        is_held = bool(array and array.is_list)
        return is_held or isinstance(node, ast.List) or isinstance(self.value(node), list)

    def has_effects(self, node: ast.AST) -> bool:
        """Whether it may draw a number, or call the environment's own code."""
        called = [each.func for each in ast.walk(node) if isinstance(each, ast.Call)]
        return any(
            self.draw(each) or self.member(each) is not UNKNOWN or holds_rules(self.value(each))
            for each in called
        )

    def value(self, node: ast.AST) -> Any:
        """Its value if that is always the same, and otherwise UNKNOWN."""
        with contextlib.suppress(AttributeError, TypeError, ValueError, LookupError):
            return self._value(node)
        return UNKNOWN

    def _sure(self, node: Any) -> Any:
        if (value := self._value(node)) is UNKNOWN:
            raise LookupError
        return value

    def _value(self, node: ast.AST) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self.locals[name] if name in self.locals else self.outer[name]
            case ast.Attribute(_, name) if self.attribute(node):
                return self._of_attribute(name)
            case ast.Attribute(holder, name):
                return getattr(self._sure(holder), name)
            case ast.Tuple(items) | ast.List(items):
                values = [self._sure(item) for item in items]
                return values if isinstance(node, ast.List) else tuple(values)
            case ast.Set(items):
                return set(map(self._sure, items))
            case ast.Dict(keys, values):
                return dict(zip(map(self._sure, keys), map(self._sure, values)))
            case ast.Subscript(holder, index) if isinstance(self._sure(holder), dict):
                return self._sure(holder)[self._sure(index)]
            case ast.UnaryOp(ast.USub(), operand):
                return -self._sure(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return not self._sure(operand)
            case ast.Compare(left, [comparison], [right]):
                return _COMPARISONS[type(comparison)](self._sure(left), self._sure(right))
            case ast.BoolOp(both, operands):
                for value in map(self._sure, operands):
                    if bool(value) == isinstance(both, ast.Or):
                        break
                return value
            case ast.Call(function, [item]) if self._sure(function) in (len, float, int):
                return self._sure(function)(self._sure(item))
            case ast.Call(function, args, keywords) if draw := self.draw(function):
                seeds = [self._sure(each) for each in (*args, *(k.value for k in keywords))]
                if draw[1] in SEEDING and all(seed is None for seed in seeds):
                    return random if draw[0] == "python" else np.random
        return UNKNOWN

    def _of_attribute(self, name: str) -> Any:
        """A number stays an attribute, so that another value of it needs no new compiling."""
        found = inspect.getattr_static(self.env, name)
        if isinstance(found, property):
            return self.env.np_random if name == "np_random" else UNKNOWN
        if kind_of_draws(found):
            return found
        is_number = isinstance(found, NUMBERS) and not isinstance(found, bool)
        is_method = name not in vars(self.env) and isinstance(function_in(found), FunctionType)
        return UNKNOWN if name in self.program.changed or is_number or is_method else found
