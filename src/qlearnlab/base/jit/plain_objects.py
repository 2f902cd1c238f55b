"""Compiling an ordinary Python object: its methods as they are, on its own arrays.

`self` becomes an `ObjectType`. Its arrays are shared with Python, its numbers are copied into a
record, and its text and tuples become constants.
"""

import inspect
import re
import sys
import warnings
from collections.abc import Callable, Collection, Mapping
from types import CellType, FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core import ir, ir_utils
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.typed_passes import NopythonTypeInference
from numba.extending import register_jitable, typeof_impl

from qlearnlab.base import compiler
from qlearnlab.base.fingerprint import fingerprint
from qlearnlab.base.jit import kernels
from qlearnlab.base.jit.objects import INLINED, NUMBERS, ObjectType, new_type_class
from qlearnlab.base.scripts import codes_in

_NUMBER_TYPES = (bool, int, float)  # Each can hold the ones before it.
_NUMBER_CODES = {"b": bool, "i": int, "u": int, "f": float}
_TALKS_TO_PEOPLE = ("print", "input", "breakpoint", "open")
_MAKES_AN_ARRAY = re.compile("copy|(zeros|ones|full|empty)(_like)?")
_LIBRARIES = {"qlearnlab", "numpy", "numba", *sys.stdlib_module_names}
_tuple_classes: dict[str, Any] = {}


class NotCompilableError(Exception):
    """`place` is a file's name and a line's number, if one is to blame."""

    def __init__(self, reason: str, place: tuple[str, int] | None) -> None:
        super().__init__(reason)
        self.place = place


class _NeedsWider(Exception):
    """A method stores a float in an attribute that started as a whole number, or the like."""

    def __init__(self, name: str, wider: type) -> None:
        self.name, self.wider = name, wider


class Packed(NamedTuple):
    value: tuple[Any, ...]  # What to give to a kernel
    numbers: np.ndarray  # One record. Compiled code changes this, and not the object.

    def copy_numbers_to(self, thing: Any) -> None:
        for name, value in zip(self.numbers.dtype.names or (), self.numbers.item()):
            if name in vars(thing) or value != getattr(thing, name):  # A class's constant stays so.
                setattr(thing, name, value)


class Program:
    """The methods of a class that some names lead to, and the user's functions that they call."""

    def __init__(self, cls: type, entries: Collection[str]) -> None:
        self.cls, self.names = cls, set[str]()
        self.methods: dict[str, Any] = {}
        self.users_functions: list[FunctionType] = []
        self._reach(entries)

    @property
    def uses_global_random(self) -> bool:
        """Whether the user's code may draw from `random` or `np.random`."""
        values = [each for f in self.users_functions for each in _outer_values(f).values()]
        owners = [getattr(each, "__self__", each) for each in values]
        names = {getattr(each, "__name__", type(each).__name__) for each in owners}
        is_direct = not names.isdisjoint(("random", "numpy.random", "Random", "RandomState"))
        return is_direct or ("numpy" in names and self.place_of("random") is not None)

    def place_of(self, name: str) -> tuple[str, int] | None:
        """Where the user's code first uses a name."""
        import dis

        for function in self.users_functions:
            for code in codes_in(function.__code__):
                for step in dis.get_instructions(code):
                    if step.argval == name and step.positions and step.positions.lineno:
                        return code.co_filename, step.positions.lineno
        return None

    def _reach(self, names: Collection[str]) -> None:
        for name in sorted(set(names) - self.names):
            self.names.add(name)
            found = inspect.getattr_static(self.cls, name, None)
            if isinstance(function := getattr(found, "fget", found), FunctionType):
                self.methods[name] = found
                self._read(function)

    def _read(self, function: FunctionType) -> None:
        if _is_users(function):
            if function in self.users_functions:
                return
            self.users_functions.append(function)
            for value in _outer_values(function).values():
                if _is_users(helper := getattr(value, "py_func", value)):
                    self._read(helper)
        self._reach(_names_in(function))


