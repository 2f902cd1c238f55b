"""With NUMBA_DISABLE_JIT=1 the same loop runs as plain Python, and gives the same runs."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import qlearnlab as ql
from qlearnlab.base.scripts import load_script
from qlearnlab.worlds.snake.sensors import SENSORS

TABULAR = ["q-learning", "sarsa", "expected-sarsa", "double-q", "q-lambda", "dyna-q"]
TABULAR += ["dyna-q-plus", "n-step-sarsa", "monte-carlo"]
CASES = {
    **{name: ("Taxi-v4", {"algorithm": name}) for name in TABULAR},
    "Curious": ("Taxi-v4", {}),
    "softmax": ("Taxi-v4", {"exploration": "softmax"}),
    "slippery": ("FrozenLake-v1", {"alpha_decay": "visits"}),
    "robot": ("robot", {"slip": 0.2}),
    "stepped": ("CartPole-v1", {"mode": "python"}),
    "snake": ("snake", {}),
    "every sensor": ("snake", {"sensors": list(SENSORS), "width": 6, "height": 6, "view_size": 3}),
    "tiles": ("MountainCar-v0", {"tilings": 4, "algorithm": "sarsa"}),
    "patches": ("snake-view", {"tilings": 5}),
    "cards": ("Blackjack-v1", {}),
}


def outcome(case):
    world, settings = CASES[case]
    if case == "Curious":
        settings = {"algorithm": load_script(Path(__file__).with_name("mine.py")).Curious}
    run = ql.train(world, steps=1500, max_steps=100, **settings)
    learned = hashlib.sha256(run.store.played_array().tobytes() + run.history.records.tobytes())
    return [learned.hexdigest(), run.playback().play(2).rewards.tolist()]


@pytest.fixture(scope="module")
def in_plain_python():
    command = [sys.executable, "-W", "error", __file__]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_each_run_is_the_same(in_plain_python):
    assert {case: in_plain_python[case] for case in CASES} == {
        case: outcome(case) for case in CASES
    }
    assert in_plain_python["callers"][:3] == ["learn", "_learn", "play"]
    assert in_plain_python["dqn"] == 200
    assert not in_plain_python["imported numba"]


if __name__ == "__main__":
    import inspect

    class Watched(ql.Agent):
        def learn(self, *step):
            results["callers"] = [frame.function for frame in inspect.stack()]

    results = {case: outcome(case) for case in CASES}
    ql.train("cliff", algorithm=Watched, steps=1)
    small = {"learning_starts": 150, "batch_size": 4, "hidden_layers": (8, 8), "max_steps": 20}
    results["dqn"] = ql.train("cliff", algorithm="dqn", steps=200, **small).steps
    print(json.dumps(results | {"imported numba": "numba" in sys.modules}))
