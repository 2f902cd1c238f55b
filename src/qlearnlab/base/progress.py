"""How long work reports its progress: to a function, or as a bar on stderr."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

Work = TypeVar("Work")
REDRAW_SECONDS = 0.1


@contextlib.contextmanager
def reporter(
    progress: bool | Callable[[Work], Any] | None,
    title: str,
    share_done: Callable[[Work], float],
    status: Callable[[Work], str],
) -> Iterator[Callable[[Work], Any]]:
    """Yields the function to call now and then. `None` asks for a bar only on a terminal."""
    if callable(progress):
        yield progress
    elif progress or (progress is None and sys.stderr and sys.stderr.isatty()):
        with _new_bar() as bar:
            task, drawn = bar.add_task(title, total=1, status=""), 0.0

            def draw(work: Work) -> None:
                nonlocal drawn
                if share_done(work) == 1 or time.monotonic() > drawn + REDRAW_SECONDS:
                    bar.update(task, completed=share_done(work), status=status(work), refresh=True)
                    drawn = time.monotonic()

            yield draw
    else:
        yield lambda work: None


def _new_bar() -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=24),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        progress.TextColumn("{task.fields[status]}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        redirect_stdout=False,
    )
