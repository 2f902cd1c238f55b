"""The bar that training and sweeps show on stderr."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

REDRAW_SECONDS = 0.1


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, Callable[[], str]], None]]:
    """Yields a function that takes the share done, and a way to word the status if it is due."""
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
    task, drawn = bar.add_task(title, total=1, status=""), 0.0

    def show(share_done: float, status: Callable[[], str]) -> None:
        nonlocal drawn
        if share_done == 1 or time.monotonic() > drawn + REDRAW_SECONDS:
            bar.update(task, completed=share_done, status=status(), refresh=True)
            drawn = time.monotonic()

    with bar:
        yield show
