"""Rewriting one function of an environment, line for line, as a method that Numba can compile.

What never changes is written in as a constant, and a branch that can never be taken is left out.
So is what training never reads: logs, and all of an `info` but its action mask.
"""

import ast
import inspect
import re
from collections.abc import Mapping
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from qlearnlab.base import sequences
from qlearnlab.worlds.compiled import helpers
from qlearnlab.worlds.compiled.attributes import Optional, Scalars, member
from qlearnlab.worlds.compiled.draws import (
    OTHER_NAMES,
    SEEDING,
    NumpyDraws,
    PythonDraws,
    kind_of_draws,
)
from qlearnlab.worlds.compiled.encoding import kind_of
from qlearnlab.worlds.compiled.known import UNKNOWN, Known
from qlearnlab.worlds.compiled.source import (
    Refusal,
    changed_by,
    definition_of,
    function_in,
    holds_rules,
    root_of,
)
from qlearnlab.worlds.compiled.translation import Translation

STAND_INS: dict[Any, Any] = {
    np.clip: sequences.clip,
    np.array: sequences.new_array,
    float: sequences.only_number,
    any: helpers.any_of,
    all: helpers.all_of,
    list: helpers.list_of,
    tuple: helpers.list_of,
}
REFUSED = {
    (ast.Import, ast.ImportFrom): "imports inside a function. Move that to the top of the file",
    (ast.Try,): "catches exceptions",
    (ast.With,): "uses `with`",
    (ast.Global, ast.Nonlocal): "changes a variable outside the object. Keep it in `self`",
    (ast.JoinedStr,): "builds text",
    (ast.Yield, ast.YieldFrom): "yields",
    (ast.Delete,): "deletes something",
    (ast.DictComp, ast.SetComp): "builds a dict or a set",
}
UNUSED_BY_RESET = ("seed", "options", "return_info")
_MAY_FAIL = (ast.Subscript, ast.Call, ast.Div, ast.FloorDiv, ast.Mod, ast.Raise, ast.Assert)


def rewrite(program: Translation, function: FunctionType, first: Any) -> None:
    """Add the function's translation to the program. `first` is what it is bound to, if any."""
    tree = definition_of(function)
    rewriter = Rewriter(program, function, tree, first)
    arguments = rewriter.arguments(tree, function)
    tree.body = rewriter.block(tree.body)
    tree.name, tree.args = program.names[function], arguments
    tree.decorator_list, tree.returns = [], None
    program.define(tree, function.__code__.co_filename)


