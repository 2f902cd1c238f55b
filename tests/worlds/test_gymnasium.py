"""Gymnasium's environments as worlds, and the built-in worlds as environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils.env_checker import check_env

import qlearnlab as ql

OWN_IDS = [f"qlearnlab/{name}-v0" for name in ("Robot", "RobotLesson", "Snake", "SnakeLesson")]


class Sampled(gymnasium.Env):
    """Random observations from any space. It checks every action that it is sent."""

    def __init__(self, observation_space=None, action_space=None):
        self.observation_space = observation_space or spaces.Discrete(2)
        self.action_space, self.received = action_space or spaces.Discrete(2), []

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.received.append(action)
        return self.observation_space.sample(), 0.0, False, False, {}


@pytest.mark.parametrize("env_id", OWN_IDS)
def test_our_environments_pass_gymnasiums_checks(env_id):
    check_env(gymnasium.make(env_id).unwrapped)
    env = gymnasium.make(env_id, render_mode="ansi")
    env.reset(seed=0)
    assert "=>" in env.render()


def test_a_run_acts_in_its_gymnasium_environment():
    run, env = ql.train("qlearnlab/Robot-v0"), gymnasium.make("qlearnlab/Robot-v0")
    observation, _ = env.reset()
    for _ in range(14):
        observation, _, terminated, _, info = env.step(run.act(observation))
    assert terminated
    assert info["ending"] == "goal"


def test_snake_takes_its_options_and_shows_its_body():
    env = gymnasium.make("qlearnlab/Snake-v0", width=8, height=6)
    _, info = env.reset(seed=0)
    assert (info["body"], info["score"]) == ([(4, 3), (3, 3), (2, 3)], 0)


def test_a_retired_id_names_its_successor():
    with pytest.raises(ql.InputError, match="Taxi-v4"):
        ql.world("Taxi-v3")
    with pytest.raises(ql.InputError, match="Did you mean 'FrozenLake-v1'"):
        ql.world("frozenlake-v1")
    with pytest.raises(ql.InputError, match="slipery"):
        ql.world("FrozenLake-v1", slipery=False)


def test_a_discrete_observation_may_come_in_an_array():
    class Boxed(gymnasium.Env):
        observation_space, action_space = spaces.Discrete(3), spaces.Discrete(2)

        def reset(self, seed=None, options=None):
            return np.array([0]), {}

        def step(self, action):
            return np.array([1 + action]), action, True, False, {}

    assert ql.train(Boxed, episodes=50).act(np.array([0])) == 1


def test_action_offsets():
    env = Sampled(action_space=spaces.Discrete(3, start=-1))
    run = ql.train(env, steps=200)
    assert set(env.received) == set(run.q.actions) == {-1, 0, 1}
    assert run.act(0) == -1


@pytest.mark.parametrize(
    ("space", "count"),
    [
        (spaces.MultiDiscrete([2, 3], start=[5, -1]), 6),
        (spaces.MultiBinary(3), 8),
        (spaces.Tuple([spaces.Discrete(2), spaces.MultiBinary(1)]), 4),
        (spaces.Dict(b=spaces.Discrete(2, start=1), a=spaces.Discrete(3)), 6),
        (spaces.Discrete(4, start=-2), 4),
    ],
)
def test_every_discrete_space_serves_for_states_and_for_actions(space, count, tmp_path):
    env = Sampled(space, space)
    ql.train(env, steps=1000, epsilon=1).save(tmp_path / "run.qrun")
    run = ql.load(tmp_path / "run.qrun", world=env)
    assert run.q.array.shape == (count, count)
    assert run.q.visits.all()
    assert space.sample() in run.q
    assert space.contains(run.act(space.sample()))


def test_boxes_inside_other_spaces_get_bins():
    space = spaces.Dict(
        z=spaces.Box(0, 1, (2,)), a=spaces.Tuple([spaces.Discrete(2), spaces.Box(-4, 4, ())])
    )
    world = ql.world(Sampled(space), bins=2)
    assert world.state_of({"a": (1, -3.0), "z": [0.1, 0.9]}) == (("a", (1, (0,))), ("z", (0, 1)))
    assert ql.train(world, steps=1000).q.visits.sum(axis=1).all()


def test_the_upper_bounds_fall_in_the_last_bins():
    world = ql.world("MountainCar-v0", bins=40)
    space = world.observation_space
    assert (world.state_of(space.high), world.state_of(space.low)) == ((39, 39), (0, 0))


def test_unbounded_boxes_get_sensible_bins_and_say_which(cli):
    assert ql.world("CartPole-v1").options["bins"] == [8] * 4
    assert "8 x 8 x 8 x 8 bins" in cli("train", "CartPole-v1", "--episodes", 5).out
    ((low, high),) = ql.Run(Sampled(spaces.Box(-np.inf, np.inf, (1,)))).world.options["bounds"]
    assert -6 < low < -2 < 2 < high < 6


def test_continuous_actions_are_refused_until_some_are_chosen():
    with pytest.raises(ql.InputError, match="discrete actions"):
        ql.world("Pendulum-v1")
    assert ql.train(ql.world("Pendulum-v1", actions=[-2, 0, 2]), episodes=1).steps == 200


def patched_lake():
    env = gymnasium.make("FrozenLake-v1")
    env.unwrapped.step = lambda action: (0, 5.0, True, False, {})
    return env


@pytest.mark.parametrize(
    ("make", "mode"),
    [
        (lambda: "Taxi-v4", "table"),
        (lambda: ql.world("Taxi-v4", is_rainy=True), "table"),
        (lambda: gymnasium.make("CliffWalkingSlippery-v1"), "table"),
        (lambda: ql.world("Taxi-v4", fickle_passenger=True), "python"),
        (lambda: gymnasium.wrappers.ClipReward(gymnasium.make("Taxi-v4"), -1, 1), "python"),
        (lambda: type("Mine", (FrozenLakeEnv,), {})(), "python"),
        (patched_lake, "python"),
    ],
)
def test_the_table_is_used_only_where_it_is_the_truth(make, mode):
    assert ql.world(make()).mode == mode


@pytest.mark.parametrize(
    ("env_id", "options"),
    [("FrozenLake-v1", {"success_rate": 0.7}), ("Taxi-v4", {"is_rainy": True})],
)
def test_the_table_plays_like_the_environment(env_id, options):
    env = gymnasium.make(env_id, **options)
    run = ql.train(env, steps=2_000_000)
    compiled, rewards = run.evaluate(20_000), []
    for seed in range(1000):
        (observation, _), total, ended = env.reset(seed=seed), 0, False
        while not ended:
            observation, reward, terminated, truncated, _ = env.step(run.act(observation))
            total, ended = total + reward, terminated or truncated
        rewards.append(total)
    assert np.mean(rewards) == pytest.approx(compiled.mean_reward, abs=4 * compiled.std_reward / 30)


def test_taxis_masks_are_honoured_unless_turned_off():
    masked = ql.train("Taxi-v4", episodes=50, epsilon=1).q
    assert not masked.visits[~masked.allowed].any()
    assert (
        ql.train(ql.world("Taxi-v4", masks=False), episodes=50, epsilon=1)
        .q.visits[~masked.allowed]
        .any()
    )


def test_max_steps_can_raise_the_registered_limit():
    assert ql.train("MountainCar-v0", episodes=1).steps == 200
    assert ql.train("MountainCar-v0", episodes=1, max_steps=250).steps == 250


@pytest.mark.parametrize(
    ("env_id", "options"), [("CartPole-v1", {"bins": 5}), ("FrozenLake-v1", {"map_name": None})]
)
def test_gymnasiums_own_worlds_come_back_from_a_file_and_resume_exactly(env_id, options, tmp_path):
    world, settings = ql.world(env_id, **options), {"alpha": 0.3, "epsilon": 0.2, "initial_q": 1}
    ql.train(world, episodes=30, **settings).save(tmp_path / "run.qrun")
    resumed = ql.load(tmp_path / "run.qrun").resume(episodes=30)
    assert np.array_equal(resumed.q.array, ql.train(world, episodes=60, **settings).q.array)
