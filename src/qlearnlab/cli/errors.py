"""What to say when a command, or the user's own code, is at fault."""

import traceback
from types import TracebackType

from cyclopts.exceptions import UnknownOptionError, UnusedCliTokensError

from qlearnlab.base.scripts import MODULE_PREFIX

# Textbooks' names for settings, which are too unlike ours for a guess by spelling.
OUR_NAMES = {
    "--learning-rate": "--alpha",
    "--lr": "--alpha",
    "--discount": "--gamma",
    "--discount-factor": "--gamma",
}


def explained(error: Exception) -> str:
    if isinstance(error, UnusedCliTokensError) and error.unused_tokens:
        return (
            f"Did not expect {' '.join(error.unused_tokens)!r}. A list takes commas and no spaces, "
            "as in danger,food; anything else needs its flag, which --help lists."
        )
    if isinstance(error, UnknownOptionError):
        typed = (error.token.keyword or error.token.value).partition("=")[0]
        if ours := OUR_NAMES.get(typed.replace("_", "-")):
            return f"Unknown option: {typed}. Did you mean {ours}?"
    return str(error)


def print_own_traceback(
    kind: type[BaseException], error: BaseException, whole: TracebackType | None
) -> None:
    """Start the traceback at the user's own file. For an error of ours, print all of it."""
    own = whole
    while own and not own.tb_frame.f_globals.get("__name__", "").startswith(MODULE_PREFIX):
        own = own.tb_next
    # A file with a syntax error never ran, and the error itself shows the line.
    traceback.print_exception(kind, error, own if own or isinstance(error, SyntaxError) else whole)
