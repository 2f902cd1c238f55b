"""The user's own algorithm: how it is compiled, how it fails, and how it is saved."""

import random
import traceback
import zipfile
from pathlib import Path

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.agents.sarsa import Sarsa
from qlearnlab.analysis.sweeps.plan import plan
from qlearnlab.analysis.sweeps.scheduler import suits_threads
from qlearnlab.base.scripts import load_script

FILE = Path(__file__).with_name("mine.py")
mine = load_script(FILE)
Mine, Curious, Replaying = mine.Mine, mine.Curious, mine.Replaying
RATES = {"alpha": 0.3, "epsilon": 0.2, "initial_q": 0, "steps": 2000}
SCALED = """
import qlearnlab as ql
SCALE = {scale}
def shifted(reward):
    return reward + {shift}
class Scaled(ql.Agent):
    def learn(self, state, action, reward, next_state, terminated):
        self.q[state, action] = SCALE * shifted(reward)
"""


def is_compiled(run):
    return run.learner.ready()[0].is_compiled


@pytest.mark.parametrize("world", ["Taxi-v4", "FrozenLake-v1", "robot", "snake-repaired"])
def test_mine_at_boost_1_is_q_learning(world):
    mine, ours = (ql.train(world, algorithm=each, steps=20_000) for each in (Mine, "q-learning"))
    assert is_compiled(mine)
    assert np.array_equal(mine.q.array, ours.q.array)


def test_its_setting_is_checked_used_and_changed():
    run = ql.Run("cliff", algorithm=Mine, boost=2, alpha=1, initial_q=0)
    assert (run.settings.boost, run.step("up").new_value) == (2, -2)
    run.change(boost=5.5)
    assert run.step("up").new_value == -5.5
    with pytest.raises(ql.InputError, match="boost"):
        run.change(boost="much")
    with pytest.raises(ql.InputError, match="boost"):
        ql.train("cliff", boost=2)


def test_a_whole_number_may_become_a_float():
    run = ql.train("cliff", algorithm=Curious, episodes=5)
    assert is_compiled(run)
    assert run.agent.returns == pytest.approx(run.history.rewards.sum() / 3)
    assert run.agent.tries.sum() == run.steps


def test_its_arrays_grow_with_the_table():
    run = ql.train("snake", sensors=["view", "food"], algorithm=Curious, steps=30_000)
    assert len(run.q) > 2000
    assert np.array_equal(run.agent.tries[: len(run.q)], run.q.visits)


def test_it_is_told_how_episodes_start_and_end():
    class Counting(Mine):
        def setup(self):
            self.started = self.ended = self.cut = 0

        def start_episode(self):
            self.started += 1

        def end_episode(self):
            self.ended += 1
            self.cut += self.truncated
            self.epsilon *= 0.99

    run = ql.train("FrozenLake-v1", algorithm=Counting, episodes=50, max_steps=6, epsilon=1)
    assert run.agent.started == run.agent.ended == 50
    assert 0 < run.agent.cut == list(run.history.endings).count("truncated") < 50
    assert run.epsilon == pytest.approx(0.99**50)


def test_it_may_work_on_whole_rows_and_tables():
    class Rows(ql.Agent):
        def learn(self, state, action, reward, next_state, terminated):
            row = self.q[state]
            future = 0.0 if terminated else np.max(self.q[next_state])
            row[action] += self.alpha * (reward + self.gamma * future - row[action])

    rows, ours = (ql.train("cliff", algorithm=each, **RATES) for each in (Rows, "q-learning"))
    assert is_compiled(rows)
    assert np.array_equal(rows.q.array, ours.q.array)


def test_it_may_extend_one_of_ours():
    class Cautious(Sarsa):
        def learn(self, state, action, reward, next_state, terminated):
            return super().learn(state, action, 2 * reward, next_state, terminated)

    twice, ours = (ql.train("cliff", algorithm=each, **RATES) for each in (Cautious, "sarsa"))
    assert np.array_equal(twice.q.array, 2 * ours.q.array)


