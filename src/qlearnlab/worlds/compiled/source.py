"""Finding the source of a class's methods, and what they change."""

import ast
import copy
import dis
import functools
import inspect
import linecache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from qlearnlab.base.scripts import codes_in
from qlearnlab.worlds.reading.refusals import is_users, line_at

Place = tuple[str, int]  # A file, and a line in it

CHANGING_METHODS = {
    *("append", "appendleft", "extend", "insert", "pop", "popleft", "remove", "clear", "sort"),
    *("reverse", "add", "discard", "update", "setdefault", "fill"),
}


class Refusal(Exception):
    """The class cannot be compiled. `problem` is said of the line at `place`, if there is one."""

    def __init__(self, problem: str, place: Place | None = None) -> None:
        super().__init__(f"{line_at(*place)} {problem}" if place else problem)


def holds_rules(function: Any) -> bool:
    """Whether it is a Python function that may be part of an environment, and is no library's."""
    if not isinstance(function, FunctionType):
        return False
    module = function.__globals__.get("__name__")
    return is_users(module) and module not in ("gym.core", "gymnasium.core")


def function_in(member: Any) -> Any:
    """The function behind a property, a static method, or one that Numba or a cache wraps."""
    for name in ("fget", "__func__", "py_func"):
        if inspect.getattr_static(member, name, None) is not None:
            return getattr(member, name)
    return member.__wrapped__ if isinstance(member, functools._lru_cache_wrapper) else member


def definition_of(function: FunctionType) -> ast.FunctionDef:
    """Its syntax tree, with the file's line numbers."""
    code, file = function.__code__, function.__code__.co_filename
    linecache.checkcache(file)
    if not (text := "".join(linecache.getlines(file, function.__globals__))):
        raise Refusal(
            f"the source of {function.__name__} cannot be found. Put the class in a file or a "
            "notebook's cell"
        )
    if code.co_name == "<lambda>":
        raise Refusal("is a lambda. Write it with def", (file, code.co_firstlineno))
    for node, written in _definitions(text).get(code.co_qualname, ()):
        has_assert = any(isinstance(each, ast.Assert) for each in ast.walk(node))  # As pytest edits
        if written.co_firstlineno == code.co_firstlineno and (
            has_assert or _words(written) == _words(code)
        ):
            return copy.deepcopy(node)
    raise Refusal(f"{Path(file).name} has changed since it was imported. Import it again")


def changed_attributes(cls: type, entries: list[str]) -> set[str]:
    """Those that the entries, and the methods that they lead to, may set or change."""
    changed, names = set[str](), list(entries)
    for name in names:
        members = [function_in(vars(each).get(name)) for each in cls.__mro__]
        for definition in map(definition_of, filter(holds_rules, members)):
            for node in ast.walk(definition):
                if isinstance(node, ast.Attribute) and node.attr not in names:
                    names.append(node.attr)
                if (target := changed_by(node)) and isinstance(
                    root := root_of(target), ast.Attribute
                ):
                    changed.add(root.attr)
    return changed


def changed_by(node: ast.AST) -> ast.expr | None:
    """What this node stores to, or calls a method such as `append` on."""
    match node:
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            return node
        case ast.Call(ast.Attribute(holder, method)) if method in CHANGING_METHODS:
            return holder
    return None


def root_of(node: ast.expr) -> ast.expr:
    """`self.grid` for `self.grid[row][column]`, and `self.car` for `self.car.speed`."""
    while isinstance(node, ast.Subscript) or (
        isinstance(node, ast.Attribute) and not isinstance(node.value, ast.Name)
    ):
        node = node.value
    return node


@functools.lru_cache(16)
def _definitions(text: str) -> dict[str, list[tuple[ast.FunctionDef, CodeType]]]:
    """Each function in a file, by its qualified name."""
    try:
        tree = ast.parse(text)
        module = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError:
        return {}
    nodes = {
        (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])): node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    }
    found: dict[str, list[tuple[ast.FunctionDef, CodeType]]] = {}
    for code in codes_in(module):
        if node := nodes.get((code.co_name, code.co_firstlineno)):
            found.setdefault(code.co_qualname, []).append((node, code))
    return found


def _words(code: CodeType) -> list[Any]:
    """Its names, constants and operators, in order. The rest depends on how the file was run."""
    return [
        step.argval
        for each in codes_in(code)
        for step in dis.get_instructions(each)
        if step.opname.startswith(("LOAD", "STORE", "BINARY", "COMPARE"))
        and not isinstance(step.argval, CodeType)
    ]
