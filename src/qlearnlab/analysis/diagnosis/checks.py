"""`diagnose`: every check, causes before their symptoms."""

import contextlib
import dataclasses
from collections.abc import Callable

from qlearnlab.analysis.diagnosis.evidence import Evidence
from qlearnlab.analysis.diagnosis.finding import Finding
from qlearnlab.analysis.diagnosis.hidden_state import hidden_state
from qlearnlab.analysis.diagnosis.loops import loop
from qlearnlab.analysis.diagnosis.no_effect import no_effect
from qlearnlab.analysis.diagnosis.no_reward import always_truncated, no_reward
from qlearnlab.analysis.diagnosis.reward_farming import goal_too_far, reward_farming
from qlearnlab.analysis.diagnosis.under_explored import under_explored, untrained
from qlearnlab.analysis.diagnosis.unstable import unstable
from qlearnlab.errors import InputError
from qlearnlab.runs.evaluation import Evaluation, OutOfStepsError
from qlearnlab.runs.run import Run


def diagnose(run: Run, evaluation: Evaluation | None = None) -> list[Finding]:
    """What is wrong with a run, most important first. A healthy run gives an empty list.

    It plays some games and learns nothing from them. Pass an `evaluation` to have it use those.
    """
    if not isinstance(run, Run):
        raise InputError(f"diagnose takes a run, from ql.train or ql.load, not {run!r:.60}.")
    return findings_in(Evidence(run, evaluation))


def findings_in(evidence: Evidence) -> list[Finding]:
    def check(find: Callable[[Evidence], Finding | None]) -> Finding | None:
        with contextlib.suppress(OutOfStepsError):
            return find(evidence)
        return None

    if ignored := check(no_effect):
        return [ignored]
    farming = check(reward_farming)
    found = list(filter(None, [farming, *map(check, (untrained, no_reward, always_truncated))]))
    cause = None if found else check(hidden_state) or check(unstable)
    if found and evidence.world.leaves_out and evidence.run.steps:  # This cause is certain.
        found = [*filter(None, [check(hidden_state)]), *found]
    stuck = None if farming else check(loop)
    # Values that were set by hand, or imported, may loop for other reasons than training.
    is_explained = found or cause or (stuck and not evidence.run.steps)
    lack = None if is_explained else check(under_explored)
    found += filter(None, [cause, stuck, lack])
    if not found and (blind := check(goal_too_far)):
        found.append(blind)
    if found and "steps" in found[0].settings and "episodes" in evidence.run.given:
        suggestion = f"{found[0].suggestion} Leave out episodes."
        found[0] = dataclasses.replace(found[0], suggestion=suggestion)
    # The fix for the cause also fixes its symptoms, so all findings share it.
    return [dataclasses.replace(found[0], code=each.code, message=each.message) for each in found]
