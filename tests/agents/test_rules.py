"""The update rules, against hand calculations and plain-Python references."""

import random
from collections import Counter, defaultdict

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab import lesson
from qlearnlab.worlds.states import NumberedStates
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.transitions import Transitions

TABULAR = ["q-learning", "sarsa", "expected-sarsa", "double-q", "q-lambda", "dyna-q"]


def tiny(next_states, reward=0.0, terminates=False, allowed=None):
    """A deterministic world that starts in state 0, from `next_states[state][action]`."""
    to = np.array(next_states)[..., None]
    ending, start = np.full(to.shape, int(terminates)), np.eye(len(to))[0]
    table = Transitions.from_padded(
        np.ones(to.shape), to, np.full(to.shape, float(reward)), ending, start, allowed
    )
    actions = tuple(range(to.shape[1]))
    return TableWorld("tiny", table, NumberedStates(len(to)), actions, {1: "end"}, 100, {})


def with_table(world, rows, **settings):
    run = ql.train(world, episodes=0, **settings)
    run.q.array[:] = rows
    return run


def shares(run, steps=4000):
    run.resume(steps=steps)
    return run.q.visits[0] / steps


def test_training_breaks_ties_at_random_and_evaluation_takes_the_first():
    run = with_table(tiny([[0] * 4]), [1, 1, 0, 0], alpha=0, epsilon=0)
    assert shares(run) == pytest.approx([0.5, 0.5, 0, 0], abs=0.04)
    assert run.act(0) == 0


def test_three_tied_actions_are_equally_likely():
    run = with_table(tiny([[0] * 4]), [1, 0, 1, 1], alpha=0, epsilon=0)
    assert shares(run) == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3], abs=0.04)


def test_the_best_of_a_negative_row():
    run = with_table(tiny([[0] * 3]), [-1, -5, -3], alpha=0, epsilon=0)
    assert (list(shares(run)), run.act(0)) == ([1, 0, 0], 0)


def test_epsilon_is_the_chance_of_any_action():
    run = with_table(tiny([[0] * 4]), [0, 0, 1, 0], alpha=0, epsilon=0.4)
    assert shares(run) == pytest.approx([0.1, 0.1, 0.7, 0.1], abs=0.03)


def test_softmax_follows_the_boltzmann_distribution():
    values = np.array([1000, 1002, 1001.0])
    run = with_table(tiny([[0] * 3]), values, alpha=0, exploration="softmax", temperature=2)
    weights = np.exp((values - 1000) / 2)
    assert shares(run) == pytest.approx(weights / weights.sum(), abs=0.03)


def test_the_last_step_has_no_future():
    run = with_table(tiny([[0, 0]], -1, terminates=True), [0.8, 0.2], alpha=0.5, gamma=1)
    step = run.step(0)
    assert (step.future, step.td_target, step.td_error, step.ending) == (0, -1, -1.8, "end")
    assert run.q[0][0] == step.new_value == pytest.approx(-0.1)


@pytest.mark.parametrize(("terminates", "learned"), [(False, 9), (True, 0)])
def test_a_time_limit_keeps_the_future(terminates, learned):
    world = tiny([[1], [1]], terminates=terminates)
    run = with_table(world, [[0], [10]], alpha=1, gamma=0.9, max_steps=1)
    assert run.step().ending == ("end" if terminates else "truncated")
    assert run.q[0][0] == learned


@pytest.mark.parametrize("algorithm", TABULAR)
def test_a_masked_action_is_never_taken_nor_counted_on(algorithm):
    allowed = np.array([[1, 0, 0], [0, 1, 1]], bool)
    world = tiny([[1] * 3] * 2, -1, allowed=allowed)
    run = with_table(
        world, [[0, 0, 0], [0, -3, -5]], alpha=1, gamma=1, epsilon=0, algorithm=algorithm
    )
    assert run.step().td_target == -4
    run.resume(steps=500, epsilon=0.5)
    assert np.array_equal(run.q.visits > 0, allowed)


def test_epsilon_decays_after_each_episode_down_to_its_floor():
    run = ql.train("robot", episodes=201, epsilon_start=0.95, decay_rate=0.97, epsilon_min=0.1)
    assert run.history.epsilons[[0, 1, 200]] == pytest.approx([0.95, 0.9215, 0.1])


@pytest.mark.parametrize("budget", [{"episodes": 1000}, {"steps": 10_000}])
def test_decays_without_a_rate_fit_the_budget(budget):
    run = ql.Run(
        tiny([[0]]),
        max_steps=10,
        alpha=1,
        alpha_min=0.01,
        epsilon_start=0.4,
        epsilon_min=0.1,
        **budget,
    )
    run.advance(4000)
    assert (run.alpha, run.epsilon) == pytest.approx((0.1, 0.2))
    assert (run.resume().alpha, run.epsilon) == (0.01, 0.1)


def test_alpha_decays_with_visits():
    run = ql.Run(tiny([[0]], terminates=True), alpha=1, alpha_decay="visits", alpha_min=0.22)
    assert [run.step().alpha for _ in range(5)] == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4, 0.22])


