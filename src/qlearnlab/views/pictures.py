"""`plot`: every picture, by its kind."""

import inspect
import pkgutil
from typing import Any

from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.base.declared import Choice
from qlearnlab.base.files import PathLike, atomic_write, typed_path
from qlearnlab.errors import InputError
from qlearnlab.runs.run import Run
from qlearnlab.views.subjects import table_of

# Each is a function under qlearnlab.views. Its keywords are the picture's options.
KINDS = {
    "curve": "plots.curve:learning_curve",
    "measures": "plots.measures:measure_curves",
    "policy": "plots.policy:policy_map",
    "table": "plots.table:table_heat_map",
    "replay": "replay:replay",
}
SWEEP_KINDS = {
    "curve": "plots.sweeps:plot_sweep_curves",
    "scores": "plots.sweeps:plot_sweep_scores",
    "heatmap": "plots.sweeps:plot_sweep_heatmap",
}


def plot(subject: Any, kind: str | None = None, out: PathLike | None = None, **options: Any) -> Any:
    """A picture of a run, a Q-table, a solution or a sweep. With `out`, it is saved there too.

    "curve" is the learning curve; it takes `of` (score, reward or length), `by` (episodes or
    steps) and `window` (episodes in each mean). "policy" is values and arrows on the map, beside
    the exact ones; for states of two or three numbers it is a chart, and takes `labels` for them.
    "measures" is what `ql.track` measured. "table" is the Q-table as a heat map; it takes `rows`.
    These are Matplotlib figures, for .png or .svg.
    "replay" is a .gif of trained beside random; it takes `seed`.
    A sweep has "curve", "scores" and, for two settings, "heatmap"; those two take `measure`.
    """
    format = None if out is None else typed_path(out).suffix.lower().lstrip(".")
    kind = kind_for(subject, kind, format)
    if format not in (None, *formats_of(kind)):
        endings = " or ".join(f".{each}" for each in formats_of(kind))
        raise InputError(f"To save the {kind}, end the file's name in {endings}.")

    draw = pkgutil.resolve_name(f"qlearnlab.views.{_kinds(subject)[kind]}")
    takes = list(inspect.signature(draw).parameters)[1:]
    for option in options.keys() - takes:
        raise InputError(f"The {kind} takes no {option!r}. It takes: {', '.join(takes) or 'none'}.")
    picture = draw(subject, **options)
    if out is not None and format is not None:
        _save(picture, out, format)
    return picture


def kind_for(subject: Any, kind: str | None, format: str | None) -> str:
    """The kind that was asked for, or else the one that suits."""
    if kind is None and (format or "").lower().endswith("gif"):
        kind = "replay"
    if kind is not None:
        return Choice(_kinds(subject)).check("kind of picture", kind)
    if isinstance(subject, Sweep):
        return "heatmap" if len(subject.grid) == 2 else "curve"
    if isinstance(subject, Run) and (subject.episodes or not subject.imported_from):
        return "curve"
    return "policy" if table_of(subject).world.grid else "table"


def _kinds(subject: Any) -> dict[str, str]:
    return SWEEP_KINDS if isinstance(subject, Sweep) else KINDS


def formats_of(kind: str) -> tuple[str, ...]:
    return ("gif",) if kind == "replay" else ("png", "svg")


def _save(picture: Any, path: PathLike, format: str) -> None:
    if format == "gif":
        picture.save(path)
        return
    from qlearnlab.views.plots.style import picture_bytes

    with atomic_write(path) as file:
        file.write(picture_bytes(picture, format))
