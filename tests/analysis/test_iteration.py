"""Exact values of given policies, and dynamic programming a sweep at a time."""

import numpy as np
import pytest

import qlearnlab as ql


def test_the_random_policy_has_the_values_of_figure_3_2():
    values = ql.solve("gridworld").policy_values("random")
    assert values[:5].round(1).tolist() == [3.3, 8.8, 4.4, 5.3, 1.5]


@pytest.fixture(params=range(3))
def problem(request):
    rng = np.random.default_rng(request.param)
    P, R = rng.dirichlet(np.ones(6), (3, 6)), rng.normal(size=(6, 3))
    return P, R, rng.dirichlet(np.ones(3), 6), ql.solve(ql.mdp(P, R), gamma=0.9)


def test_a_mixed_policy_solves_its_equations_in_every_form(problem):
    P, R, chances, solution = problem
    exact = np.linalg.solve(
        np.eye(6) - 0.9 * np.einsum("sa,asn->sn", chances, P), (chances * R).sum(axis=1)
    )
    as_dict = {state: dict(enumerate(row)) for state, row in enumerate(chances)}
    for policy in (chances, as_dict, as_dict.get):
        assert np.allclose(solution.policy_values(policy), exact)
    assert np.allclose(list(solution.policy_evaluation(chances))[-1].values, exact)


def test_each_sweep_of_value_iteration_is_one_bellman_backup(problem):
    P, R, _, solution = problem
    values = np.zeros(6)
    for sweep in solution.value_iteration():
        assert np.allclose(sweep.values, values)
        values = (R + 0.9 * (P @ values).T).max(axis=1)
    assert np.allclose(values, solution.values)
    in_place = list(solution.value_iteration(in_place=True))
    assert np.allclose(in_place[-1].values, solution.values)
    assert in_place[-1].number < sweep.number


@pytest.mark.parametrize("world", ["four-by-three", "gridworld", "cliff", "Taxi-v4"])
def test_policy_iteration_only_improves_and_ends_at_the_optimum(world):
    solution = ql.solve(world)
    values = np.array([step.values for step in solution.policy_iteration()])
    assert (np.diff(values, axis=0) > -1e-6).all()
    assert np.allclose(values[-1], solution.values)


def test_a_policy_that_never_finishes_is_refused_at_gamma_1():
    solution = ql.solve("cliff", gamma=1)
    for method in (solution.policy_iteration, solution.policy_evaluation):
        with pytest.raises(ql.InputError, match="finish"):
            list(method(lambda state: "left"))
