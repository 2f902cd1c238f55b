import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.base.declared import Whole
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run, options_of, source_of
from qlearnlab.cli.output import console, print_json, stdout_kept_clean
from qlearnlab.errors import InputError

if TYPE_CHECKING:
    from qlearnlab.analysis.exact.solution import Solution

EFFORT = 10**9  # For the best return within the limit: a few seconds' work
NEVER_MAPS = (".qrun", ".npy", ".json", ".pkl", ".pickle")
SOURCE_HELP = "A world, as for train; or a run or a table to grade."


def solve(
    source: Annotated[str, Parameter(help=SOURCE_HELP)] = "",
    *,
    gamma: Annotated[float | None, Parameter(help="The discount. By default, train's.")] = None,
    max_steps: Annotated[int | None, Parameter(help="The step limit for the best return.")] = None,
    rows: Annotated[int, Parameter(help="Show this many rows of the map, or states.")] = 30,
    json: flags.Json = False,
    opening: flags.LoadFlags = flags.NO_FLAGS,
) -> None:
    from qlearnlab.cli.summary import grade_json, grade_report
    from qlearnlab.views.terminal.solution import solution_pictures

    rows = Whole(1, 10**9).check("rows", rows)
    with stdout_kept_clean(json):
        run = open_run(source, opening) if _is_to_grade(source, opening) else None
        solution = ql.solve(run or _world(source, opening), gamma=gamma, max_steps=max_steps)
    best, value = solution.best_return_for(EFFORT), solution.policy_value(run) if run else None
    if json:
        print_json(
            _as_dict(solution, best) | ({} if value is None else grade_json(solution, value))
        )
        return
    screen = console()
    screen.print(*_headlines(solution, best), sep="\n")
    if value is not None:
        screen.print(grade_report(solution, value))
    screen.print(*solution_pictures(solution, screen.width, rows), sep="\n")


def _is_to_grade(source: str, opening: flags.LoadFlags) -> bool:
    """A .csv may be a map or a table. It is a table if its world is named too."""
    return bool(source and opening.world) or source.lower().endswith(NEVER_MAPS)


def _world(source: str, opening: flags.LoadFlags) -> "ql.World":
    from qlearnlab.worlds.sources import with_table

    if not (name := source or opening.world):
        raise InputError("Name a world, as in `qlearnlab solve gridworld`, or a file to grade.")
    if opening.columns is not None:
        raise InputError("--columns is for a table. Name the table, and its world with --world.")
    return with_table(source_of(name), **options_of(opening.options, opening.option))


def _as_dict(solution: "Solution", best_return: float | None) -> dict[str, Any]:
    from qlearnlab.views.exports.values import exported_values

    actions = solution.world.actions
    return {
        "world": solution.world.name,
        "gamma": solution.gamma,
        "max_steps": solution.max_steps,
        "start_value": solution.start_value,
        "best_return": best_return,
        "states": list(solution.states),
        "actions": actions,
        "values": solution.values.tolist(),
        "q": exported_values(solution.q).tolist(),
        "best_actions": [
            list(itertools.compress(actions, row)) for row in solution.optimal.tolist()
        ],
    }


def _headlines(solution: "Solution", best_return: float | None) -> Iterator[str]:
    where = f"{solution.world.name} at gamma {solution.gamma:.15g}"
    yield f"Solved {where}: the start is worth {solution.start_value:.6g}."
    limit = f"within {solution.max_steps:,} steps"
    if best_return is None:
        yield f"The best return {limit} takes too long to work out. Try a lower --max-steps."
    else:
        yield f"Undiscounted and {limit}, the best mean return is {best_return:.6g}."
