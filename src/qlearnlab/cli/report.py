from typing import Annotated

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_results
from qlearnlab.cli.output import announce, destination, stdout_kept_clean


def report(
    file: flags.Results,
    *,
    out: Annotated[str | None, Parameter(help="An .html file.")] = None,
    force: flags.Force = False,
    json: flags.Json = False,
    opening: flags.LoadFlags = flags.NO_FLAGS,
) -> None:
    out = destination(out, file, ".html", force)
    with stdout_kept_clean(json):
        ql.report(open_results(file, opening), out)
    announce(out, json)
