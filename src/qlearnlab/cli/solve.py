from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.base.declared import Whole
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run, options_of, source_of
from qlearnlab.cli.output import console, finite, print_json, stdout_kept_clean
from qlearnlab.errors import InputError

if TYPE_CHECKING:
    from qlearnlab.analysis.exact.solution import Solution

EFFORT = 10**9  # For the best return within the limit: a few seconds' work


def solve(
    world: Annotated[
        str, Parameter(help="A built-in name, a Gymnasium id or a map's file; or a run to grade.")
    ],
    *,
    gamma: Annotated[float | None, Parameter(help="The discount. By default, train's.")] = None,
    max_steps: Annotated[int | None, Parameter(help="The limit on the best return.")] = None,
    rows: Annotated[int, Parameter(help="Show this many rows of the map, or states.")] = 30,
    json: flags.Json = False,
    options: flags.OptionFlags = None,
    option: flags.MoreOptions = None,
) -> None:
    from qlearnlab.views.terminal.solution import solution_pictures

    rows, given = Whole(1, 10**9).check("rows", rows), options_of(options, option)
    with stdout_kept_clean(json):
        run = open_run(world) if world.lower().endswith(".qrun") else None
        if run and given:
            raise InputError(f"A run keeps its world, {next(iter(given))} included.")
        source = run or ql.world(source_of(world), **given)
        solution = ql.solve(source, gamma=gamma, max_steps=max_steps)
    figures = _figures(solution, run)
    if json:
        print_json(figures | _tables(solution))
        return
    screen = console()
    screen.print(*_in_words(figures), *solution_pictures(solution, screen.width, rows), sep="\n")


def _figures(solution: "Solution", run: "ql.Run | None") -> dict[str, Any]:
    figures = {
        "world": solution.world.name,
        "gamma": solution.gamma,
        "max_steps": solution.max_steps,
        "start_value": solution.start_value,
        "best_return": solution.best_return_for(EFFORT),
    }
    if run:
        value = solution.policy_value(run)
        figures |= {"policy_value": finite(value), "gap": finite(solution.shortfall(value))}
    return figures


def _tables(solution: "Solution") -> dict[str, Any]:
    actions = solution.world.actions
    return {
        "states": list(solution.states),
        "actions": actions,
        "values": finite(solution.values),
        "q": finite(solution.q.array),
        "best_actions": [[actions[at] for at in np.flatnonzero(row)] for row in solution.optimal],
    }


def _in_words(figures: dict[str, Any]) -> Iterator[str]:
    from qlearnlab.cli.summary import gap_in_words

    where = f"{figures['world']} at gamma {figures['gamma']:.15g}"
    yield f"Solved {where}: the start is worth {figures['start_value']:.6g}."
    best, limit = figures["best_return"], f"within {figures['max_steps']:,} steps"
    if best is None:
        yield f"The best return {limit} takes too long to work out. Try a lower --max-steps."
    else:
        yield f"Undiscounted and {limit}, the best mean return is {best:.6g}."
    if "gap" in figures:
        yield gap_in_words(figures)
