"""Each textbook world against the values that its book prints."""

import numpy as np
import pytest

import qlearnlab as ql


def runs(world, seeds, **settings):
    world = ql.world(world)
    return [ql.train(world, seed=seed, **settings) for seed in range(seeds)]


def test_gridworld():
    solution = ql.solve("gridworld", gamma=0.9)
    assert [round(solution.v[0, column], 1) for column in range(5)] == [22, 24.4, 22, 19.4, 17.5]
    run = ql.train("gridworld")
    assert run.settings.gamma == 0.9
    assert run.q.array.max(axis=1) == pytest.approx(solution.values)


def test_four_by_three():
    solution = ql.solve("four-by-three", gamma=1)
    assert [round(solution.v[2, column], 3) for column in range(4)] == [0.705, 0.655, 0.611, 0.388]
    run = ql.train("four-by-three")
    assert run.settings.gamma == 1
    assert solution.gap(run) < 0.007


def test_q_learning_hugs_the_cliff_and_sarsa_earns_more_while_exploring():
    q_learning, sarsa = runs("cliff", 20), runs("cliff", 20, algorithm="sarsa")
    assert {run.evaluate(1).mean_score for run in q_learning} == {-13}
    earned = [np.mean([run.history.rewards[100:] for run in each]) for each in (q_learning, sarsa)]
    assert earned[0] + 15 < earned[1]


def test_a_fall_leads_back_to_the_start():
    run = ql.Run("cliff")
    *_, fall = map(run.step, ["up", "right", "down"])
    assert (fall.next_state, fall.reward, fall.ending) == ((3, 0), -100, None)


def test_windy():
    assert ql.solve("windy", gamma=1).start_value == pytest.approx(-15)
    assert ql.train("windy").evaluate(1).mean_length == 15


def test_the_mazes_shortest_route():
    assert ql.solve("maze", gamma=0.95).start_value == pytest.approx(0.95**13)


@pytest.mark.parametrize(("planning_steps", "fewest", "most"), [(0, 20, 35), (5, 4, 7), (50, 2, 3)])
def test_planning_settles_the_maze_sooner(planning_steps, fewest, most):
    learned = runs("maze", 30, algorithm="dyna-q", planning_steps=planning_steps)
    lengths = np.mean([run.history.lengths for run in learned], axis=0)
    assert fewest <= 1 + np.argmax(lengths < 30) <= most


def test_maximisation_bias_fools_q_learning_but_not_double_q():
    def share_going_left(algorithm):
        learned = runs("bias", 300, algorithm=algorithm)
        return np.mean([run.history.lengths == 2 for run in learned], axis=0)

    q_learning, double_q = share_going_left("q-learning"), share_going_left("double-q")
    assert q_learning[10:50].mean() > 0.75
    assert double_q[50:].mean() < 0.15
    assert double_q[-50:].mean() < 0.09 < q_learning[-50:].mean()


@pytest.mark.parametrize(
    ("gamma", "ending"), [(0.1, "near"), (0.68, "near"), (0.69, "far"), (0.99, "far"), (1, "far")]
)
def test_gamma_decides_between_near_and_far(gamma, ending):
    assert ql.train("near-far", gamma=gamma).evaluate(1).endings == {ending: 1}
