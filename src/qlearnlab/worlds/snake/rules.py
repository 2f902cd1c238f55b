"""The rules of Snake.

The board stores when the head last entered each cell. A cell is part of the snake while that time
is within the last `length` moves, so a move touches one cell and nothing is ever cleared.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, kernel
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.world import GOES_ON, TRUNCATED

WALL, BODY, WON, STARVED = 1, 2, 3, -2
ENDINGS = {WALL: "wall", BODY: "body", WON: "won", STARVED: "starved", TRUNCATED: "truncated"}

# Headings go clockwise, so a right turn adds 1. y grows downward.
UP, RIGHT, DOWN, LEFT = range(4)
DX, DY = np.array([0, 1, 0, -1]), np.array([-1, 0, 1, 0])
START_LENGTH = 3
FOREVER = 2**62  # When a wall was entered

_FIELDS = ("time", "x", "y", "heading", "length", "food_x", "food_y", "hunger")
NOW = np.dtype([(name, "i8") for name in _FIELDS], align=True)


@compiled
class Board(NamedTuple):
    width: int
    height: int
    wrap: bool
    entered: np.ndarray  # [y + 1, x + 1], inside a border of walls
    now: Any  # A NOW record. x and y are the head's; hunger counts the moves since the last food.
    rng: Rng

    def start(self) -> None:
        """Begin a new game."""
        now = self.now
        now.time += now.length  # The last game's snake expires.
        now.heading, now.length, now.hunger = RIGHT, START_LENGTH, 0
        for behind in range(START_LENGTH - 1, -1, -1):
            self.enter(self.width // 2 - behind, self.height // 2)
        self.place_food()

    def move(self, heading: int) -> tuple[bool, int]:
        """Move one cell. Return whether it ate, and the ending. Reversing goes straight on."""
        now = self.now
        if heading != (now.heading + 2) % 4:
            now.heading = heading
        x, y = self.beside(now.x, now.y, now.heading)
        if self.deadly(x, y):
            return False, WALL if self.entered[y + 1, x + 1] == FOREVER else BODY

        self.enter(x, y)
        if x == now.food_x and y == now.food_y:
            now.length, now.hunger = now.length + 1, 0
            if now.length == self.width * self.height:
                return True, WON
            self.place_food()
            return True, GOES_ON
        now.hunger += 1
        return False, STARVED if now.hunger >= 2 * self.width * self.height else GOES_ON

    def beside(self, x: int, y: int, heading: int) -> tuple[int, int]:
        x, y = x + DX[heading], y + DY[heading]
        return (x % self.width, y % self.height) if self.wrap else (x, y)

    def moves_until_free(self, x: int, y: int) -> int:
        """1 for the tail, `length` for the head, and 0 or less for an empty cell."""
        return self.entered[y + 1, x + 1] + self.now.length - self.now.time

    def deadly(self, x: int, y: int) -> bool:
        """Whether moving there now would kill. The tail is safe, because it moves on."""
        return self.moves_until_free(x, y) > 1

    def enter(self, x: int, y: int) -> None:
        now = self.now
        now.x, now.y, now.time = x, y, now.time + 1
        self.entered[y + 1, x + 1] = now.time

    def place_food(self) -> None:
        while True:
            x, y = self.rng.below(self.width), self.rng.below(self.height)
            if self.moves_until_free(x, y) <= 0:
                self.now.food_x, self.now.food_y = x, y
                return

    def score(self) -> int:
        return self.now["length"] - START_LENGTH


def new_board(width: int, height: int, wrap: bool, rng: Rng) -> Board:
    """An empty board, on which no game has started."""
    entered = np.pad(np.zeros((height, width), np.int64), 1, constant_values=FOREVER)
    return Board(width, height, wrap, entered, np.zeros(1, NOW)[0], rng)


def body_of(board: Board) -> list[tuple[int, int]]:
    """The snake's cells as (x, y), head first."""
    entered = board.entered[1:-1, 1:-1]
    ys, xs = np.nonzero(entered > board.now["time"] - board.now["length"])
    order = np.argsort(-entered[ys, xs])
    return list(zip(xs[order].tolist(), ys[order].tolist()))


def food_of(board: Board) -> tuple[int, int]:
    return int(board.now["food_x"]), int(board.now["food_y"])


def lay_out(
    board: Board, body: Sequence[Sequence[int]], heading: int, food: Sequence[int], hunger: int = 0
) -> None:
    """Put the board in a given position."""
    cells = np.array([*body, food], np.int64).reshape(-1, 2)
    inside = (cells >= 0) & (cells < (board.width, board.height))
    overlap = len(np.unique(cells[:-1], axis=0)) < len(body)
    if overlap or not inside.all() or heading not in range(4) or len(body) < START_LENGTH:
        raise InputError("the snake or its food is not on the board")
    length = len(body)
    board.entered[1:-1, 1:-1] = 0
    board.entered[cells[:-1, 1] + 1, cells[:-1, 0] + 1] = np.arange(length, 0, -1)
    for name, value in zip(_FIELDS, (length, *body[0], heading, length, *food, hunger)):
        board.now[name] = value


@kernel
def start(board: Board) -> None:
    board.start()


@kernel
def move(board: Board, heading: int) -> tuple[bool, int]:
    return board.move(heading)
