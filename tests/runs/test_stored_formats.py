"""Files as each format's release wrote them. They are never made again: they must keep opening."""

import json
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql

FIXTURES = Path(__file__).parent / "fixtures"
RUNS = sorted(FIXTURES.glob("format-*/*.qrun"))


def facts(run):
    """What a run holds, in terms that no format dictates."""
    if run.settings.algorithm == "dqn":
        values = list(run.network.values(0).values())
    elif not run.has_table:
        values = list(run.action_values([-0.5, 0.0]).values())
    else:
        values = [run.q.array.sum(), np.abs(run.q.array).max(), run.q.visits.sum(), len(run.q)]
    history = run.history
    return [
        run.steps,
        run.episodes,
        run.epsilon,
        history.rewards.sum(),
        history.lengths.sum(),
        *values,
    ]


def can_resume(run):
    return run.world.can_play and run.settings.algorithm.is_built_in


def expected(path):
    return json.loads((path.parent / "expected.json").read_text("utf-8"))[path.name]


@pytest.mark.parametrize("path", RUNS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_run_opens_whole_and_carries_on(path):
    run, known = ql.load(path), expected(path)
    assert facts(run) == pytest.approx(known["opened"], rel=1e-4)
    if can_resume(run):
        # A network's rounding, and so its play, depends on the processor: check only its steps.
        part = slice(1 if run.settings.algorithm == "dqn" else None)
        assert facts(run.resume(steps=200))[part] == pytest.approx(known["resumed"][part])


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("format-*/sweep")), ids=lambda path: path.parent.name
)
def test_a_stored_sweep_opens_whole(path):
    assert ql.load_sweep(path).rows == expected(path)


def test_there_are_fixtures():
    assert len(RUNS) >= 8
