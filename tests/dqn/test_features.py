"""What a network is shown of each kind of world."""

import math

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import qlearnlab as ql


class Showing:
    """Shows the given observations in turn, and then the last for ever."""

    actions = (0, 1)

    def __init__(self, *observations, space=None):
        self.observations, self.observation_space = observations, space

    def reset(self):
        self.rest = iter(self.observations)
        return next(self.rest)

    def step(self, action):
        return next(self.rest, self.observations[-1]), 0, False


def readings(*observations, space=None):
    """As training would read them."""
    features = ql.world(Showing(*observations, space=space)).features()
    found = [features.new_reading() for _ in observations]
    for observation, reading in zip(observations, found):
        features.read(observation, reading, learning=True)
    assert features.inputs.fit(np.array(found))
    return [reading.tolist() for reading in found]


def test_boxes_are_scaled_by_their_bounds_and_never_binned():
    low, high = np.array([-4, 1000, -np.inf, 7]), np.array([2, 1010, np.inf, 7])
    (reading,) = readings([-1, 1001, 300, 7], space=spaces.Box(low, high, dtype=float))
    assert reading == pytest.approx(np.arcsinh(3 * np.array([-0.25, 0.1, 300, 0])))


def test_discrete_parts_are_one_hot():
    space = spaces.Dict(a=spaces.Discrete(3, start=-1), b=spaces.MultiBinary(2))
    assert np.sign(readings({"b": [1, 0], "a": 1}, space=space)).tolist() == [[0, 0, 1, 1, 0]]


@pytest.mark.parametrize(
    "states",
    [
        ["A", "B", "C"],
        [0, 1, -1, 10**40],
        [(0, "east"), (0, "west"), (1, "east"), (0.5, None)],
        [np.zeros((2, 2)), np.eye(2), np.full((2, 2), 1e300)],
        [frozenset(), frozenset({1}), frozenset({1, 2}), frozenset({2})],
        [{"x": 1, "key": False}, {"x": 1, "key": True}],
    ],
)
def test_plain_states_read_alike_only_if_they_are_equal(states):
    found = readings(*states, *states)
    assert found[: len(states)] == found[len(states) :]
    assert len(set(map(tuple, found))) == len(states)


def test_playing_teaches_no_words():
    features = ql.world(Showing("A")).features()
    assert not features.reading_of("never met").any()
    assert len(features.states) == 0


@pytest.mark.parametrize(
    ("observations", "space", "message"),
    [
        ([(0.0,), (math.nan,)], None, "NaN or infinity"),
        ([[math.inf]], spaces.Box(-1, 1), "NaN or infinity"),
        ([[0, 0, 0]], spaces.Box(-1, 1, (2,)), "is not in Box"),
        ([(0.0,), ("text",)], None, "no input left for 'text'"),
        ([f"room {number}" for number in range(2000)], None, "no input left for 'room 1024'"),
        ([0], spaces.Discrete(10**9), "1,000,000,000 inputs"),
    ],
)
def test_what_cannot_be_read_is_refused(observations, space, message):
    with pytest.raises(ql.InputError, match=message):
        readings(*observations, space=space)


def test_a_huge_table_world_is_refused():
    with pytest.raises(ql.InputError, match="use a table"):
        ql.Run(
            ql.world("walker", map=["S" + "." * 199, *["." * 200] * 198, "." * 199 + "G"]),
            algorithm="dqn",
        )


def test_gymnasiums_snake_reads_as_the_one_that_trains():
    options = {"sensors": ["view", "food"], "view_size": 3}
    observation, _ = gymnasium.make("qlearnlab/Snake-v0", **options).reset(seed=0)
    features = ql.world("snake", **options).features()
    assert features.reading_of(observation).tolist() == observation.tolist()
