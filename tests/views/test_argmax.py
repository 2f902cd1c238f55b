"""In every export, a plain argmax gives the policy that was evaluated."""

import csv
import io
import json

import numpy as np
import openpyxl
import pytest

import qlearnlab as ql
from qlearnlab.runs.importing import import_table
from qlearnlab.views.exports import export_bytes

FORMATS = ("csv", "json", "npy", "xlsx")


class Toll:
    """Every step costs, so an action that is never taken keeps the highest value."""

    n_actions = 3

    def reset(self, seed=None):
        self.at = 0
        return self.at, {"action_mask": [0, 1, 1]}

    def step(self, action):
        assert action != 0
        self.at += action
        return self.at, -1.0, self.at >= 4, False, {"action_mask": [0, 1, 1]}


def values_in(subject, format):
    """As a program that knows nothing of qlearnlab reads them."""
    data, actions = export_bytes(subject, format), len(subject.world.actions)
    if format == "npy":
        return np.load(io.BytesIO(data))
    if format == "json":
        return np.array(json.loads(data, parse_constant=pytest.fail)["array"], float)
    if format == "csv":
        rows = list(csv.reader(io.StringIO(data.decode())))
    else:
        rows = list(openpyxl.load_workbook(io.BytesIO(data))["Q-table"].values)
    return np.array([[float(f"{float(x):.13g}") for x in row[1 : 1 + actions]] for row in rows[1:]])


@pytest.fixture(scope="module", params=["Taxi-v4", "bias", "near-far", Toll])
def run(request):
    return ql.train(request.param, episodes=2000)


@pytest.mark.parametrize("format", FORMATS)
def test_a_masked_run_and_its_table(run, format):
    for subject in (run, run.q):
        assert np.array_equal(values_in(subject, format).argmax(axis=1), run.q.policy())


@pytest.mark.parametrize("format", FORMATS)
def test_the_export_comes_back_with_its_score_and_trains_on(run, format):
    again = import_table(export_bytes(run, format), f"t.{format}", run.world)
    assert again.world.has_masks
    assert np.array_equal(again.q.policy(), run.q.policy())
    assert again.evaluate().mean_reward == run.evaluate().mean_reward
    assert np.abs(again.resume(episodes=20).q.array).max() < 1000


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("world", "gamma"), [("Taxi-v4", 0.99), ("maze", 1)])
def test_a_solution_stays_optimal(world, gamma, format):
    solution = ql.solve(world, gamma=gamma)
    policy = values_in(solution, format).argmax(axis=1)
    assert np.array_equal(policy, solution.policy)
    assert solution.gap(policy) == 0


@pytest.mark.parametrize("format", FORMATS)
def test_ties_near_ties_and_very_low_values(format):
    run = ql.Run("Taxi-v4")
    choices = [0.3, 0.1 + 0.2, 0, -1e-320, -1e12, np.nextafter(-1e12, 0)]
    run.q.array[:] = np.random.default_rng(0).choice(choices, run.q.array.shape)
    assert np.array_equal(values_in(run, format).argmax(axis=1), run.q.policy())


def test_the_commands_json(cli):
    run = ql.train("Taxi-v4", episodes=200)
    run.save("taxi.qrun")
    table, solved = cli("table", "taxi.qrun", "--json"), cli("solve", "Taxi-v4", "--json")
    assert np.array_equal(np.argmax(table.json()["array"], axis=1), run.q.policy())
    assert np.array_equal(np.argmax(solved.json()["q"], axis=1), ql.solve("Taxi-v4").policy)