def experience(algorithm, steps=1500, **settings):
    settings = {"alpha": 0.3, "gamma": 0.9, "epsilon": 0.2, "max_steps": 25} | settings
    run = ql.Run("robot-lesson", algorithm=algorithm, **settings)
    return run, [run.step() for _ in range(steps)]


def assert_same_table(run, reference):
    assert run.q.array.any()
    for state, row in run.q.items():
        assert dict(row) == pytest.approx(reference.get(state, dict.fromkeys(row, 0)), abs=1e-9)


def new_table():
    return defaultdict(lambda: dict.fromkeys(lesson.ACTIONS, 0.0))


def terminated(step):
    return step.ending not in (None, "truncated")


def test_the_lessons_update_gives_the_engines_table_from_the_same_experience():
    run, steps = experience("q-learning")
    table = {}
    for step in steps:
        lesson.update_q(
            table, step.state, step.action, step.reward, step.next_state, 0.3, 0.9, terminated(step)
        )
    assert all(dict(run.q[state]) == row for state, row in table.items())
    assert {"truncated", "collision"} <= {step.ending for step in steps}


def test_expected_sarsa_against_a_reference():
    (run, steps), q = experience("expected-sarsa"), new_table()
    for step in steps:
        ahead = q[step.next_state].values()
        future = 0 if terminated(step) else 0.8 * max(ahead) + 0.2 * sum(ahead) / 4
        q[step.state][step.action] += 0.3 * (
            step.reward + 0.9 * future - q[step.state][step.action]
        )
    assert_same_table(run, q)


def test_sarsa_counts_on_the_action_that_it_then_takes():
    (run, steps), q = experience("sarsa"), new_table()
    for step, following in zip(steps, [*steps[1:], None]):
        future = 0 if terminated(step) else step.future
        if following and not step.ending:
            future = q[following.state][following.action]
        q[step.state][step.action] += 0.3 * (
            step.reward + 0.9 * future - q[step.state][step.action]
        )
    assert_same_table(run, q)


def test_q_lambda_against_a_reference():
    (run, steps), q, traces = experience("q-lambda", trace_decay=0.9), new_table(), {}
    for step in steps:
        if q[step.state][step.action] < max(q[step.state].values()) - 1e-12:
            traces = {}
        future = 0 if terminated(step) else max(q[step.next_state].values())
        error = step.reward + 0.9 * future - q[step.state][step.action]
        traces = {pair: weight * 0.81 for pair, weight in traces.items()}
        traces[step.state, step.action] = 1
        for (state, action), weight in traces.items():
            q[state][action] += 0.3 * weight * error
        if step.ending:
            traces = {}
    assert_same_table(run, q)


@pytest.mark.parametrize(
    "plain",
    [{"algorithm": "q-lambda", "trace_decay": 0}, {"algorithm": "dyna-q", "planning_steps": 0}],
)
def test_without_traces_or_planning_it_is_q_learning(plain):
    assert np.array_equal(
        ql.train("robot-lesson", **plain).q.array, ql.train("robot-lesson").q.array
    )


def test_double_q_updates_one_estimate_from_the_other():
    targets = Counter()
    for seed in range(200):
        run = ql.Run(
            tiny([[1, 1], [1, 1]]), algorithm="double-q", alpha=1, gamma=1, initial_q=0, seed=seed
        )
        run.learner.agent.pairs[1] = [[5, 1], [2, 3]]  # The first prefers 0, the second 1.
        run.q.array[1] = [3.5, 2]
        target = run.step(0).td_target
        assert run.q[0][0] == target / 2
        targets[target] += 1
    assert targets.keys() == {2, 1}
    assert 70 < targets[2] < 130


@pytest.mark.parametrize("algorithm", ["q-learning", "double-q", "q-lambda", "dyna-q"])
def test_off_policy_rules_reach_the_exact_values(algorithm):
    run = ql.train("robot-lesson", algorithm=algorithm, steps=500_000, epsilon=0.7, alpha=0.5)
    assert max(run.q[0, 0, "east", "medium"].values()) == pytest.approx(18.8503, abs=1e-3)


def test_dyna_q_plans_on_the_odds_and_not_on_the_last_outcome():
    run = ql.train("FrozenLake-v1", algorithm="dyna-q", steps=300_000)
    assert run.evaluate(2000).mean_reward > 0.6


@pytest.mark.parametrize("seed", range(5))
def test_rankings_always_agree_with_the_table(seed):
    chance = random.Random(seed)
    world = tiny([[chance.randrange(6) for _ in range(5)] for _ in range(6)], -1)
    run = ql.train(
        world, algorithm=chance.choice(TABULAR), steps=300, alpha=1, gamma=1, epsilon=0.3, seed=seed
    )
    rankings, ordered = run.store.values.rankings, np.sort(run.q.array)
    assert np.array_equal(rankings["best"], ordered[:, -1])
    assert np.array_equal(rankings["runner_up"], ordered[:, -2])
    for ranking, row in zip(rankings, run.q.array):
        leaders = np.flatnonzero(row == row.max())
        assert (*ranking["leaders"], ranking["ties"]) == (leaders[0], leaders[-1], len(leaders))
