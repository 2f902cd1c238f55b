import itertools

import numpy as np
import pytest
from scipy import stats

from qlearnlab.analysis.statistics import differences, estimate, interval, p_value

# Each draws scores of a kind that seeds really give, and knows their true mean.
SCORES = {
    "normal": (lambda rng, size: rng.normal(20, 4, size), 20),
    "skewed": (lambda rng, size: rng.exponential(5, size), 5),
    "some get stuck": (
        lambda rng, size: rng.normal(25, 2, size) - 20 * (rng.random(size) < 0.2),
        21,
    ),
}


def coverage(kind, seeds, trials=2000):
    draw, truth = SCORES[kind]
    low, high = interval(draw(np.random.default_rng(1), (seeds, trials)))
    return np.mean((low <= truth) & (truth <= high))


@pytest.mark.parametrize("seeds", [3, 5, 10, 30, 100])
def test_intervals_cover_a_normal_mean_95_times_in_100(seeds):
    assert 0.925 < coverage("normal", seeds) < 0.97


@pytest.mark.parametrize("kind", ["skewed", "some get stuck"])
def test_intervals_nearly_keep_their_word_on_lopsided_scores(kind):
    assert 0.92 < coverage(kind, 30) < 0.97


@pytest.mark.parametrize("chance", [0.02, 0.5, 0.9, 0.97])
def test_intervals_of_wins_cover_even_where_most_sweeps_see_no_loss(chance):
    results = [estimate(1.0 * (np.arange(30) < wins), shares=True) for wins in range(31)]
    covered = [each.low <= chance <= each.high for each in results]
    assert stats.binom.pmf(range(31), 30, chance) @ covered >= 0.95


def test_the_interval_is_scipys_bootstrap_widened():
    values = np.random.default_rng(2).exponential(5, 200)
    theirs = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert interval(values) == pytest.approx(theirs, abs=0.06)


def test_an_estimate_by_hand():
    result = estimate(np.array([1.0, 2, 6]))
    assert (result.mean, result.min, result.max, result.seeds) == (3, 1, 6, 3)
    assert result.std == pytest.approx(7**0.5)
    assert estimate(np.array([4.0])) == (4, None, None, None, 4, 4, 1)
    same = estimate(np.full(30, 60.8))
    assert (same.std, same.low) == (0, same.high)


def test_p_values_are_students_times_the_number_of_pairs():
    first, second = np.random.default_rng(3).normal([[1], [0]], 1, (2, 20))
    plain = stats.ttest_rel(first, second).pvalue
    assert p_value(first - second) == pytest.approx(plain)
    assert p_value(first - second, among=4) == pytest.approx(6 * plain)


def test_wins_and_losses_get_the_sign_test():
    assert p_value(np.ones(3)) == pytest.approx(2 / 8)
    assert p_value(np.array([1.0] * 9 + [-1, 0, 0])) == pytest.approx(2 * 11 / 1024)
    assert p_value(np.zeros(30)) == p_value(np.array([5.0])) == 1


def test_rounding_is_no_difference_and_a_missing_seed_is_left_out():
    assert differences(np.array([0.1 + 0.2, np.nan, 3]), np.array([0.3, 1, 1])).tolist() == [0, 2]


@pytest.mark.parametrize("kind", [*SCORES, "wins"])
@pytest.mark.parametrize(("among", "seeds"), [(2, 5), (2, 30), (5, 10)])
def test_equals_are_seldom_called_different(kind, among, seeds):
    rng, trials, alarms = np.random.default_rng(4), 600, 0
    for _ in range(trials):
        size = (among, seeds)
        scores = 1.0 * (rng.random(size) < 0.5) if kind == "wins" else SCORES[kind][0](rng, size)
        pairs = itertools.combinations(scores, 2)
        alarms += any(p_value(first - second, among) < 0.05 for first, second in pairs)
    assert alarms / trials < 0.05 + 2.5 * (0.05 * 0.95 / trials) ** 0.5


def test_pairing_finds_a_small_gain_under_large_differences_between_seeds():
    rng = np.random.default_rng(5)
    luck = rng.normal(0, 10, 30)
    better, worse = luck + rng.normal(1, 0.5, 30), luck + rng.normal(0, 0.5, 30)
    assert p_value(better - worse, among=3) < 0.05 < stats.ttest_ind(better, worse).pvalue