def test_a_print_makes_it_plain_python_and_one_sentence_says_so(capsys, caplog):
    class Talks(ql.Agent):
        def learn(self, state, action, reward, next_state, terminated):
            print("reward", reward)
            self.update(state, action, reward, 0.0 if terminated else self.best(next_state))

    run = ql.train("cliff", algorithm=Talks, **RATES).resume(steps=5)
    [sentence] = [each.message for each in caplog.records if each.levelname == "WARNING"]
    line = Talks.learn.__code__.co_firstlineno + 1
    assert f"plain Python, which is slower, because of line {line} of test_own.py" in sentence
    assert capsys.readouterr().out.count("reward") == 2005
    assert np.array_equal(run.q.array, ql.train("cliff", **RATES | {"steps": 2005}).q.array)


def test_a_dict_is_named(caplog):
    ql.train("cliff", algorithm=load_script(FILE).Replaying, steps=5)
    assert "self.outcomes is a defaultdict" in caplog.text


@pytest.mark.parametrize("mistake", ["row", "column", "helper", "own array"])
def test_a_bad_index_is_an_error_with_the_users_line(mistake):
    class Wrong(ql.Agent):
        place: int = 0

        def setup(self):
            self.counts = np.zeros(3)

        def learn(self, state, action, reward, next_state, terminated):
            if self.place == 0:
                self.q[state + 10**7, action] = 1
            elif self.place == 1:
                self.q[state, state] = 1
            elif self.place == 2:
                self.best(-(10**7))
            else:
                self.counts[state] += 1

    place = ["row", "column", "helper", "own array"].index(mistake)
    with pytest.raises(IndexError) as caught:
        ql.train("cliff", algorithm=Wrong, place=place)
    assert is_compiled(caught.value.run)
    lines = [each.lineno for each in traceback.extract_tb(caught.tb) if each.name == "learn"]
    assert lines == [Wrong.learn.__code__.co_firstlineno + 2 + 2 * place]


@pytest.mark.parametrize(
    ("action", "message"), [(6, "from 0 to 5"), (-1, "from 0 to 5"), (5, "mask forbids")]
)
def test_a_bad_choice_is_named(action, message):
    class Stubborn(Mine):
        always: int = 0

        def choose(self, state):
            return self.always

    with pytest.raises(ql.InputError, match=message):
        ql.train("Taxi-v4", algorithm=Stubborn, always=action)


def test_a_choice_that_is_no_whole_number_is_named():
    class Value(Mine):
        def choose(self, state):
            return self.best(state) + 0.5

    with pytest.raises(ql.InputError, match=r"Value.choose returned .*0\.5"):
        ql.train("cliff", algorithm=Value, initial_q=0)


def test_values_that_run_off_to_infinity_are_an_error():
    class Growing(ql.Agent):
        def learn(self, state, action, reward, next_state, terminated):
            self.q[state, action] = 1e100 * (1 + self.best(next_state))

    with pytest.raises(ql.InputError, match="NaN or infinite"):
        ql.train("cliff", algorithm=Growing, steps=5000)


def test_compiled_draws_from_the_global_generators_follow_the_seed():
    class Dice(Mine):
        def choose(self, state):
            return random.randrange(4) if np.random.rand() < 0.5 else self.best_action(state)

    one, other = (ql.train("cliff", algorithm=Dice, seed=seed, **RATES) for seed in (1, 2))
    halves = ql.train("cliff", algorithm=Dice, seed=1, **RATES | {"steps": 1000})
    ql.train("cliff", algorithm=Dice, **RATES)
    assert is_compiled(one)
    assert np.array_equal(halves.resume(steps=1000).q.array, one.q.array)
    assert not np.array_equal(one.q.array, other.q.array)


