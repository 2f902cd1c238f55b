"""The learning curve, as columns of blocks."""

import numpy as np
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from qlearnlab.views import words

BLOCKS, ASCII_BLOCKS = " ▁▂▃▄▅▆▇█", " ...:::##"
ROWS, MOST_COLUMNS = 8, 64


class TextCurve:
    """Each column is the mean of an equal share of the episodes."""

    def __init__(self, values: np.ndarray, title: str) -> None:
        self.values, self.title = values, title

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if not len(self.values):
            return
        columns = max(1, min(MOST_COLUMNS, options.max_width - 12, len(self.values)))
        means = np.array([share.mean() for share in np.array_split(self.values, columns)])
        low, high = min(0.0, means.min()) if means.max() > 0 else means.min(), means.max()
        eighths = 1 + np.round((means - low) / (high - low or 1) * (8 * ROWS - 1)).astype(int)
        blocks = ASCII_BLOCKS if options.ascii_only else BLOCKS
        labels = {0: words.number(low), ROWS - 1: words.number(high) if high > low else ""}
        margin = max(map(len, labels.values()))

        yield Text(self.title, style="bold")
        for row in reversed(range(ROWS)):
            line = "".join(blocks[fill] for fill in np.clip(eighths - 8 * row, 0, 8))
            yield Text.assemble(
                (f"{labels.get(row, ''):>{margin}} ", "dim"), (line, "dodger_blue2")
            )
        last = f"episode {len(self.values):,}"
        yield Text(f"{'':{margin}} 1 {last:>{max(0, columns - 2)}}", style="dim")
