"""The compiled game and its sensors, against a plain-Python Snake that shares no code with them."""

import random
from collections import Counter

import numpy as np
import pytest

import qlearnlab as ql
from qlearnlab.base.rng import stream
from qlearnlab.worlds.snake import rules
from qlearnlab.worlds.snake.sensors import SENSORS

STEPS = [(0, -1), (1, 0), (0, 1), (-1, 0)]
RING = [(1, 1), (1, 2), (2, 2), (2, 1)]


class Reference:
    def __init__(self, width, height, wrap, body, heading, food):
        self.width, self.height, self.wrap = width, height, wrap
        self.body, self.heading, self.food, self.hunger = list(body), heading, food, 0

    def shifted(self, place, dx, dy):
        """None stands for the wall."""
        x, y = place[0] + dx, place[1] + dy
        if self.wrap:
            return x % self.width, y % self.height
        return (x, y) if 0 <= x < self.width and 0 <= y < self.height else None

    def around(self, place):
        return [self.shifted(place, *step) for step in STEPS]

    def ways(self):
        return [STEPS[(self.heading + turn) % 4] for turn in (-1, 0, 1)]

    def moves(self):
        return [self.shifted(self.body[0], *way) for way in self.ways()]

    def deadly(self, place):
        return place is None or place in self.body[:-1]

    def flood(self, start):
        seen, waiting, taken = set(), [start], {None, *self.body}
        while waiting:
            if (place := waiting.pop()) not in seen and place not in taken:
                seen.add(place)
                waiting += self.around(place)
        return seen

    def offset(self, place):
        offsets = []
        for to, origin, size in zip(place, self.body[0], (self.width, self.height)):
            ways = [to - origin + lap for lap in ((-size, 0, size) if self.wrap else (0,))]
            offsets.append(min(ways, key=abs))
        return offsets

    def direction(self, place):
        _, ahead, right = (np.dot(way, self.offset(place)) for way in self.ways())
        along = "ahead" if ahead > 0 else "behind" if ahead < 0 else "level"
        return along, "right" if right > 0 else "left" if right < 0 else "level"

    def step(self, action):
        place = self.moves()[action]
        self.heading = (self.heading + action - 1) % 4
        if self.deadly(place):
            return "wall" if place is None else "body"
        self.body.insert(0, place)
        if place == self.food:
            self.hunger = 0
            return "won" if len(self.body) == self.width * self.height else None
        self.body.pop()
        self.hunger += 1
        return "starved" if self.hunger == 2 * self.width * self.height else None

    def readings(self):
        head, tail, cells = self.body[0], self.body[-1], self.width * self.height
        rooms = [self.flood(place) for place in self.moves()]

        def room(place, found):
            if self.deadly(place):
                return "none"
            if place == tail or found & set(self.around(tail)) or len(found) >= len(self.body):
                return "enough"
            return "most" if len(found) == max(map(len, rooms)) else "less"

        def escape(place, found):
            if not found:
                return "tail" if place == tail else "crash"
            if found & set(self.around(tail)):
                return "open"
            return "bait" if self.food in found else "trap"

        def touch(place, found):
            return bool(found) and sum(each not in found for each in self.around(place)) > 1

        def wall(dx, dy):
            gaps = (gap for gap in range(4) if not self.shifted(head, dx * gap + dx, dy * gap + dy))
            return str(next(gaps, "far"))

        def seen(ahead, right):
            _, forward, across = np.array(self.ways())
            place = self.shifted(head, *(ahead * forward + right * across).tolist())
            return "blocked" if self.deadly(place) else "food" if place == self.food else "free"

        def flow(ahead, right):
            _, forward, across = np.array(self.ways())
            place = self.shifted(head, *(ahead * forward + right * across).tolist())
            if place not in self.body[:-1]:
                return "free" if place else "wall"
            if place == head:
                return "ahead"
            following = self.body[self.body.index(place) - 1]
            way = max(way for way, each in enumerate(self.around(place)) if each == following)
            return ("ahead", "right", "back", "left")[(way - self.heading) % 4]

        distance, share = sum(map(abs, self.offset(self.food))), len(self.body) / cells
        distances = {"1": 1, "2 to 3": 3, "4 to 7": 7, "8 or more": cells}
        shares = {"under 10%": 0.1, "10 to 25%": 0.25, "25 to 50%": 0.5, "50% or more": 2}
        (x, y), (dx, dy) = head, STEPS[self.heading]
        return {
            "danger": map(self.deadly, self.moves()),
            "food": self.direction(self.food),
            "heading": [("up", "right", "down", "left")[self.heading]],
            "food_distance": [next(name for name, top in distances.items() if distance <= top)],
            "walls": [wall(*way) for way in self.ways()],
            "tail": self.direction(tail),
            "length": [next(name for name, top in shares.items() if share < top)],
            "room": map(room, self.moves(), rooms),
            "escape": map(escape, self.moves(), rooms),
            "touch": map(touch, self.moves(), rooms),
            "hunger": ["starving" if self.hunger + len(self.body) >= 2 * cells else "fed"],
            "view": [seen(ahead, right) for ahead in (2, 1, 0, -1, -2) for right in range(-2, 3)],
            "body_flow": [flow(2 - row, column - 2) for row, column in np.ndindex(5, 5)],
            "lesson": [
                x + dx < 0 or (x + dx) % self.width == 0,
                (x - 1, y) in self.body,
                (x + 1, y) in self.body,
                *(dx > 0, dx < 0, dy > 0, dy < 0),
                self.food[0] > x,
            ],
        }


