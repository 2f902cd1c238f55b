"""Running a student's file one statement at a time, so that one that goes wrong spoils no other."""

import ast
import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import ModuleType

from qlearnlab.homework.names import role_of
from qlearnlab.homework.report import FaultError, Report, remark
from qlearnlab.homework.stand_ins import WINDOWS, StandIn
from qlearnlab.homework.watch import Stop, Watch

WATCHED_STEPS = 2000  # Of the file's own training
_DEFINITIONS = (
    ast.Import,
    ast.ImportFrom,
    ast.FunctionDef,
    ast.ClassDef,
    ast.Assign,
    ast.AnnAssign,
)
_ADVICE = "That statement was left unfinished, and the check went on."


def parse(watch: Watch) -> ast.Module:
    data = watch.file.read_bytes()
    try:
        source = importlib.util.decode_source(data)
    except (SyntaxError, UnicodeError):  # As Windows saves it
        is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        source = data.decode("utf-16" if is_wide else "cp1252", "replace")
    try:
        compile(source, watch.file.name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        line = watch.quote(str(watch.file), getattr(error, "lineno", 0) or 1)
        raise FaultError("syntax-error", f"{line}\n{error.args[0]}") from None
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.ExceptHandler) and node.type is None:  # It would catch `Stop`.
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)
    return tree


def load(
    module: ModuleType,
    watch: Watch,
    replaced: dict[str, StandIn],
    report: Report,
    announce: Callable[[str], None],
) -> Iterator[None]:
    """Run the file as a script. Yields after each statement that trained, while `watch` has it."""
    # A bare name, so that what it saves beside itself lands in the present, temporary folder
    vars(module).update(__name__="__main__", __file__=watch.file.name)
    statements = parse(watch).body
    future = [each for each in statements if getattr(each, "module", "") == "__future__"]
    was_stopped = False
    for statement in statements:
        if was_stopped and not isinstance(statement, _DEFINITIONS):
            continue  # It would plot or save the results of what was stopped.
        line = watch.quote(str(watch.file), statement.lineno)
        is_main = isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)
        announce(line)
        code = compile(ast.Module([*future, statement], []), str(watch.file), "exec")
        try:
            with watch.running(WATCHED_STEPS):
                exec(code, vars(module))
        except BaseException as error:
            fault = watch.fault(error)
            found = remark(fault.code, fault.example)
            # The check itself causes errors: it stops statements, and hides modules and files.
            if not (isinstance(error, Stop | SystemExit | OSError) or replaced or is_main):
                if not was_stopped:
                    report.add(found)
            elif not (was_stopped or _has_trained(watch) or fault.code == "exits"):
                report.notes.append(replace(found, suggestion=_ADVICE))
            was_stopped |= isinstance(error, Stop)
            _give_settings(statement, module)
        if _has_trained(watch):
            if not is_main:
                report.add(remark("trains-at-top", line))
            yield
    for name in replaced:
        if name not in WINDOWS:
            report.add(remark("stand-in", f"import {name}"))


def _give_settings(statement: ast.stmt, module: ModuleType) -> None:
    """After `ALPHA = float(input())`, there must still be an ALPHA for the checks to set."""
    for target in getattr(statement, "targets", ()):
        if isinstance(target, ast.Name) and role_of(target.id) in ("alpha", "gamma", "epsilon"):
            vars(module).setdefault(target.id, 0.5)


def _has_trained(watch: Watch) -> bool:
    """A few updates are the student's own test."""
    return len(watch.steps) >= 20
