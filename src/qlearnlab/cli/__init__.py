"""The command line: a thin front end over the public interface."""

import atexit
import contextlib
import errno
import gc
import io
import logging
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

import qlearnlab
from qlearnlab.cli.errors import explained, print_own_traceback
from qlearnlab.errors import InputError

# Each is the function of that name in the module of that name, imported when it is run.
COMMANDS = {
    "demo": "Train Snake, and watch it play beside a random agent.",
    "lab": "Open the lab: watch it learn in your browser.",
    "train": "Train an agent, or continue a saved run.",
    "fit": "Learn from a log of transitions, in a CSV file or a workbook.",
    "evaluate": "Measure a saved run's greedy play, beside a random agent's.",
    "play": "Watch a saved run play, beside a random agent.",
    "table": "Show a saved run's Q-table.",
    "solve": "Work out a world's exact values and best actions, or grade a run or a table.",
    "diagnose": "Say why a saved run did not learn, and what to try.",
    "check": "Run a student's Q-learning code, and name its mistakes.",
    "sweep": "Compare settings fairly, over many seeds.",
    "plot": "Draw a run or a sweep, as PNG, SVG or GIF.",
    "export": "Write a Q-table, a policy, a history or a sweep's runs for other programs.",
    "report": "Write an HTML report of a run or a sweep.",
    "worlds": "List the built-in worlds, or describe one.",
}

app = App(
    name="qlearnlab",
    help=qlearnlab.__doc__,
    version=qlearnlab.__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_none",
    suppress_keyboard_interrupt=False,
)
for place, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"qlearnlab.cli.{name}:{name}", name=name, help=summary, sort_key=place)


class _Notes(logging.Handler):
    """Looks up stderr each time: a progress bar takes it over, to keep messages off its line."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


def program() -> None:
    """The `qlearnlab` command, as a process of its own."""
    # Importing Numba makes a million objects that all stay. Looking for garbage among them, as
    # they come and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.excepthook = print_own_traceback
    main()


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0; with 2 and one message for bad input; or with 130 after Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    log, handler = logging.getLogger("qlearnlab"), _Notes()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        words = list(sys.argv[1:] if arguments is None else arguments)
        if any(".py" in word for word in words):
            from qlearnlab.cli import algorithms, inputs

            inputs.script.cache_clear()
            with contextlib.redirect_stdout(sys.stderr):  # What the user's file prints as it loads
                words = list(algorithms.with_own_flags(words))
        app(words, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        print(f"Error: {explained(error)}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            print(f"Error: Cannot write the output: {error.strerror}.", file=sys.stderr)
        elif not isinstance(error, BrokenPipeError):
            raise
        with contextlib.suppress(OSError):
            sys.stdout.close()  # Or Python would complain as it exits.
        sys.exit(1)
    finally:
        log.removeHandler(handler)
