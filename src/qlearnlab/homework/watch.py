"""Running a student's code under Python's tracer, to stop it in time and to see its own loop."""

import contextlib
import linecache
import sys
import time
import traceback
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

from qlearnlab.homework.names import job_of, role_of, roles_in
from qlearnlab.homework.report import FaultError


class Stop(BaseException):
    """Not an Exception, so that the student's `except` lets it through. It holds a code."""


class Step(NamedTuple):
    """A call to the student's update. The states are text, since the objects may change later."""

    state: str
    next_state: str
    done: bool


class Watch:
    def __init__(self, file: Path, seconds: float) -> None:
        self.file, self.seconds = file, seconds
        self.sources = {str(file), *map(str, file.parent.glob("*.py"))}
        self.deadline, self.most_steps = 0.0, 0
        self.constructed: dict[CodeType, dict[str, Any]] = {}  # The file's own last arguments
        self.steps: list[Step] = []
        self.epsilons: list[float | None] = []  # At each call to the student's choice

    def is_students(self, filename: str) -> bool:
        return filename in self.sources or filename == self.file.name

    @contextlib.contextmanager
    def running(self, most_steps: int = 0) -> Iterator[None]:
        """With `most_steps`, it records the student's loop, and stops it after so many updates."""
        self.deadline, self.most_steps = time.monotonic() + self.seconds, most_steps
        self.steps, self.epsilons = [], []
        before = sys.gettrace()
        sys.settrace(self._trace)
        try:
            yield
        finally:
            sys.settrace(before)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Time that is not the student's, such as a library's import."""
        before, left = sys.gettrace(), self.deadline - time.monotonic()
        sys.settrace(None)
        try:
            yield
        finally:
            self.deadline = time.monotonic() + left
            sys.settrace(before)

    def fault(self, error: BaseException) -> FaultError:
        """The finding for whatever the student's code raised, with the line that it came from."""
        text = traceback.format_exception_only(error)[0].strip()[:300]
        match error:
            case FaultError():
                return error
            case Stop():
                code, text = error.args[0], "It was stopped here."
            case SystemExit():
                code = "exits"
            case _:
                code = "missing-module" if isinstance(error, ModuleNotFoundError) else "error"
        frames = traceback.extract_tb(error.__traceback__)
        places = [self.quote(each.filename, each.lineno or 0) for each in frames]
        if code == "error" and not any(places):  # Our call did not fit the student's code.
            code = "cannot-check"
        return FaultError(code, "\n".join([*list(filter(None, places))[-1:], text]))

    def quote(self, filename: str, line: int) -> str:
        if filename not in self.sources:
            return ""
        other = f" of {Path(filename).name}" * (filename != str(self.file))
        return f"Line {line}{other}: {linecache.getline(filename, line).strip():.120}"

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if time.monotonic() > self.deadline and frame.f_code.co_filename not in _OURS:
            raise Stop("never-ends")
        if frame.f_code.co_filename not in self.sources:
            return None
        if event == "call" and self.most_steps:
            self._record(frame)
        return self._trace

    def _record(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "__init__":
            self.constructed[frame.f_code] = dict(frame.f_locals)
        job, _ = job_of(frame.f_code.co_name, frame.f_code) or ("", 0)
        if job not in ("update", "choice"):
            return
        given = {
            role: frame.f_locals.get(name) for name, role in roles_in(frame.f_code, job).items()
        }
        if job == "choice":
            self.epsilons.append(given.get("epsilon") or epsilon_in(frame))
            return
        if len(self.steps) >= self.most_steps:
            raise Stop("trains-at-top")
        state, next_state = repr(given.get("state")), repr(given.get("next_state"))
        self.steps.append(Step(state, next_state, bool(given.get("done"))))


_OURS = (__file__, contextlib.__file__)  # They must be left to put the tracer away.


def epsilon_in(frame: FrameType) -> float | None:
    """The epsilon that a running function sees: its own, its object's, or a global."""
    own = getattr(frame.f_locals.get("self"), "__dict__", {})
    named = {name: frame.f_globals.get(name) for name in frame.f_code.co_names}
    for name, value in (*frame.f_locals.items(), *own.items(), *named.items()):
        if role_of(name) == "epsilon" and isinstance(value, Real):
            return float(value)
    return None
