"""Each of the book's figures has the shape that it is known for, at a few runs."""

import functools
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import qlearnlab as ql

BOOK = Path(__file__).parents[2] / "examples" / "book"


@pytest.fixture
def draw(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(BOOK)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ql, "sweep", functools.partial(ql.sweep, workers=1))
    plt.switch_backend("agg")

    def draw(name, *runs):
        monkeypatch.setattr("sys.argv", [name, *map(str, runs)])
        names = runpy.run_path(str(BOOK / f"{name}.py"))
        assert list(tmp_path.glob(f"{name.replace('_', '-')}*.png"))
        return names

    yield draw
    plt.close("all")


def means(names, of):
    return [curve.mean for curve in names["sweep"].curves(of=of)]


def test_exploring_finds_the_best_arm_and_greed_does_not(draw):
    names = draw("figure_2_2", 60)
    much, little, none = (each[-200:].mean() for each in means(names, "optimal_action"))
    assert much > 0.7 > little > none
    much, _, none = (each[-200:].mean() for each in means(names, "average_reward"))
    assert much > none + 0.15


def test_ucb_spikes_at_step_11_and_ends_higher(draw):
    ucb, epsilon_greedy = means(draw("figure_2_4", 60), "average_reward")
    assert ucb[10] > ucb[:10].mean() + 0.7
    assert ucb[200:].mean() > epsilon_greedy[200:].mean()


def test_the_random_policys_values_are_the_books(draw):
    sweeps = draw("figure_4_1")["sweeps"]
    for k, top_row in {
        2: [0, -1.75, -2, -2],
        10: [0, -6.1, -8.4, -9],
        -1: [0, -14, -20, -22],
    }.items():
        assert [sweeps[k].v[0, column] for column in range(4)] == pytest.approx(top_row, abs=0.05)
    assert sweeps[3].solution.gap(sweeps[3]) == 0


def test_the_gambler_bets_it_all_at_50_and_1_at_51(draw):
    names = draw("figure_4_3")
    assert [names["stakes"][capital - 1] for capital in (25, 50, 51, 75)] == [25, 50, 1, 25]
    last = names["sweeps"][-1].v
    assert [last[25], last[50], last[75]] == pytest.approx([0.16, 0.4, 0.64])


def test_blackjack_is_played_by_the_books_strategy(draw):
    run = draw("figure_5_2", 1_000_000)["run"]
    assert ql.measure(run, "optimal_states") > 0.95
    best = ql.solve(run).best_actions
    for ace, sticks_from in enumerate(
        [[17, 13, 13, 12, 12, 12, *[17] * 4], [19, *[18] * 7, 19, 19]]
    ):
        for dealer, expected in enumerate(sticks_from, 1):
            assert min(n for n in range(12, 22) if "stick" in best((n, dealer, ace))) == expected


def test_td_beats_monte_carlo_on_the_random_walk(draw):
    errors = np.array(means(draw("example_6_2", 20), "value_error"))
    assert errors[:, 0] == pytest.approx(18**-0.5)
    assert errors[:3].mean(axis=1).max() < errors[3:].mean(axis=1).min()


def test_only_q_learning_is_drawn_to_the_bad_bet(draw):
    single, double = means(draw("figure_6_5", 200), "share_that_go_left")
    assert single.max() > 0.85 > 0.6 > double.max()
    assert single[100:].mean() > 1.5 * double[100:].mean()


def test_sarsa_earns_more_on_the_cliff_and_q_learning_walks_its_edge(draw):
    sweep = draw("example_6_6", 10)["sweep"]
    assert (
        sweep.values(0, "exploring_reward").mean() > sweep.values(1, "exploring_reward").mean() + 10
    )
    assert np.median(sweep.values(1, "greedy_reward")) == -13


def test_an_n_in_between_is_best(draw):
    errors = np.reshape(draw("figure_7_2", 5)["errors"], (10, 10))
    assert errors.min(axis=1).argmin() in (1, 2, 3)
    assert errors[0].argmin() > errors[3].argmin() > errors[9].argmin()  # A larger n, a lower alpha


def test_planning_shortens_the_early_episodes(draw):
    none, some, much = means(draw("figure_8_2", 10), "length")
    assert none[1:10].mean() > 3 * some[1:10].mean() > 3 * much[1:10].mean()
    assert max(none[-5:].mean(), much[3:].mean()) < 25


def test_dyna_q_plus_recovers_sooner_from_the_block(draw):
    plus, plain = (line.get_ydata() for line in draw("figure_8_4", 6)["axes"].lines[:2])
    assert plus[1200] - plus[1000] < 1
    assert plus[3000] - plus[1000] > plain[3000] - plain[1000] + 10


def test_the_car_learns_sooner_at_a_higher_alpha(draw):
    slow, middle, fast = means(draw("figure_10_2", 3), "length")
    assert slow[:10].mean() > middle[:10].mean() > fast[:10].mean()
    assert fast[0] > 300 > 160 > fast[-5:].mean()
