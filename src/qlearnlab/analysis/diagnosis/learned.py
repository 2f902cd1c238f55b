"""What the checks ask about the learned values. Each kind of store answers differently."""

from typing import Any

import numpy as np

from qlearnlab.analysis.diagnosis.finding import Remedy, rounded
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import Settings

HIGH_ALPHA = 0.3
EARLY_STEPS = 50_000  # Until then, tiles need a high alpha, and poor play is no sign against it.


class TableEvidence:
    usual_alpha = 0.1

    def __init__(self, run: Run) -> None:
        self.run, self.settings = run, run.settings

    def alpha_stays_high(self, high: float = HIGH_ALPHA) -> bool:
        return self.settings.alpha_decay == "budget" and self.run.alpha >= high

    def may_forget(self, high_alpha: float) -> bool:
        return self.run.world.noisy and self.alpha_stays_high(high_alpha)

    def lower_alpha(self, advised: Settings) -> Remedy:
        decay = "visits" if advised.alpha_decay == "budget" else advised.alpha_decay
        text = "Let the learning rate fall, so that luck averages out: {}."
        return Remedy(text, {"alpha": advised.alpha, "alpha_decay": decay})

    def has_changed(self) -> bool:
        """Whether any value is known to differ from the initial one."""
        return bool((self.run.q.array != self.settings.initial_q).any())

    def left_a_start(self) -> bool:
        """Whether the visits show a change of state. Without one, all are in an episode's last."""
        history, visits = self.run.history, self.run.q.visits.sum(axis=1)
        return bool((np.bincount(history.last_rows, history.lengths, len(visits)) > visits).any())

    def novelty(self) -> float:
        """The share of training steps spent on moves that were tried only once or twice."""
        visits = self.run.q.visits
        return float(visits.sum(where=visits <= 2) / self.run.steps)

    def tries(self) -> np.ndarray:
        """How often each allowed action was taken, in the states where any was."""
        q = self.run.q
        return q.visits[q.allowed & q.visits.any(axis=1, keepdims=True)]


class NetworkEvidence:
    """A network counts no visits and starts from random weights, so it shows much less."""

    usual_alpha = 0.001  # Adam's

    def __init__(self, run: Run) -> None:
        self.alpha = run.settings.alpha

    def alpha_stays_high(self, high: float = HIGH_ALPHA) -> bool:
        """`high` is on a table's scale, so it does not apply."""
        return self.alpha >= 0.01

    def may_forget(self, high_alpha: float) -> bool:
        return True

    def lower_alpha(self, advised: Settings) -> Remedy:
        alpha = rounded(min(self.alpha / 4, advised.alpha))
        return Remedy("Lower the learning rate: {}.", {"alpha": alpha})

    def why_unsettled(self) -> str:
        return f"At alpha {self.alpha:g}, a network's updates overshoot."

    def has_changed(self) -> bool:
        return False

    def left_a_start(self) -> bool:
        return False

    def novelty(self) -> float:
        return 0.0

    def tries(self) -> np.ndarray:
        return np.zeros(0, int)


class TileEvidence(NetworkEvidence):
    """Tiles count no visits either, but their alpha is on a table's scale."""

    usual_alpha = TableEvidence.usual_alpha

    def __init__(self, run: Run) -> None:
        self.alpha, self.steps = run.alpha, run.steps

    def alpha_stays_high(self, high: float = HIGH_ALPHA) -> bool:
        return self.alpha >= high and self.steps >= EARLY_STEPS

    def may_forget(self, high_alpha: float) -> bool:
        return self.alpha_stays_high(high_alpha)

    def lower_alpha(self, advised: Settings) -> Remedy:
        falling = {"alpha": advised.alpha, "alpha_min": rounded(advised.alpha / 100)}
        return Remedy("Let the learning rate fall: {}.", falling)

    def why_unsettled(self) -> str:
        return (
            f"At alpha {self.alpha:g}, states that share a tile keep undoing each other's updates."
        )


EVIDENCE_OF: dict[str, Any] = {
    "a table": TableEvidence,
    "a network": NetworkEvidence,
    "tiles": TileEvidence,
}
