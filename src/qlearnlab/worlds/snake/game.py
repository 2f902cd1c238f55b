"""A game of Snake as users' own functions see it. Places are (x, y), with y growing downward."""

from dataclasses import dataclass

from qlearnlab.worlds.snake import rules
from qlearnlab.worlds.snake.rules import Board

Place = tuple[int, int]
STEPS: list[Place] = list(zip(rules.DX.tolist(), rules.DY.tolist()))  # By heading


@dataclass
class Snake:
    body: list[Place]  # Head first
    dx: int
    dy: int


@dataclass
class Food:
    x: int
    y: int


class GameView:
    """It has `snake`, `food`, `score`, `running`, `width`, `height` and `wrap`.

    It only shows the game: changing it changes nothing on the board.
    """

    def __init__(self, board: Board) -> None:
        self.width, self.height, self.wrap = board.width, board.height, board.wrap
        self._board, self.snake, self.food = board, Snake([], 1, 0), Food(0, 0)
        self.read_board()

    @property
    def head(self) -> Place:
        return self.snake.body[0]

    @property
    def direction(self) -> Place:
        """(dx, dy)"""
        return self.snake.dx, self.snake.dy

    @property
    def hunger(self) -> int:
        """The moves since the last food."""
        return int(self._board.now["hunger"])

    def blocked(self, x: int, y: int) -> bool:
        """Whether moving there now would kill: the wall, or the body but for the tail."""
        return bool(self._board.deadly(self._board.cell_at(x, y)))

    def read_board(self, running: bool = True) -> None:
        board = self._board
        self.snake.body = rules.body_of(board)
        self.snake.dx, self.snake.dy = STEPS[board.now["heading"]]
        self.food.x, self.food.y = rules.food_of(board)
        self.score, self.running = int(board.score()), running
