"""Snake, in the classroom's style."""

import random
from types import SimpleNamespace

from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.worlds.snake import rules
from qlearnlab.worlds.world import GOES_ON

HEADINGS = list(zip(rules.DX.tolist(), rules.DY.tolist()))


class Game:
    """One game of Snake. It has `running`, `score`, `snake` and `food`."""

    def __init__(self, width: int = 20, height: int = 15, wrap: bool = False) -> None:
        self._board = rules.new_board(width, height, wrap, stream(random.getrandbits(63), "lesson"))
        rules.start(self._board)
        self.running = True
        self._look()

    def step(self, direction: tuple[int, int]) -> tuple[bool, bool]:
        """Move by (dx, dy). Return whether the snake ate, and whether it died."""
        if tuple(direction) not in HEADINGS:
            raise InputError(f"A direction is one of {HEADINGS}, not {direction!r}.")
        if not self.running:
            raise InputError("The game is over. Start another with Game().")
        ate, ending = rules.move(self._board, HEADINGS.index(direction))
        self.running = ending == GOES_ON
        self._look()
        return ate, ending in (rules.WALL, rules.BODY)

    def _look(self) -> None:
        board = self._board
        (dx, dy), (x, y) = HEADINGS[board.now["heading"]], rules.food_of(board)
        self.snake = SimpleNamespace(body=rules.body_of(board), dx=dx, dy=dy)
        self.food, self.score = SimpleNamespace(x=x, y=y), int(board.score())
