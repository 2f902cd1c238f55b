"""Tables, policies, histories and sweeps, as files for other programs."""

import io
import pkgutil
from collections.abc import Callable
from typing import Any, BinaryIO

from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.base.declared import Choice
from qlearnlab.base.files import PathLike, atomic_write, typed_path
from qlearnlab.errors import InputError

# By what is exported, then by format. Each writer is imported when it is first used.
WRITERS = {
    "table": {
        "csv": "tables:write_csv",
        "json": "tables:write_json",
        "npy": "tables:write_npy",
        "xlsx": "workbook:write_xlsx",
    },
    "policy": {"py": "policy:write_policy"},
    "history": {"csv": "records:write_history"},
}
SWEEP_WRITERS = {"runs": {"csv": "records:write_runs"}, "curves": {"csv": "records:write_curves"}}


def export(subject: Any, path: PathLike, what: str | None = None) -> None:
    """Write a file, in the format that its name ends in. An existing file is replaced.

    A run, a table or a solution gives its Q-table as .csv, .json, .npy or .xlsx, and its greedy
    policy as .py. `what="history"` gives a run's episodes as .csv. A sweep gives its runs as .csv,
    or with `what="curves"` its learning curves.
    """
    write = writer_for(subject, typed_path(path).suffix, what)
    with atomic_write(path) as file:
        write(subject, file)


def export_bytes(subject: Any, format: str, what: str | None = None) -> bytes:
    """What `export` would write."""
    file = io.BytesIO()
    writer_for(subject, format, what)(subject, file)
    return file.getvalue()


def usual_ending(subject: Any, what: str | None) -> str:
    what, writers = _writers(subject, what, "")
    return f"-{what}.{next(iter(writers))}"


def writer_for(subject: Any, format: str, what: str | None) -> Callable[[Any, BinaryIO], None]:
    format = format.lower().lstrip(".")
    what, writers = _writers(subject, what, format)
    if format not in writers:
        endings = ", ".join(f".{each}" for each in writers)
        policy = ", or in .py for its policy" * (what == "table")
        raise InputError(f"To export the {what}, end the file's name in {endings}{policy}.")
    return pkgutil.resolve_name(f"{__name__}.{writers[format]}")


def _writers(subject: Any, what: str | None, format: str) -> tuple[str, dict[str, str]]:
    choices = SWEEP_WRITERS if isinstance(subject, Sweep) else WRITERS
    suited = (name for name, writers in choices.items() if format in writers)
    what = Choice(choices).check("thing to export", what or next(suited, next(iter(choices))))
    return what, choices[what]
