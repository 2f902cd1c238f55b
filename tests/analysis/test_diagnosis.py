import random

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.analysis.diagnosis.checks import faults_in
from qlearnlab.analysis.diagnosis.evidence import Evidence
from qlearnlab.worlds.catalog import WORLDS

BASIC_SNAKE = ql.world("snake", sensors=["danger", "food"])
CLASSROOM = {"alpha": 0.1, "epsilon": 0.1, "initial_q": 0}


class Corridor:
    """Every step costs 1, and the far end finishes."""

    actions, max_steps = ("left", "right"), 60

    def __init__(self, length=25, step=-1, goal=-1):
        self.length, self.pay, self.goal = length, step, goal

    def reset(self):
        self.place = 0
        return 0

    def step(self, action):
        self.place = max(0, self.place + (1 if action == "right" else -1))
        done = self.place == self.length
        return self.place, self.goal if done else self.pay, done


class KeyAndDoor(Corridor):
    """The door on the right pays only with the key, which lies on the left."""

    def __init__(self, shows_key):
        self.shows_key = shows_key

    def reset(self):
        self.place, self.key = 2, False
        return self.place, False

    def step(self, action):
        self.place = max(0, self.place + (1 if action == "right" else -1))
        self.key |= self.place == 0
        done = self.place == 4
        return (self.place, self.key and self.shows_key), 10 * (done and self.key) - 0.1, done


class Thermostat:
    """A task without an end, in which nothing ever pays."""

    actions = (-1, 0, 1)

    def reset(self):
        self.degrees = random.randint(-3, 3)
        return self.degrees

    def step(self, action):
        self.degrees = max(-5, min(5, self.degrees + action + random.choice((-1, 0, 0, 1))))
        return self.degrees, -abs(self.degrees) - 0.1, False


class Tightrope(Thermostat):
    """Lasting is the aim."""

    def step(self, action):
        self.degrees += action
        return self.degrees, 1, abs(self.degrees) > 3


class Coins:
    """Nothing but chance, of which one action has a little more."""

    actions = (0, 1)

    def reset(self):
        return 0

    def step(self, action):
        return 0, float(random.random() < 0.1 + 0.2 * action), True


def codes(run):
    return [finding.code for finding in ql.diagnose(run)]


def top(run, code):
    finding = ql.diagnose(run)[0]
    assert finding.code == code
    for name, value in (finding.settings | finding.options).items():
        assert (name if value is None else f"{name}={value!r}") in finding.suggestion
    return finding


def followed(run, finding):
    """A new run, as someone would make it who did as the finding says."""
    world = ql.world(run.world.name, **finding.options) if finding.options else run.world
    return ql.train(world, **run.given | finding.settings)


def test_no_reward():
    runs = [ql.train("FrozenLake8x8-v1", episodes=20, seed=seed) for seed in range(6)]
    for run in runs:
        assert ("no-reward" in codes(run)) == (not run.history.rewards.any())
    run = next(run for run in runs if not run.history.rewards.any())
    finding = top(run, "no-reward")
    assert "No reward was ever seen in 20 episodes" in finding.message
    assert followed(run, finding).evaluate().mean_reward > 0.7


def test_no_reward_in_a_world_of_ones_own():
    run = ql.train(Corridor(step=0, goal=1), episodes=20, max_steps=40, **CLASSROOM)
    finding = top(run, "no-reward")
    assert finding.settings["max_steps"] == run.world.max_steps
    assert followed(run, finding).history.rewards.any()


def test_mountain_car_hits_the_limit_every_time():
    finding = top(ql.train("MountainCar-v0", episodes=50), "always-truncated")
    assert "Every episode hit the limit of 200 steps" in finding.message
    assert finding.settings["steps"] >= 1_000_000


def test_always_truncated_with_too_low_a_limit():
    run = ql.train("cliff", max_steps=10)
    finding = top(run, "always-truncated")
    assert "shortest route takes 13 steps" in finding.suggestion
    assert followed(run, finding).evaluate().mean_reward == -13


def test_always_truncated_with_too_little_training():
    run = ql.train("windy", episodes=5, max_steps=100)
    assert followed(run, top(run, "always-truncated")).evaluate().mean_reward == -15


def test_a_table_that_goes_a_b_a():
    run = ql.Run("maze")
    run.q[2, 0]["right"] = run.q[2, 1]["left"] = 1
    finding = top(run, "loop")
    assert "(2, 0) -> (2, 1) -> (2, 0), choosing right, left" in finding.message
    assert run.evaluate().endings == {"truncated": 100}
    assert run.resume(**finding.settings).evaluate().endings == {"goal": 100}


