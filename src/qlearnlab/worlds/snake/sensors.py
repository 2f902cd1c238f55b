"""What the snake can be told. A sensor writes small numbers into `reading`, one for each part."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import jitable
from qlearnlab.worlds.snake.rules import DOWN, DX, DY, LEFT, RIGHT, UP, Board

Read = Callable[[Board, np.ndarray], None]
NO_YES = (0, 1)


class Sensor(NamedTuple):
    read: Read
    help: str
    parts: Mapping[str, Sequence[Hashable]]  # Each part's name, and what its numbers mean


@jitable
def danger(board: Board, reading: np.ndarray) -> None:
    now = board.now
    for side in range(3):
        x, y = board.beside(now.x, now.y, (now.heading + side - 1) % 4)
        reading[side] = board.deadly(x, y)


@jitable
def food(board: Board, reading: np.ndarray) -> None:
    now = board.now
    x = _offset(now.x, now.food_x, board.width, board.wrap)
    y = _offset(now.y, now.food_y, board.height, board.wrap)
    dx, dy = DX[now.heading], DY[now.heading]
    reading[0] = 1 - np.sign(x * dx + y * dy)
    reading[1] = 1 + np.sign(y * dx - x * dy)


@jitable
def heading(board: Board, reading: np.ndarray) -> None:
    reading[0] = board.now.heading


@jitable
def lesson(board: Board, reading: np.ndarray) -> None:
    now = board.now
    next_x = now.x + DX[now.heading]
    reading[0] = next_x < 0 or next_x % board.width == 0
    reading[1] = now.x > 0 and board.moves_until_free(now.x - 1, now.y) > 0
    reading[2] = now.x < board.width - 1 and board.moves_until_free(now.x + 1, now.y) > 0
    for bit, direction in enumerate((RIGHT, LEFT, DOWN, UP)):
        reading[3 + bit] = now.heading == direction
    reading[7] = now.food_x > now.x


@jitable
def _offset(origin: int, target: int, size: int, wrap: bool) -> int:
    """How far the target is along one axis, by the shorter way round if the board wraps."""
    return (target - origin + size // 2) % size - size // 2 if wrap else target - origin


_LESSON_BITS = (
    "wall ahead",
    "body left",
    "body right",
    "right",
    "left",
    "down",
    "up",
    "food right",
)

SENSORS = {
    "danger": Sensor(
        danger,
        "Whether a move to the left, ahead or to the right would kill.",
        dict.fromkeys(("left", "ahead", "right"), NO_YES),
    ),
    "food": Sensor(
        food,
        "Whether the food is ahead or behind, and to the left or the right.",
        {"along": ("ahead", "level", "behind"), "across": ("left", "level", "right")},
    ),
    "heading": Sensor(
        heading, "Which way the snake is going.", {"to": ("up", "right", "down", "left")}
    ),
    "lesson": Sensor(
        lesson,
        "The classroom's 8 bits, blind to the top and bottom walls and to food above or below.",
        dict.fromkeys(_LESSON_BITS, NO_YES),
    ),
}


def _switch(reads: Sequence[Read], first: int = 0) -> Callable[[int, Board, np.ndarray], None]:
    """One compiled function that runs any sensor by its number, so no choice of them compiles."""
    if len(reads) == 1:
        only = reads[0]
        return jitable(lambda number, board, reading: only(board, reading))
    half = len(reads) // 2
    lower, upper = _switch(reads[:half], first), _switch(reads[half:], first + half)

    def either(number: int, board: Board, reading: np.ndarray) -> None:
        if number < first + half:
            lower(number, board, reading)
        else:
            upper(number, board, reading)

    return jitable(either)


read_sensor = _switch([sensor.read for sensor in SENSORS.values()])
