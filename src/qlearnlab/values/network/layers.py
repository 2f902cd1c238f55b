"""A multilayer perceptron, with ReLU between its layers, and its gradient."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qlearnlab.base.blas import PLAIN, TRANSPOSED, multiply
from qlearnlab.base.compiler import jitable, jitable_apart
from qlearnlab.worlds.features.reading import Inputs

Signals = tuple[np.ndarray, ...]  # For each layer, [example, unit]


class Layer(NamedTuple):
    weights: np.ndarray  # [input, unit]
    biases: np.ndarray  # [unit]


class Network(NamedTuple):
    """From readings to a value for each action.

    Most inputs are 0, so the first layer only adds up the weights of the others. Later layers are
    matrix products, which BLAS does. If it is `dueling` (Wang and others, 2016), the last has a
    unit for each action's advantage, and one more for the value of the state, which they all share.
    """

    inputs: Inputs
    layers: tuple[Layer, ...]
    parameters: np.ndarray  # The layers' arrays are views of this one.
    dueling: bool


@jitable_apart
def forward(network: Network, readings: np.ndarray, outputs: Signals) -> None:
    """Fill in every layer's outputs. The last layer's start with the actions' values."""
    weights, biases = network.layers[0]
    for example in range(len(readings)):
        sums = outputs[0][example]
        copy(biases, sums)
        for part in range(readings.shape[1]):
            if readings[example, part]:
                number, strength = network.inputs.fed_by(part, readings[example, part])
                add(weights[number], strength, sums)

    for depth in range(1, len(network.layers)):
        weights, biases = network.layers[depth]
        below, above = outputs[depth - 1], outputs[depth]
        _relu(below)
        _weigh(below, weights, above)
        for example in range(len(above)):
            add(biases, np.float32(1), above[example])
    if network.dueling:
        _duel(outputs[-1])


@jitable_apart
def backward(
    network: Network, readings: np.ndarray, outputs: Signals, slopes: Signals, gradient: Network
) -> None:
    """After `forward`: from the loss's slope at each value, find it at each parameter."""
    if network.dueling:
        _through_duel(slopes[-1])
    for depth in range(len(network.layers) - 1, 0, -1):
        below, above = outputs[depth - 1], slopes[depth]
        multiply(below, TRANSPOSED, above, PLAIN, gradient.layers[depth].weights)
        _sum_rows(above, gradient.layers[depth].biases)
        multiply(above, PLAIN, network.layers[depth].weights, TRANSPOSED, slopes[depth - 1])
        _through_relu(below, slopes[depth - 1])

    weights, biases = gradient.layers[0]
    _sum_rows(slopes[0], biases)
    for row in weights:
        clear(row)
    for example in range(len(readings)):
        for part in range(readings.shape[1]):
            if readings[example, part]:
                number, strength = network.inputs.fed_by(part, readings[example, part])
                add(slopes[0][example], strength, weights[number])


@jitable
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@jitable
def clear(target: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] = 0


@jitable
def add(source: np.ndarray, factor: np.float32, target: np.ndarray) -> None:
    for index in range(len(source)):
        target[index] += factor * source[index]


@jitable
def _weigh(left: np.ndarray, right: np.ndarray, product: np.ndarray) -> None:
    if len(left) > 1:
        multiply(left, PLAIN, right, PLAIN, product)
        return
    clear(product[0])  # For one example a loop is quicker, and skips the units that are off.
    for row in range(len(right)):
        if left[0, row]:
            add(right[row], left[0, row], product[0])


@jitable
def _sum_rows(rows: np.ndarray, total: np.ndarray) -> None:
    clear(total)
    for row in range(len(rows)):
        add(rows[row], np.float32(1), total)


@jitable
def _relu(sums: np.ndarray) -> None:
    for example in range(sums.shape[0]):
        for unit in range(sums.shape[1]):
            sums[example, unit] = max(sums[example, unit], np.float32(0))


@jitable
def _through_relu(outputs: np.ndarray, slopes: np.ndarray) -> None:
    for example in range(outputs.shape[0]):
        for unit in range(outputs.shape[1]):
            slopes[example, unit] *= np.float32(outputs[example, unit] > 0)


@jitable
def _duel(outputs: np.ndarray) -> None:
    """An action's value is the state's, plus how far its advantage is above the mean."""
    actions = outputs.shape[1] - 1
    for row in outputs:
        shift = row[actions] - _sum(row[:actions]) / np.float32(actions)
        for action in range(actions):
            row[action] += shift


@jitable
def _through_duel(slopes: np.ndarray) -> None:
    actions = slopes.shape[1] - 1
    for row in slopes:
        row[actions] = _sum(row[:actions])
        for action in range(actions):
            row[action] -= row[actions] / np.float32(actions)


@jitable
def _sum(numbers: np.ndarray) -> np.float32:
    total = np.float32(0)
    for number in numbers:
        total += number
    return total


def count_parameters(inputs: Inputs, widths: Sequence[int]) -> int:
    pairs = itertools.pairwise([inputs.total, *widths])
    return sum((below + 1) * units for below, units in pairs)


def new_network(inputs: Inputs, widths: Sequence[int], dueling: bool) -> Network:
    """A network of zeros, with this many units in each layer."""
    rest = parameters = np.zeros(count_parameters(inputs, widths), np.float32)
    layers = []
    for below, units in itertools.pairwise([inputs.total, *widths]):
        weights, biases, rest = np.split(rest, [below * units, (below + 1) * units])
        layers.append(Layer(weights.reshape(below, units), biases))
    return Network(inputs, tuple(layers), parameters, dueling)


def copy_of(network: Network) -> Network:
    widths = [len(layer.biases) for layer in network.layers]
    twin = new_network(network.inputs, widths, network.dueling)
    twin.parameters[:] = network.parameters
    return twin


def randomize(network: Network, rng: np.random.Generator) -> None:
    """Uniform within 1 / sqrt(the inputs that can be on at once)."""
    for depth, layer in enumerate(network.layers):
        limit = (len(layer.weights) if depth else len(network.inputs.first)) ** -0.5
        for array in layer:
            array[...] = rng.uniform(-limit, limit, array.shape)


def new_signals(network: Network, examples: int) -> Signals:
    return tuple(np.zeros((examples, len(layer.biases)), np.float32) for layer in network.layers)