def test_a_loop_in_a_world_of_ones_own():
    run = ql.Run(Corridor(), max_steps=50)
    run.q[0]["right"] = run.q[1]["right"] = run.q[2]["left"] = 1
    assert "1 -> 2 -> 1, choosing right, left" in top(run, "loop").message


def test_a_loop_among_slippery_states():
    run = ql.Run("FrozenLake-v1")
    run.q.array[:, 3] += 1
    assert "among 4 states that it never leaves: 0; 1; 2; 3" in top(run, "loop").message


def test_a_snake_that_always_turns_right():
    run = ql.Run(BASIC_SNAKE)
    run.q.array[:, run.world.column_of("turn_right")] += 1
    finding = top(run, "loop")
    assert "a loop of 4 steps" in finding.message
    assert "always choosing turn_right" in finding.message
    assert run.resume(**finding.settings).evaluate().mean_score > 15


@pytest.mark.parametrize("gamma", [0.99, 1])
def test_the_lessons_robot_farms(gamma):
    run = ql.train("robot-lesson", gamma=gamma)
    finding = top(run, "reward-farming")
    assert "the best policy for these rewards never reaches the goal" in finding.message
    mended = followed(run, finding)
    assert mended.evaluate().endings == {"goal": 100}
    assert ql.solve(mended).gap(mended) < 1
    assert codes(mended) == []


def test_rewards_that_make_crashing_the_best_way_out():
    rewards = {"forward": -5, "turn": -5, "stop": -5, "goal": 1}
    run = ql.train(ql.world("robot", rewards=rewards))
    finding = top(run, "reward-farming")
    assert "ends the episode in another way" in finding.message
    mended = ql.train(ql.world("robot", rewards=rewards | finding.options["rewards"]))
    assert (run.evaluate().mean_score, mended.evaluate().mean_score) == (0, 1)


def test_farming_in_a_world_of_ones_own():
    settings = {"episodes": 300, "max_steps": 60, "alpha": 1, "epsilon": 1}
    run = ql.train(Corridor(length=4, step=1, goal=10), **settings)
    assert "every step a small cost" in top(run, "reward-farming").suggestion
    mended = ql.train(Corridor(length=4, step=-0.1, goal=10), **settings)
    assert mended.evaluate().endings == {"terminated": 100}


def test_a_gamma_that_hides_the_goal():
    run = ql.train("FrozenLake-v1", gamma=0)
    assert followed(run, ql.diagnose(run)[0]).evaluate().mean_reward > 0.5


def test_the_lessons_snake_sees_too_little():
    run = ql.train("snake-lesson")
    finding = top(run, "hidden-state")
    assert "misses danger and where the food is" in finding.message
    assert followed(run, finding).evaluate().mean_score > 10 * run.evaluate().mean_score


def test_bad_settings_are_not_blamed_on_good_sensors():
    assert "hidden-state" not in codes(ql.train(BASIC_SNAKE, gamma=0, steps=200_000))


def test_a_state_that_forgets_the_key():
    settings = {"episodes": 1000, "max_steps": 30, "epsilon": 0.5, "alpha": 0.1}
    run = ql.train(KeyAndDoor(shows_key=False), **settings)
    assert "In state (3, False), action right" in top(run, "hidden-state").message
    mended = ql.train(KeyAndDoor(shows_key=True), **settings)
    assert run.evaluate().mean_reward < 0 < mended.evaluate().mean_reward
    assert codes(mended) == []


def test_bins_that_are_too_coarse():
    run = ql.train(ql.world("CartPole-v1", bins=[1, 1, 2, 1]), steps=60_000)
    mended = followed(run, top(run, "hidden-state"))
    assert mended.evaluate(20).mean_score > 1.5 * run.evaluate(20).mean_score


def test_under_explored():
    run = ql.train("near-far", episodes=300, **CLASSROOM)
    finding = top(run, "under-explored")
    assert "has never tried" in finding.message
    assert (run.evaluate().mean_reward, followed(run, finding).evaluate().mean_reward) == (1, 10)


def test_a_run_that_has_barely_begun():
    finding = top(ql.train("CartPole-v1", episodes=10), "under-explored")
    assert "tried only once or twice" in finding.message
    finding = top(ql.train("CartPole-v1", episodes=100), "under-explored")
    assert "Without your settings, q-learning gets" in finding.message
    finding = top(ql.train("CartPole-v1", mode="python", episodes=100), "under-explored")
    assert "still rising" in finding.message


def test_an_untrained_run_is_told_so():
    run = ql.train("robot", episodes=0)
    finding = top(run, "under-explored")
    assert "has not been trained" in finding.message
    assert followed(run, finding).evaluate().mean_score == 1


