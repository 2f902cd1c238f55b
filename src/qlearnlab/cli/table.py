from typing import Annotated

import numpy as np
from cyclopts import Parameter

from qlearnlab.base.declared import Whole
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run
from qlearnlab.cli.output import console, print_json, stdout_kept_clean


def table(
    file: flags.RunFile,
    *,
    rows: Annotated[int, Parameter(help="Show this many states: the most visited.")] = 100,
    json: flags.Json = False,
    opening: flags.LoadFlags = flags.NO_FLAGS,
) -> None:
    from qlearnlab.views.exports.values import exported_values
    from qlearnlab.views.subjects import UNLEARNED, leading_rows, unlearned, which_rows
    from qlearnlab.views.terminal.tables import q_grid

    rows = Whole(1, 10**9).check("rows", rows)
    with stdout_kept_clean(json):
        q = open_run(file, opening).q
    if json:
        arrays = {"array": exported_values(q), "visits": q.visits, "untried": unlearned(q)}
        print_json({"states": list(q), "actions": q.actions, **arrays})
        return
    screen, visits = console(), q.visits.sum(axis=1)
    screen.print(q_grid(q, leading_rows(q, rows).tolist(), visits))
    hidden = f" These are {which_rows(q, rows)}; --rows shows more." * (rows < len(q))
    visited = f"{np.count_nonzero(visits):,} of {len(q):,} states were visited."
    untried = f"; {UNLEARNED}" * bool(unlearned(q).any())
    screen.print(f"\n* marks the best actions{untried}. {visited}{hidden}")
