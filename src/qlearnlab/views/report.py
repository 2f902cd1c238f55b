"""One HTML file about a run or a sweep. It needs nothing else to open."""

from importlib import import_module, resources
from typing import Any

from markupsafe import Markup

import qlearnlab
from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.base.files import PathLike, atomic_write, typed_path
from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run
from qlearnlab.views.elements import tag

# Browsers then run no script and fetch nothing, whatever the page holds.
SELF_CONTAINED = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report(subject: Run | Sweep, path: PathLike) -> None:
    """Write the report of a run or a sweep to an .html file. An existing file is replaced."""
    if typed_path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError("To save a report, end the file's name in .html.")
    with atomic_write(path) as file:
        file.write(report_html(subject).encode(errors="replace"))


def report_html(subject: Run | Sweep) -> str:
    if not isinstance(subject, Run | Sweep):
        raise InputError(f"A report needs a run or a sweep, not {subject!r:.60}.")
    page: Any = import_module(
        f"qlearnlab.views.pages.{'run' if isinstance(subject, Run) else 'sweep'}"
    )
    css = resources.files("qlearnlab.views.pages").joinpath("report.css").read_text("utf-8")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", content=SELF_CONTAINED, **{"http-equiv": "Content-Security-Policy"}),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", page.title(subject)),
        tag("style", Markup(css)),
    )
    body = tag(
        "body",
        tag("header", tag("p", "qlearnlab report"), tag("h1", page.title(subject))),
        tag("main", *page.sections(subject)),
        tag("footer", f"Made by qlearnlab {qlearnlab.__version__}."),
    )
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"
