"""`unstable`: the values never settle, or were learned and then lost."""

import itertools
import math

import numpy as np

from qlearnlab.analysis.diagnosis.evidence import SHORTEST_STRETCH, STRETCHES, Evidence
from qlearnlab.analysis.diagnosis.finding import Fault, Remedy
from qlearnlab.analysis.diagnosis.remedies import other_settings, with_enough_steps
from qlearnlab.analysis.diagnosis.under_explored import tries_on_best_route
from qlearnlab.analysis.exact.solution import UnboundedError
from qlearnlab.base.numerals import number

SUSPECT_ALPHA = 0.05  # High enough to be the cause, if there is other strong evidence
SETTLING = 10  # Updates times alpha, after which the initial value no longer matters


def unstable(evidence: Evidence) -> Fault | None:
    if evidence.exact and isinstance(evidence.exact.refusal, UnboundedError):
        message = (
            "At gamma 1 the values can never settle: episodes here may never end, so the rewards "
            "add up without bound."
        )
        return Fault("unstable", message, [Remedy("Discount them: {}.", {"gamma": 0.99})])
    if not evidence.run.steps or not (reason := _collapse(evidence) or _alpha_too_high(evidence)):
        return None
    lower_alpha = evidence.learned.lower_alpha(evidence.advised)
    remedies = itertools.chain(with_enough_steps(evidence, lower_alpha), other_settings(evidence))
    return Fault("unstable", reason, remedies)


def _collapse(evidence: Evidence) -> str | None:
    """It learned, and then lost most of it."""
    scores = evidence.history.scores
    if len(scores) < STRETCHES * SHORTEST_STRETCH:
        return None
    if not evidence.learned.may_forget(SUSPECT_ALPHA):
        return None
    stretches = np.array_split(scores, STRETCHES)
    means = np.array([stretch.mean() for stretch in stretches])
    peak, last = int(means.argmax()), stretches[-1]
    halfway = (means[peak] + means[: peak + 1].min()) / 2
    luck = math.sqrt((stretches[peak].var() + last.var()) / len(last))
    if not (peak and means[-1] < halfway and means[peak] - means[-1] > 5 * luck):
        return None
    if evidence.can_play and not (evidence.is_low and evidence.greedy.mean_score < halfway):
        return None
    return (
        f"It learned, and then forgot: the score was {number(means[peak])} near episode "
        f"{(2 * peak + 1) * len(last) // 2:,}, and {number(means[-1])} at the end."
    )


def _alpha_too_high(evidence: Evidence) -> str | None:
    """It has trained enough, but each update overwrites what was learned before."""
    alpha = evidence.run.alpha
    if evidence.exact:
        if not evidence.learned.alpha_stays_high(SUSPECT_ALPHA) or evidence.exact.share_lost < 0.2:
            return None
    elif not (evidence.learned.alpha_stays_high() and evidence.is_low):
        return None
    if not evidence.run.has_table:
        return f"{evidence.performance} {evidence.learned.why_unsettled()}"
    if not evidence.world.noisy:
        return None
    if evidence.exact:
        is_practised = np.median(tries_on_best_route(evidence)) * alpha >= SETTLING
    else:
        is_practised = evidence.learned.novelty() < 0.02
    if not is_practised:
        return None
    return (
        f"{evidence.performance} It has trained enough, but alpha is still {number(alpha)}, "
        "so each value reflects only its latest outcomes, which depend on luck."
    )
