"""Snake's tables: the champion, the climb to it, two controls, and a student's own functions.

`python benchmarks/snake.py` prints everything, in about six minutes. Name parts to run only those.
"""

import itertools
import json
import statistics
import sys

import classroom
from measure import command, show, timed

import qlearnlab as ql

GAMES = 100
CLIMB = [
    "danger",
    "danger,food",
    "room,food",
    "escape,food",
    "escape,touch,food",
    "escape,touch,food,hunger",
]
BOARDS = [(8, 8, False), (11, 11, False), (30, 20, False), (40, 30, False), (20, 15, True)]
HEADINGS = ["food", "worst seed", "starved %", "won %", "steps", "slowest training, s"]


def trained(world, seeds):
    """The figures under HEADINGS, from default settings and greedy games on fresh seeds."""
    runs = [timed(ql.train, world, seed=seed, progress=False) for seed in range(seeds)]
    results = [run.evaluate(GAMES, seed=1000 + seed) for seed, (run, _) in enumerate(runs)]
    means = [result.mean_score for result in results]
    starved, won = (
        100 * sum(result.endings.get(name, 0) for result in results) / (GAMES * seeds)
        for name in ("starved", "won")
    )
    slowest = max(seconds for _, seconds in runs)
    return (
        f"{statistics.mean(means):.1f}",
        f"{min(means):.1f}",
        starved,
        won,
        f"{runs[0][0].steps:,}",
        slowest,
    )


def champion():
    rows = [(f"{width}x15", *trained(ql.world("snake", width=width), 5)) for width in (20, 17)]
    show(["champion, 5 seeds", *HEADINGS], rows)


def boards():
    rows = []
    for width, height, wrap in BOARDS:
        world = ql.world("snake", width=width, height=height, wrap=wrap)
        rows.append(
            (f"{width}x{height}{' wrapped' * wrap}", width * height - 3, *trained(world, 2))
        )
    show(["champion, 2 seeds", "possible", *HEADINGS], rows)


def climb():
    worlds = [ql.world("snake-lesson"), *(ql.world("snake", sensors=each) for each in CLIMB)]
    rows = [(", ".join(each.sensors), f"{each.size:,}", *trained(each, 3)) for each in worlds]
    show(["sensors, 3 seeds", "states", *HEADINGS], rows)


def random_safe_move(state):
    """How much a control likes each move. It picks at random among those that it likes best."""
    return [{"open": 2, "tail": 2, "bait": 1, "trap": 1, "crash": 0}[each] for each in state[:3]]


def fixed_rule(state):
    """The safest move; among those, one towards the food; among those, straight on.

    A starving snake takes the bait: it goes for the food even if that leads into a trap.
    """
    along, across, hunger = state[6:]
    nears = [across == "left", along == "ahead", across == "right"]
    safety = random_safe_move(state)
    if hunger == "starving":
        safety = [3 if escape == "bait" else each for escape, each in zip(state, safety)]
    return [4 * safety[side] + 2 * nears[side] + (side == 1) for side in range(3)]


def control(liking, games, **board):
    run = ql.Run("snake", alpha=0, epsilon=0, episodes=games, **board)  # It learns nothing.
    for state in itertools.product(*run.world.parts):
        row = run.q.add_row(state)
        run.q.array[row] = liking(state)
    history = run.resume(progress=False).history
    return f"{history.scores.mean():.1f}", 100 * history.count_endings().get("starved", 0) / games


def controls():
    rows = [
        (
            liking.__name__,
            *control(liking, 10 * GAMES),
            control(liking, GAMES, width=40, height=30)[0],
        )
        for liking in (random_safe_move, fixed_rule)
    ]
    show(["control", "food", "starved %", "food on 40x30"], rows)


def demo():
    command("demo", "--json")
    rows = []
    for seed in range(3):
        text, seconds = timed(command, "demo", "--json", "--seed", seed)
        rows.append(
            (seed, json.JSONDecoder().raw_decode(text)[0]["evaluation"]["mean_score"], seconds)
        )
    show(["demo's seed", "food", "whole process, s"], rows)


def get_state(snake, food):
    (x, y), dx, dy = snake.body[0], snake.dx, snake.dy
    ahead = [(x + dy, y - dx), (x + dx, y + dy), (x - dy, y + dx)]
    dangers = [not (0 <= a < 20 and 0 <= b < 15) or (a, b) in snake.body for a, b in ahead]
    return (*dangers, dx, dy, food.x > x, food.x < x, food.y > y, food.y < y)


def get_reward(game, ate_food, died):
    if died:
        return -10
    if ate_food:
        return 10
    x, y = game.snake.body[0]
    return 0.1 / (abs(game.food.x - x) + abs(game.food.y - y) + 1)


class Point:
    x = y = 0


class StudentsGame(classroom.Snake):
    """The pure-Python game, showing itself to the same two functions."""

    def __init__(self):
        self.snake, self.food = self, Point()

    def place_food(self):
        food = self.food
        super().place_food()
        self.goal, self.food = self.food, food
        food.x, food.y = self.goal

    def state(self):
        return get_state(self.snake, self.food)

    def step(self, action):
        if action == "turn_left":
            self.dx, self.dy = self.dy, -self.dx
        elif action == "turn_right":
            self.dx, self.dy = -self.dy, self.dx
        ate, died = False, self.deadly(self.dx, self.dy)
        if not died:
            self.body.insert(0, (self.body[0][0] + self.dx, self.body[0][1] + self.dy))
            if ate := self.body[0] == self.goal:
                self.place_food()
            else:
                self.body.pop()
        return get_state(self.snake, self.food), get_reward(self, ate, died), died


def own_functions():
    settings = {"steps": 500_000, "alpha": 0.1, "gamma": 0.9, "epsilon": 0.1, "max_steps": 10_000}
    world = ql.world("snake", sensors=get_state, rewards=get_reward)
    ql.train(world, steps=1)
    pairs = [
        (
            timed(ql.train, world, progress=False, **settings)[1],
            timed(classroom.dict_loop, StudentsGame(), **settings)[1],
        )
        for _ in range(3)
    ]
    ours, theirs = (settings["steps"] / min(seconds) for seconds in zip(*pairs))
    row = ("get_state, get_reward", f"{ours:,.0f}", f"{theirs:,.0f}", ours / theirs)
    show(["steps/s", "qlearnlab", "classroom loop", "times"], [row])


PARTS = {each.__name__: each for each in (champion, boards, climb, controls, demo, own_functions)}

if __name__ == "__main__":
    ql.train("snake", steps=1).evaluate(1)  # Compile, off the clock.
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
