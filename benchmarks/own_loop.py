"""The speed of `choose` with `learn`, and of `ql.fit` on a million rows. DataFrames need pandas."""

import contextlib
import csv
import logging
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import show

import qlearnlab as ql

ACTIONS = ["up", "right", "down", "left"]
MOVES = dict(zip(ACTIONS, [(-1, 0), (0, 1), (1, 0), (0, -1)]))
ALGORITHMS = ("q-learning", "sarsa", "expected-sarsa", "double-q", "q-lambda", "dyna-q")
STEPS, ROWS, SIDE, GAMMA = 200_000, 1_000_000, 100, 0.99


def cpu_seconds(function):
    """The median of three."""
    times = []
    for _ in range(3):
        began = time.process_time()
        function()
        times.append(time.process_time() - began)
    return statistics.median(times)


def walk(run, mask):
    """On a 10×10 grid. The time includes this loop's own."""
    state = (0, 0)
    for _ in range(STEPS):
        action = run.choose(state, mask)
        down, right = MOVES[action]
        after = (state[0] + down) % 10, (state[1] + right) % 10
        done = after == (5, 5)
        run.learn(state, action, -1.0, after, done, next_action_mask=mask)
        state = (0, 0) if done else after


def loop_speed(algorithm, mask=None):
    run = ql.Run(actions=ACTIONS, algorithm=algorithm)
    speed = STEPS / cpu_seconds(lambda: walk(run, mask))
    return algorithm + ", with masks" * bool(mask), f"{speed:,.0f}"


def slippery_log():
    """Random steps on a grid, a fifth of which slip, with noisy rewards."""
    rng = np.random.default_rng(0)
    place, action = rng.integers(SIDE, size=(ROWS, 2)), rng.integers(4, size=ROWS)
    move = np.where(rng.random(ROWS) < 0.2, rng.integers(4, size=ROWS), action)
    after = np.clip(place + np.array(list(MOVES.values()))[move], 0, SIDE - 1)
    return place, action, rng.normal(-1, 1, ROWS).round(3), after, (after == SIDE - 1).all(axis=1)


def exact_values(place, action, reward, after, done):
    """By plain value iteration over the rows."""
    pair, after = place @ [4 * SIDE, 4] + action, after @ [SIDE, 1]
    count, q = np.bincount(pair), np.zeros((SIDE**2, 4))
    while True:
        target = reward + GAMMA * np.where(done, 0, q.max(axis=1)[after])
        old, q = q, (np.bincount(pair, target) / count).reshape(q.shape)
        if np.abs(q - old).max() < 1e-11:
            return q


def fit_speeds(folder):
    log = place, action, reward, after, done = slippery_log()
    exact, names = exact_values(*log), np.array(ACTIONS)[action]
    rest = {"action": names.tolist(), "reward": reward.tolist(), "done": done.tolist()}
    whole = {"state": [*map(tuple, place.tolist())], "next_state": [*map(tuple, after.tolist())]}
    parts = dict(zip(("x", "y", "next_x", "next_y"), np.hstack([place, after]).T.tolist()))
    for layout, columns in (("(x, y)", whole | rest), ("x and y", parts | rest)):
        with (path := Path(folder, "log.csv")).open("w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values())])
        sources = {"CSV": path}
        with contextlib.suppress(ImportError):
            import pandas

            sources["DataFrame"] = pandas.read_csv(path)
        for name, source in sources.items():
            q = ql.fit(source, gamma=GAMMA, actions=ACTIONS).q
            seconds = cpu_seconds(lambda source=source: ql.fit(source, gamma=GAMMA))
            yield name, layout, seconds, float(np.abs(q.array - exact).max())


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # Each fit would say which columns hold the state.
    speeds = [*map(loop_speed, ALGORITHMS), loop_speed("q-learning", [True] * 4)]
    show(("choose and learn", "steps a CPU second"), speeds)
    with tempfile.TemporaryDirectory() as folder:
        show(("a million rows", "states", "CPU s", "largest error"), fit_speeds(folder))
