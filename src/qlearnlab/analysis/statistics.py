"""Confidence intervals and significance tests for results over a few seeds."""

import functools
from typing import NamedTuple

import numpy as np

SIGNIFICANCE = 0.05  # The significance level. Intervals cover 95%.
RESAMPLES = 2000
NORMAL_QUANTILE = 1.959964


class Estimate(NamedTuple):
    """A mean over seeds with its 95% interval, and the spread of the seeds themselves."""

    mean: float
    low: float | None  # With one seed, `low`, `high` and `std` are None.
    high: float | None
    std: float | None
    min: float
    max: float
    seeds: int


def estimate(values: np.ndarray, shares: bool = False) -> Estimate:
    """`shares` says that values lie from 0 to 1, as the share of games that were won does."""
    mean, extremes = float(values.mean()), (float(values.min()), float(values.max()))
    if len(values) < 2:
        return Estimate(mean, None, None, None, *extremes, len(values))
    low, high = map(float, interval(values))
    if shares and np.isin(values, (0, 1)).all():
        low, high = _interval_of_wins(int(values.sum()), len(values))
    elif shares:
        low, high = max(low, 0.0), min(high, 1.0)
    return Estimate(
        mean, low, high, float((values - values[0]).std(ddof=1)), *extremes, len(values)
    )


def interval(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% bootstrap interval of the mean. `values` has a row for each seed.

    The plain percentile interval is too narrow on few seeds, so it is widened by as much as
    Student's interval is wider than the normal one.
    """
    from scipy.special import stdtrit

    seeds, mean = len(values), values.mean(axis=0)
    if seeds < 2:
        return mean, mean
    errors = _resamplings(seeds) @ (values - mean)
    below, above = np.quantile(errors, [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2], axis=0)
    student = stdtrit(seeds - 1, 1 - SIGNIFICANCE / 2) * np.sqrt(seeds / (seeds - 1))
    widening = student / NORMAL_QUANTILE * (values != values[0]).any(axis=0)
    return mean + widening * below, mean + widening * above


def p_value(differences: np.ndarray, among: int = 2) -> float:
    """The two-sided p-value of paired differences, for one pair `among` some configurations.

    It is Student's paired test, times the number of pairs (Bonferroni). All pairs count, because
    people choose which to compare after they see the results. If all nonzero differences have the
    same size, Student's p-value is too small, so the exact sign test is used instead.
    """
    from scipy.special import bdtr, stdtr

    seeds, sizes = len(differences), np.abs(differences[differences != 0])
    if len(sizes) == 0:
        return 1.0
    if np.allclose(sizes, sizes[0], atol=0):
        wins = int((differences > 0).sum())
        one_side = bdtr(min(wins, len(sizes) - wins), len(sizes), 0.5)
    else:
        t = differences.mean() / differences.std(ddof=1) * np.sqrt(seeds)
        one_side = stdtr(seeds - 1, -abs(t))
    return min(1.0, float(one_side) * among * (among - 1))


def differences(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Seed by seed, where both have a value. A rounding error counts as no difference."""
    gaps = np.where(np.isclose(first, second, rtol=1e-12, atol=0), 0.0, first - second)
    return gaps[~np.isnan(gaps)]


def _interval_of_wins(wins: int, seeds: int) -> tuple[float, float]:
    """The Clopper-Pearson interval. For 30 wins of 30, the bootstrap would give 1 to 1."""
    from scipy.special import betaincinv

    low = betaincinv(wins, seeds - wins + 1, SIGNIFICANCE / 2) if wins else 0
    high = betaincinv(wins + 1, seeds - wins, 1 - SIGNIFICANCE / 2) if wins < seeds else 1
    return float(low), float(high)


@functools.lru_cache(maxsize=2)
def _resamplings(seeds: int) -> np.ndarray:
    """Each row holds the weights of the seeds in one resample. The rows are always the same."""
    counts = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), RESAMPLES)
    return counts / seeds
