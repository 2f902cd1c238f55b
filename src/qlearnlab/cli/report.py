from typing import Annotated

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_results, options_of
from qlearnlab.cli.output import announce, destination, stdout_kept_clean


def report(
    file: flags.Results,
    *,
    out: Annotated[str | None, Parameter(help="An .html file.")] = None,
    force: flags.Force = False,
    json: flags.Json = False,
    world: flags.OwnWorld = None,
    options: flags.OptionFlags = None,
    option: flags.MoreOptions = None,
) -> None:
    out = destination(out, file, ".html", force)
    with stdout_kept_clean(json):
        ql.report(open_results(file, world, options_of(options, option)), out)
    announce(out, json)
