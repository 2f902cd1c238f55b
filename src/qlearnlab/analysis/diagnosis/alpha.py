"""Advice on the learning rate. A table and a network need very different ones."""

from qlearnlab.analysis.diagnosis.finding import Remedy, rounded
from qlearnlab.runs.run import Run

HIGH_ALPHA = 0.3


class TableAlpha:
    usual = 0.1

    def __init__(self, run: Run) -> None:
        self.run, self.settings = run, run.settings

    def stays_high(self, high: float = HIGH_ALPHA) -> bool:
        return self.settings.alpha_decay != "visits" and self.run.alpha >= high

    def may_cause_forgetting(self, high: float) -> bool:
        return self.run.world.noisy and self.stays_high(high)

    def lowered(self, advised: float) -> Remedy:
        text = "Let the learning rate fall, so that luck averages out: {}."
        return Remedy(text, {"alpha": advised, "alpha_decay": "visits"})


class NetworkAlpha:
    usual = 0.001  # Adam's

    def __init__(self, run: Run) -> None:
        self.alpha = run.settings.alpha

    def stays_high(self, high: float = HIGH_ALPHA) -> bool:
        """`high` is on a table's scale, so it does not apply."""
        return self.alpha >= 0.01

    def may_cause_forgetting(self, high: float) -> bool:
        return True

    def lowered(self, advised: float) -> Remedy:
        return Remedy(
            "Lower the learning rate: {}.", {"alpha": rounded(min(self.alpha / 4, advised))}
        )
