"""Snake as the loop sees it: a move, its reward, and the state that the sensors then read."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, jitable, rarely, unchecked_slice
from qlearnlab.worlds.coded import Index
from qlearnlab.worlds.snake.rooms import Rooms
from qlearnlab.worlds.snake.rules import BODY, WALL, Board
from qlearnlab.worlds.snake.sensors import SENSORS


class Rewards(NamedTuple):
    food: float = 0.0
    rescue: float = 0.0
    death: float = 0.0
    step: float = 0.0
    closer: float = 0.0
    closeness: float = 0.0


REWARD_HELP = {
    "food": "For eating.",
    "rescue": "On top of that, for food that a starving snake eats.",
    "death": "For hitting a wall or itself.",
    "step": "For a move that neither eats nor dies.",
    "closer": "Added to step if the move nears the food, and taken off if it leaves it.",
    "closeness": "Added to step, divided by one more than the distance to the food.",
}


class SensorLayout(NamedTuple):
    """Which sensors are on. All are compiled together, so a new choice needs no compiling."""

    chosen: int  # One bit for each of SENSORS
    spans: np.ndarray  # For each in turn, where its parts start in the reading and where they stop


def layout_for(spans: Mapping[str, slice]) -> SensorLayout:
    every = [spans.get(name, slice(0, 0)) for name in SENSORS]
    chosen = sum(1 << number for number, name in enumerate(SENSORS) if name in spans)
    return SensorLayout(
        chosen, np.array([(span.start, span.stop) for span in every], np.uint32).ravel()
    )


def _reader(numbers: range) -> Any:
    """Compiled code that runs the chosen ones of these sensors. Numba cannot loop over them."""
    first, half = numbers[0], len(numbers) // 2
    if half == 0:
        read, start, stop = list(SENSORS.values())[first].read, 2 * first, 2 * first + 1

        def read_one(board: Board, rooms: Rooms, layout: SensorLayout, reading: np.ndarray) -> None:
            read(board, rooms, unchecked_slice(reading, layout.spans[start], layout.spans[stop]))

        return jitable(read_one)

    halves = numbers[:half], numbers[half:]
    read_lower, read_upper = map(_reader, halves)
    lower, upper = (sum(1 << number for number in each) for each in halves)

    def read_both(board: Board, rooms: Rooms, layout: SensorLayout, reading: np.ndarray) -> None:
        if layout.chosen & lower:
            read_lower(board, rooms, layout, reading)
        if layout.chosen & upper:
            read_upper(board, rooms, layout, reading)

    return jitable(read_both)


read_sensors = _reader(range(len(SENSORS)))


@compiled
class SnakeDynamics(NamedTuple):
    board: Board
    rooms: Rooms
    steering: np.ndarray  # [heading, action]: the heading asked for
    rewards: Rewards
    layout: SensorLayout
    reading: np.ndarray
    lookup: Index
    key: np.ndarray
    learning: bool

    def reset(self) -> int:
        self.board.start()
        return self.sense()

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        board, rewards = self.board, self.rewards
        was_starving, before = board.is_starving(), board.distance_to_food()
        ate, ending = board.move(self.steering[board.now.heading, action])
        if rarely((ending == WALL) | (ending == BODY)):
            reward = rewards.death
        elif rarely(ate):
            reward = rewards.food + rewards.rescue * was_starving
        else:
            distance = board.distance_to_food()
            reward = rewards.step + rewards.closer * (before - distance)
            if rarely(rewards.closeness != 0):
                reward += rewards.closeness / (distance + 1)
        return self.sense(), reward, ending

    def sense(self) -> int:
        read_sensors(self.board, self.rooms, self.layout, self.reading)
        return self.lookup.row(self.reading, self.key, self.learning)

    def score(self, total_reward: float, ending: int) -> float:
        return self.board.score()

    def allows(self, state: int, action: int) -> bool:
        return True

    def mask_may_change(self) -> bool:
        return False
