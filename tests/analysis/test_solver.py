import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import qlearnlab as ql
from qlearnlab.analysis.exact import bellman, solution
from qlearnlab.worlds.states import NumberedStates
from qlearnlab.worlds.table import TableWorld
from qlearnlab.worlds.transitions import Transitions

END = None


def table_world(moves, allowed=None, max_steps=10):
    """moves[state][action] lists (probability, next state or END, reward). It starts in state 0."""
    most = max(len(outcomes) for actions in moves for outcomes in actions)
    cells = np.zeros((len(moves), len(moves[0]), most, 4))
    for state, actions in enumerate(moves):
        for action, outcomes in enumerate(actions):
            for place, (chance, to, reward) in enumerate(outcomes):
                cells[state, action, place] = chance, to or 0, reward, to is END
    chance, to, reward, ends = np.moveaxis(cells, -1, 0)
    start = np.arange(len(moves)) == 0
    table = Transitions.from_padded(
        chance, to.astype(int), reward, ends.astype(np.int8), 1.0 * start, allowed
    )
    states, actions = NumberedStates(len(moves)), tuple(range(len(moves[0])))
    return TableWorld("tiny", table, states, actions, {1: "terminated"}, max_steps, {})


def to(state, reward):
    return [(1, state, reward)]


def random_world(seed):
    rng = np.random.default_rng(seed)
    states, outcomes = rng.integers(1, 5), rng.integers(1, 3)
    # The gains are irrational, so that no loop's gains and costs cancel.
    rewards = [0, 0, 0, -1, -1, -2, 2**0.5 * (seed % 3 > 0)]

    def action():
        chances = [[1], [0.25, 0.75]][rng.integers(outcomes)]
        places = [*range(states), *range(states), END]
        return [(p, places[rng.integers(len(places))], rng.choice(rewards)) for p in chances]

    allowed = rng.random((states, 3)) < 0.6
    allowed[np.arange(states), rng.integers(3, size=states)] = True
    return table_world([[action() for _ in range(3)] for _ in range(states)], allowed)


def every_policy(world, gamma):
    """Each policy and its values, from the textbook's linear equations."""
    table, rows = world.transitions, np.arange(world.size)
    for policy in itertools.product(*map(np.flatnonzero, table.allowed)):
        moves, reward = np.zeros((world.size, world.size)), np.zeros(world.size)
        for row in rows:
            at = table.outcomes(row, policy[row])
            chance = table.probability[at]
            np.add.at(moves[row], table.next_state[at], chance * (table.ending[at] == 0))
            reward[row] = chance @ table.reward[at]
        yield np.array(policy), np.linalg.solve(np.eye(world.size) - gamma * moves, reward)


def backward_induction(world, steps):
    table, values = world.transitions, np.zeros(world.size)
    for _ in range(steps):
        later = np.where(table.ending == 0, values[table.next_state], 0)
        q = table.per_pair(table.probability * (table.reward + later))
        values = np.where(table.allowed, q, -np.inf).max(axis=1)
    return values[0]


@pytest.mark.parametrize(
    ("name", "start_value", "best_return"),
    [
        ("Taxi-v4", 6.327464, 7.93),
        ("FrozenLake-v1", 0.542026, 0.744190),
        ("FrozenLake8x8-v1", 0.414640, 0.913220),
        ("CliffWalking-v1", -12.247898, -13),
    ],
)
def test_toy_text_has_its_known_values(name, start_value, best_return):
    solved = ql.solve(name, gamma=0.99)
    assert solved.start_value == pytest.approx(start_value, abs=1e-6)
    assert solved.best_return == pytest.approx(best_return, abs=1e-6)


def test_gamma_and_the_limit_default_to_those_of_training():
    solved = ql.solve("robot-lesson")
    assert (solved.gamma, solved.max_steps) == (0.9, 200)
    assert solved.start_value == pytest.approx(18.8503, abs=1e-4)
    assert solved.best_return == pytest.approx(202.9)
    assert solved.v[0, 0, "east", "medium"] == solved.start_value
    assert solved.q[0, 0, "east", "medium"]["stop"] == pytest.approx(-0.1 + 0.9 * 18.8503, abs=1e-4)
    assert ql.solve("robot-lesson", max_steps=14).best_return == pytest.approx(60.8)
    assert ql.solve(ql.Run("robot-lesson", gamma=0.5)).gamma == 0.5


