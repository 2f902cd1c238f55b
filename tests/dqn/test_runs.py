"""DQN as users meet it: learning, the kept network, resuming, files and refusals."""

import io
import zipfile

import gymnasium
import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.runs import loading

QUICK = {"algorithm": "dqn", "learning_starts": 50, "validate_every": 300, "replay_size": 500}
FIXED_RATES = {"alpha": 0.001, "epsilon": 0.3}


class Corridor:
    """Its state holds text, and a mask shuts the door on the left."""

    actions = ("left", "right", "jump")

    def reset(self):
        self.place, self.taken = 0, []
        return self.state(), self.info()

    def step(self, action):
        assert self.info()["action_mask"][self.actions.index(action)], "a masked action was taken"
        self.place += {"left": -1, "right": 1, "jump": 4}[action]
        return self.state(), -1, self.place >= 6, False, self.info()

    def state(self):
        return "hall", str(self.place)

    def info(self):
        return {"action_mask": [self.place > 0, True, self.place == 2]}


def lake():
    return ql.world("FrozenLake-v1", is_slippery=False)


def snake():
    return ql.world("snake", sensors=["view", "food"], width=8, height=8, view_size=5)


def assert_same(run, other):
    ours, theirs = run.learner.snapshot(), other.learner.snapshot()
    for name in ours:
        assert np.array_equal(ours[name], theirs[name]), name
    assert np.array_equal(run.history.records, other.history.records)


def test_it_finds_the_values_and_the_route_of_a_small_world():
    run = ql.train(lake(), algorithm="dqn", steps=20_000, gamma=0.9, epsilon=0.5)
    assert run.evaluate().mean_length == 6
    assert max(run.network.values(0).values()) == pytest.approx(0.9**5, abs=0.05)


def test_the_textbooks_dqn_learns_too():
    plain = {"double": False, "dueling": False, "fast_bias": False, "return_steps": 1}
    run = ql.train(lake(), algorithm="dqn", steps=30_000, gamma=0.9, epsilon=0.5, **plain)
    assert run.evaluate().mean_length == 6
    assert len(run.learner.agent.q.network.layers[-1].biases) == 4


def test_it_learns_snake_from_its_view():
    run = ql.train(snake(), algorithm="dqn", steps=60_000, validate_every=20_000)
    result = run.evaluate()
    assert result.mean_score > 5 > 10 * result.random.mean_score


def test_it_learns_cart_pole_without_bins():
    run = ql.train("CartPole-v1", algorithm="dqn", steps=10_000, validate_every=2000)
    assert run.evaluate(10).mean_score > 100  # A random agent scores about 22.
    assert run.act(np.array([0, 0, 0.1, 1.0])) == 1
    assert run.act(np.array([0, 0, -0.1, -1.0])) == 0


def test_it_learns_a_plain_class_within_its_masks():
    run = ql.train(Corridor(), algorithm="dqn", steps=3000, validate_every=1000)
    assert run.evaluate(3).mean_length == 3
    assert [run.act(("hall", place)) for place in "012"] == ["right", "right", "jump"]
    assert run.act(("hall", "2"), action_mask=[1, 0, 0]) == "left"


def test_a_collapse_does_not_cost_the_result(tmp_path):
    run = ql.train(lake(), algorithm="dqn", steps=20_000, validate_every=2000)
    good, kept_step = run.evaluate(), run.network.kept_step
    assert good.mean_score == 1
    run.learner.agent.q.network.parameters[:] = 0
    run.save(tmp_path / "run.qrun")

    for each in (run, ql.load(tmp_path / "run.qrun")):
        each.resume(steps=4000, alpha=0)
        assert each.network.validations[-2:].tolist() == [
            (22_000, 0, 0, False, False),
            (24_000, 0, 0, False, False),
        ]
        assert each.network.kept_step == kept_step
        assert each.evaluate().as_dict() == good.as_dict()


def test_the_steps_after_the_last_mark_are_not_wasted(tmp_path):
    run = ql.train(lake(), algorithm="dqn", steps=10, validate_every=10)
    assert run.evaluate().mean_score == 0
    run.resume(steps=20_000, validate_every=10**6, epsilon=0.5, alpha=0.001).save(tmp_path / "run")
    for each in (run, ql.load(tmp_path / "run")):
        assert (each.network.kept_step, each.evaluate().mean_score) == (20_010, 1)


def test_validation_games_are_not_the_reported_ones():
    seeds = []

    class Recorded(gymnasium.Wrapper):
        def reset(self, *, seed=None, options=None):
            seeds.append(seed)
            return super().reset(seed=seed, options=options)

    run = ql.train(Recorded(gymnasium.make("CartPole-v1")), steps=700, seed=1, **QUICK)
    used = set(seeds)
    assert len(used) > run.episodes + 1
    seeds.clear()
    run.evaluate(30, seed=1)
    assert len(seeds) == 30
    assert used.isdisjoint(seeds)


@pytest.mark.parametrize("make", [Corridor, lambda: "CartPole-v1", snake])
def test_validation_leaves_training_alone(make):
    often = ql.train(make(), steps=1000, **QUICK | {"validate_every": 70})
    never = ql.train(make(), steps=1000, **QUICK | {"validate_every": 10**6})
    assert len(often.network.validations) > 5
    assert np.array_equal(often.history.records, never.history.records)
    assert (
        often.learner.agent.q.network.parameters == never.learner.agent.q.network.parameters
    ).all()


