"""Tile coding, against hand calculations and a plain-Python learner."""

import random
from collections import defaultdict
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.base.scripts import load_script
from qlearnlab.values.tiles.values import RECENT
from qlearnlab.worlds.features.measured import shifted_grids
from qlearnlab.worlds.snake import rules
from qlearnlab.worlds.snake.patches import PATCHES

CAR = "MountainCar-v0"
Mine = load_script(Path(__file__).parents[1] / "agents/mine.py").Mine


class ByRows(ql.Agent):
    def learn(self, state, action, reward, next_state, terminated):
        future = 0.0 if terminated else np.max(self.q[next_state])
        return self.update(state, action, reward, future)


class InPython(ByRows):
    def end_episode(self):
        self.said = {"a": [None, "b"]}


class Remembering(ql.Agent):
    def learn(self, state, action, reward, next_state, terminated):
        self.q[0, action] = reward


class Counting(ql.Agent):
    def learn(self, state, action, reward, next_state, terminated):
        self.q[state, action] = self.visits[state, action]


class Drift:
    """Stay near 0."""

    actions = (-0.1, 0.1)

    def reset(self):
        self.x = random.uniform(-1, 1)
        return (self.x,)

    def step(self, push):
        self.x += push + random.uniform(-0.02, 0.02)
        return (self.x,), -abs(self.x), abs(self.x) > 2


def weights(run):
    return run.store.values.weights


def tiles_of(grids, *reading):
    tiles = np.zeros(grids.number(), np.uint32)
    grids.find(np.array(reading), tiles)
    return tiles.tolist()


def test_tiles_by_hand():
    """Two tilings of two tiles over 0 to 4. Their edges are at 2 and 4, and at 1 and 3."""
    grids = shifted_grids(2, [2], [(0, 4)])
    places = (-np.inf, 0.5, 1.5, 2.5, 3.5, 9)
    assert [tiles_of(grids, x) for x in places] == [[0, 3], [0, 3], [0, 4], [1, 4], [1, 5], [2, 5]]


@pytest.mark.parametrize("tilings", [1, 3, 6, 8])
def test_each_shift_is_used_once_in_each_dimension(tilings):
    grids = shifted_grids(tilings, [3, 1, 4], [(0, 1)] * 3)
    assert np.allclose(np.sort(grids.shifts), np.arange(tilings) / tilings)
    for point in np.random.default_rng(0).uniform(-1, 2, (50, 3)):
        assert [tile // (4 * 2 * 5) for tile in tiles_of(grids, *point)] == [*range(tilings)]


@pytest.mark.parametrize("mode", ["compiled", "python"])
def test_it_learns_what_a_plain_learner_does(mode):
    run = ql.Run(CAR, mode=mode, tilings=4, tiles=5, alpha=0.5, gamma=0.9, initial_q=2)
    low, high = np.array(run.world.options["bounds"]).T
    learned = defaultdict(lambda: 2 / 4)

    def keys(state, action):
        place = np.clip((np.array(state) - low) / (high - low), 0, 1) * 5
        return [(t, *(place + np.array([t, 3 * t % 4]) / 4).astype(int), action) for t in range(4)]

    def value(state, action):
        return sum(learned[key] for key in keys(state, action))

    for _ in range(300):
        step = run.step()
        target = step.reward + 0.9 * max(value(step.next_state, each) for each in range(3))
        before = value(step.state, step.action)
        for key in keys(step.state, step.action):
            learned[key] += 0.5 * (target - before) / 4
        after = value(step.state, step.action)
        assert (step.value, step.td_target, step.new_value) == pytest.approx(
            (before, target, after)
        )
    assert run.action_values(step.state)[step.action] == pytest.approx(after)


@pytest.mark.parametrize("algorithm", [Mine, ByRows, InPython])
def test_a_users_q_learning_is_ours(algorithm):
    run = ql.train(CAR, tilings=8, steps=2000, algorithm=algorithm)
    assert run.learner.ready()[0].is_compiled == (algorithm is not InPython)
    assert np.allclose(weights(run), weights(ql.train(CAR, tilings=8, steps=2000)))
    assert np.isfinite(run.step().td_error)


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "expected-sarsa"])
def test_a_saved_run_carries_on_exactly(algorithm, tmp_path):
    settings = {"tilings": 8, "algorithm": algorithm, "alpha": 0.3, "epsilon": 0.1}
    whole = ql.train(CAR, steps=60_000, **settings)
    ql.train(CAR, steps=RECENT + 77, **settings).save(tmp_path / "car.qrun")
    run = ql.load(tmp_path / "car.qrun")
    run.evaluate(2)
    run.resume(steps=60_000 - run.steps)
    assert np.array_equal(weights(run), weights(whole))
    assert run.history.records.tobytes() == whole.history.records.tobytes()
    assert run.evaluate(20).mean_score > -200