class Rewriter(ast.NodeTransformer):
    def __init__(
        self, program: Translation, function: FunctionType, tree: ast.FunctionDef, first: Any
    ) -> None:
        self.program, self.file, self.line = program, function.__code__.co_filename, tree.lineno
        self.known = Known(program, function, tree, first)
        self.infos = set[str]()  # The locals that hold an info dict
        self.replaced = {  # The attributes that this function sets
            self.known.attribute(node) for node in ast.walk(tree) if changed_by(node) is node
        }

    def refuse(self, problem: str) -> NoReturn:
        raise Refusal(problem, (self.file, self.line))

    def arguments(self, tree: ast.FunctionDef, function: FunctionType) -> ast.arguments:
        """A reset is given no seed and no options, so those keep their defaults."""
        names, defaults, rest = ["self"], list[ast.expr](), None
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
        for each in parameters:
            default = None if each.name == "seed" and tree.name == "reset" else each.default
            if each.kind == each.VAR_POSITIONAL:
                rest = ast.arg(each.name)
            elif each.kind != each.VAR_KEYWORD and each.name != self.known.first:
                names.append(each.name)
                if default is not each.empty or defaults:
                    given = None if default is each.empty else default
                    defaults.append(self.constant(given, each.name))
            if tree.name == "reset" and each.name in UNUSED_BY_RESET and default is not each.empty:
                self.known.locals[each.name] = default
        return ast.arguments([], [ast.arg(name) for name in names], rest, [], [], None, defaults)

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """Each statement that may fail first notes its line, for the error's message."""
        block: list[ast.stmt] = []
        for statement in statements:
            self.line = line = statement.lineno
            head = getattr(statement, "test", None) or getattr(statement, "iter", statement)
            may_fail = isinstance(statement, ast.Assert) or any(
                isinstance(node, _MAY_FAIL) for node in ast.walk(head)
            )
            new = self.visit(statement) or []
            new = new if isinstance(new, list) else [new]
            if new and may_fail:
                self.program.places.append((self.file, line))
                place = ast.Constant(len(self.program.places))
                new.insert(0, ast.Assign([member("line_", ast.Store())], place))
            block += [n if hasattr(n, "lineno") else ast.copy_location(n, statement) for n in new]
            if block and isinstance(block[-1], ast.Return | ast.Raise):
                break
        return block or [ast.Pass()]

    def visit(self, node: Any) -> Any:
        for kinds, problem in REFUSED.items():
            if isinstance(node, kinds):
                self.refuse(problem)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if isinstance(node, ast.expr) and is_read and not isinstance(node, ast.List | ast.Dict):
            value = self.known.value(node)
            is_display = isinstance(node, ast.Tuple)  # Its items keep their own types.
            if value is not UNKNOWN and not is_display:
                return self.constant(value, ast.unparse(node))
        return super().visit(node)

    def constant(self, value: Any, name: str) -> ast.expr:
        if kind := kind_of_draws(value):
            return member(f"{kind}_")
        try:
            return self.program.constant(value)
        except (TypeError, ValueError, OverflowError):
            self.refuse(f"uses {name:.40}, {kind_of(value)}, in a way that cannot be compiled")

    def operand(self, node: ast.expr) -> ast.expr:
        """For a value that is only read: a tuple is far quicker to make than a list."""
        if isinstance(node, ast.List) and (value := self.known.value(node)) is not UNKNOWN:
            return self.constant(value, ast.unparse(node))
        return self.visit(node)

    def call(self, function: Any, *arguments: ast.expr) -> ast.Call:
        return ast.Call(self.program.outside(function), list(arguments), [])

    # Statements

    def visit_If(self, node: Any) -> Any:
        if (test := self.known.value(node.test)) is not UNKNOWN:
            return self.block(node.body if test else node.orelse)
        node.test = self.visit(node.test)
        node.body, node.orelse = self.block(node.body), self.block(node.orelse)
        return node

    def visit_While(self, node: Any) -> Any:
        node.test = self.visit(node.test)
        node.body, node.orelse = self.block(node.body), self.block(node.orelse)
        return node

    def visit_For(self, node: Any) -> Any:
        node.target, node.iter = self.visit(node.target), self.operand(node.iter)
        node.body, node.orelse = self.block(node.body), self.block(node.orelse)
        return node

    def visit_Match(self, node: Any) -> Any:
        node.subject = self.visit(node.subject)
        for case in node.cases:
            case.pattern, case.guard = (
                self.visit(case.pattern),
                case.guard and self.visit(case.guard),
            )
            case.body = self.block(case.body)
        return node

    def visit_Assert(self, node: ast.Assert) -> Any:
        if re.search("(action|observation)_space", ast.unparse(node.test)):  # The loop checks.
            return None
        return ast.Assert(self.visit(node.test), self._message(node.msg))

    def visit_Raise(self, node: ast.Raise) -> Any:
        error = node.exc if isinstance(node.exc, ast.Call) else ast.Call(node.exc, [], [])  # type: ignore[arg-type]
        kind = self.known.value(error.func)
        is_built_in = isinstance(kind, type) and kind.__module__ == "builtins"
        message = self._message(error.args[0] if error.args else None)
        return ast.Raise(self.call(kind if is_built_in else RuntimeError, message), None)

    def _message(self, node: ast.expr | None) -> ast.expr:
        text = node.value if isinstance(node, ast.Constant) else ast.unparse(node) if node else ""
        return ast.Constant(str(text))

    def visit_Expr(self, node: ast.Expr) -> Any:
        value = node.value
        if self.known.value(value) is not UNKNOWN:  # A docstring, or seeding without a seed
            return None
        if isinstance(value, ast.Call):
            if (target := changed_by(value)) and self._is_unread(target):
                return self._effects_of(*value.args)
            found = self.known.member(value.func)
            if getattr(found, "__name__", "") == "reset" and not holds_rules(found):
                seeds = [self.known.value(each.value) for each in value.keywords if each.arg]
                return None if all(seed is None for seed in seeds) else self._refuse_seed()
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return node.value and self.visit_Assign(ast.Assign([node.target], node.value))

    def visit_Assign(self, node: ast.Assign) -> Any:
        value = self.known.value(node.value)
        match node.targets:
            case [ast.Name(name)] if self.known.note(name, value):
                return None
            case [target] if kind_of_draws(value) and self.known.attribute(target):
                return None
            case [target] if self._is_unread(target):
                return self._effects_of(node.value)
            case [ast.Tuple(targets)] if len(getattr(node.value, "elts", ())) == len(targets):
                pairs = zip(targets, node.value.elts)  # type: ignore[attr-defined]
                kept = [
                    (target, item)
                    for target, item in pairs
                    if not self._is_unread(target) or self.known.has_effects(item)
                ]
                node.targets = [ast.Tuple([target for target, _ in kept], ast.Store())]
                node.value = ast.Tuple([item for _, item in kept], ast.Load())
            case [ast.Name(name)] if self._is_info(node.value):
                self.infos.add(name)
        after: list[ast.stmt] = []
        given = self._kept(node.value) if len(node.targets) == 1 else self.visit(node.value)
        if any(map(self._holds_whole_numbers, node.targets)):
            given = self.call(helpers.whole, given)
        return [ast.Assign([self._target(each, after) for each in node.targets], given), *after]

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        if self._is_unread(node.target):
            return self._effects_of(node.value)
        array = self.known.array(node.target)
        if array and array.is_list:
            self.refuse(f"changes the length of {ast.unparse(node.target)}")
        given = self.visit(node.value)
        if array:  # In place, as NumPy does it
            alias = ast.Assign([ast.Name("array_", ast.Store())], array.tree(ast.Load()))
            return [alias, ast.AugAssign(ast.Name("array_", ast.Store()), node.op, given)]
        if self._holds_whole_numbers(node.target):
            if isinstance(node.op, ast.Div):
                self.refuse("divides in a list of whole numbers. Start it as floats")
            given = self.call(helpers.whole, given)
        if isinstance(target := self._changeable(node.target), ast.Tuple):
            self.refuse(f"changes the length of {ast.unparse(node.target)}")
        return ast.AugAssign(target, node.op, given)

    def _kept(self, value: ast.expr) -> ast.expr:
        """`old = self.position` must keep its numbers when `self.position` is replaced."""
        if isinstance(value, ast.Tuple):
            return ast.Tuple([self._kept(item) for item in value.elts], ast.Load())
        if self.known.array(value) and self.known.attribute(value) in self.replaced:
            return self.call(np.copy, self.visit(value))
        return self.visit(value)

    def _target(self, node: Any, after: list[ast.stmt]) -> Any:
        """An array is given to a new local, and copied in by a statement that comes `after`."""
        if isinstance(node, ast.Tuple | ast.List):
            return ast.Tuple([self._target(item, after) for item in node.elts], ast.Store())
        if self.known.attribute(node) and self._is_unread(node):
            return ast.Name(f"unread_{node.attr}_", ast.Store())
        held = self.known.attribute(node)
        if held and isinstance(self.program.layout(held), Optional):
            given = self.call(
                helpers.or_none, ast.Name(name := f"new_{held}_{self.line}_", ast.Load())
            )
            after.append(ast.Assign([member(held, ast.Store())], given))
            return ast.Name(name, ast.Store())
        if array := self.known.array(node):
            name, is_whole = f"new_{array.name}_{self.line}_", array.dtype.kind != "f"
            arguments = array.tree(ast.Load()), ast.Name(name, ast.Load()), ast.Constant(is_whole)
            after.append(ast.Expr(self.call(helpers.assign, *arguments)))
            return ast.Name(name, ast.Store())
        return self._changeable(node)

    def _changeable(self, node: ast.expr) -> Any:
        root = root_of(node)
        outer = root.value if isinstance(root, ast.Attribute) else root
        if isinstance(outer, ast.Name) and outer.id not in self.known.locals:
            self.refuse("changes a variable outside the object. Keep it in `self`")
        return self.visit(node)

    def _holds_whole_numbers(self, target: ast.expr) -> bool:
        """Whether it is one item of a list that is held as an array of whole numbers."""
        array, depth = self.known.array(root_of(target)), 0
        while isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            target, depth = target.value, depth + 1
        return bool(
            array and array.is_list and array.dtype.kind != "f" and depth == len(array.shape)
        )

    def _is_unread(self, target: ast.expr) -> bool:
        """What cannot be held may still be written to, as a log is. To read it is refused."""
        root = root_of(target)
        if name := self.known.attribute(root):
            is_data = self.known.member(root) is UNKNOWN
            return is_data and self.program.layout(name) is None
        is_info = isinstance(root, ast.Name) and root.id in self.infos
        if is_info and "action_mask" in ast.unparse(target):
            self.refuse("adds the action mask to a dict. Write it between the dict's braces")
        return is_info and not isinstance(target, ast.Name)

    def _effects_of(self, *values: ast.expr) -> list[ast.stmt]:
        return [ast.Expr(self.visit(value)) for value in values if self.known.has_effects(value)]

    # Expressions

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id == self.known.this:
            self.refuse("hands `self` to other code")
        if node.id not in self.known.locals:
            self.refuse(f"uses {node.id}, which is not defined")
        self.known.locals[node.id] = UNKNOWN  # It may be a seed, which has just been replaced.
        return node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        found = self.known.member(node)
        if isinstance(found, property) and holds_rules(found.fget):
            if not isinstance(node.ctx, ast.Load):
                self.refuse("sets a property")
            return ast.Call(self.program.method(found), [], [])
        if (name := self.known.attribute(node)) is None:
            if node.attr in ("flat", "ctypes"):  # Numba would not check the index.
                self.refuse(f"uses `.{node.attr}`")
            return self.generic_visit(node)
        if not (layout := self.program.layout(name)):
            self.refuse(f"reads self.{name}, which {self.program.sample.trouble_with(name)}")
        tree, example = layout.tree(node.ctx), self.program.sample.values_of(name)[0]
        if hasattr(example, "_fields") and isinstance(node.ctx, ast.Load):
            return self.call(type(example), *getattr(tree, "elts", ()))
        return tree

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if isinstance(table := self.known.value(node.value), dict):
            return self.call(helpers.look_up, *self._columns(table), self.visit(node.slice))
        if isinstance(node.value, ast.Dict):
            parts: Any = node.value.keys, node.value.values
            columns = [self.visit(ast.Tuple(part, ast.Load())) for part in parts]
            return self.call(helpers.look_up, *columns, self.visit(node.slice))
        match node.slice:
            case ast.Call(ast.Name("tuple"), [ast.Name() as place]) if array := self.known.array(
                node.value
            ):
                node.slice = _items_of(place, len(array.shape))
        if isinstance(text := self.known.value(node.value), str):
            node.value = self.constant(list(text), "text")
        elif isinstance(node.value, ast.Subscript) and (rows := self._rows(node.value.value)):
            node.value = ast.Subscript(rows, self.visit(node.value.slice), ast.Load())
        else:
            node.value = self.operand(node.value)
        node.slice = self.visit(node.slice)
        return node

    def _rows(self, node: ast.expr) -> ast.expr | None:
        """A map that is written as lines of text, as a grid of its letters."""
        lines = self.known.value(node)
        if isinstance(lines, list | tuple) and all(isinstance(line, str) for line in lines):
            return self.constant(np.array([list(line) for line in lines], object), "a map")
        return None

    def _columns(self, table: Mapping[Any, Any]) -> list[ast.expr]:
        return [self.constant(list(part), "a dict") for part in (table, table.values())]

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        if (test := self.known.value(node.test)) is UNKNOWN:
            return self.generic_visit(node)
        return self.visit(node.body if test else node.orelse)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        return self.generic_visit(ast.ListComp(node.elt, node.generators))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        for side in (node.left, node.right):
            array, value = self.known.array(side), self.known.value(side)
            if isinstance(value, str) or (array and array.is_list):
                self.refuse("builds text" if isinstance(value, str) else "joins or repeats a list")
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        left, (comparison, *others), right = node.left, node.ops, node.comparators[0]
        sides = [self.known.value(each) for each in (left, right)]
        if isinstance(comparison, ast.Is | ast.IsNot) and not any(each is None for each in sides):
            node.ops[0] = ast.Eq() if isinstance(comparison, ast.Is) else ast.NotEq()  # An enum
        is_list = self.known.is_list(left) or self.known.is_list(right)
        if isinstance(comparison, ast.In | ast.NotIn) and not others:
            items = self.known.value(right)
            if isinstance(items, str | dict | set | list | tuple) and not items:
                return ast.Constant(isinstance(comparison, ast.NotIn))
            if items is not UNKNOWN or is_list or isinstance(right, ast.Set):
                place = self.call(helpers.find, self._items(right, items), self.operand(left))
                is_in = ast.GtE() if isinstance(comparison, ast.In) else ast.Lt()
                return ast.Compare(place, [is_in], [ast.Constant(0)])
        if isinstance(comparison, ast.Eq | ast.NotEq) and is_list and not others:
            equal = self.call(sequences.same, self.operand(left), self.operand(right))
            return equal if isinstance(comparison, ast.Eq) else ast.UnaryOp(ast.Not(), equal)
        return self.generic_visit(node)

    def _items(self, node: ast.expr, value: Any) -> ast.expr:
        if isinstance(value, str | dict):
            return self.constant(list(value), ast.unparse(node))
        is_built = isinstance(node, ast.Set) and value is UNKNOWN
        return self.operand(ast.List(node.elts, ast.Load()) if is_built else node)  # type: ignore[attr-defined]

    def visit_Dict(self, node: ast.Dict) -> Any:
        """A state becomes its pairs, and an info becomes its action mask or None."""
        entries = {self.known.value(key): value for key, value in zip(node.keys, node.values)}  # type: ignore[arg-type]
        if not self._is_info(node):
            pairs = [
                [self.constant(key, "a key"), self.visit(entries[key])]
                for key in sorted(entries, key=repr)
            ]
            return ast.Tuple([ast.Tuple(pair, ast.Load()) for pair in pairs], ast.Load())
        if "TimeLimit.truncated" in entries:
            self.refuse("tells of truncation in its info. Return Gymnasium's five values")
        mask = entries.get("action_mask") if self.program.sample.environment.reads_masks else None
        return self.visit(mask) if mask else ast.Constant(None)

    def _is_info(self, node: ast.expr) -> bool:
        state = self.program.sample.observations[0]
        if not isinstance(node, ast.Dict):
            return False
        return not isinstance(state, Mapping) or set(state) != set(map(self.known.value, node.keys))  # type: ignore[arg-type]

    def visit_Call(self, node: ast.Call) -> Any:
        found, function = self.known.member(node.func), self.known.value(node.func)
        holder = self.known.value(getattr(node.func, "value", node))
        if function is dict and not node.args:
            keys: Any = [ast.Constant(each.arg) for each in node.keywords]
            return self.visit_Dict(ast.Dict(keys, [each.value for each in node.keywords]))
        if function is tuple and len(node.args) == 1 and (items := self._unrolled(node.args[0])):
            return items
        if isinstance(holder, dict) and getattr(node.func, "attr", "") == "get":
            return self.call(helpers.get, *self._columns(holder), *map(self.visit, node.args))
        if function is np.array and node.args and isinstance(node.args[0], ast.List):
            node.args[0] = ast.Tuple(node.args[0].elts, ast.Load())
        for each in node.keywords:
            if each.arg is None or isinstance(function, np.ufunc):
                self.refuse(f"passes `{ast.unparse(each):.40}`, which compiled code cannot")

        argument = self.visit  # The environment's own code may change a list that it is given.
        if draw := self.known.draw(node.func):
            node.func, argument = self._draw(*draw), self.operand
        elif holds_rules(function_in(found)) and not isinstance(found, property):
            node.func = self.program.method(found)
        elif holds_rules(function_in(function)) and not inspect.ismethod(function):
            is_method = bool(node.args) and getattr(node.args[0], "id", 0) == self.known.this
            node.func = self.program.method(
                function if is_method else staticmethod(function_in(function))
            )
            node.args = node.args[is_method:]
        elif holds_rules(function_in(function)) and isinstance(function.__self__, type):
            node.func = self.program.method(classmethod(function.__func__), function.__self__)
        elif function is UNKNOWN and found is UNKNOWN:
            node.func = self.visit(node.func)
        else:
            node.func = self._library_function(function, ast.unparse(node.func))
            argument = self.operand
        node.args = [argument(each) for each in node.args]
        node.keywords = [ast.keyword(each.arg, argument(each.value)) for each in node.keywords]
        return node

    def _library_function(self, function: Any, name: str) -> ast.expr:
        module = str(getattr(function, "__module__", "numpy" * isinstance(function, np.ufunc)))
        owner = getattr(function, "__self__", None)
        if isinstance(function, type) and hasattr(function, "_fields"):  # A named tuple
            return self.program.outside(function)
        if isinstance(owner, np.ndarray):
            return ast.Attribute(self.constant(owner, name), function.__name__, ast.Load())
        if function in (print, input, open) or module.split(".")[0] not in (
            "numpy",
            "math",
            "builtins",
        ):
            self.refuse(f"calls {name:.40}, which compiled code cannot call")
        return self.program.outside(STAND_INS.get(function, function))

    def _draw(self, kind: str, name: str) -> ast.expr:
        if name in SEEDING:
            self._refuse_seed()
        name = OTHER_NAMES[kind].get(name, name)
        if not hasattr(PythonDraws if kind == "python" else NumpyDraws, name):
            self.refuse(f"draws with `{name}`, which compiled code lacks")
        return ast.Attribute(member(f"{kind}_"), name, ast.Load())

    def _refuse_seed(self) -> NoReturn:
        self.refuse("seeds a generator as it runs. Compiled, every draw follows the run's seed")

    def _unrolled(self, node: ast.expr) -> ast.expr | None:
        """`tuple(self.position)` as its items, where their number is known."""
        name = self.known.attribute(node)
        if name and isinstance(self.program.layout(name), Scalars):
            return self.visit(node)
        if (array := self.known.array(node)) and len(array.shape) == 1 and array.shape[0] <= 16:
            return _items_of(array.tree(ast.Load()), array.shape[0])
        return None


def _items_of(node: ast.expr, count: int) -> ast.Tuple:
    items: Any = [ast.Subscript(node, ast.Constant(at), ast.Load()) for at in range(count)]
    return ast.Tuple(items, ast.Load())