@pytest.mark.parametrize("make", [lambda: "Taxi-v4", Corridor, snake])
def test_chunks_and_single_steps_change_nothing(make):
    straight, pieces = ql.train(make(), steps=700, **QUICK), ql.Run(make(), steps=700, **QUICK)
    pieces.validator.seconds = 0
    while pieces.steps < 690:
        pieces.advance(7)
        if pieces.steps % 2:
            pieces.step()
    pieces.advance_to(700)
    assert_same(pieces, straight)


@pytest.mark.parametrize(
    ("make", "unit", "half"),
    [
        (lambda: "FrozenLake-v1", "steps", 777),
        (snake, "steps", 777),
        (lambda: "CartPole-v1", "episodes", 25),
        (Corridor, "episodes", 100),
    ],
)
def test_resuming_from_a_file_is_exact(make, unit, half, tmp_path):
    straight = ql.train(make(), **{unit: 2 * half}, **QUICK, **FIXED_RATES)
    ql.train(make(), **{unit: half}, **QUICK, **FIXED_RATES).save(tmp_path / "run.qrun")
    assert_same(ql.load(tmp_path / "run.qrun", world=make()).resume(**{unit: half}), straight)
    assert len(straight.network.validations) >= 2


def test_a_step_shows_its_terms():
    run = ql.Run("cliff", algorithm="dqn", learning_starts=0, train_every=1, reward_unit=10)
    start, above = run.network.values((3, 0)), run.network.values((2, 0))
    step = run.step("up")
    assert (step.state, step.next_state, step.reward) == ((3, 0), (2, 0), -1)
    assert (step.value, step.future) == (start["up"], max(above.values()))
    assert step.td_error == pytest.approx(-1 + step.gamma * step.future - step.value)
    assert step.new_value == run.network.values((3, 0))["up"]
    assert np.sign(step.new_value - step.value) == np.sign(step.td_error)


def test_a_run_opens_without_its_own_world_and_loses_nothing(tmp_path):
    run = ql.train(Corridor(), episodes=100, **QUICK)
    run.save(tmp_path / "run.qrun")
    alone = ql.load(tmp_path / "run.qrun")
    assert alone.network.kept_step == run.network.kept_step
    for use in (alone.evaluate, alone.step, lambda: alone.act(("hall", "0"))):
        with pytest.raises(ql.InputError, match="your own code"):
            use()
    alone.save(tmp_path / "again.qrun")
    assert_same(ql.load(tmp_path / "again.qrun", world=Corridor()), run)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("replay.readings", lambda array: array.fill(501)),
        ("memory.moves", lambda array: array["action"].fill(6)),
        ("replay.forbidden", lambda array: array.fill(True)),
        ("replay.seen", lambda array: array.fill(-5)),
        ("replay.seen", lambda array: array.fill(400)),
        ("memory.steps", lambda array: array.fill(-1)),
        ("kept", lambda array: array.fill(np.nan)),
    ],
)
def test_a_spoilt_file_is_refused(name, spoil):
    good, bad = io.BytesIO(), io.BytesIO()
    ql.train("Taxi-v4", steps=100, **QUICK).write(good)
    with zipfile.ZipFile(good) as source, zipfile.ZipFile(bad, "w") as target:
        for member in source.namelist():
            data = io.BytesIO(source.read(member))
            if member == f"agent/{name}.npy":
                spoil(array := np.load(data))
                np.save(data := io.BytesIO(), array)
            target.writestr(member, data.getvalue())
    with pytest.raises(ql.InputError, match="does not fit"):
        loading.read(bad, "bad.qrun")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"initial_q": 5}, "initial_q=5.0 is for tables"),
        ({"exploration": "softmax"}, "is for tables"),
        ({"patience": 3}, "is for tables"),
        ({"alpha_decay": "visits"}, "is for tables"),
        ({"planning_steps": 3}, "only when algorithm is 'dyna-q'"),
        ({"algorithm": "sarsa", "batch_size": 8}, "only when algorithm is 'dqn'"),
        ({"hidden_layers": []}, "1 to 8 numbers"),
        ({"hidden_layers": "64,0"}, "Each of hidden_layers"),
        ({"replay_size": 10**9}, "Lower replay_size"),
        ({"hidden_layers": [4096, 4096], "memory_limit": 100}, "Lower hidden_layers"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(ql.InputError, match=message):
        ql.Run("cliff", **{"algorithm": "dqn"} | settings)


def test_the_plan_may_change_but_not_the_network():
    run = ql.train("cliff", steps=100, **QUICK)
    for settings in ({"hidden_layers": 8}, {"algorithm": "sarsa"}):
        with pytest.raises(ql.InputError, match="is fixed"):
            run.resume(steps=100, **settings)
    updates = run.learner.agent.adam.updates[0]
    run.resume(steps=100, train_every=10, batch_size=3)
    assert run.learner.agent.adam.updates[0] == updates + 10
    assert len(run.learner.agent.batch.examples) == 3


def test_the_commands(cli):
    words = (
        "train CartPole-v1 --algorithm dqn --steps 600 --hidden-layers 16,8 --validate-every 200"
    )
    trained = cli(*words.split(), "--out", "pole.qrun")
    assert trained.code == 0
    assert "bins" not in trained.out
    assert "validation" in trained.out
    resumed = cli("train", "--resume", "pole.qrun", "--steps", 200, "--json").json()
    assert (resumed["steps"], resumed["settings"]["hidden_layers"]) == (800, [16, 8])
    assert cli("evaluate", "pole.qrun", "--json").json()["mean_score"] == pytest.approx(
        resumed["evaluation"]["mean_score"]
    )
    assert cli("play", "pole.qrun", "--json").json()["trained"]["length"] > 0
    assert "a network, not a table" in cli("table", "pole.qrun").err
