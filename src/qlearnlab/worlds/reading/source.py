"""What a stand-in cannot notice for itself, and must look up in the user's code."""

import ast
import dis
import functools
import itertools
import linecache
from collections.abc import Iterator
from types import CodeType

from qlearnlab.worlds.reading.refusals import users_calls

SHOWS = {"print", "append", "appendleft", "write", "debug", "info", "warning", "warn", "error"}
MAKES_TEXT = {"str", "repr", "format", "join", "dict"}


def is_inside_try() -> bool:
    """Whether the user's code might catch an error that is raised now."""
    return any(_is_handled(each.f_code, each.f_lasti) for each in users_calls())


@functools.lru_cache(4096)
def _is_handled(code: CodeType, offset: int) -> bool:
    handlers = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    return any(each.start <= offset < each.end for each in handlers)


def asked_by_identity(code: CodeType) -> Iterator[str]:
    """The attributes on each line that uses `type`, or `is` with more than None, True or False."""
    steps = dis.get_instructions(code)
    for _, group in itertools.groupby(steps, lambda step: step.positions and step.positions.lineno):
        line = list(group)
        if any(
            (step.opname, step.argval) == ("LOAD_GLOBAL", "type")
            or (step.opname == "IS_OP" and before.argrepr not in ("None", "True", "False"))
            for before, step in zip([line[0], *line], line)
        ):
            yield from (step.argval for step in line if step.opname == "LOAD_ATTR")


def is_text_only_shown() -> bool:
    """Whether the text that is being made now is only printed, logged or returned."""
    frame = next(users_calls(), None)
    return frame is None or _is_only_shown(frame.f_code.co_filename, frame.f_code, frame.f_lasti)


@functools.lru_cache(4096)
def _is_only_shown(file: str, code: CodeType, offset: int) -> bool:
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return False
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    followed = set[str]()

    def is_shown(node: ast.AST) -> bool:
        if _called(node) in SHOWS:
            return True
        match parent := parents[node]:
            case ast.JoinedStr() | ast.FormattedValue() | ast.BinOp() | ast.Tuple() | ast.List():
                return is_shown(parent)
            case ast.Dict():
                return node in parent.values and is_shown(parent)
            case ast.Call() | ast.keyword():
                call = parents[parent] if isinstance(parent, ast.keyword) else parent
                return _called(call) in SHOWS | MAKES_TEXT and is_shown(call)
            case ast.Subscript(ctx=ast.Store()):  # info["note"] = ...
                return node is parent.value
            case ast.Assign(targets=[ast.Name(name) | ast.Subscript(ast.Name(name))]):
                is_new = name not in followed
                followed.add(name)
                return not is_new or all(map(is_shown, uses_of(name, parent)))
            case ast.Return():
                return code.co_name in ("reset", "step")
        return False

    def uses_of(name: str, node: ast.AST) -> Iterator[ast.AST]:
        while node in parents and not isinstance(node, ast.FunctionDef):
            node = parents[node]
        names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
        return (each for each in names if each.id == name and isinstance(each.ctx, ast.Load))

    place = list(code.co_positions())[offset // 2]
    for node in parents:
        if isinstance(node, ast.expr) and place == _place_of(node):
            return is_shown(node)
    return False


def _place_of(node: ast.expr) -> tuple[int | None, ...]:
    return node.lineno, node.end_lineno, node.col_offset, node.end_col_offset


def _called(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""
