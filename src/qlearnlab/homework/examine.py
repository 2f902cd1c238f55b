"""The whole check of one file. It runs the student's code, so `process.py` gives it a process."""

import contextlib
import json
import os
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from types import ModuleType
from unittest import mock

import numpy as np

from qlearnlab.homework import choices, decay, episodes, updates
from qlearnlab.homework.layouts import ROBOT_ACTIONS, ROWS, Layout, layouts_for
from qlearnlab.homework.loading import load
from qlearnlab.homework.names import role_of
from qlearnlab.homework.report import FaultError, Report, remark
from qlearnlab.homework.stand_ins import standing_in
from qlearnlab.homework.student import Student, find_functions
from qlearnlab.homework.updates import Result
from qlearnlab.homework.watch import Stop, Watch

# After one of these in a function, whatever calls that function cannot be checked.
FATAL = ("error", "missing-module", "asks-for-input", "never-ends", "exits", "cannot-check")


class Examination:
    """Before each stage, `announce` is given the report so far and the name of that stage."""

    def __init__(self, file: Path, seconds: float, announce: Callable[[Report, str], None]) -> None:
        self.watch, self.report = Watch(file, seconds), Report()
        self.announce = lambda stage: announce(self.report, stage)

    def run(self) -> Report:
        random.seed(0)
        np.random.seed(0)
        module = ModuleType("homework")
        with standing_in(self.watch) as replaced, self._stage("file"):
            for _ in load(module, self.watch, replaced, self.report, self.announce):
                self._add("episode", "The training loop", episodes.check_recorded(self.watch))
                floor = Student(module, {}, self.watch).setting("floor")
                epsilons = decay.distinct(self.watch.epsilons)
                self._add("decay", "The training loop", decay.check_floor(epsilons, floor))
            if functions := find_functions(module, self.watch):
                self._check(Student(module, functions, self.watch))
        return self.report

    def _check(self, student: Student) -> None:
        functions, report = student.functions, self.report
        self.announce("Making the agent")
        _fit_layout(student)
        self._part(student, "update", "update", lambda: updates.check_update(student))
        choose = choices.own_choice(student)
        self._part(student, "choice", "choice", lambda: choices.check_choice(student, choose))
        if self._is_blocked():
            return
        is_right = [not report.faults_in(part) for part in ("update", "choice")]
        with _without_faulty_choice(student, is_right[1]):
            if "episode" in functions and functions["episode"].takes("env"):
                check = lambda: episodes.check_episode(student, *is_right)  # noqa: E731
                self._part(student, "episode", "episode", check)
            elif "train" in functions:
                self._part(student, "episode", "train", lambda: _check_training(student))
            if self._is_blocked():
                return
            self._part(student, "decay", "decay", lambda: decay.check_decay(student, "decay"))
            if not report.faults_in("decay"):
                self._part(student, "decay", "train", lambda: decay.check_decay(student, "train"))
        if "decay" not in functions and "update" in functions:  # It may lower epsilon itself.
            with self._stage("decay"):
                self._add("decay", str(functions["update"]), decay.check_decay(student, "update"))

    def _is_blocked(self) -> bool:
        return any(each.code in FATAL for each in self.report.findings if each.part != "file")

    def _part(
        self, student: Student, part: str, job: str, check: Callable[[], Iterable[Result]]
    ) -> None:
        if function := student.functions.get(job):
            where = f"{function}, line {function.function.__code__.co_firstlineno}"
            self.report.checked.setdefault(part, str(function))
            self.announce(where)
            with self._stage(part, where):
                self._add(part, where, check())

    def _add(self, part: str, where: str, results: Iterable[Result]) -> None:
        for code, example in results:
            is_known = any(each.code == code for each in self.report.faults_in(part))
            if not is_known or code.startswith("wrong-"):
                self.report.add(remark(code, example, part, where))

    @contextlib.contextmanager
    def _stage(self, part: str, where: str = "") -> Iterator[None]:
        try:
            yield
        except (Exception, Stop, SystemExit) as error:
            fault = self.watch.fault(error)
            self.report.add(remark(fault.code, fault.example, part, where))


