from typing import Annotated

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_results
from qlearnlab.cli.output import announce, destination, stdout_kept_clean

OUT_HELP = "For the Q-table, a .csv, .json, .npy or .xlsx file; for the policy, .py; else .csv."
WHAT_HELP = "Of a run: table, policy or history. Of a sweep: runs or curves."


def export(
    file: flags.Results,
    *,
    out: Annotated[str | None, Parameter(help=OUT_HELP)] = None,
    what: Annotated[str | None, Parameter(help=WHAT_HELP)] = None,
    force: flags.Force = False,
    json: flags.Json = False,
    opening: flags.LoadFlags = flags.NO_FLAGS,
) -> None:
    from qlearnlab.views.exports import usual_ending

    with stdout_kept_clean(json):
        subject = open_results(file, opening)
        out = destination(out, file, usual_ending(subject, what), force)
        ql.export(subject, out, what)
    announce(out, json)