@pytest.mark.parametrize("gamma", [0, 0.5, 0.99, 0.999999])
def test_random_worlds_agree_with_trying_every_policy(gamma):
    for seed in range(60):
        world = random_world(seed)
        solved, tried = ql.solve(world, gamma=gamma), list(every_policy(world, gamma))
        best = np.max([values for _, values in tried], axis=0)
        assert solved.values == pytest.approx(best, rel=1e-8, abs=1e-8), seed
        assert solved.gap(solved.policy) == 0, seed
        for policy, values in tried[::7]:
            assert solved.policy_values(policy) == pytest.approx(values, rel=1e-8, abs=1e-8), seed
            assert solved.policy_value(policy) == pytest.approx(values[0], rel=1e-8, abs=1e-8), seed


def test_gamma_1_is_the_limit_of_gammas_below_it():
    kinds = set()
    for seed in range(300):
        world = random_world(seed)
        best = np.max([values for _, values in every_policy(world, 1 - 1e-9)], axis=0)
        if best.max() > 1e5 or best[0] < -1e5:
            kinds.add(cause := "loop earns" if best.max() > 1e5 else "sure to finish")
            with pytest.raises(ql.InputError, match=f"unbounded.*{cause}"):
                ql.solve(world, gamma=1)
            continue
        kinds.add("doomed somewhere" if best.min() < -1e5 else "finite")
        solved, best = ql.solve(world, gamma=1), np.where(best < -1e5, -np.inf, best)
        assert solved.values == pytest.approx(best, rel=1e-5, abs=1e-5), seed
        assert solved.policy_values(solved.policy) == pytest.approx(solved.values), seed
        assert solved.optimal[np.arange(world.size), solved.policy].all(), seed
    assert len(kinds) == 4


def test_best_return_agrees_with_plain_backward_induction():
    for seed, steps in itertools.product(range(60), (1, 3, 40)):
        world = random_world(seed)
        best = ql.solve(world, gamma=0.5, max_steps=steps).best_return
        assert best == pytest.approx(backward_induction(world, steps), abs=1e-8), (seed, steps)


def test_taxi_at_gamma_1():
    assert ql.solve("Taxi-v4", gamma=1).start_value == pytest.approx(7.93)


def test_a_paying_loop_at_gamma_1_is_named():
    with pytest.raises(ql.InputError, match="unbounded: from state 1, a loop earns"):
        ql.solve(table_world([[to(1, -5), to(END, 3)], [to(1, 0.001), to(END, 9)]]), gamma=1)
    with pytest.raises(ql.InputError, match="unbounded"):
        ql.solve("robot-lesson", gamma=1)


def test_a_free_loop_is_worth_0_and_is_never_mistaken_for_getting_on():
    assert ql.solve(table_world([[to(END, -1), to(0, 0)]]), gamma=1).start_value == 0
    solved = ql.solve(table_world([[to(0, 0), to(END, 1)]]), gamma=1)
    assert (solved.start_value, solved.policy.tolist()) == (1, [1])
    assert solved.gap(np.array([0])) == 1


def test_a_loop_whose_gains_and_costs_cancel_does_not_pay():
    ring = [[to(1, 0.1), to(END, 0)], [to(2, 0.2), to(END, 0)], [to(0, -0.3), to(END, 0)]]
    assert ql.solve(table_world(ring), gamma=1).start_value == pytest.approx(0.3)


def test_a_policy_that_never_finishes_is_infinitely_far_off_at_gamma_1():
    assert ql.solve("cliff", gamma=1).gap(ql.Run("cliff")) == np.inf


def test_a_world_too_slow_for_arithmetic_says_so():
    lucky = [[[(0.5, 0, -1), (0.5, state + 1 if state < 69 else END, -1)]] for state in range(70)]
    with pytest.raises(ql.InputError, match="rounding errors hide"):
        ql.solve(table_world(lucky), gamma=1)


def test_right_and_down_are_both_optimal_on_an_open_square():
    world = ql.world("walker", map=["S.", ".G"])
    solved = ql.solve(world)
    assert solved.best_actions((0, 0)) == ("right", "down")
    for first in ("right", "down"):
        run = ql.Run(world)
        run.q[0, 0][first] = run.q[0, 1]["down"] = run.q[1, 0]["right"] = 1000
        assert solved.gap(run) == 0


