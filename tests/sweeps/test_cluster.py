"""A real scheduler and two worker processes, which share no folder with the sweep."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time

import pytest

import qlearnlab as ql
from qlearnlab.analysis.sweeps.workers import DIED
from qlearnlab.cli.inputs import source_of

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    home, file = tmp_path / "elsewhere", tmp_path / "scheduler.json"
    home.mkdir()
    with contextlib.ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, *LOCAL]
            environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(home)}
            process = stack.enter_context(subprocess.Popen(command, cwd=home, env=environment))
            stack.callback(process.terminate)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(file))
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        workers = [
            start("worker", address, "--no-nanny", "--nthreads", "1"),
            start("worker", address, "--nanny", "--nthreads", "2"),
        ]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers, scheduler


def test_a_cluster_gives_the_same_results_though_a_worker_dies(
    cluster, own_world, plugin_sweep, cli
):
    address, workers, _ = cluster
    corridor, grid = source_of(f"{own_world}:Corridor"), {"prize": [1, 2]}
    expected = ql.sweep(corridor, grid, seeds=20, episodes=300, workers=1)

    def kill_one(sweep):
        if sweep.done >= 10:
            workers[0].kill()

    given = {"seeds": 20, "episodes": 300, "scheduler": address, "out": "kept"}
    assert ql.sweep(corridor, grid, progress=kill_one, **given).outcomes == expected.outcomes
    assert workers[0].wait() != 0
    assert (own_world.parents[1] / "kept" / "runs.jsonl").read_text().count("\n") == 60

    words = ["sweep", "robot-lesson", "--alpha", "0.1,0.5", "--seeds", 3, "--json"]
    for each in (words, plugin_sweep):
        assert cli(*each, "--scheduler", address).json() == cli(*each, "--workers", 1).json()


def test_a_cluster_runs_the_users_algorithm(cluster):
    class Mine(ql.Agent):
        boost: float = 1.0

        def learn(self, state, action, reward, next_state, terminated):
            future = 0.0 if terminated else self.best(next_state)
            return self.update(state, action, self.boost * reward, future)

    grid, given = {"boost": [1, -1]}, {"seeds": 3, "steps": 2000, "algorithm": Mine}
    sweep = ql.sweep("cliff", grid, scheduler=cluster[0], **given)
    assert not sweep.failures
    assert sweep.rows == ql.sweep("cliff", grid, workers=1, **given).rows


def test_a_run_that_kills_its_process_fails_alone(cluster):
    class Trapdoor:
        actions = (0, 1)

        def __init__(self):
            self.resets = 0

        def reset(self, seed=None):
            self.resets += 1
            self.deadly = self.resets == 1 and seed % 8 == 0
            return 0

        def step(self, action):
            if self.deadly and os.getpid() != parent:
                os._exit(1)
            time.sleep(0.001)  # So that other runs are under way when one dies
            return 0, float("nan") if self.deadly else action, True

    parent, given = os.getpid(), {"seeds": 16, "episodes": 5, "evaluation_episodes": 5}
    expected = ql.sweep(Trapdoor, workers=1, **given)
    sweep = ql.sweep(Trapdoor, scheduler=cluster[0], **given)
    assert 0 < len(expected.failures) < 8
    assert sweep.rows == [row | {"error": row["error"] and DIED} for row in expected.rows]


def test_a_lost_scheduler_is_an_error_and_not_a_failure_of_the_runs(cluster):
    address, _, scheduler = cluster

    def kill(sweep):
        if sweep.done:
            scheduler.kill()

    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        pytest.raises(ql.InputError, match="Dask scheduler was lost") as caught,
    ):
        ql.sweep("robot-lesson", seeds=5000, scheduler=address, progress=kill)
    assert caught.value.sweep.failures == []


def test_a_sweep_on_a_cluster_can_be_stopped(cluster):
    stop = threading.Event()
    given = {"seeds": 5000, "scheduler": cluster[0], "stop": stop}
    sweep = ql.sweep("robot-lesson", progress=lambda sweep: sweep.done and stop.set(), **given)
    assert (sweep.done, sweep.failures) == (1, [])


def test_an_address_that_is_none_is_refused(cli):
    result = cli("sweep", "robot-lesson", "--scheduler", "nonsense://127.0.0.1")
    assert result.code == 2
    assert "Cannot reach a Dask scheduler" in result.err
