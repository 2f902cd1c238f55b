"""What the commands say about a run, for people and as JSON."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from qlearnlab.analysis.diagnosis.checks import findings_in
from qlearnlab.analysis.diagnosis.evidence import Evidence
from qlearnlab.analysis.diagnosis.finding import Finding
from qlearnlab.analysis.exact.solution import Solution
from qlearnlab.analysis.measures.names import RECENT_EPISODES
from qlearnlab.analysis.postmortem import Postmortem, postmortem
from qlearnlab.base.declared import checked
from qlearnlab.runs.evaluation import Evaluation
from qlearnlab.runs.loop import ENDLESS
from qlearnlab.runs.run import Run
from qlearnlab.views import words
from qlearnlab.views.recipe import flags
from qlearnlab.views.terminal.curve import TextCurve
from qlearnlab.views.terminal.tables import results_table
from qlearnlab.worlds.options import Options

DEATHS_SHOWN = 3
FASTER = {
    "table": "If it is a simulation, try --mode table: it trains far faster, and can be solved.",
    "compiled": "If it is a simulation, try --mode compiled: it trains far faster.",
}
HOW_STEPPED = {
    "table": "from its table of transitions",
    "compiled": "on its compiled rules",
    "python": "by stepping the environment itself",
}


def postmortem_of(run: Run, result: Evaluation) -> Postmortem | None:
    """For a table whose sensors the user can change."""
    return postmortem(run, result) if run.world.sensor_help and run.has_table else None


def postmortem_report(found: Postmortem) -> Iterator[RenderableType]:
    if found.deaths:
        yield Text("\nThe states it died from most", style="bold")
        listing = Table.grid(padding=(0, 2), pad_edge=True)
        listing.add_column(justify="right", no_wrap=True)
        for death in found.deaths[:DEATHS_SHOWN]:
            listing.add_row(words.counted(death.games, "game"), Text(death.words))
        yield listing
    visited = f"\nTraining visited {words.counted(found.visited, 'state')}"
    if found.possible is None:
        yield f"{visited}."
    elif found.possible < 10**12:
        share = words.number(100 * found.visited / found.possible)
        yield f"{visited} of {found.possible:,} ({share}%)."
    else:
        yield f"{visited} of about 10^{round(math.log10(found.possible))}."


def _how_full(run: Run) -> str:
    visits = run.store.values.visits.sum(axis=1)
    met, cells = visits[visits > 0], math.prod(run.world.options["bins"])
    if not len(met):
        return "Training visited none of them."
    usual = words.counted(int(np.median(met)), "time")
    return f"Training visited {len(met):,} of the {cells:,} cells, half of those at least {usual}."


def evaluation_json(result: Evaluation, random: Evaluation | None) -> dict[str, Any]:
    return result.as_dict() | {"random": random and random.as_dict()}


def evaluation_report(
    run: Run, result: Evaluation, random: Evaluation | None
) -> Iterator[RenderableType]:
    episodes = words.counted(result.episodes, "fresh episode")
    yield Text(f"Greedy play, {episodes} with seed {result.seed}", style="bold")
    agents = {"trained": result} | ({"random": random} if random else {})
    yield results_table(agents, run.world.score_name)


def grade_json(solution: Solution, policy_value: float) -> dict[str, Any]:
    return {
        "start_value": solution.start_value,
        "policy_value": policy_value,
        "gap": solution.shortfall(policy_value),
    }


def grade_report(solution: Solution, policy_value: float) -> str:
    gap, best = solution.shortfall(policy_value), f"{solution.start_value:.6g}"
    at_gamma = f"at gamma {solution.gamma:.15g}"
    if gap == 0:
        return f"Gap from optimal: 0. The greedy policy is optimal: it is worth {best} {at_gamma}."
    if gap == math.inf:
        return f"Gap from optimal: infinite. The greedy policy may never finish; V* is {best}."
    worth = f"The greedy policy is worth {policy_value:.6g} {at_gamma}, and V* is {best}."
    return f"Gap from optimal: {gap:.3g}. {worth}"


def finding_report(finding: Finding) -> Text:
    heading = (f"{finding.code}: ", "bold yellow")
    text = Text.assemble(heading, finding.message, ("\nTry this: ", "bold"), finding.suggestion)
    options = checked(Options, finding.options, "option")
    settings = {name: value for name, value in finding.settings.items() if value is not None}
    if changes := " ".join(flags(options | settings)):
        text.append("\nAs flags: ", "bold").append(changes)
    return text


class Summary:
    """What follows training."""

    def __init__(self, run: Run, steps_before: int = 0, plays: bool = True) -> None:
        """The user's own world takes no more extra steps than it has just trained for."""
        world, trained, spare = run.world, run.steps - steps_before, ENDLESS
        if world.shared:
            spare = max(0, trained - (world.steps_taken - trained))
        case = Evidence(run, spare_steps=spare if plays else 0)
        self.run, self.exact, self.plays = run, case.exact, plays
        self.result, self.random = case.greedy if case.can_play else None, case.baseline
        self.findings = findings_in(case)
        self.extra_steps = world.steps_taken - trained if world.shared else None
        self.postmortem = self.result and postmortem_of(run, self.result)
        self.faster_mode = world.faster_mode(run.store.states) if run.has_table else None
        recent = run.history.scores[-RECENT_EPISODES:]
        self.exploring_score = float(recent.mean()) if len(recent) else None

    def as_dict(self) -> dict[str, Any]:
        run, exact = self.run, self.exact
        return {
            "world": run.world.name,
            "mode": run.world.mode,
            "options": run.world.options,
            "settings": run.settings.as_dict(),
            "episodes": run.episodes,
            "steps": run.steps,
            "seconds": run.seconds,
            "exploring_score": self.exploring_score,
            "evaluation": self.result and evaluation_json(self.result, self.random),
            "faster_mode": self.faster_mode,
            "extra_steps": self.extra_steps,
            "exact": grade_json(exact.solution, exact.policy_value)
            if exact and exact.solution
            else None,
            "postmortem": self.postmortem and asdict(self.postmortem),
            "findings": [asdict(finding) for finding in self.findings],
        }

    def report(self) -> Iterator[RenderableType]:
        run, score_name = self.run, self.run.world.score_name
        yield (
            f"Trained {run.settings.algorithm} on {run.world.name}, {HOW_STEPPED[run.world.mode]}: "
            f"{words.counted(run.episodes, 'episode')} and {words.counted(run.steps, 'step')} "
            f"in {run.seconds:.2g} s.\n"
        )
        if sentence := run.store.in_words():
            is_binned = run.has_table and "bins" in run.world.options
            yield f"{sentence}\n{_how_full(run)}\n" if is_binned else f"{sentence}\n"
        if self.exploring_score is not None:
            recent = min(run.episodes, RECENT_EPISODES)
            lately = f"{words.number(self.exploring_score)} over the last {recent}"
            yield TextCurve(
                run.history.scores, f"{score_name.capitalize()} while exploring: {lately}"
            )
            yield ""
        if self.result:
            yield from evaluation_report(run, self.result, self.random)
        elif self.plays:
            yield "Training was too short to spare the steps for a test. Use qlearnlab evaluate."
        if self.extra_steps is not None:
            extra = words.counted(self.extra_steps, "more step")
            hint = " --no-extra-steps turns those off." * self.plays
            yield f"\nBesides training, your world took {extra}.{hint}"
        if self.faster_mode:
            yield FASTER[self.faster_mode]
        if self.postmortem:
            yield from postmortem_report(self.postmortem)
        yield from self._verdict()

    def _verdict(self) -> Iterator[RenderableType]:
        if self.exact and self.exact.solution:
            yield f"\n{grade_report(self.exact.solution, self.exact.policy_value)}"
        elif self.exact:
            yield f"\nGap from optimal: none can be given. {self.exact.refusal}"
        elif self.run.world.model:
            yield "\nGap from optimal: this world is large, so ask with qlearnlab solve FILE.qrun."
        if self.findings:
            yield from ("", finding_report(self.findings[0]))
        if others := ", ".join(finding.code for finding in self.findings[1:]):
            yield f"qlearnlab diagnose also finds: {others}."