def test_ties_survive_rounding_and_small_differences_do_not_tie():
    sums = table_world([[to(1, 0.1), to(END, 0.3)], [to(END, 0.2), to(END, 0.2 - 1e-7)]])
    assert ql.solve(sums, gamma=1).optimal.tolist() == [[True, True], [True, False]]
    far = [[to(max(0, s - 1), 0), to(s + 1, 0) if s < 499 else to(END, 1)] for s in range(500)]
    solved = ql.solve(table_world(far), gamma=0.9)
    assert solved.start_value == pytest.approx(0.9**499, rel=1e-12, abs=0)
    assert solved.best_actions(0) == (1,)


def test_a_masked_action_is_never_optimal():
    world = table_world([[to(END, 9), to(END, -3), to(END, -5)]], np.array([[False, True, True]]))
    solved = ql.solve(world)
    assert (solved.start_value, solved.best_return, solved.best_actions(0)) == (-3, -3, (1,))
    assert solved.q[0][0] == -np.inf
    with pytest.raises(ql.InputError, match="mask forbids"):
        solved.gap(np.array([0]))


@pytest.mark.parametrize("slip", [0, 0.2])
def test_a_long_corridor(slip):
    rewards = {"step": -1, "goal": -1}
    world = ql.world("walker", map=["S" + "." * 4999 + "G"], slip=slip, rewards=rewards)
    assert ql.solve(world, gamma=1).start_value == pytest.approx(-5000 / (1 - slip))
    discount = 0.999999 * (1 - slip) / (1 - 0.999999 * slip)  # For each cell gained
    expected = -(1 - discount**5000) / (1 - 0.999999)
    assert ql.solve(world, gamma=0.999999).start_value == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("gamma", [0.99, 0.999999, 1])
def test_a_large_lake_satisfies_bellman_and_its_policy_earns_it(gamma, monkeypatch):
    monkeypatch.setattr(bellman, "ROUNDS", 3)  # So that the sparse equations are solved too
    world = ql.world("FrozenLake-v1", desc=generate_random_map(30, 0.9, seed=0))
    solved, table = ql.solve(world, gamma=gamma), world.transitions
    later = np.where(table.ending == 0, gamma * solved.values[table.next_state], 0)
    q = table.per_pair(table.probability * (table.reward + later))
    assert np.abs(q.max(axis=1) - solved.values).max() < 1e-10
    assert solved.policy_values(solved.policy) == pytest.approx(solved.values, abs=1e-8)
    assert solved.start_value > 0


def test_a_runs_exact_value_is_what_it_earns_in_play():
    run = ql.train("four-by-three", episodes=5, gamma=1, seed=3, max_steps=10_000)
    played = run.evaluate(20_000)
    error = 4 * played.std_reward / 20_000**0.5
    assert ql.solve(run).policy_value(run) == pytest.approx(played.mean_reward, abs=error)


def test_a_run_on_the_stepped_world_can_be_graded_by_the_table():
    stepped = gymnasium.Wrapper(gymnasium.make("FrozenLake-v1", is_slippery=False))
    run = ql.train(stepped, episodes=300, alpha=1, initial_q=1.1, epsilon=0, gamma=0.9)
    assert run.world.mode == "python"
    assert ql.solve(ql.world("FrozenLake-v1", is_slippery=False), gamma=0.9).gap(run) == 0


def test_what_cannot_be_answered_is_refused(monkeypatch):
    solved = ql.solve("gridworld", max_steps=10**9)
    monkeypatch.setattr(solution, "MOST_EFFORT", 10**5)
    for ask, cause in [
        (lambda: ql.solve("snake"), "no table"),
        (lambda: ql.solve("robot", gamma=1.1), "gamma must be"),
        (lambda: ql.solve("robot", max_steps=0), "max_steps must be"),
        (lambda: solved.gap(ql.Run("maze")), "That agent is for"),
        (lambda: solved.gap(np.full(25, 4)), "from 0 to 3"),
        (lambda: solved.gap(np.zeros(24, int)), "25 whole numbers"),
        (lambda: solved.best_return, "too long"),
    ]:
        with pytest.raises(ql.InputError, match=cause):
            ask()