def _fit_layout(student: Student) -> None:
    """Find the table, and how it is laid out: the way in which the student's code does best."""
    student.prepare()
    lists = student.action_lists()
    first = next(filter(None, map(student.functions.get, ("update", "choice", "episode"))), None)
    if first is None:
        raise FaultError("not-found", "There is no function for the update, such as update_q.")
    tables: dict[str | None, object] = {None: None}
    if not first.takes("table"):
        held = [
            pair for pair in student.variables() if isinstance(pair[1], dict | list | np.ndarray)
        ]
        named = [(name, table) for name, table in held if role_of(name) == "table"]
        unnamed = [(name, table) for name, table in held if role_of(name) is None]
        tables = dict(reversed(named or unnamed))
    options = [
        (name, layout)
        for name, table in reversed(tables.items())
        for layout in layouts_for(table, lists)
    ]
    if not options:
        raise FaultError("cannot-check", f"{first} has no Q-table with {ROWS} states or more.")
    if first.takes("table") and "choice" not in student.functions and list(ROBOT_ACTIONS) in lists:
        options = options[:1]  # The lesson's. With rows as lists, max(q_table[state]) would pass.
    best, most = options[0], -1
    for option in options:
        student.table_name, student.layout = option
        try:
            fit = _fit(student, student.layout)
        except Stop:
            break  # Its check will say so.
        if fit > most:
            best, most = option, fit
        if fit == 6:
            break
    student.table_name, student.layout = best


def _fit(student: Student, layout: Layout) -> int:
    """Up to 3 points each for the update and the choice: it runs, uses the table, is right."""
    update, choice = (0 if job in student.functions else 3 for job in ("update", "choice"))
    with contextlib.suppress(Exception, SystemExit):
        case = updates.first_case(len(layout.actions))
        after = updates.try_update(student, case)
        update = 1 + (not updates.agree(after, case.values))
        case = replace(case, **updates.written_settings(student))  # type: ignore[arg-type]
        update += updates.agree(after, updates.worked(case)[0])
    with contextlib.suppress(Exception, SystemExit):
        values, choose = choices.first_values(len(layout.actions)), choices.own_choice(student)
        counts = [choices.count_choices(student, choose, values, each, 20) for each in (0, 1)]
        are_actions = all(isinstance(key, int) for each in counts for key in each)
        choice = 1 + are_actions + (are_actions and any(each[1] > 14 for each in counts))
    return update + choice


def _check_training(student: Student) -> Iterator[Result]:
    student.prepare(updates.first_case(len(student.layout.actions)).values, episodes=decay.EPISODES)
    decay.train(student, len(episodes.REWARDS))
    return episodes.check_recorded(student.watch)


def _without_faulty_choice(
    student: Student, is_right: bool
) -> contextlib.AbstractContextManager[object]:
    """A choice that returns no action would hide the loop's own mistakes."""
    choice = student.functions.get("choice")
    if is_right or choice is None:
        return contextlib.nullcontext()

    def choose(*arguments: object, **keywords: object) -> object:
        with contextlib.suppress(Exception):
            choice.function(*arguments, **keywords)  # The watch reads epsilon from this call.
        return student.layout.actions[0]

    return mock.patch.object(choice.owner or student.module, choice.name, choose)


def main() -> None:
    file, seconds, out = Path(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3])

    def save(report: Report, stage: str | None) -> None:
        draft = out.with_suffix(".part")
        draft.write_text(json.dumps({"stage": stage, **asdict(report)}))
        draft.replace(out)

    os.chdir(out.parent)
    sys.argv, sys.dont_write_bytecode = [file.name], True
    sys.path.append(str(file.parent))  # It may import its neighbours, as a script would.
    save(Examination(file, seconds, save).run(), None)
    os._exit(0)  # Not waiting for threads that the file started


if __name__ == "__main__":
    main()
