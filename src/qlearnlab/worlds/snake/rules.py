"""The rules of Snake.

Cells are numbered row by row, and one more number stands for the wall. The board stores when the
head last entered each cell. A cell is part of the snake while that time is within the last
`length` moves, so a move touches one cell and nothing is ever cleared.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import compiled, jitable, kernel, rarely, record_type
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.world import GOES_ON, TRUNCATED

WALL, BODY, WON, STARVED = 1, 2, 3, -2
ENDINGS = {WALL: "wall", BODY: "body", WON: "won", STARVED: "starved", TRUNCATED: "truncated"}

# Headings go clockwise, so a right turn adds 1. y grows downward.
UP, RIGHT, DOWN, LEFT = range(4)
DX, DY = np.array([0, 1, 0, -1]), np.array([-1, 0, 1, 0])
START_LENGTH = 3
FOREVER = 2**62  # When the wall was entered

NOW = record_type(
    [
        ("time", "i8"),
        ("length", "i8"),
        ("hunger", "i8"),  # Moves since the last food
        ("head", "u4"),
        ("food", "u4"),
        ("heading", "u4"),
    ]
)


@jitable
def turned(heading: int, turn: int) -> Any:
    """The heading after some turns to the right. -1 is a turn to the left."""
    return (np.int64(heading) + turn) & 3


@compiled
class Board(NamedTuple):
    width: int
    height: int
    wrap: bool
    xs: np.ndarray  # Where each cell is
    ys: np.ndarray
    neighbours: np.ndarray  # Four for each cell, by heading
    entered: np.ndarray  # When the head last entered each cell
    trail: np.ndarray  # Which cell it entered at each recent time. Its length is a power of two.
    now: Any  # A NOW record
    rng: Rng

    def start(self) -> None:
        """Begin a new game."""
        now = self.now
        now.time += now.length  # The last game's snake expires.
        now.heading, now.length, now.hunger = RIGHT, START_LENGTH, 0
        middle = self.cell_at(self.width // 2, self.height // 2)
        for behind in range(START_LENGTH - 1, -1, -1):
            self.enter(middle - behind)
        self.place_food()

    def move(self, heading: int) -> tuple[bool, int]:
        """Move one cell. Return whether it ate, and the ending. Reversing goes straight on."""
        now = self.now
        if heading != turned(now.heading, 2):
            now.heading = heading
        cell = self.beside(now.head, now.heading)
        if rarely(self.deadly(cell)):
            return False, WALL if cell == self.cells() else BODY

        self.enter(cell)
        if rarely(cell == now.food):
            now.length, now.hunger = now.length + 1, 0
            if now.length == self.cells():
                return True, WON
            self.place_food()
            return True, GOES_ON
        now.hunger += 1
        return False, STARVED if self.moves_left() <= 0 else GOES_ON

    def enter(self, cell: int) -> None:
        now = self.now
        now.head, now.time = cell, now.time + 1
        self.entered[cell], self.trail[now.time & (len(self.trail) - 1)] = now.time, cell

    def place_food(self) -> None:
        while True:
            self.now.food = self.rng.below(self.cells())
            if self.is_empty(self.now.food):
                return

    def cells(self) -> int:
        """How many there are. This is also the wall's number."""
        return self.width * self.height

    def cell_at(self, x: int, y: int) -> int:
        if self.wrap:
            x, y = x % self.width, y % self.height
        return y * self.width + x if 0 <= x < self.width and 0 <= y < self.height else self.cells()

    def beside(self, cell: int, heading: int) -> int:
        return self.neighbours[4 * cell + heading]

    def after(self, turn: int) -> int:
        """The cell that the head enters next if it turns left (-1), not at all, or right (1)."""
        return self.beside(self.now.head, turned(self.now.heading, turn))

    def segment(self, behind: int) -> int:
        """Where the head was, so many moves ago."""
        return self.trail[(self.now.time - behind) & (len(self.trail) - 1)]

    def heading_from(self, cell: int) -> int:
        """The way that the head left this cell of the snake, or is about to."""
        if cell == self.now.head:
            return np.int64(self.now.heading)  # type: ignore[return-value]
        following, heading = self.trail[(self.entered[cell] + 1) & (len(self.trail) - 1)], 0
        for way in range(4):
            heading = way if self.beside(cell, way) == following else heading
        return heading

    def tail(self) -> int:
        return self.segment(self.now.length - 1)

    def moves_until_free(self, cell: int) -> int:
        """1 for the tail, `length` for the head, and 0 or less for an empty cell."""
        return self.entered[cell] + self.now["length"] - self.now["time"]

    def is_empty(self, cell: int) -> bool:
        return self.moves_until_free(cell) <= 0

    def deadly(self, cell: int) -> bool:
        """Whether moving there now would kill. The tail is safe, because it moves on."""
        return self.moves_until_free(cell) > 1

    def offset(self, cell: int) -> tuple[int, int]:
        """From the head to a cell, as (x, y): by the shorter way round, if the board wraps."""
        x, y = self.xs[cell] - self.xs[self.now.head], self.ys[cell] - self.ys[self.now.head]
        if rarely(self.wrap):
            x = (x + self.width // 2) % self.width - self.width // 2
            y = (y + self.height // 2) % self.height - self.height // 2
        return x, y

    def distance_to_food(self) -> int:
        x, y = self.offset(self.now.food)
        return abs(x) + abs(y)

    def moves_left(self) -> int:
        """Before the snake starves."""
        return 2 * self.cells() - self.now.hunger

    def is_starving(self) -> bool:
        """Whether it has at most one body length to go: one last lap behind its tail."""
        return self.moves_left() <= self.now.length

    def score(self) -> int:
        return self.now["length"] - START_LENGTH


def new_board(width: int, height: int, wrap: bool, rng: Rng) -> Board:
    """An empty board, on which no game has started."""
    entered = np.append(np.zeros(width * height, np.int64), FOREVER)
    trail = np.zeros(2 ** (width * height).bit_length(), np.uint32)
    now = np.zeros(1, NOW)[0]
    return Board(width, height, wrap, *_geometry(width, height, wrap), entered, trail, now, rng)


@functools.lru_cache(8)
def _geometry(width: int, height: int, wrap: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    wall = width * height
    ys, xs = np.divmod(np.arange(wall, dtype=np.int64), width)
    x, y = xs[:, None] + DX, ys[:, None] + DY
    inside = wrap | ((x == x % width) & (y == y % height))
    neighbours = np.where(inside, y % height * width + x % width, wall)
    return xs, ys, np.append(neighbours, [wall] * 4).astype(np.uint32)


def places_of(board: Board, cells: Any = slice(None)) -> list[tuple[int, int]]:
    """Some cells, or all, as (x, y)."""
    return list(zip(board.xs[cells].tolist(), board.ys[cells].tolist()))


def body_of(board: Board) -> list[tuple[int, int]]:
    """The snake's cells as (x, y), head first."""
    cells = board.trail.take(board.now["time"] - np.arange(board.now["length"]), mode="wrap")
    return places_of(board, cells)


def food_of(board: Board) -> tuple[int, int]:
    y, x = divmod(int(board.now["food"]), board.width)
    return x, y


def lay_out(
    board: Board, body: Sequence[Sequence[int]], heading: int, food: Sequence[int], hunger: int = 0
) -> None:
    """Put the board in a given position."""
    places = np.array([*body, food], np.int64).reshape(-1, 2)
    inside = (places >= 0) & (places < (board.width, board.height))
    cells = places @ (1, board.width)
    snake, now = cells[:-1], board.now
    overlap = len(np.unique(snake)) < len(snake)
    if overlap or not inside.all() or heading not in range(4) or len(snake) < START_LENGTH:
        raise InputError("the snake or its food is not on the board")
    now["time"] += board.cells()  # Any earlier snake expires.
    board.entered[snake] = times = now["time"] - np.arange(len(snake))
    board.trail.put(times, snake, mode="wrap")
    now["head"], now["food"], now["heading"] = snake[0], cells[-1], heading
    now["length"], now["hunger"] = len(snake), hunger


@kernel
def start(board: Board) -> None:
    board.start()


@kernel
def move(board: Board, heading: int) -> tuple[bool, int]:
    return board.move(heading)
