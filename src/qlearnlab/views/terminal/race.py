"""The trained agent beside a random one."""

import math
import time

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from qlearnlab.base.declared import Real
from qlearnlab.runs.evaluation import Playback
from qlearnlab.runs.run import Run
from qlearnlab.views import words
from qlearnlab.views.terminal.board import board_text

FRAMES_PER_SECOND = 25
LONGEST_SECONDS = 30
USUAL_SPEED = 8


class Race:
    """One game of the trained agent. The random one starts again whenever it loses."""

    def __init__(self, run: Run, seed: int) -> None:
        self.run, self.seed = run, seed
        self.trained, self.random = run.playback(seed), run.playback(seed, random=True)

    def finish(self) -> None:
        self.trained.play(1)
        self.random.play(len(self.random.history) + 1)

    def show(self, console: Console, speed: float | None = None) -> None:
        """Animate at `speed` steps a second. Off a terminal, print the final frame."""
        speed = None if speed is None else Real(0.01, 1e6).check("speed", speed)
        if not console.is_terminal or console.is_dumb_terminal or self.run.world.shared:
            self.finish()
            console.print(self)
            return
        length = self.run.evaluate(1, self.seed).mean_length
        began = time.monotonic()
        with Live(self, console=console, auto_refresh=False) as live:
            while not self.trained.ending:
                time.sleep(1 / FRAMES_PER_SECOND)
                seconds = time.monotonic() - began
                due = speed * seconds if speed else _steps_due(seconds, length)
                if (steps := math.floor(due) - self.trained.length) > 0:
                    self.trained.advance(steps)
                    self.random.advance(steps)
                    live.refresh()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        first = self._trained_columns(options.max_width)
        sides = ("Trained", self.trained, first), ("Random", self.random, options.max_width - first)
        rows = console.height - 5 if console.is_terminal else 10**6
        layout = Table.grid()
        layout.add_row(
            *(
                Group(_panel(title, game, columns, rows), Text(self._caption(game)))
                for title, game, columns in sides
            )
        )
        yield layout

    def _trained_columns(self, width: int) -> int:
        """Half of the screen; or up to two thirds, if its whole board then fits."""
        tiles = self.trained.scene().tiles
        whole = 2 * len(tiles[0]) + 2 if tiles else 0
        return whole if width // 2 < whole <= width * 2 // 3 else width // 2

    def _caption(self, game: Playback) -> str:
        score = f"{self.run.world.score_name} {words.number(game.score)}"
        caption = f" {score}, {words.counted(game.length, 'step')} "
        if game is self.random and len(game.history) > 1:
            caption += f"\n best {words.number(game.history.scores.max())}"
            return caption + f" in {words.counted(len(game.history), 'game')}"
        return caption + f"\n ended: {game.ending}" if game.ending else f"{caption}\n"


def _panel(title: str, game: Playback, columns: int, rows: int) -> Panel:
    board = board_text(game.scene(), columns - 2, rows)
    return Panel(board, title=title, expand=False, padding=0, border_style="grey50")


def _steps_due(seconds: float, length: float) -> float:
    """Start slowly enough to follow, and speed up so that a long game still ends in time."""
    to_make_up = max(0.0, length - USUAL_SPEED * LONGEST_SECONDS)
    return USUAL_SPEED * seconds + to_make_up * (seconds / LONGEST_SECONDS) ** 3
