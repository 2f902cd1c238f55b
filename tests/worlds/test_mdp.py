import gymnasium
import numpy as np
import pytest
from scipy import sparse

import qlearnlab as ql

# pymdptoolbox's forest: wait or cut
P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
R = np.array([[0, 0], [0, 1], [4, 2]])
BY_OUTCOME = np.broadcast_to(R.T[..., None], P.shape)


@pytest.mark.parametrize(
    ("p", "r"),
    [
        (P, R),
        (P.tolist(), R.tolist()),
        (P, BY_OUTCOME),
        ([*map(sparse.csr_matrix, P)], sparse.csr_matrix(R)),
        ([*map(sparse.coo_array, P)], [*map(sparse.csr_array, BY_OUTCOME)]),
        (P, [0, 0, 4]),
    ],
)
def test_layouts(p, r):
    assert ql.solve(ql.mdp(p, r), gamma=0.9).values == pytest.approx([26.244, 29.484, 33.484])


def test_gymnasiums_dict():
    world = ql.mdp(gymnasium.make("FrozenLake-v1").unwrapped.P)
    assert ql.solve(world, gamma=0.99).start_value == pytest.approx(0.542026, abs=1e-6)


NAMED = {
    "home": {"rest": [(1, "home", 1, False)], "go": [(1, "work", 0, False)]},
    "work": {"go": [(0.5, "home", 10, False), (0.5, "retired", 0, True)]},
}


def test_a_dict_with_names_and_missing_actions():
    solution = ql.solve(ql.mdp(NAMED, start="work"), gamma=0.5)
    assert solution.best_actions("work") == ("go",)
    assert solution.start_value == pytest.approx(5 / (1 - 0.5**3))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ((P * [1, 1, 0.5], R), "state 1, action 0 has 0.55; state 2, action 0"),
        ((P.transpose(1, 0, 2), R), "transpose"),
        ((P, R.T), r"R must have the shape \(3, 2\)"),
        ((P, R * np.nan), "finite"),
        ((-P, R), "0 or more"),
        ((P, R, 3), "start must be"),
        ((P,), "Give arrays P and R"),
        (("text", R), "array of numbers"),
        (({0: {0: [(1, 7, 0, False)]}},), "leads to 7"),
        (({0: {0: [(1, 0)]}},), "must be a list of"),
    ],
)
def test_bad_input_is_named(arguments, says):
    with pytest.raises(ql.InputError, match=says):
        ql.mdp(*arguments)


@pytest.mark.parametrize("arguments", [(P, R, [0.5, 0.5, 0]), (NAMED,)])
def test_a_run_file_holds_the_whole_model(arguments, tmp_path):
    world, settings = ql.mdp(*arguments), {"epsilon": 0.3, "alpha": 0.1}
    ql.train(world, steps=501, **settings).save(tmp_path / "run.qrun")
    for given in (None, world):
        run = ql.load(tmp_path / "run.qrun", world=given).resume(steps=499)
        assert run.q == ql.train(world, steps=1000, **settings).q
