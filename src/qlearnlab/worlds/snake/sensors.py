"""What the snake can be told. A sensor writes small numbers into `reading`, one for each part."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from qlearnlab.base.compiler import jitable, jitable_apart
from qlearnlab.worlds.snake.rooms import NO_ROOM, Rooms, borders, survey
from qlearnlab.worlds.snake.rules import DOWN, DX, DY, LEFT, RIGHT, UP, Board, turned

NO_YES = (0, 1)
SIDES = ("left", "ahead", "right")
FARTHEST = 4  # Distances are told apart up to here.
VIEW_SIZE = 9
VIEW_MARKS = {"free": ".", "blocked": "#", "food": "*"}
FLOW_SIZE = 5
FLOW_MARKS = {"free": ".", "wall": "#", "ahead": "^", "right": ">", "back": "v", "left": "<"}

FREE, BLOCKED, FOOD = range(3)
ENOUGH, MOST, LESS, NONE = range(4)
OPEN, TAIL, BAIT, TRAP, CRASH = range(5)


class Sensor(NamedTuple):
    read: Callable[[Board, Rooms, np.ndarray], None]
    help: str
    parts: Mapping[str, Sequence[Hashable]]  # Each part's name, and what its numbers mean

    def in_words(self, values: Sequence[Hashable]) -> str:
        if self.read in (view, flow):
            legend = VIEW_MARKS if self.read is view else FLOW_MARKS
            marks, size = "".join(legend[str(each)] for each in values), math.isqrt(len(values))
            return " ".join(marks[first : first + size] for first in range(0, len(marks), size))
        if set(map(tuple, self.parts.values())) == {NO_YES}:
            return ", ".join(part for part, yes in zip(self.parts, values) if yes) or "none"
        if tuple(self.parts) == SIDES:
            return ", ".join(f"{side} {value}" for side, value in zip(SIDES, values))
        return ", ".join(map(str, values))


@jitable
def danger(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    left, ahead, right = board.after(-1), board.after(0), board.after(1)
    reading[0], reading[1], reading[2] = (
        board.deadly(left),
        board.deadly(ahead),
        board.deadly(right),
    )


@jitable
def food(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    _point_to(board, board.now.food, reading)


@jitable
def tail(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    _point_to(board, board.tail(), reading)


@jitable
def heading(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    reading[0] = board.now.heading


@jitable
def food_distance(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    distance = board.distance_to_food()
    reading[0] = int(distance > 1) + (distance > 3) + (distance > 7)


@jitable
def length(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    percent, cells = 100 * board.now.length, board.cells()
    reading[0] = int(percent >= 10 * cells) + (percent >= 25 * cells) + (percent >= 50 * cells)


@jitable
def hunger(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    reading[0] = board.is_starving()


@jitable_apart
def walls(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    for side in range(3):
        cell, between = board.after(side - 1), 0
        while between < FARTHEST and cell != board.cells():
            cell, between = board.beside(cell, turned(board.now.heading, side - 1)), between + 1
        reading[side] = between


@jitable
def touch(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    for side in range(3):
        cell, empty_sides = board.after(side - 1), 0
        for way in range(4):
            empty_sides += board.is_empty(board.beside(cell, way))
        reading[side] = board.is_empty(cell) & (empty_sides < 3)  # The head takes one side.


@jitable_apart
def room(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    survey(board, rooms)
    most = 0
    for side in range(3):
        most = max(most, rooms.sizes[rooms.of[board.after(side - 1)]])
    for side in range(3):
        cell = board.after(side - 1)
        entered = rooms.of[cell]
        size = rooms.sizes[entered]
        if board.deadly(cell):
            reading[side] = NONE
        elif size >= board.now.length:
            reading[side] = ENOUGH
        elif cell == board.tail() or borders(board, rooms, entered, board.tail()):
            reading[side] = ENOUGH  # The tail keeps making more.
        else:
            reading[side] = MOST if size == most else LESS


@jitable_apart
def escape(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    survey(board, rooms)
    for side in range(3):
        cell = board.after(side - 1)
        entered = rooms.of[cell]
        if entered == NO_ROOM:
            reading[side] = TAIL if cell == board.tail() else CRASH
        elif borders(board, rooms, entered, board.tail()):
            reading[side] = OPEN
        else:
            reading[side] = BAIT if entered == rooms.of[board.now.food] else TRAP


@jitable_apart
def view(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    now, size = board.now, int(math.sqrt(len(reading)))
    x, y, dx, dy = board.xs[now.head], board.ys[now.head], DX[now.heading], DY[now.heading]
    for row in range(size):
        for column in range(size):
            ahead, right = size // 2 - row, column - size // 2
            cell = board.cell_at(x + ahead * dx - right * dy, y + ahead * dy + right * dx)
            seen = BLOCKED if board.deadly(cell) else FOOD if cell == now.food else FREE
            reading[row * size + column] = seen


@jitable_apart
def flow(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    now, size = board.now, FLOW_SIZE
    x, y, dx, dy = board.xs[now.head], board.ys[now.head], DX[now.heading], DY[now.heading]
    for row in range(size):
        for column in range(size):
            ahead, right = size // 2 - row, column - size // 2
            cell = board.cell_at(x + ahead * dx - right * dy, y + ahead * dy + right * dx)
            seen = int(cell == board.cells())
            if not seen and board.deadly(cell):
                seen = 2 + turned(board.heading_from(cell), 4 - now.heading)
            reading[row * size + column] = seen


@jitable_apart
def lesson(board: Board, rooms: Rooms, reading: np.ndarray) -> None:
    now = board.now
    x = board.xs[now.head]
    next_x = x + DX[now.heading]
    reading[0] = next_x < 0 or next_x % board.width == 0
    reading[1] = x > 0 and not board.is_empty(now.head - 1)
    reading[2] = x < board.width - 1 and not board.is_empty(now.head + 1)
    for bit, direction in enumerate((RIGHT, LEFT, DOWN, UP)):
        reading[3 + bit] = now.heading == direction
    reading[7] = board.xs[now.food] > x


@jitable
def _point_to(board: Board, cell: int, reading: np.ndarray) -> None:
    x, y = board.offset(cell)
    dx, dy = DX[board.now.heading], DY[board.now.heading]
    ahead, right = x * dx + y * dy, y * dx - x * dy
    reading[0], reading[1] = int(ahead <= 0) + (ahead < 0), int(right >= 0) + (right > 0)


def view_of(size: int) -> Sensor:
    """Its parts go row by row, from far ahead on the left to far behind on the right."""
    help = f"The {size}x{size} cells around the head, turned with it."
    return Sensor(view, help, _square(size, VIEW_MARKS))


def _square(size: int, marks: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    cells = (f"row {row}, column {column}" for row in range(size) for column in range(size))
    return dict.fromkeys(cells, tuple(marks))


_DIRECTION = {"along": ("ahead", "level", "behind"), "across": ("left", "level", "right")}
_LESSON_BITS = "wall ahead, body left, body right, right, left, down, up, food right".split(", ")  # noqa: SIM905

SENSORS = {
    "danger": Sensor(
        danger,
        "Whether a move to the left, ahead or to the right would kill.",
        dict.fromkeys(SIDES, NO_YES),
    ),
    "food": Sensor(
        food, "Whether the food is ahead or behind, and to the left or the right.", _DIRECTION
    ),
    "heading": Sensor(
        heading, "Which way the snake is going.", {"to": ("up", "right", "down", "left")}
    ),
    "food_distance": Sensor(
        food_distance,
        "How many moves away the food would be on an empty board.",
        {"moves": ("1", "2 to 3", "4 to 7", "8 or more")},
    ),
    "walls": Sensor(
        walls,
        "How many cells lie between the head and the wall, on each side.",
        dict.fromkeys(SIDES, ("0", "1", "2", "3", "far")),
    ),
    "tail": Sensor(
        tail, "Whether the tail is ahead or behind, and to the left or the right.", _DIRECTION
    ),
    "length": Sensor(
        length,
        "How much of the board the snake covers.",
        {"share": ("under 10%", "10 to 25%", "25 to 50%", "50% or more")},
    ),
    "room": Sensor(
        room,
        "How much room each move leaves: enough for the snake, the most there is, less, or none.",
        dict.fromkeys(SIDES, ("enough", "most", "less", "none")),
    ),
    "escape": Sensor(
        escape,
        "Whether the tail stays reachable after each move. Bait is a trap with the food in it.",
        dict.fromkeys(SIDES, ("open", "tail", "bait", "trap", "crash")),
    ),
    "touch": Sensor(
        touch,
        "Whether each move ends beside a wall or the body.",
        dict.fromkeys(SIDES, NO_YES),
    ),
    "hunger": Sensor(
        hunger,
        "Whether the snake will starve within one body length of moves.",
        {"is": ("fed", "starving")},
    ),
    "view": view_of(VIEW_SIZE),
    "body_flow": Sensor(
        flow,
        f"Which way the body runs in the {FLOW_SIZE}x{FLOW_SIZE} cells around the head.",
        _square(FLOW_SIZE, FLOW_MARKS),
    ),
    "lesson": Sensor(
        lesson,
        "The classroom's 8 bits, blind to the top and bottom walls and to food above or below.",
        dict.fromkeys(_LESSON_BITS, NO_YES),
    ),
}