def simulation_of(world, seed=0):
    return world.simulation(stream(seed, "test"), world.new_states(), learning=False)


def placed(body, heading, food, hunger=0, **options):
    game = simulation_of(ql.world("snake", **options))
    rules.lay_out(game.board, body, heading, food, hunger)
    return game


def wanderer(rng, reference, escapes):
    """Mostly careful and mostly hungry, so that snakes grow long, and sometimes neither."""
    safe = [side for side in range(3) if escapes[side] in ("open", "tail")]
    alive = [side for side in range(3) if escapes[side] != "crash"]
    choices = (safe if rng.random() < 0.98 else []) or alive or [1]
    if rng.random() < 0.3 or not alive:
        return rng.choice(choices)
    away = np.array(reference.offset(reference.food))
    return max(choices, key=lambda side: np.dot(away, reference.ways()[side]))


@pytest.mark.parametrize(
    ("width", "height", "wrap"),
    [(4, 2, False), (4, 2, True), (5, 3, True), (7, 6, False), (6, 6, True), (70, 3, False)],
)
def test_every_sensor_and_rule_agrees_with_the_reference(width, height, wrap):
    shape = {"width": width, "height": height, "wrap": wrap}
    world = ql.world("snake", sensors=list(SENSORS), view_size=5, **shape)
    game, rng, ending, met = simulation_of(world), random.Random(0), True, Counter()
    for _ in range(1200):
        if ending:
            game.reset()
            start = [(width // 2 - behind, height // 2) for behind in range(3)]
            reference = Reference(width, height, wrap, start, 1, rules.food_of(game.board))
        assert rules.body_of(game.board) == reference.body
        assert reference.food not in reference.body
        expected = {name: tuple(values) for name, values in reference.readings().items()}
        assert {name: game.sensed()[span] for name, span in world.spans.items()} == expected
        met.update(expected["escape"])

        action = wanderer(rng, reference, expected["escape"])
        ending = reference.step(action)
        assert world.endings.get(game.step(0, action)[2]) == ending
        if reference.hunger == 0:
            reference.food = rules.food_of(game.board)
    assert met["trap"] + met["bait"] > 0


def test_rooms_stay_right_through_whole_games_on_the_usual_board():
    run = ql.train("snake", steps=300_000)
    game, longest = run.playback(), 0
    for _ in range(200):
        game.advance(97)
        board, sensed = game.engine.simulation.board, game.engine.simulation.sensed()
        body, heading = rules.body_of(board), int(board.now["heading"])
        reference = Reference(20, 15, False, body, heading, rules.food_of(board))
        assert sensed[:3] == tuple(reference.readings()["escape"])
        longest = max(longest, len(body))
    assert longest > 40


def test_a_snake_may_follow_its_tail_and_the_sensors_agree():
    game = placed(RING, rules.UP, (9, 9), sensors=["danger", "escape"])
    for _ in range(12):
        assert game.step(0, 2)[2] == 0
        assert (game.sensed()[2], game.sensed()[5]) == (0, "tail")


def test_the_last_free_cell_holds_the_food_and_eating_it_wins():
    body = [(2, 1), (3, 1), (3, 0), (2, 0), (1, 0), (0, 0)]
    game = placed(body, rules.LEFT, (1, 1), width=4, height=2)
    assert game.step(0, 1)[1:] == (10, 0)
    assert rules.food_of(game.board) == (0, 1)
    assert game.step(0, 1)[1:] == (10, rules.WON)


def test_a_snake_starves_after_twice_the_cells():
    game = placed(RING, rules.UP, (9, 9))
    assert [game.step(0, 2)[2] for _ in range(600)] == [0] * 599 + [rules.STARVED]


@pytest.mark.parametrize(
    ("food", "hunger", "action", "reward"),
    [
        ((1, 0), 595, 1, 1),
        ((1, 0), 596, 1, 1 + 20),  # Four moves left, and four long
        ((0, 4), 0, 0, -300 + 4000 + 60_000 / 4),
        ((0, 4), 0, 1, -300 - 4000 + 60_000 / 6),
    ],
)
def test_rewards_by_hand(food, hunger, action, reward):
    rewards = {"food": 1, "rescue": 20, "step": -300, "closer": 4000, "closeness": 60_000}
    assert placed(RING, rules.UP, food, hunger, rewards=rewards).step(0, action)[1] == reward


def test_states_in_words():
    game = placed(RING, rules.UP, (0, 0), sensors="danger,food,escape,view", view_size=3)
    game.step(0, 1)
    assert game.scene(0).text == (
        "danger: ahead; food: level, left; escape: left open, ahead crash, right open; "
        "view: ### *#. .#."
    )


def test_a_huge_combination_takes_only_the_rows_that_it_meets_up_to_the_limit():
    run = ql.train("snake", sensors="view,food", steps=3000)
    assert run.world.size == 3**83
    assert 100 < len(run.q) <= 3000 + run.episodes + 1
    assert all(run.q.states.row(state) == row for row, state in enumerate(run.q.states))
    with pytest.raises(ValueError, match="memory_limit is 1"):
        ql.train("snake", sensors="view,food", steps=10**6, memory_limit=1)


def test_food_is_uniform_over_the_free_cells():
    game, counts = simulation_of(ql.world("snake", width=4, height=2)), Counter()
    for _ in range(2000):
        game.reset()
        counts[rules.food_of(game.board)] += 1
    assert len(counts) == 5
    assert all(330 < count < 470 for count in counts.values())


def test_a_postmortem_names_the_state_that_kills():
    run = ql.Run("snake", sensors="danger", alpha=0, epsilon=0, episodes=3)
    run.q.array[:, 1] = 1  # Always straight on
    found = ql.postmortem(run.resume())
    assert found.endings == {"wall": 100}
    assert [(each.state, each.words, each.games) for each in found.deaths] == [
        ((0, 1, 0), "danger: ahead", 100)
    ]
    assert (found.visited, found.possible) == (2, 8)


def test_a_postmortem_owns_up_to_states_that_training_never_met(cli):
    # Untrained, it always takes the first direction, and so runs into the wall.
    untrained = ("--sensors", "view", "--actions", "directions", "--steps", 0)
    found = cli("train", "snake", *untrained, "--json").json()["postmortem"]
    assert [(death["state"], death["games"]) for death in found["deaths"]] == [(None, 100)]
    assert (found["visited"], found["possible"]) == (0, 3**81)
    assert "of 8 (" in cli("train", "snake", "--sensors", "danger", "--steps", 500).out


@pytest.mark.parametrize(
    ("given", "least"), [({"sensors": "danger,food"}, 25), ({"steps": 5_000_000}, 100)]
)
def test_the_defaults_learn_to_play(given, least):
    assert ql.train("snake", **given).evaluate(50).mean_score >= least
