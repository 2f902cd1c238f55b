"""The bar that training shows on stderr."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from qlearnlab.learning.history import History

REDRAW_SECONDS = 0.1


@contextlib.contextmanager
def progress_bar(name: str) -> Iterator[Callable[[float, History, str], None]]:
    """Yields a function that takes the share done, the history and what a score is called."""
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        TextColumn("{task.fields[status]}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        redirect_stdout=False,
    )
    task, drawn = bar.add_task(f"Training {name}", total=1, status=""), 0.0

    def show(share_done: float, history: History, score_name: str) -> None:
        nonlocal drawn
        if share_done == 1 or time.monotonic() > drawn + REDRAW_SECONDS:
            lately = f", {score_name} {history.scores[-100:].mean():.3g}" if len(history) else ""
            status = f"{len(history):,} episodes{lately}"
            bar.update(task, completed=share_done, status=status, refresh=True)
            drawn = time.monotonic()

    with bar:
        yield show
