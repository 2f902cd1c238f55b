"""Monte Carlo, n-step SARSA, Dyna-Q+, UCB, sample averages and prediction."""

import io
import math
from collections import defaultdict

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.runs import loading

GAMMA = 0.9


def episodes_of(algorithm, count=12, **settings):
    """Some end, and some are cut short."""
    usual = {"gamma": GAMMA, "epsilon": 1, "initial_q": 0.5, "max_steps": 25}
    run = ql.Run("four-by-three", algorithm=algorithm, **usual | settings)
    episodes = [[]]
    while len(episodes) <= count:
        episodes[-1].append(step := run.step())
        if step.ending:
            episodes.append([])
    assert {"truncated", "hole"} <= {each[-1].ending for each in episodes[:-1]}
    return run, episodes[:-1]


def assert_table(run, q):
    for (state, action), value in q.items():
        assert run.q[state][action] == pytest.approx(value)


@pytest.mark.parametrize("rates", [{"alpha": 0.3}, {"alpha_decay": "average"}])
def test_monte_carlo_learns_from_the_return_of_each_first_visit(rates):
    (run, episodes), q, counts = episodes_of("monte-carlo", **rates), defaultdict(lambda: 0.5), {}
    for steps in episodes:
        total, returns, last = 0, {}, steps[-1]
        if last.ending == "truncated":
            total = np.mean([q[last.next_state, action] for action in run.world.actions])
        for step in reversed(steps):
            returns[step.state, step.action] = total = step.reward + GAMMA * total
        for pair, total in returns.items():
            counts[pair] = counts.get(pair, 0) + 1
            q[pair] += rates.get("alpha", 1 / counts[pair]) * (total - q[pair])
    assert_table(run, q)


def test_exploring_starts_make_only_the_first_action_random():
    run = ql.Run("cliff", algorithm="monte-carlo", exploring_starts=True, epsilon=0, max_steps=3)
    assert [run.step().explored for _ in range(6)] == [True, False, False] * 2


@pytest.mark.parametrize("n", [2, 5, 1000])
def test_n_step_sarsa_follows_the_books_pseudocode(n):
    run = ql.Run("four-by-three", algorithm="n-step-sarsa", return_steps=n, alpha=0.3, epsilon=0.5)
    run.change(gamma=GAMMA, max_steps=10**6)
    q = defaultdict(lambda: run.settings.initial_q)
    for _ in range(10):
        steps = [run.step()]
        while not steps[-1].ending:
            steps.append(run.step())
        pairs = [(step.state, step.action) for step in steps]
        for at, pair in enumerate(pairs):
            total = sum(GAMMA**k * step.reward for k, step in enumerate(steps[at : at + n]))
            total += GAMMA**n * q[pairs[at + n]] if at + n < len(steps) else 0
            q[pair] += 0.3 * (total - q[pair])
    assert_table(run, q)


def test_one_step_of_n_step_sarsa_is_sarsa():
    settings = {"steps": 3000, "alpha": 0.3, "epsilon": 0.2, "max_steps": 30}
    ours = ql.train("cliff", algorithm="n-step-sarsa", return_steps=1, **settings)
    assert np.allclose(ours.q, ql.train("cliff", algorithm="sarsa", **settings).q)


def test_patience_sees_changes_to_earlier_steps():
    chain = ql.mdp({0: {0: [(1, 1, 1, False)]}, 1: {0: [(1, 1, 0, True)]}})
    settings = {"alpha": 0.5, "episodes": 1000, "patience": 3, "initial_q": 0, "epsilon": 0}
    assert ql.train(chain, algorithm="monte-carlo", **settings).q[0][0] == 1


class Shortcut:
    """Two routes to the goal. The short one is shut at first."""

    actions = ("long", "short")

    def __init__(self, is_open):
        self.is_open = is_open

    def reset(self):
        self.at = 0
        return 0

    def step(self, route):
        self.at += 1 if route == "long" else 5 * (self.is_open and self.at == 0)
        return self.at, int(self.at == 5), self.at == 5


@pytest.mark.parametrize(("kappa", "length"), [(0, 5), (0.01, 1)])
def test_only_the_bonus_finds_a_shortcut_that_opens(kappa, length):
    settings = {"algorithm": "dyna-q-plus", "kappa": kappa, "alpha": 1, "gamma": GAMMA}
    run = ql.train(Shortcut(False), steps=500, epsilon=1, initial_q=0, **settings)
    run.resume(world=Shortcut(True), steps=2000, epsilon=0)
    assert np.median(run.history.lengths[-100:]) == length


def test_ucb_takes_the_action_with_the_highest_bound():
    run = ql.Run("bias", exploration="ucb", confidence=1.5, alpha_decay="average")
    for _ in range(300):
        q, visits, allowed = run.q.array.copy(), run.q.visits.copy(), run.q.allowed
        step = run.step()
        row = run.q.states.row(step.state)
        time = math.log(visits[row].sum() + 1)
        bounds = {
            action: value + 1.5 * math.sqrt(time / count) if count else math.inf
            for action, value, count, may in zip(run.q.actions, q[row], visits[row], allowed[row])
            if may
        }
        assert bounds[step.action] == max(bounds.values())


def test_a_sample_average_is_the_mean_of_the_rewards():
    run, rewards = ql.Run("bias", alpha_decay="average", epsilon=1), defaultdict(list)
    for step in (run.step() for _ in range(400)):
        if step.state == "B":
            rewards["B", step.action].append(step.reward)
    assert len(rewards) == 10
    assert_table(run, {pair: np.mean(each) for pair, each in rewards.items()})


def mostly_up(state):
    return {"up": 0.7, "right": 0.3}


@pytest.mark.parametrize(
    ("algorithm", "policy"),
    [(None, "random"), (None, mostly_up), ("sarsa", mostly_up), ("monte-carlo", "random")],
)
def test_prediction_learns_the_exact_values_of_a_policy(algorithm, policy):
    run = ql.train("gridworld", policy=policy, algorithm=algorithm, max_steps=50)
    errors = list(run.v.values()) - ql.solve(run).policy_values(policy)
    assert ql.measure(run, "value_error") == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert np.abs(errors).mean() < 0.1


def test_a_run_keeps_its_policy_in_its_file():
    ql.train("cliff", policy=mostly_up, steps=300).write(file := io.BytesIO())
    resumed = loading.read(file, "it").resume(steps=300)
    assert resumed.v == ql.train("cliff", policy=mostly_up, steps=600).v


@pytest.mark.parametrize(
    ("world", "settings", "says"),
    [
        ("cliff", {"policy": "best"}, "random"),
        ("cliff", {"policy": lambda state: "jump"}, "the policy gives 'jump'"),
        ("cliff", {"policy": {(3, 0): "up"}}, "the policy gives None"),
        ("cliff", {"policy": lambda state: {"up": 0.5}}, "sum to 1"),
        ("cliff", {"policy": np.ones((3, 3))}, "shape"),
        ("cliff", {"policy": "random", "epsilon": 0.1}, "epsilon applies only"),
        ("bias", {"policy": lambda state: "left"}, "mask forbids"),
        ("snake", {"policy": lambda state: "straight"}, 'can only be "random"'),
        ("cliff", {"confidence": 1}, "exploration is 'ucb'"),
    ],
)
def test_what_cannot_be_followed_is_refused(world, settings, says):
    with pytest.raises(ql.InputError, match=says):
        ql.Run(world, **settings)
