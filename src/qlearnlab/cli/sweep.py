import sys
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter
from rich.text import Text

import qlearnlab as ql
from qlearnlab.analysis.measures.names import EXACT, OF_PLAY, RECENT_EPISODES
from qlearnlab.cli import flags
from qlearnlab.cli.algorithms import algorithm_of
from qlearnlab.cli.axes import more_values, values_of
from qlearnlab.cli.inputs import source_of
from qlearnlab.cli.output import console, note, print_json, stdout_kept_clean
from qlearnlab.errors import InputError
from qlearnlab.views import words
from qlearnlab.worlds.options import Options

MOST_ROWS = 30
SETTINGS = Group(
    "Settings (every combination is run)",
    help="Commas separate values: --epsilon 0.01,0.1,0.9 --algorithm q-learning,sarsa",
    sort_key=1,
)
OPTIONS = Group(
    "World options to sweep or fix",
    help="Such as --sensors danger+food,danger+food+heading or --rewards death=-10,-100. "
    "Repeating a flag adds a value too: --start 0,0 --start 3,4 or --wrap --no-wrap.",
    sort_key=2,
)

if TYPE_CHECKING:
    SettingAxes = Any
    OptionAxes = Any
else:
    SettingAxes = flags.flags_for(ql.Settings, SETTINGS, repeatable=True)
    OptionAxes = flags.flags_for(Options, OPTIONS, repeatable=True)


def sweep(
    world: flags.Source,
    *,
    seeds: Annotated[int, Parameter(help="How many, counting from --seed.")] = 30,
    measure: Annotated[
        str, Parameter(help=f"What decides the winner. One of: {', '.join(OF_PLAY | EXACT)}.")
    ] = "greedy_score",
    measure_every: Annotated[
        int | None, Parameter(help="Also measure every so many episodes, for a curve.")
    ] = None,
    evaluation_episodes: Annotated[int, Parameter(help="Greedy games after each run.")] = 100,
    out: Annotated[
        str | None, Parameter(help="Keep runs in this folder. The same command then resumes.")
    ] = None,
    workers: Annotated[int | None, Parameter(help="By default, one for each core.")] = None,
    scheduler: Annotated[str | None, Parameter(help="Run on the Dask cluster there.")] = None,
    json: flags.Json = False,
    settings: SettingAxes = None,
    options: OptionAxes = None,
    option: Annotated[
        list[str] | None,
        Parameter(help="NAME=VALUE,VALUE for gymnasium.make or your class.", group=OPTIONS),
    ] = None,
) -> None:
    given = values_of(ql.Settings, settings) | values_of(Options, options) | more_values(option)
    if "algorithm" in given:
        given["algorithm"] = list(map(algorithm_of, given["algorithm"]))
    for name in given.keys() & {*ql.sweep.__kwdefaults__, "source", "grid"}:  # type: ignore[misc]
        raise InputError(f"--option cannot give {name}: the sweep has an argument of that name.")
    with stdout_kept_clean(json):
        try:
            result = ql.sweep(
                source_of(world),
                {name: values for name, values in given.items() if len(values) > 1},
                seeds=seeds,
                measure=measure,
                measure_every=measure_every,
                evaluation_episodes=evaluation_episodes,
                workers=workers,
                scheduler=scheduler,
                out=out,
                **{name: values[0] for name, values in given.items() if len(values) == 1},
            )
        except KeyboardInterrupt as stop:
            if out and hasattr(stop, "sweep"):
                done = words.counted(stop.sweep.done, "run")
                note(f"Stopped after {done}. Run the same command to resume.")
            raise
    if json:
        print_json(result.as_dict() | {"out": out})
    else:
        _show(result)
        note(f"\nSaved in {out}." if out else "\nTo keep a sweep, and plot it, add --out FOLDER.")
    if result.failures:
        sys.exit(1)


def _show(result: "ql.Sweep") -> None:
    from qlearnlab.views.sweep_table import failure_lines, sweep_table
    from qlearnlab.views.terminal.tables import fitted_table

    screen, (headings, rows) = console(), sweep_table(result)
    shown = rows if len(rows) <= MOST_ROWS else [rows[at] for at in result.ranking()[:MOST_ROWS]]
    table = fitted_table(headings, shown, screen.width)
    size = words.counted(len(rows), "configuration"), words.counted(len(result.seeds), "seed")
    screen.print(f"{result.world}: {' on '.join(size)}\n", table, "", sep="\n")
    if len(rows) > MOST_ROWS:
        screen.print(
            f"These are the {MOST_ROWS} {result.ends()[0]}. --json gives them all.", style="dim"
        )
    screen.print(
        "Means over seeds, with 95% intervals; sd is the spread across seeds. "
        f"Exploring is the last {RECENT_EPISODES} episodes of training.\n",
        style="dim",
    )
    screen.print(*failure_lines(result), Text(result.verdict(), "bold"), sep="\n")