@pytest.mark.parametrize("world", ["FrozenLake-v1", BASIC_SNAKE])
def test_unstable(world):
    run = ql.train(world, alpha=1, steps=1_000_000)
    mended = followed(run, top(run, "unstable"))
    assert mended.evaluate().mean_score > 2 * run.evaluate().mean_score
    assert codes(mended) == []


def test_an_endless_task_cannot_settle_at_gamma_1():
    run = ql.train("gridworld", gamma=1)
    assert codes(followed(run, top(run, "unstable"))) == []


@pytest.mark.parametrize(
    "world",
    [
        *sorted(WORLDS.keys() - {"snake", "snake-view", "snake-lesson", "robot-lesson", "bias"}),
        BASIC_SNAKE,
        *("Taxi-v4", "FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1"),
    ],
)
def test_default_runs_are_healthy(world):
    world = ql.world(world)
    for seed in range(2):
        assert codes(ql.train(world, seed=seed)) == []


def test_the_lessons_robot_has_a_loop_exactly_when_it_does_not_arrive():
    for seed in range(100):
        run = ql.train("robot-lesson", seed=seed)
        faults = [fault.code for fault in faults_in(Evidence(run))]
        assert (faults[:1] == ["loop"]) == (not run.evaluate(1).mean_score)
        assert not faults or ql.solve(run).gap(run) > 5


def test_the_textbooks_bias_is_found_exactly_when_it_misleads():
    runs = [ql.train("bias", seed=seed) for seed in range(4)]
    assert {(ql.solve(run).gap(run) > 0, bool(codes(run))) for run in runs} == {
        (True, True),
        (False, False),
    }


@pytest.mark.parametrize("world", [Thermostat, Tightrope, Coins, Corridor])
def test_healthy_worlds_of_ones_own(world):
    for seed in range(2):
        assert (
            codes(
                ql.train(
                    world(), steps=4000 if world is Coins else 20_000, max_steps=100, seed=seed
                )
            )
            == []
        )


def test_a_good_snake_that_dies_in_states_it_hardly_knows_is_healthy():
    run = ql.train(ql.world("snake", width=8, height=8), steps=500_000)
    assert run.evaluate().mean_score > 20
    assert codes(run) == []


def test_a_network_is_graded_and_diagnosed_without_a_table():
    world = ql.world("FrozenLake-v1", is_slippery=False, max_episode_steps=4)
    run = ql.train(world, algorithm="dqn", episodes=20)
    assert top(run, "no-reward").settings["max_steps"] > 6
    assert ql.solve(run).policy_values(run) == pytest.approx(
        ql.solve(run).policy_values(np.array([run.act(state) for state in range(16)]))
    )


def test_an_imported_table(tmp_path):
    good = ql.solve("FrozenLake-v1").q.array
    np.save(tmp_path / "good.npy", good)
    np.save(tmp_path / "bad.npy", -good)
    assert codes(ql.load(tmp_path / "good.npy", world="FrozenLake-v1")) == []
    finding = top(ql.load(tmp_path / "bad.npy", world="FrozenLake-v1"), "under-explored")
    assert "came from elsewhere" in finding.message


@pytest.mark.parametrize(
    ("world", "expected"),
    [(Corridor(), ["always-truncated"]), (Tightrope(), []), (Thermostat(), [])],
)
def test_a_run_without_its_world_is_judged_by_its_history(world, expected, tmp_path):
    ql.train(world, episodes=30, max_steps=20).save(tmp_path / "own.qrun")
    assert codes(ql.load(tmp_path / "own.qrun")) == expected


@pytest.mark.parametrize("world", ["FrozenLake-v1", "snake-lesson", "MountainCar-v0", Thermostat])
def test_it_never_changes_what_is_learned(world):
    checked, left_alone = (ql.train(world, steps=1234) for _ in range(2))
    ql.diagnose(checked)
    for run in (checked, left_alone):
        run.resume(steps=1000)
    assert list(checked.q.states) == list(left_alone.q.states)
    assert np.array_equal(checked.q.array, left_alone.q.array)


def test_it_plays_nothing_more_if_given_a_healthy_evaluation():
    run = ql.train(Tightrope(), steps=5000, max_steps=50)
    evaluation = run.evaluate(5)
    run.world.env.degrees = None
    assert ql.diagnose(run, evaluation) == []
    assert run.world.env.degrees is None


def test_it_takes_only_runs():
    with pytest.raises(ql.InputError, match="takes a run"):
        ql.diagnose("snake.qrun")
