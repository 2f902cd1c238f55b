from typing import Annotated, Any

from cyclopts import Parameter

from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run
from qlearnlab.cli.output import console, print_json, stdout_kept_clean


def evaluate(
    file: flags.RunFile,
    *,
    episodes: Annotated[int, Parameter(help="How many to play.")] = 100,
    seed: flags.GameSeed = 1,
    json: flags.Json = False,
    opening: flags.LoadFlags = flags.NO_FLAGS,
) -> None:
    from qlearnlab.cli.summary import evaluation_json, evaluation_report

    with stdout_kept_clean(json):
        run = open_run(file, opening)
        result = run.evaluate(episodes, seed)
        both = result, result.random
        shown: Any = evaluation_json(*both) if json else evaluation_report(run, *both)
    if json:
        print_json(shown)
    else:
        console().print(*shown, sep="\n")
