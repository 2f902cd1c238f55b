"""The walker and the robot, against their rules in plain Python."""

from collections import Counter

import numpy as np
import pytest

import qlearnlab as ql

MOVES = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}
HEADINGS = list(MOVES)
ENDINGS = {"G": "goal", "H": "hole"}
TILES = ("S.....#", ".#..H..", "...#...", "H.....G")


def mark(tiles, row, column):
    return tiles[row][column] if 0 <= row < len(tiles) and 0 <= column < len(tiles[0]) else "#"


def turned(heading, quarters):
    return HEADINGS[(HEADINGS.index(heading) + quarters) % 4]


def moved(tiles, row, column, heading):
    ahead = row + MOVES[heading][0], column + MOVES[heading][1]
    return (row, column) if mark(tiles, *ahead) == "#" else ahead


def sensed(tiles, row, column, heading):
    clear, place = 0, (row, column)
    while (ahead := moved(tiles, *place, heading)) != place:
        clear, place = clear + 1, ahead
    return row, column, heading, "near" if clear <= 1 else "medium" if clear <= 3 else "far"


def walker_rule(tiles, pay, state, action, astray):
    heading = HEADINGS[["up", "right", "down", "left"].index(action)]
    place = moved(tiles, *state, turned(heading, astray))
    ending = ENDINGS.get(mark(tiles, *place))
    return place, pay[ending or "step"], ending


def robot_rule(tiles, pay, state, action, astray):
    row, column, heading, _ = state
    if action == "stop":
        return state, pay["stop"], None
    if action != "forward":
        heading = turned(heading, 1 if action == "turn_right" else -1)
        return sensed(tiles, row, column, heading), pay["turn"], None
    place = moved(tiles, row, column, turned(heading, astray))
    if place == (row, column) and not astray:
        return state, pay["collision"], "collision"
    ending = ENDINGS.get(mark(tiles, *place))
    return sensed(tiles, *place, heading), pay[ending or "forward"], ending


def outcomes(world, state, action):
    table, chances = world.transitions, Counter()
    at = table.outcomes(world.states.row(state), action)
    for chance, row, reward, ending in zip(
        table.probability[at], table.next_state[at], table.reward[at], table.ending[at]
    ):
        chances[world.states[row], reward, world.endings.get(ending)] += chance
    return +chances


ROBOT_PAY = {"forward": -1, "turn": -2, "stop": -3, "goal": 4, "collision": -5, "hole": -6}


@pytest.mark.parametrize(
    ("name", "rule", "options"),
    [
        ("robot-lesson", robot_rule, {}),
        *(
            (name, rule, {"map": TILES, "slip": slip, "rewards": pay})
            for name, rule, pay in [("walker", walker_rule, {}), ("robot", robot_rule, ROBOT_PAY)]
            for slip in (0, 0.25, 1)
        ),
    ],
)
def test_every_move_follows_the_rules(name, rule, options):
    world, slip = ql.world(name, **options), options.get("slip", 0)
    tiles, pay = world.grid.tiles, world.options["rewards"]
    for state in (state for state in world.states if mark(tiles, *state[:2]) not in ENDINGS):
        for column, action in enumerate(world.actions):
            expected = Counter()
            for astray, chance in ((-1, slip / 2), (0, 1 - slip), (1, slip / 2)):
                expected[rule(tiles, pay, state, action, astray)] += chance
            assert outcomes(world, state, column) == +expected


@pytest.mark.parametrize("name", ["walker", "robot"])
def test_only_true_states_have_a_row(name):
    states = ql.world(name, map=TILES).states
    assert [states.row(state) for state in states] == list(range(len(states)))
    rest = states[0][2:]
    for wrong in [(1, 1, *rest), (-1, 0, *rest), (0, 7, *rest), (0, 0, "east", "near"), "a", None]:
        assert wrong not in states


def test_the_lessons_robot_has_the_lessons_values():
    world = ql.world("robot-lesson")
    assert world.states[world.transitions.start.argmax()] == (0, 0, "east", "medium")
    assert ql.solve(world, gamma=0.9).start_value == pytest.approx(18.8503, abs=5e-5)


@pytest.mark.parametrize("gamma", [0.9, 0.99, 0.999, 0.9999, 1])
@pytest.mark.parametrize("name", ["walker", "robot"])
def test_a_far_goal_beats_a_crash_nearby(name, gamma, length=150):
    world = ql.world(name, map=["S" + "." * (length - 1) + "G", "H" * (length + 1)])
    solution, state = ql.solve(world, gamma=gamma), world.transitions.start.argmax()
    for _ in range(length):
        move = world.transitions.first[state, solution.policy[state]]
        state, ending = world.transitions.next_state[move], world.transitions.ending[move]
    assert world.endings[ending] == "goal"


@pytest.mark.parametrize("side", [3, 16, 200])
@pytest.mark.parametrize("name", ["walker", "robot"])
def test_a_crash_costs_more_than_a_whole_episode_of_walking(name, side):
    world = ql.world(name, map=np.zeros((side, side)), start=(0, 0), goal=(1, 1))
    pay = world.options["rewards"]
    assert pay["hole"] <= world.max_steps * pay.get("step", pay.get("forward")) < 0
