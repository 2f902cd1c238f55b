"""The network, Adam and the targets, against NumPy and numbers worked by hand."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import qlearnlab as ql
from qlearnlab.agents.dqn import DQN, MOVE
from qlearnlab.base import blas
from qlearnlab.base.compiler import kernel
from qlearnlab.values.network.adam import new_adam
from qlearnlab.values.network.layers import backward, forward, new_network, new_signals, randomize
from qlearnlab.worlds.features.reading import QUANTITY, inputs_for


@kernel
def differentiate(network, readings, outputs, slopes, gradient):
    forward(network, readings, outputs)
    backward(network, readings, outputs, slopes, gradient)


@kernel
def adam_step(adam, parameters, gradient, alpha):
    adam.step(parameters, gradient, alpha)


def values_by_numpy(network, parameters, readings):
    """The same network in float64, on inputs that are written out in full."""
    columns = [
        column[:, None] if choices == QUANTITY else np.eye(choices + 1)[column.astype(int), 1:]
        for choices, column in zip(network.inputs.choices, readings.T)
    ]
    signal, rest = np.hstack(columns), parameters.astype(float)
    for depth, (weights, biases) in enumerate(network.layers):
        matrix, vector, rest = np.split(rest, [weights.size, weights.size + biases.size])
        signal = (np.maximum(signal, 0) if depth else signal) @ matrix.reshape(weights.shape)
        signal += vector
    if not network.dueling:
        return signal
    advantages, worth = signal[:, :-1], signal[:, -1:]
    return worth + advantages - advantages.mean(axis=1, keepdims=True)


def finite_differences(loss, parameters):
    nudges = 1e-6 * np.eye(len(parameters))
    return [(loss(parameters + nudge) - loss(parameters - nudge)) / 2e-6 for nudge in nudges]


@pytest.mark.parametrize("examples", [1, 2, 9])
@pytest.mark.parametrize("widths", [(7, 5, 4), (1, 3, 2), (33, 2, 3)])
@pytest.mark.parametrize("dueling", [True, False])
def test_values_and_gradients_match_numpy_and_finite_differences(widths, examples, dueling):
    rng, inputs = np.random.default_rng(examples), inputs_for([QUANTITY, 3, QUANTITY, 1])
    network, gradient = (new_network(inputs, widths, dueling) for _ in range(2))
    randomize(network, rng)
    gradient.parameters[:] = 99  # Nothing of an earlier gradient may be left.
    readings = rng.normal(size=(examples, 4)).astype(np.float32)
    readings[:, 1], readings[:, 3] = rng.integers(4, size=examples), rng.integers(2, size=examples)
    outputs, slopes = new_signals(network, examples), new_signals(network, examples)
    actions = widths[-1] - dueling
    slopes[-1][:, :actions] = pull = rng.normal(size=(examples, actions))

    differentiate(network, readings, outputs, slopes, gradient)

    expected = values_by_numpy(network, network.parameters, readings)
    assert outputs[-1][:, :actions] == pytest.approx(expected, abs=1e-5)
    measured = finite_differences(
        lambda parameters: (pull * values_by_numpy(network, parameters, readings)).sum(),
        network.parameters,
    )
    assert gradient.parameters == pytest.approx(measured, abs=1e-5)


def test_adam_follows_its_paper():
    rng = np.random.default_rng(0)
    parameters = rng.normal(size=37).astype(np.float32)
    adam, expected, mean, square = new_adam(parameters), parameters.astype(float), 0, 0
    for count in range(1, 60):
        gradient = (rng.normal(size=37) * np.logspace(-6, 3, 37)).astype(np.float32)
        adam_step(adam, parameters, gradient, 0.01)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        expected -= 0.01 * mean / (1 - 0.9**count) / (np.sqrt(square / (1 - 0.999**count)) + 1e-8)
    assert parameters == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("start", "steps", "expected"),
    [
        pytest.param(0, 1, (1, 0.5, 1), id="one step"),
        pytest.param(0, 2, (1 + 2 / 2, 0.25, 2), id="two steps"),
        pytest.param(0, 5, (1 + 2 / 2 + 4 / 4, 0, 3), id="terminated: no future"),
        pytest.param(4, 5, (8, 0.5, 5), id="cut short: a future, but not the next episode"),
        pytest.param(6, 5, (16, 0.5, 7), id="stops before a move that explored"),
        pytest.param(7, 2, (32 + 1 / 2, 0.25, 1), id="starts with one, and goes round the ring"),
    ],
)
def test_returns_by_hand(start, steps, expected):
    agent = DQN()
    agent.moves, agent.return_steps, agent.gamma = np.zeros(8, MOVE), steps, 0.5
    agent.moves["reward"] = [1, 2, 4, 99, 8, 99, 16, 32]
    agent.moves["made"] = [1, 1, 1, 0, 1, 0, 1, 1]
    agent.moves["greedy"] = [1, 1, 1, 1, 1, 1, 1, 0]
    agent.moves["terminated"][2] = True
    assert agent.follow(start) == expected


@pytest.mark.parametrize(("double", "dueling"), [(True, True), (False, False)])
def test_an_update_descends_the_huber_loss_of_masked_targets(double, dueling):
    settings = {"hidden_layers": (3, 4), "train_every": 1, "learning_starts": 0, "gamma": 0.9}
    settings |= {"huber_delta": 0.5, "reward_unit": 2, "replay_size": 50, "max_steps": 7}
    settings |= {"double": double, "dueling": dueling}
    run = ql.train("Taxi-v4", algorithm="dqn", steps=120, return_steps=1, **settings)
    agent, rng = run.learner.agent, np.random.default_rng(0)
    for network in (agent.q.network, agent.target.network):
        network.parameters[:] = rng.normal(size=len(network.parameters))
    online = agent.q.network.parameters.copy()
    run.step()

    batch, (actions, ends) = agent.batch, (agent.batch.examples[n] for n in ("action", "end"))
    states, next_states = batch.readings[:, 0] - 1, batch.next_readings[:, 0] - 1
    table, each = run.world.transitions, np.arange(len(actions))
    assert (table.next_state[table.first[states, actions]] == next_states).all()
    assert len(set(ends)) > 20

    picks = values_by_numpy(agent.q.network, online, batch.next_readings)
    worths = values_by_numpy(agent.q.network, agent.target.network.parameters, batch.next_readings)
    picked = np.where(table.allowed[next_states], picks, -np.inf).argmax(axis=1)
    assert (picked != picks.argmax(axis=1)).any(), "the masks must matter"
    assert (picked != np.where(table.allowed[next_states], worths, -np.inf).argmax(axis=1)).any()
    if not double:
        picked = np.where(table.allowed[next_states], worths, -np.inf).argmax(axis=1)
    targets = table.reward[table.first[states, actions]] / 2 + 0.9 * worths[each, picked]
    assert batch.examples["td_target"] == pytest.approx(targets, abs=1e-4)

    def loss(parameters):
        errors = abs(
            values_by_numpy(agent.q.network, parameters, batch.readings)[each, actions] - targets
        )
        return np.where(errors <= 0.5, errors**2 / 2, 0.5 * (errors - 0.25)).mean()

    assert batch.gradient.parameters == pytest.approx(finite_differences(loss, online), abs=1e-4)


@pytest.mark.parametrize("dueling", [True, False])
def test_without_the_fast_bias_no_parameter_moves_further_than_adam_takes_it(dueling):
    def largest_move(fast_bias):
        settings = {"learning_starts": 5, "train_every": 5, "alpha": 0.001, "dueling": dueling}
        run = ql.Run("cliff", algorithm="dqn", fast_bias=fast_bias, **settings)
        before = run.learner.agent.q.network.parameters.copy()
        run.advance_to(5)
        return abs(run.learner.agent.q.network.parameters - before).max()

    assert largest_move(False) == pytest.approx(0.001, rel=1e-3)  # Adam's first step is alpha.
    assert largest_move(True) > 0.002


def test_the_target_network_is_copied_on_time():
    settings = {"learning_starts": 10, "train_every": 5, "target_every": 3}
    run, copies = ql.Run("cliff", algorithm="dqn", **settings), []
    for _ in range(40):
        before = run.learner.agent.target.network.parameters.copy()
        run.step()
        if (before != run.learner.agent.target.network.parameters).any():
            copies.append(run.steps)
            assert (
                run.learner.agent.target.network.parameters
                == run.learner.agent.q.network.parameters
            ).all()
    assert copies == [20, 35]


def test_blas_keeps_one_thread_until_the_last_run_leaves():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    if not threads():
        pytest.skip("this BLAS has no thread count to set")
    with threadpool_limits(2):
        first, second = blas.one_thread(), blas.one_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_results_do_not_depend_on_blas_threads():
    def weights(threads):
        with threadpool_limits(threads):
            run = ql.train("cliff", algorithm="dqn", steps=530, hidden_layers=(300, 257))
        return run.learner.agent.q.network.parameters

    assert (weights(1) == weights(3)).all()
