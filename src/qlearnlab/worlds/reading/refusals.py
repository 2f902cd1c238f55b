"""The ways in which reading stops. Most pass through an `except Exception` in the user's code."""

import functools
import linecache
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import FrameType

_LIBRARIES = (
    *("numpy", "scipy", "pandas", "matplotlib", "pygame", "numba", "IPython"),
    *("torch", "tensorflow", "keras", "jax", "cupy"),
)


class Unreadable(BaseException):
    """No table can be made. The text says why."""


class Needed(BaseException):
    """An attribute that was being ignored turns out to matter, so reading must start again."""

    def __init__(self, name: str) -> None:
        self.name = name


class MightFail(KeyError, IndexError, ZeroDivisionError):
    """What an ignored value might have raised. This one is for the user's code to catch."""


def at_this_line(problem: str) -> Unreadable:
    return Unreadable(f"{this_line()} {problem}")


def this_line() -> str:
    """The line of the user's code that is running."""
    frame = next(users_calls(), None)
    return line_at(frame.f_code.co_filename, frame.f_lineno) if frame else "its code"


def line_at(file: str, number: int) -> str:
    code = linecache.getline(file, number).strip()
    return f"line {number} of {Path(file).name}" + (f" (`{code:.80}`)" if code else "")


def callers() -> Iterator[FrameType]:
    """The calls under way inside `reset` or `step`, from the innermost out."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_name != "_run_branch":
        yield frame
        frame = frame.f_back


def users_calls() -> Iterator[FrameType]:
    return filter(is_users_frame, callers())


def is_users_frame(frame: FrameType) -> bool:
    return is_users(frame.f_globals.get("__name__"))


@functools.cache
def is_users(module: str | None) -> bool:
    """Whether this module may hold an environment's rules, and is no general library."""
    top = str(module).partition(".")[0]
    if top in sys.stdlib_module_names:  # Unless the user's own file has the same name
        file = getattr(sys.modules.get(top), "__file__", None)
        return bool(file) and not str(file).startswith(sysconfig.get_path("stdlib"))
    return top not in _LIBRARIES and not str(module).startswith("qlearnlab.worlds.reading")
