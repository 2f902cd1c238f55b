"""`diagnose`: every check, most important first."""

from dataclasses import dataclass

from qlearnlab.runs.evaluation import Evaluation
from qlearnlab.runs.run import Run


@dataclass(frozen=True)
class Finding:
    code: str
    message: str  # What is wrong, with the evidence
    suggestion: str  # One thing to try


def diagnose(run: Run, evaluation: Evaluation | None = None) -> list[Finding]:
    """What is wrong with a run, most important first. A healthy run gives an empty list."""
    history, findings = run.history, []
    if len(history) and not history.rewards.any():
        message = f"No reward was ever seen in {len(history):,} episodes."
        findings.append(Finding("no-reward", message, "Train for more episodes."))
    if set(history.count_endings()) == {"truncated"} and len(run.world.endings) > 1:
        message = f"Every episode hit the limit of {run.settings.max_steps:,} steps."
        findings.append(Finding("always-truncated", message, "Raise max_steps."))
    return findings