def pack(
    thing: Any, program: Program, attempt: Callable[[Any], Any], stand_ins: Mapping[str, Any]
) -> Packed:
    """The object for compiled code, which sees `stand_ins` in place of those attributes.

    If it has code of the user's, `attempt` is called with it, and should compile a kernel.
    """
    if not program.users_functions:
        return _pack(thing, program, stand_ins, "", {})
    _check_outer_values(program)
    code, widened = fingerprint([program.cls, program.users_functions]), dict[str, type]()
    if code is None:
        raise NotCompilableError("it uses something that cannot be looked into", None)
    while True:
        packed = _pack(thing, program, stand_ins, code, widened)
        outcome: Any = type(packed.value)
        with compiler.one_at_a_time:
            if not hasattr(outcome, "trouble"):
                outcome.trouble = _trouble_in(lambda: attempt(packed.value), program)  # noqa: B023
        if outcome.trouble is None:
            return packed
        if not isinstance(outcome.trouble, _NeedsWider):
            raise NotCompilableError(str(outcome.trouble), outcome.trouble.place)
        widened[outcome.trouble.name] = outcome.trouble.wider


def _pack(
    thing: Any,
    program: Program,
    stand_ins: Mapping[str, Any],
    code: str,
    widened: Mapping[str, type],
) -> Packed:
    numbers, members, constants, aliases = {}, dict[str, Any](), {}, {}
    for name in sorted(program.names - program.methods.keys()):
        value = stand_ins.get(name, getattr(thing, name, NotImplemented))
        if isinstance(value, int | float | np.bool_ | np.integer | np.floating):
            numbers[name] = widened.get(name, _NUMBER_CODES[np.asarray(value).dtype.kind])(value)
        elif same := [other for other, each in members.items() if each is value]:
            aliases[name] = same[0]  # The compiler then knows that they are one.
        elif _holds_arrays(value):
            members[name] = value
        elif _is_constant(value):
            constants[name] = value
        elif name in vars(thing) and (place := program.place_of(name)):
            what = "None" if value is None else f"a {type(value).__name__}"
            raise NotCompilableError(f"self.{name} is {what}", place)

    fields = np.dtype([(name, type(value)) for name, value in numbers.items()], align=True)
    members[NUMBERS] = record = np.array([tuple(numbers.values())], fields)
    types = dict(zip(members, kernels.signature_of(tuple(members.values()))))
    key = (
        f"{program.cls.__module__}.{program.cls.__qualname__} {code} {constants} {aliases} {types}"
    )
    with compiler.one_at_a_time:
        if key not in _tuple_classes:
            name = f"Object_{fingerprint(key)}"
            kind = new_type_class(
                name, *_methods_of(program), constants=constants, aliases=aliases
            )(types)
            holds_gil = getattr(program.cls, "holds_gil", False)
            _tuple_classes[key] = type(name, (tuple,), {"holds_gil": holds_gil})
            typeof_impl.register(_tuple_classes[key], lambda *_: kind)
    return Packed(_tuple_classes[key](members.values()), record)


def _holds_arrays(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_holds_arrays, value)) or hasattr(value, "_fields")
    return type(value) is np.ndarray and value.dtype.kind in "biufV"


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(each, int | float) or _is_constant(each) for each in value)
    return isinstance(value, str)


def _check_outer_values(program: Program) -> None:
    """Numba would print without flushing, and a list that grows would be hashed again and again."""
    for function in program.users_functions:
        for name in _names_in(function).intersection(_TALKS_TO_PEOPLE):
            raise NotCompilableError(f"it calls {name}", program.place_of(name))
        for name, value in _outer_values(function).items():
            if isinstance(value, list | dict | set):
                reason = f"{name} is a {type(value).__name__}"
                raise NotCompilableError(reason, program.place_of(name))