def test_it_drives_gymnasiums_car():
    run, env = ql.train(CAR, tilings=8), gymnasium.make(CAR)
    observation, steps, ended = env.reset(seed=0)[0], 0, False
    while not ended and steps < 125:
        observation, _, ended, *_ = env.step(run.act(observation))
        steps += 1
    assert ended
    with pytest.raises(ql.InputError, match="2 numbers"):
        run.act([1, 2, 3])


def test_a_run_on_the_users_world_opens_without_it(tmp_path):
    run = ql.train(Drift, bins=8, tilings=4, steps=5000, max_steps=30, gamma=0.9)
    assert (run.act([-0.5]), run.act([0.5])) == (0.1, -0.1)
    run.save(tmp_path / "a.qrun")
    alone = ql.load(tmp_path / "a.qrun")
    with pytest.raises(ql.InputError, match="your own code"):
        alone.act([0.5])
    alone.save(tmp_path / "b.qrun")
    again = ql.load(tmp_path / "b.qrun", world=Drift)
    assert again.action_values([0.3]) == run.action_values([0.3])


@pytest.mark.parametrize(
    ("world", "settings", "says"),
    [
        *((CAR, {"algorithm": each}, "no rows") for each in ("double-q", "q-lambda", "dyna-q")),
        (CAR, {"algorithm": Counting}, "no rows"),
        (CAR, {"algorithm": Remembering}, f"last {RECENT} states"),
        (CAR, {"algorithm": "dqn"}, "dqn has none"),
        (CAR, {"alpha_decay": "visits"}, "with tilings has none"),
        (CAR, {"tiles": [3, 3, 3]}, "one for each of 2"),
        (CAR, {"tiles": 10_000}, "too many tiles"),
        (CAR, {"tilings": 0, "tiles": 4}, "only when tilings"),
        ("Taxi-v4", {}, "measurements"),
        (Drift, {}, "bins=8"),
        ("snake", {}, "snake-view"),
        ("snake-view", {"tilings": 99}, "patches"),
    ],
)
def test_refusals(world, settings, says):
    with pytest.raises(ql.InputError, match=says):
        ql.train(world, **{"tilings": 8, "steps": 2000} | settings)


def test_a_refused_change_leaves_the_run_as_it_was():
    run = ql.train(CAR, tilings=8, steps=100)
    for change in ({"tilings": 4}, {"tilings": 0}, {"tiles": 3}, {"algorithm": "dyna-q"}):
        with pytest.raises(ql.InputError):
            run.resume(steps=100, **change)
    assert run.resume(steps=100, algorithm="sarsa").steps == 200


def test_a_file_cannot_point_outside_the_weights(tmp_path):
    run = ql.train(CAR, tilings=8, steps=100)
    run.store.values.tiles[0, 0] = len(weights(run))
    run.save(tmp_path / "bad.qrun")
    with pytest.raises(ql.InputError, match="tiles"):
        ql.load(tmp_path / "bad.qrun")


def test_snakes_patches_see_just_their_cells():
    store = ql.Run("snake-view").store
    blank = store.features.new_reading()
    before = tiles_of(store.values.tilings, *blank)
    for row, column in np.ndindex(7, 7):
        reading = blank.copy()
        reading[7 * row + column] = 1
        changed = np.not_equal(tiles_of(store.values.tilings, *reading), before)
        assert changed.tolist() == [(3 - row, column - 3) in patch.blocked for patch in PATCHES]
    highest = [len(values) - 1 for values in store.world.parts]
    highest[:49] = [1] * 49
    last = np.array(tiles_of(store.values.tilings, *np.array(highest, np.uint8)))
    assert (last + 1).tolist() == [*before[1:], len(store.values.weights)]


def test_snake_sees_which_way_its_body_runs():
    """It has gone right, down and left, and now heads up towards its own body."""
    run = ql.Run("snake-view")
    run.scene()
    body = [(1, 3), (2, 3), (3, 3), (3, 2), (3, 1), (2, 1), (1, 1), (0, 1)]
    rules.lay_out(run.engine.simulation.board, body, rules.LEFT, (9, 9))
    run.step("turn_right")
    assert "body_flow: #.... #..>v #.^.v #.^<< #....;" in run.scene().text


def test_snake_learns_from_its_view():
    assert ql.train("snake-view", steps=1_000_000).evaluate(20).mean_score > 25