def test_an_edit_always_takes_effect(tmp_path):
    def first_value(agent):
        return ql.Run("cliff", algorithm=agent).step("up").new_value

    path = tmp_path / "scaled.py"
    for scale, shift in [(2, 0), (2, 4)]:
        path.write_text(SCALED.format(scale=scale, shift=shift))
        script = load_script(path)
        assert first_value(script.Scaled) == scale * (shift - 1)
    run = ql.Run("cliff", algorithm=script.Scaled)
    run.step("up")
    script.SCALE = 10
    assert run.step("up").new_value == 30


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({}, "needs a method learn"),
        ({"learn": lambda self, state, action, reward, next_state: 0}, "must take"),
        ({"learn": Mine.learn, "__init__": lambda self: None}, "to setup"),
        ({"learn": Mine.learn, "setup": lambda self: setattr(self, "q", {})}, "not replace"),
        ({"learn": Mine.learn, "setup": lambda self: setattr(self, "visits", 0)}, "another name"),
        ({"learn": Mine.learn, "setup": lambda self: setattr(self, "best", 0)}, "another name"),
        ({"learn": Mine.learn, "setup": lambda self: setattr(self, "gamma", 0)}, "`gamma = ...`"),
    ],
)
def test_a_class_that_cannot_work_is_refused(members, message):
    with pytest.raises(ql.InputError, match=message):
        ql.train("cliff", algorithm=type("Odd", (ql.Agent,), members))


def test_its_file_holds_no_code_and_plays_without_it(tmp_path):
    run = ql.train("cliff", algorithm=Curious, bonus=2, **RATES)
    run.save(path := tmp_path / "run.qrun")
    assert all(name.endswith((".npy", ".json")) for name in zipfile.ZipFile(path).namelist())

    alone = ql.load(path)
    assert alone.settings.bonus == 2
    assert alone.evaluate(2).as_dict() == run.evaluate(2).as_dict()
    with pytest.raises(ql.InputError, match=r"ql.load\(path, algorithm=Curious\)"):
        alone.resume(steps=5)
    with pytest.raises(ql.InputError, match="trained with Curious, not Mine"):
        ql.load(path, algorithm=Mine)

    alone.save(path)
    again = ql.load(path, algorithm=Curious).resume(steps=500)
    assert np.array_equal(again.q.array, run.resume(steps=500).q.array)


@pytest.mark.parametrize(("agent", "in_threads"), [(Curious, True), (Replaying, False)])
def test_a_sweep_gives_the_same_in_threads_or_in_processes(agent, in_threads):
    grid, given = {"algorithm": [agent, "sarsa"]}, {"seeds": 4, "steps": 500}
    assert suits_threads(plan("cliff", grid, 1, "greedy_score", 1, {})[1][0]) == in_threads
    one, two = (ql.sweep("cliff", grid, workers=count, **given) for count in (1, 2))
    assert one.rows == two.rows
    assert not two.failures


def test_the_commands_take_it_and_its_flags(cli):
    own = "--algorithm", f"{FILE}:Mine"
    trained = cli("train", "cliff", *own, "--boost", 2, "--steps", 500, "--out", "a.qrun", "--json")
    assert trained.json()["settings"]["boost"] == 2
    assert "--algorithm FILE.py:Mine" in cli("train", "--resume", "a.qrun", "--steps", 5).err
    resumed = cli("train", "--resume", "a.qrun", *own, "--boost=3", "--steps", 5, "--json").json()
    assert (resumed["steps"], resumed["settings"]["boost"]) == (505, 3)
    for command in ("evaluate", "diagnose", "solve", "table", "report"):
        assert cli(command, "a.qrun").code == 0, command
    swept = cli("sweep", "cliff", *own, "--boost", "1,2", "--seeds", 2, "--steps", 99, "--json")
    assert sorted(row["boost"] for row in swept.json()["rows"]) == [1, 1, 2, 2]
