"""What the commands say about a run, for people and as JSON."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from qlearnlab.runs.evaluation import Evaluation
from qlearnlab.runs.run import Run
from qlearnlab.views import words
from qlearnlab.views.terminal.curve import Curve
from qlearnlab.views.terminal.tables import results_table

RECENT_EPISODES = 100
HOW_STEPPED = {
    "table": "from its table of transitions",
    "compiled": "on its compiled rules",
    "python": "by stepping the environment itself",
}


def evaluation_json(result: Evaluation) -> dict[str, Any]:
    return result.as_dict() | {"random": result.random.as_dict()}


def evaluation_report(run: Run, result: Evaluation) -> Iterator[RenderableType]:
    yield Text(f"Greedy play, {words.counted(result.episodes, 'fresh episode')}", style="bold")
    yield results_table({"trained": result, "random": result.random}, run.world.score_name)


class Summary:
    """What follows training."""

    def __init__(self, run: Run) -> None:
        self.run, self.result = run, run.evaluate()
        recent = run.history.scores[-RECENT_EPISODES:]
        self.exploring_score = float(recent.mean()) if len(recent) else None

    def as_dict(self) -> dict[str, Any]:
        run = self.run
        return {
            "world": run.world.name,
            "mode": run.world.mode,
            "options": run.world.options,
            "settings": run.settings.as_dict(),
            "episodes": run.episodes,
            "steps": run.steps,
            "seconds": run.seconds,
            "exploring_score": self.exploring_score,
            "evaluation": evaluation_json(self.result),
        }

    def report(self) -> Iterator[RenderableType]:
        run, score_name = self.run, self.run.world.score_name
        yield (
            f"Trained {run.settings.algorithm} on {run.world.name}, {HOW_STEPPED[run.world.mode]}: "
            f"{words.counted(run.episodes, 'episode')} and {words.counted(run.steps, 'step')} "
            f"in {run.seconds:.2g} s.\n"
        )
        if bins := run.world.options.get("bins"):
            ranges = ", ".join(
                f"{low:.3g} to {high:.3g}" for low, high in run.world.options["bounds"]
            )
            yield f"States are {' x '.join(map(str, bins))} bins, over {ranges}.\n"
        if self.exploring_score is not None:
            recent = min(run.episodes, RECENT_EPISODES)
            lately = f"{words.number(self.exploring_score)} over the last {recent}"
            yield Curve(run.history.scores, f"{score_name.capitalize()} while exploring: {lately}")
            yield ""
        yield from evaluation_report(run, self.result)
