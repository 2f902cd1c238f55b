"""`diagnose`: every check, causes before their symptoms."""

import contextlib
from collections.abc import Callable

from qlearnlab.analysis.diagnosis.advice import advise
from qlearnlab.analysis.diagnosis.evidence import Evidence
from qlearnlab.analysis.diagnosis.finding import Fault, Finding
from qlearnlab.analysis.diagnosis.hidden_state import hidden_state
from qlearnlab.analysis.diagnosis.loops import loop, too_slow
from qlearnlab.analysis.diagnosis.no_effect import no_effect
from qlearnlab.analysis.diagnosis.no_reward import always_truncated, no_reward
from qlearnlab.analysis.diagnosis.reward_farming import goal_too_far, reward_farming
from qlearnlab.analysis.diagnosis.under_explored import poor_play, under_explored, untrained
from qlearnlab.analysis.diagnosis.unstable import unstable
from qlearnlab.errors import InputError
from qlearnlab.runs.evaluation import Evaluation, OutOfStepsError
from qlearnlab.runs.run import Run


def diagnose(run: Run, evaluation: Evaluation | None = None) -> list[Finding]:
    """What is wrong with a run, most important first. A healthy run gives an empty list.

    The run is left as it is. It plays some games, or uses those of an `evaluation`, and may train
    other runs to compare with it.
    """
    if not isinstance(run, Run):
        raise InputError(f"diagnose takes a run, from ql.train or ql.load, not {run!r:.60}.")
    return findings_in(Evidence(run, evaluation))


def findings_in(evidence: Evidence) -> list[Finding]:
    if not (faults := faults_in(evidence)):
        return []
    # The fix for the cause also fixes its symptoms, so all findings share it.
    advice = advise(evidence, faults[0].remedies, is_healthy=lambda after: not faults_in(after))
    return [Finding(fault.code, fault.message, *advice) for fault in faults]


def faults_in(evidence: Evidence) -> list[Fault]:
    def check(find: Callable[[Evidence], Fault | None]) -> Fault | None:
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
    stuck = None if farming else check(loop) or check(too_slow)
    # Values that were set by hand, or imported, may loop for other reasons than training.
    is_explained = found or cause or (stuck and not evidence.run.steps)
    lack = None if is_explained else check(under_explored)
    found += filter(None, [cause, stuck, lack])
    return found or list(filter(None, [check(goal_too_far) or check(poor_play)]))