def _methods_of(program: Program) -> tuple[dict[str, Any], dict[str, Any]]:
    """The methods to compile, and Numba's options for them."""
    if not program.users_functions:
        return program.methods, INLINED
    options = INLINED | {"_nrt": True, "boundscheck": True, "pipeline_class": _CheckingCompiler}
    options["error_model"] = "python"
    copies: dict[Any, Any] = {}

    def copy_of(value: Any) -> Any:
        """Numba remembers a function by its identity, and would miss a change to its globals."""
        if isinstance(value, property):
            return property(copy_of(value.fget))
        if not _is_users(function := getattr(value, "py_func", value)):
            return value
        if function not in copies:
            names = dict(function.__globals__)
            cells = tuple(CellType() for _ in function.__closure__ or ())
            copy = FunctionType(function.__code__, names, None, function.__defaults__, cells)
            copy.__qualname__ = f"{function.__name__}_{fingerprint(function)}"
            copies[function] = register_jitable(**options)(copy)
            outer = {name: copy_of(each) for name, each in _outer_values(function).items()}
            for name, cell in zip(function.__code__.co_freevars, cells):
                cell.cell_contents = outer.pop(name, None)
            names.update(outer)
        return copies[function]

    return {name: copy_of(method) for name, method in program.methods.items()}, options


def _trouble_in(compile_it: Callable[[], Any], program: Program) -> Any:
    """Numba wraps an error in others, so ours are left in `_found` as well as raised."""
    _found.clear()
    try:
        with warnings.catch_warnings(action="ignore"):
            compile_it()
    except Exception as error:  # Numba raises many kinds.
        if _found:
            return _found[0]
        files = {function.__code__.co_filename for function in program.users_functions}
        for file, line in re.findall(r'File "(.+?)", line (\d+)', str(error)):
            for known in files:
                if known.endswith(file.lstrip("./\\")):
                    return NotCompilableError("Numba cannot compile it", (known, int(line)))
        return NotCompilableError("Numba cannot compile it", None)
    return None


_found: list[Exception] = []


class _CheckingCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckAssignments, NopythonTypeInference)
        passes.finalize()
        return [passes]


@register_pass(mutates_CFG=False, analysis_only=True)
class _CheckAssignments(AnalysisPass):
    """Finds each `self.name = value` that would do something else than it does in Python."""

    _name = "qlearnlab_check_assignments"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.SetAttr):
                kind = state.typemap[statement.target.name]
                if isinstance(kind, ObjectType) and (trouble := _trouble_with(statement, state)):
                    _found.append(trouble)
                    raise trouble
        return False


def _trouble_with(statement: Any, state: Any) -> Exception | None:
    kind, name = state.typemap[statement.target.name], statement.attr
    given = numba.types.unliteral(state.typemap[statement.value.name])
    if name in kind.numbers and isinstance(given, numba.types.Number | numba.types.Boolean):
        has, needs = (
            _NUMBER_CODES.get(np.dtype(each.name).kind) for each in (kind.numbers[name].type, given)
        )
        if needs:
            is_wider = _NUMBER_TYPES.index(needs) > _NUMBER_TYPES.index(has)
            return _NeedsWider(name, needs) if is_wider else None
    elif given == kind.members.get(name) and _is_new_array(statement.value, state.func_ir):
        return None
    place = statement.loc.filename, statement.loc.line
    return NotCompilableError(f"it puts another kind of value in self.{name}", place)


def _is_new_array(variable: Any, function: Any) -> bool:
    """An array is copied in, which is right only if nothing else refers to it."""
    made = ir_utils.guard(ir_utils.get_definition, function, variable)
    if getattr(made, "op", None) == "call":
        called = ir_utils.guard(ir_utils.get_definition, function, made.func)
        return bool(_MAKES_AN_ARRAY.fullmatch(getattr(called, "attr", "")))
    return getattr(made, "op", None) in ("binop", "inplace_binop", "arrayexpr")


def _is_users(function: Any) -> bool:
    is_function = isinstance(function, FunctionType)
    return is_function and (function.__module__ or "").partition(".")[0] not in _LIBRARIES


def _names_in(function: FunctionType) -> set[str]:
    """The attributes and the global variables that it uses."""
    return {name for code in codes_in(function.__code__) for name in code.co_names}


def _outer_values(function: FunctionType) -> dict[str, Any]:
    """The global variables that it may use, and those of the functions around it."""
    names = function.__globals__
    values = {name: names[name] for name in _names_in(function) if name in names}
    return values | dict(inspect.getclosurevars(function).nonlocals)
