"""Snake as a world: the rules, the chosen sensors and the rewards, put together."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays, fill, require
from qlearnlab.base.compiler import compiled
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.coded import CodedStates, Index
from qlearnlab.worlds.snake import rules
from qlearnlab.worlds.snake.rules import BODY, DOWN, LEFT, RIGHT, UP, WALL, Board
from qlearnlab.worlds.snake.sensors import NO_YES, SENSORS, read_sensor
from qlearnlab.worlds.states import States
from qlearnlab.worlds.table import HEADINGS
from qlearnlab.worlds.world import Scene, Simulation, World

TURNS = {"turn_left": -1, "straight": 0, "turn_right": 1}
DIRECTIONS = {"right": RIGHT, "left": LEFT, "down": DOWN, "up": UP}
ACTION_SETS = {"turns": tuple(TURNS), "directions": tuple(DIRECTIONS)}


class Pay(NamedTuple):
    food: float
    death: float
    step: float  # For a move that neither eats nor dies...
    closeness: float  # ...plus this, over one more than the Manhattan distance to the food


@compiled
class SnakeDynamics(NamedTuple):
    board: Board
    steering: np.ndarray  # [heading, action]: the heading asked for
    pay: Pay
    sensors: np.ndarray  # Each sensor's number, and where its parts start in the reading
    reading: np.ndarray
    lookup: Index
    key: np.ndarray
    learning: bool

    def reset(self) -> int:
        self.board.start()
        return self.sense()

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        now, pay = self.board.now, self.pay
        ate, ending = self.board.move(self.steering[now.heading, action])
        if ending == WALL or ending == BODY:  # noqa: SIM109
            reward = pay.death
        elif ate:
            reward = pay.food
        else:
            distance = abs(now.food_x - now.x) + abs(now.food_y - now.y)
            reward = pay.step + pay.closeness / (distance + 1)
        return self.sense(), reward, ending

    def sense(self) -> int:
        for index in range(len(self.sensors)):
            read_sensor(self.sensors[index, 0], self.board, self.reading[self.sensors[index, 1] :])
        return self.lookup.row(self.reading, self.key, self.learning)

    def score(self, total_reward: float, ending: int) -> float:
        return self.board.score()

    def allows(self, state: int, action: int) -> bool:
        return True

    def mask_may_change(self) -> bool:
        return False


class SnakeWorld(World):
    mode = "compiled"
    noisy = True
    score_name = "food"
    endings = rules.ENDINGS
    size: int

    def __init__(
        self,
        name: str,
        width: int,
        height: int,
        wrap: bool,
        sensors: Sequence[str],
        actions: Sequence[str],
        rewards: dict[str, float],
    ) -> None:
        self.name, self.width, self.height, self.wrap = name, width, height, wrap
        self.sensors = {sensor: SENSORS[sensor] for sensor in _known(sensors)}
        self.actions, self.steering = _steering(actions)
        self.pay = Pay(**rewards)
        self.parts = [values for each in self.sensors.values() for values in each.parts.values()]
        self.size = math.prod(map(len, self.parts))
        self.max_steps = 2 * (width * height) ** 2  # Starving ends every game sooner.
        self.options = {
            "width": width,
            "height": height,
            "wrap": wrap,
            "sensors": list(self.sensors),
            "actions": list(self.actions),
            "rewards": rewards,
        }

    def new_states(self) -> CodedStates:
        return CodedStates(self.parts)

    def simulation(self, rng: Rng, states: States, learning: bool) -> "SnakeSimulation":
        assert isinstance(states, CodedStates)
        return SnakeSimulation(self, rng, states, learning)

    def describe(self, state: Any) -> str:
        values, phrases = iter(state), []
        for name, sensor in self.sensors.items():
            words = [
                (part if value else "") if meanings == NO_YES else str(value)
                for (part, meanings), value in zip(sensor.parts.items(), values)
            ]
            phrases.append(f"{name}: {', '.join(filter(None, words)) or 'none'}")
        return "; ".join(phrases)

    def state_of(self, observation: Any) -> Any:
        # Gymnasium is shown each part's number, in an array.
        sizes = [len(values) for values in self.parts]
        if isinstance(observation, tuple) or np.shape(observation) != (len(sizes),):
            return observation
        if not all(digit in range(size) for digit, size in zip(observation, sizes)):
            return observation
        return tuple(values[int(digit)] for values, digit in zip(self.parts, observation))


class SnakeSimulation(Simulation):
    def __init__(self, world: SnakeWorld, rng: Rng, states: CodedStates, learning: bool) -> None:
        self.world, self.states = world, states
        self.board = rules.new_board(world.width, world.height, world.wrap, rng)
        self.reading = np.zeros(len(world.parts), np.uint8)
        numbers = [list(SENSORS).index(name) for name in world.sensors]
        starts = itertools.accumulate(
            (len(each.parts) for each in world.sensors.values()), initial=0
        )
        self._dynamics = SnakeDynamics(
            board=self.board,
            steering=world.steering,
            pay=world.pay,
            sensors=np.array(list(zip(numbers, starts)), np.uint32),
            reading=self.reading,
            lookup=states.lookup,
            key=states.new_key(),
            learning=learning,
        )

    @property
    def dynamics(self) -> SnakeDynamics:
        return self._dynamics._replace(lookup=self.states.lookup)

    def scene(self, state: int) -> Scene:
        board = self.board
        head, *body = [(y, x) for x, y in rules.body_of(board)]
        food = rules.food_of(board)[::-1]
        return Scene(
            tiles=("." * board.width,) * board.height,
            agent=head,
            heading=HEADINGS[board.now["heading"]],
            body=tuple(body),
            food=None if food == head else food,
            text=self.world.describe(self.states.spell(self.reading)),
        )

    def can_continue(self) -> bool:
        return 0 < self.board.now["length"] < self.world.width * self.world.height

    def snapshot(self) -> Arrays:
        now = self.board.now
        return {
            "rng": self.board.rng.state,
            "reading": self.reading,
            "body": np.array(rules.body_of(self.board), np.int64).reshape(-1, 2),
            "position": np.array([now["heading"], *rules.food_of(self.board), now["hunger"]]),
        }

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        fill({"rng": self.board.rng.state, "reading": self.reading}, saved)
        require(self.reading < self.states.sizes, "reading")
        if len(saved["body"]):
            heading, food_x, food_y, hunger = saved["position"].tolist()
            rules.lay_out(self.board, saved["body"].tolist(), heading, (food_x, food_y), hunger)


def _known(sensors: Sequence[str]) -> Sequence[str]:
    if not sensors:
        raise InputError(f"Snake needs at least one sensor. Choose from: {', '.join(SENSORS)}.")
    for sensor in sensors:
        if not isinstance(sensor, str) or sensor not in SENSORS:
            raise unknown("sensor", sensor, SENSORS)
    return sensors


def _steering(actions: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The actions' names, and the heading that each asks for from each heading."""
    names = ACTION_SETS.get(str(actions[0]), ()) if len(actions) == 1 else tuple(actions)
    if sorted(map(str, names)) not in map(sorted, ACTION_SETS.values()):
        sets = " or ".join(f"{name!r} ({', '.join(each)})" for name, each in ACTION_SETS.items())
        raise InputError(f"Snake's actions are {sets}, not {actions!r}.")
    steering = [
        [(heading + TURNS[name]) % 4 if name in TURNS else DIRECTIONS[name] for name in names]
        for heading in range(4)
    ]
    return names, np.array(steering, np.int64)
