"""A sweep's results, and what can be concluded from them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np

from qlearnlab.analysis import statistics
from qlearnlab.analysis.measures.names import LOWER_IS_BETTER, OF_PLAY, title_of
from qlearnlab.analysis.statistics import SIGNIFICANCE, Estimate
from qlearnlab.analysis.sweeps.curves import BY, OF, MeanCurve, curve, measured_curve
from qlearnlab.analysis.sweeps.design import Design, label
from qlearnlab.analysis.sweeps.plan import as_data
from qlearnlab.analysis.sweeps.side_effects import in_words
from qlearnlab.analysis.sweeps.trial import TrialResult
from qlearnlab.analysis.sweeps.verdict import PairedTest, Winner, verdict
from qlearnlab.base.declared import Choice, Whole
from qlearnlab.errors import InputError, unknown

Which = int | str | Mapping[str, Any]  # A configuration's index, its label, or its values


class Sweep:
    """Make one with `ql.sweep` or `ql.load_sweep`.

    Where a method takes a `measure`, it is by default the one that the sweep was given.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self.world, self.seeds, self.measure = design.world, design.seeds, design.measure
        self.configurations = design.configurations
        self.labels = [label(each) for each in self.configurations]
        self.outcomes: dict[tuple[int, int], TrialResult] = {}  # By configuration and seed
        self.total = len(self.labels) * len(self.seeds) + len(design.fresh_seeds)

    def add(self, outcomes: Iterable[TrialResult]) -> None:
        self.outcomes |= {(each.configuration, each.seed): each for each in outcomes}
        vars(self).pop("rows", None)

    @property
    def done(self) -> int:
        """How many runs of the `total` have ended. Both count the winner's fresh seeds."""
        return min(len(self.outcomes), self.total)

    @property
    def has_curves(self) -> bool:
        """Whether any run has finished an episode of training."""
        return any(each.blocks for each in self.outcomes.values())

    @property
    def grid(self) -> dict[str, list[Any]]:
        """The values that each swept name takes."""
        return {
            name: list({repr(each[name]): each[name] for each in self.configurations}.values())
            for name in self.configurations[0]
        }

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """One plain dict for each run: its configuration, seed, measures, and any error."""
        places = range(len(self.labels))
        return [self._row(each) for place in places for each in self._runs(place, self.seeds)]

    @property
    def failures(self) -> list[dict[str, Any]]:
        """The rows of the runs that raised an error, on fresh seeds too."""
        return [self._row(each) for _, each in sorted(self.outcomes.items()) if each.error]

    def title(self, measure: str | None = None) -> str:
        """What a measure is called in this world, such as `greedy food`."""
        return title_of(self._measure(measure), self.design.score_name)

    def ends(self, measure: str | None = None) -> tuple[str, str]:
        """The words for a measure's good end, and for the way to its bad one."""
        is_loss = self._measure(measure) in LOWER_IS_BETTER
        return ("lowest", "higher") if is_loss else ("highest", "lower")

    def values(self, which: Which, measure: str | None = None) -> np.ndarray:
        """One configuration's measure on each of `seeds`; NaN where a run gave none."""
        return self._values(self._place(which), self.seeds, self._measure(measure))

    def summary(self, measure: str | None = None) -> list[Estimate | None]:
        """For each configuration, the mean over its seeds; None if no run gave a value."""
        measure = self._measure(measure)
        return [self._estimate(place, self.seeds, measure) for place in range(len(self.labels))]

    def ranking(self, measure: str | None = None) -> list[int]:
        """The indexes of the configurations that have a value, best mean first."""
        values = (self.values(place, measure) for place in range(len(self.labels)))
        means = {place: np.nanmean(v) for place, v in enumerate(values) if not np.isnan(v).all()}
        sign = 1 if self._measure(measure) in LOWER_IS_BETTER else -1
        return sorted(means, key=lambda place: sign * means[place])

    def compare(self, first: Which, second: Which, measure: str | None = None) -> PairedTest:
        """`first` minus `second`, seed by seed. The p-value is corrected for all pairs."""
        names = self.labels[self._place(first)], self.labels[self._place(second)]
        gaps = statistics.differences(self.values(first, measure), self.values(second, measure))
        p_value = statistics.p_value(gaps, among=len(self.labels))
        difference = statistics.estimate(gaps) if len(gaps) else None
        return PairedTest(*names, difference, p_value, clear=p_value < SIGNIFICANCE)

    def comparisons(self, measure: str | None = None) -> list[PairedTest]:
        """The best against each of the others, from the second best down."""
        ranking = self.ranking(measure)
        return [self.compare(ranking[0], other, measure) for other in ranking[1:]]

    def winner(self, measure: str | None = None) -> Winner | None:
        """The configuration with the best mean, and how it did on fresh seeds."""
        measure = self._measure(measure)
        for place in self.ranking(measure):
            if first := self._estimate(place, self.seeds, measure):
                fresh = self._estimate(place, self.design.fresh_seeds, measure)
                return Winner(self.labels[place], self.configurations[place], first, fresh)
        return None

    def verdict(self, measure: str | None = None) -> str:
        """What the sweep shows, and any defaults that changed along with what was swept."""
        return self._conclusion(measure) + in_words(self.design.defaults)

    def _conclusion(self, measure: str | None) -> str:
        finding = self.winner(measure), self.comparisons(measure), self.title(measure)
        is_loss = self._measure(measure) in LOWER_IS_BETTER
        return verdict(*finding, len(self.failures), self.total - self.done, is_loss)

    def as_dict(self) -> dict[str, Any]:
        """The design, the rows and the conclusions, as JSON can hold them."""
        estimates = {measure: self.summary(measure) for measure in self.design.measures}
        summary = [
            {"configuration": name, **self.configurations[place]}
            | {measure: _as_dict(each[place]) for measure, each in estimates.items()}
            for place, name in enumerate(self.labels)
        ]
        return vars(self.design) | {
            "summary": summary,
            "comparisons": [_as_dict(each) for each in self.comparisons()],
            "winner": _as_dict(self.winner()),
            "verdict": self.verdict(),
            "failures": self.failures,
            "rows": self.rows,
        }

    def curves(
        self, by: str = "episodes", of: str = "score", window: int | None = None
    ) -> list[MeanCurve]:
        """Each configuration's `curve`."""
        return [self.curve(place, by, of, window) for place in range(len(self.labels))]

    def curve(
        self, which: Which, by: str = "episodes", of: str = "score", window: int | None = None
    ) -> MeanCurve:
        """The score, reward or length while exploring, against episodes or steps.

        `window=100` gives means per 100. A window is widened if it would give over 100 points.
        `of` may also be a measure that has a curve. That is drawn as it was measured.
        """
        if of not in OF.names:
            return self._measured_curve(self._place(which), by, of, window)
        place, by, of = self._place(which), BY.check("axis", by), OF.check("curve", of)
        window = None if window is None else Whole(1, 10**15).check("window", window)
        runs = [each.blocks for each in self._runs(place, self.seeds)]
        return curve(self.labels[place], runs, by, of, window)

    def _measured_curve(self, place: int, by: str, of: str, window: int | None) -> MeanCurve:
        known = dict.fromkeys(name for each in self.outcomes.values() for name in each.curves)
        if of in self.design.measures and of not in known:
            raise InputError(f"For a curve of {of}, give it as a measure, with measure_every.")
        Choice([*OF.names, *known]).check("curve", of)
        if by != "episodes" or window is not None:
            raise InputError(f"The curve of {of} goes by episodes, and takes no window.")
        runs = [each.curves[of] for each in self._runs(place, self.seeds) if of in each.curves]
        return measured_curve(self.labels[place], runs)

    def _runs(self, place: int, seeds: list[int]) -> list[TrialResult]:
        return [self.outcomes[place, seed] for seed in seeds if (place, seed) in self.outcomes]

    def _row(self, outcome: TrialResult) -> dict[str, Any]:
        return {
            "configuration": self.labels[outcome.configuration],
            **self.configurations[outcome.configuration],
            **{name: each[outcome.configuration] for name, each in self.design.defaults.items()},
            "seed": outcome.seed,
            **dict(zip_longest(self.design.figures, outcome.figures)),
            "error": outcome.error,
        }

    def _values(self, place: int, seeds: list[int], measure: str) -> np.ndarray:
        column = self.design.figures.index(measure)
        runs = (self.outcomes.get((place, seed)) for seed in seeds)
        return np.array(
            [run.figures[column] if run and run.figures else None for run in runs], float
        )

    def _estimate(self, place: int, seeds: list[int], measure: str) -> Estimate | None:
        values = self._values(place, seeds, measure)
        values = values[~np.isnan(values)]
        shares = (
            self.design.score_name == "goals" and measure.endswith("score") and measure in OF_PLAY
        )
        return statistics.estimate(values, shares) if len(values) else None

    def _measure(self, measure: str | None) -> str:
        return Choice(self.design.measures).check("measure", measure or self.measure)

    def _place(self, which: Which) -> int:
        if isinstance(which, Mapping):
            which = label(dict.fromkeys(self.configurations[0]) | as_data(which))
        if not isinstance(which, str):
            return Whole(0, len(self.labels) - 1).check("A configuration's index", which)
        if which not in self.labels:
            raise unknown("configuration", which, self.labels)
        return self.labels.index(which)

    def _repr_html_(self) -> str:
        from qlearnlab.views.pages.notebook import sweep_html

        return sweep_html(self)

    def __repr__(self) -> str:
        size = f"{len(self.labels):,} configurations × {len(self.seeds):,} seeds"
        return f"<Sweep of {self.world}: {size}. {self.verdict()}>"


def _as_dict(value: Any) -> Any:
    if not hasattr(value, "_fields"):
        return value
    return {name: _as_dict(each) for name, each in zip(value._fields, value)}
