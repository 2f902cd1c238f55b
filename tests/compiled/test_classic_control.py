"""Our CartPole, MountainCar and Acrobot against Gymnasium's."""

import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.classic_control import AcrobotEnv, acrobot

import qlearnlab as ql
from qlearnlab.worlds.classic_control.twins import twin_of

FIXTURES = Path(__file__).parents[1] / "runs" / "fixtures"
# Its state, and a way to act that often reaches the end and the walls
STATES = {
    "CartPole": (lambda ours: (ours.x, ours.speed, ours.angle, ours.spin), lambda s: int(s[3] > 0)),
    "MountainCar": (lambda ours: (ours.x, ours.speed), lambda s: 2 * (s[1] > 0)),
    "Acrobot": (lambda ours: ours.state, lambda s: 2 * (s[3] > 0)),
}


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("CartPole-v1", {}),
        ("CartPole-v1", {"sutton_barto_reward": True}),
        ("MountainCar-v0", {}),
        ("MountainCar-v0", {"goal_velocity": 0.03}),
        ("Acrobot-v1", {}),
    ],
)
def test_each_step_is_gymnasiums(env_id, options):
    assert ql.world(env_id, **options).mode == "compiled"
    theirs, chance = gymnasium.make(env_id, **options).unwrapped, np.random.default_rng(0)
    ours, (state_of, policy) = twin_of(theirs), STATES[env_id[:-3]]
    ended, ends = True, 0
    for _ in range(3000):
        if ended:
            ours.reset(), theirs.reset(seed=ends)
        theirs.state = np.array(state_of(ours))
        at_random = chance.random() < 0.3
        action = int(chance.integers(theirs.action_space.n) if at_random else policy(theirs.state))
        observation, reward, ended = ours.step(action)
        expected = theirs.step(action)
        np.testing.assert_allclose(state_of(ours), theirs.state, atol=1e-12)
        np.testing.assert_allclose(observation, expected[0], atol=1e-6)
        assert (reward, ended) == expected[1:3]
        ends += ended
    assert ends >= 5

    starts = [
        np.array([ours.reset() for _ in range(2000)]),
        np.array([theirs.reset(seed=seed)[0] for seed in range(2000)]),
    ]
    np.testing.assert_allclose(*np.quantile(starts, [0, 1], axis=1).swapaxes(0, 1), atol=0.002)


def test_whatever_is_wrapped_or_changed_is_stepped(monkeypatch):
    heavy, replaced = gymnasium.make("CartPole-v1"), gymnasium.make("Acrobot-v1")
    heavy.unwrapped.gravity, replaced.unwrapped._terminal = 20, lambda: False
    wrapped = gymnasium.Wrapper(gymnasium.make("MountainCar-v0"))
    assert [ql.world(env).mode for env in (heavy, replaced, wrapped)] == ["python"] * 3
    assert ql.world(heavy).options["bounds"] == ql.world("CartPole-v1").options["bounds"]
    assert ql.world(gymnasium.make("CartPole-v1")).mode == "compiled"
    assert ql.world("CartPole-v1", mode="python").mode == "python"
    for holder, name, value in [(AcrobotEnv, "dt", 0.1), (acrobot, "wrap", lambda x, *_: x)]:
        with monkeypatch.context() as patch:
            patch.setattr(holder, name, value)
            assert ql.world("Acrobot-v1").mode == "python"


@pytest.mark.parametrize(("env_id", "target"), [("CartPole-v1", 475), ("MountainCar-v0", -115)])
def test_with_no_settings_it_does_well_in_gymnasiums_own(env_id, target):
    run, env, total = ql.train(env_id), gymnasium.make(env_id), 0
    for seed in range(10):
        observation, is_over = env.reset(seed=seed)[0], False
        while not is_over:
            observation, reward, terminated, truncated, _ = env.step(run.act(observation))
            total, is_over = total + reward, terminated or truncated
    assert total / 10 >= target


def test_a_sweep_that_was_begun_by_stepping_is_finished_so(tmp_path):
    folder = shutil.copytree(FIXTURES / "format-1" / "stepped-sweep", tmp_path / "sweep")
    whole, runs = ql.load_sweep(folder).rows, folder / "runs.jsonl"
    runs.write_bytes(runs.read_bytes().splitlines(keepends=True)[0])
    asked = {"seeds": 2, "episodes": 5, "evaluation_episodes": 2, "workers": 1}
    assert ql.sweep("CartPole-v1", {"alpha": [0.1, 0.5]}, out=folder, **asked).rows == whole
