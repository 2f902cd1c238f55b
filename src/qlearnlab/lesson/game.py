"""Snake, in the classroom's style."""

import random

from qlearnlab.base.declared import checked
from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.snake import rules
from qlearnlab.worlds.snake.game import STEPS, GameView
from qlearnlab.worlds.world import GOES_ON


class Game(GameView):
    """One game of Snake to play by hand. It is what your own sensors and rewards are shown."""

    def __init__(self, width: int = 20, height: int = 15, wrap: bool = False) -> None:
        shape = checked(Options, {"width": width, "height": height, "wrap": wrap}, "option")
        board = rules.new_board(**shape, rng=stream(random.getrandbits(63), "lesson"))
        rules.start(board)
        super().__init__(board)

    def step(self, direction: tuple[int, int]) -> tuple[bool, bool]:
        """Move by (dx, dy). Return whether the snake ate, and whether it died."""
        if tuple(direction) not in STEPS:
            raise InputError(f"A direction is one of {STEPS}, not {direction!r}.")
        if not self.running:
            raise InputError("The game is over. Start another with Game().")
        ate, ending = rules.move(self._board, STEPS.index((direction[0], direction[1])))
        self.read_board(running=ending == GOES_ON)
        return ate, ending in (rules.WALL, rules.BODY)
