"""Files that a visitor takes away or brings. They live in memory, and never touch the disk."""

import dataclasses
import io
from collections.abc import Callable, Mapping
from typing import Any

from qlearnlab.base.declared import Choice
from qlearnlab.lab.limits import Limits, at_most
from qlearnlab.lab.session import Session
from qlearnlab.lab.setups import setup_of
from qlearnlab.lab.trace import begin_episode
from qlearnlab.lab.trial import MOST_CHANGES
from qlearnlab.runs import loading
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import Settings
from qlearnlab.worlds.grids.formats import read_map
from qlearnlab.worlds.world import World


def _run_file(run: Run) -> bytes:
    run.write(file := io.BytesIO())
    return file.getvalue()


def _spreadsheet(run: Run) -> bytes:
    from qlearnlab.views.exports import export_bytes

    return export_bytes(run, "xlsx")


def _report(run: Run) -> bytes:
    from qlearnlab.views.report import report_html

    return report_html(run).encode()


DOWNLOADS = {
    "run": (".qrun", _run_file),
    "spreadsheet": (".xlsx", _spreadsheet),
    "report": (".html", _report),
}


def prepare(session: Session, kind: str) -> tuple[str, Callable[[], bytes]]:
    """The file's name, and a function that makes it while training goes on."""
    suffix, write = DOWNLOADS[Choice(DOWNLOADS).check("download", kind)]
    frozen = session.trial.frozen()
    return session.trial.run.world.name + suffix, lambda: write(without_lab_limits(frozen()))


def without_lab_limits(copy: Run) -> Run:
    """A downloaded run does not keep the lab's memory limit."""
    copy.settings = dataclasses.replace(copy.settings, memory_limit=Settings.memory_limit)
    return copy


def most_megabytes(kind: str, limits: Limits) -> int:
    sizes = {"run": limits.run_megabytes, "map": limits.map_megabytes}
    return sizes[Choice(sizes).check("upload", kind)]


def take(session: Session, kind: str, name: str, content: bytes) -> dict[str, Any]:
    factory = session.factory
    if kind == "map":
        rows = read_map(content, name).rows
        factory.check_map(rows)
        return {"map": rows}

    def admit(outline: Mapping[str, Any], settings: Settings) -> tuple[World, Settings]:
        world = factory.world(outline["name"], outline["options"])
        return world, factory.allowed(settings, world)

    run = loading.read(io.BytesIO(content), name, admit=admit)
    at_most(MOST_CHANGES, "the number of changes to one run", len(run.changes))
    run.learner.refresh()
    begin_episode(run)  # A file need not hold the board on which its last game ended.
    session.start(setup_of(run), run)
    return {}
