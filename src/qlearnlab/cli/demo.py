from typing import Annotated

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.cli import flags
from qlearnlab.cli.output import console, print_json

STEPS = 10_000_000


def demo(
    *,
    seed: Annotated[int, Parameter(help="Another seed trains another snake.")] = 0,
    speed: flags.Speed = None,
    json: flags.Json = False,
) -> None:
    from qlearnlab.cli.summary import Summary
    from qlearnlab.views.terminal.race import Race

    run = ql.train("snake", steps=STEPS, seed=seed, progress=not json)
    summary = Summary(run)
    if json:
        print_json(summary.as_dict())
        return
    screen = console()
    screen.print(*summary.report(), "", sep="\n")
    Race(run, seed).show(screen, speed)
    assert summary.result and summary.random
    trained, random = summary.result.mean_score, summary.random.mean_score
    screen.print(f"On average it eats {trained:.0f} a game, and the random snake {random:.1f}.")
    screen.print("Next: qlearnlab lab, or qlearnlab train snake --sensors danger,food")
