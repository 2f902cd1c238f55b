from types import SimpleNamespace
from typing import Annotated

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.base.files import check_writable
from qlearnlab.cli import flags
from qlearnlab.cli.output import console, note, print_json
from qlearnlab.worlds.options import Options

LOG_HELP = "A CSV or .xlsx file with the columns state, action, reward, next_state and done."
COLUMNS_HELP = "Columns that have other names, such as state=x+y,reward=points."
ACTIONS_HELP = "All the actions, if the log lacks some: left,right,wait."
UNSEEN_HELP = "The worth of a state in which the log never acts. By default, the worst possible."


def fit(
    log: Annotated[str, Parameter(help=LOG_HELP)],
    *,
    gamma: Annotated[float, Parameter(help="The discount.")] = 0.99,
    out: Annotated[str | None, Parameter(help="Save the run here, as a .qrun file.")] = None,
    columns: Annotated[str | None, Parameter(help=COLUMNS_HELP)] = None,
    actions: Annotated[str | None, Parameter(help=ACTIONS_HELP, allow_leading_hyphen=True)] = None,
    bins: Annotated[str | None, Parameter(help="For measured states: how many bins.")] = None,
    bounds: Annotated[str | None, Parameter(help="Their ranges, such as [[-1,1],[0,5]].")] = None,
    unseen_value: Annotated[float | None, Parameter(help=UNSEEN_HELP)] = None,
    force: flags.Force = False,
    json: flags.Json = False,
) -> None:
    if out:
        check_writable(out, overwrite=force)
    options = flags.parsed(Options, SimpleNamespace(actions=actions, bins=bins, bounds=bounds))
    run = ql.fit(log, gamma=gamma, columns=columns, unseen_value=unseen_value, **options)
    assert run.coverage
    if out:
        run.save(out)
    if json:
        coverage = run.coverage._asdict() | {"share": run.coverage.share}
        facts = {"gamma": gamma, "actions": run.q.actions, "options": run.world.options}
        print_json(facts | {"coverage": coverage, "out": out})
        return
    example = f"The first state is {run.q.states[0]!r:.80}. The actions are {run.q.actions!r:.200}."
    console().print(f"Fitted {log} at gamma {gamma:.15g}.", str(run.coverage), example, sep="\n")
    note(f"\nSaved to {out}." if out else "\nTo keep the run, add --out FILE.qrun.")
