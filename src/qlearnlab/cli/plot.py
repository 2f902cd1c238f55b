from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_results
from qlearnlab.cli.output import announce, destination, stdout_kept_clean

KIND_HELP = (
    "Of a run: curve, measures, policy (arrows on the map), table (a heat map) or replay (a GIF). "
    "Of a sweep: curve, scores or heatmap."
)


def plot(
    file: flags.Results,
    *,
    kind: Annotated[str | None, Parameter(help=KIND_HELP)] = None,
    out: Annotated[str | None, Parameter(help="A .png or .svg file; for a replay, .gif.")] = None,
    of: Annotated[
        str | None, Parameter(help="curve: score, reward, length or a sweep's measure.")
    ] = None,
    by: Annotated[str | None, Parameter(help="curve: episodes or steps.")] = None,
    window: Annotated[int | None, Parameter(help="curve: episodes in each mean.")] = None,
    rows: Annotated[int | None, Parameter(help="table: how many states to show.")] = None,
    seed: Annotated[int | None, Parameter(help="replay: chooses the game.")] = None,
    measure: Annotated[
        str | None, Parameter(help="scores, heatmap: such as greedy_reward.")
    ] = None,
    force: flags.Force = False,
    json: flags.Json = False,
    opening: flags.LoadFlags = flags.NO_FLAGS,
) -> None:
    from qlearnlab.views.pictures import formats_of, kind_for

    looks = {"of": of, "by": by, "window": window, "rows": rows, "seed": seed, "measure": measure}
    with stdout_kept_clean(json):
        subject = open_results(file, opening)
        kind = kind_for(subject, kind, out and Path(out).suffix)
        out = destination(out, file, f"-{kind}.{formats_of(kind)[0]}", force)
        ql.plot(subject, kind, out, **{name: v for name, v in looks.items() if v is not None})
    announce(out, json)
