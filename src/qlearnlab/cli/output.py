"""Results go to stdout, and everything else to stderr."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.segment import Segment

from qlearnlab.base.files import check_writable, typed_path
from qlearnlab.base.strict_json import strict_json

_NO_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\n")})


class _Screen(Console):
    """Rich lets escape codes through, and a run file from someone else may hold some."""

    def render(self, *arguments: Any, **keywords: Any) -> Iterator[Segment]:
        for each in super().render(*arguments, **keywords):
            yield each if each.control else each._replace(text=each.text.translate(_NO_CONTROLS))


def console() -> Console:
    """Prints users' text as text: never as markup, emoji or terminal escape codes."""
    width = None if sys.stdout.isatty() else 120
    return _Screen(markup=False, emoji=False, highlight=False, width=width)


def note(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    from qlearnlab.worlds.plain import plain

    print(strict_json(result, default=plain))


def stdout_kept_clean(json: bool) -> contextlib.AbstractContextManager[object]:
    """With --json, whatever the user's own code prints goes to stderr."""
    return contextlib.redirect_stdout(sys.stderr) if json else contextlib.nullcontext()


def destination(out: str | None, source: str, ending: str, force: bool) -> str:
    """Where to write: `out`, or else a file in this folder that is named after its source."""
    path = typed_path(source).resolve()
    out = out or (path.name if path.is_dir() else path.stem) + ending
    check_writable(out, overwrite=force)
    return out


def announce(out: str, json: bool) -> None:
    if json:
        print_json({"out": out})
    else:
        print(f"Saved to {out}.")
