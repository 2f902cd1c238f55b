"""Reading an environment's table: search, merge, and check against real steps."""

import contextlib
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from qlearnlab.base.progress import reporter
from qlearnlab.errors import InputError
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.reading.checking import check
from qlearnlab.worlds.reading.memory import Memory, Slot, Varies, left_as_found, parts_of
from qlearnlab.worlds.reading.merging import Table, table_of
from qlearnlab.worlds.reading.refusals import Needed, Unreadable, is_users, line_at
from qlearnlab.worlds.reading.search import Search
from qlearnlab.worlds.reading.surroundings import Surroundings
from qlearnlab.worlds.states import SeenStates

QUIET_CALLS = 20_000  # A search that takes fewer shows no progress bar.


def read(
    name: str, environment: Environment, state_of: Callable[[Any], Any], listed: Any, limit: int
) -> Table:
    """`listed` are states that get a row whether or not they are met."""
    try:
        if not hasattr(environment.env, "__dict__"):
            raise Unreadable("it keeps its attributes in __slots__")
        parts = parts_of(environment.env)
        with (
            _progress(name) as report,
            left_as_found([part for _, part in parts.values()]) as originals,
            Surroundings(environment.env, parts) as surroundings,
        ):

            def new_memory(vary: list[Slot]) -> Memory:
                return Memory(parts, originals, surroundings, environment.actions, vary)

            def new_search(vary: list[Slot], kept: set[str], counters: set[str]) -> Search:
                states = SeenStates(listed)
                return Search(environment, state_of, states, new_memory(vary), kept, counters)

            memory = new_memory([])
            memory.restore(())
            environment.try_a_step()
            memory.check_outside()
            search = _search(new_search, report)
            table, memory = table_of(search, len(listed)), new_memory([])
            memory.restore(())
            # A task with no end need not have a `reset` that works twice.
            renew = (lambda: None) if search.ever_ends else lambda: new_memory([]).restore(())
            check(table, environment, state_of, table.limit or limit, renew)
            memory.check_outside()
            return table
    except Unreadable as reason:
        raise InputError(
            f'Cannot make a table of {name}: {reason}. With mode="python" it can still be trained.'
        ) from None


def _search(new_search: Callable[..., Search], report: Callable[[Search], Any]) -> Search:
    """Each failed attempt shows an attribute that varies, or one that matters."""
    vary, kept, counters = list[Slot](), set[str](), set[str]()
    while True:
        search = new_search(vary, kept, counters)
        try:
            search.run(report)
            return search
        except Varies as found:
            vary = vary + found.slots
            continue
        except Needed as needed:
            name = needed.name
        except Exception as error:  # A stand-in may have caused it, so try with fewer of them.
            reason, left = _explained(error), [n for n in search.memory.names if n not in kept]
            if not left:
                raise reason from error
            name = next((each for each in left if f".{each}" in str(reason)), left[0])
        if name not in search.memory.names:
            problem = "" if name.startswith("the clock") else "the exact value of the draw at "
            raise Unreadable(f"what happens depends on {problem}{name}")
        if name in counters:
            counters.remove(name)
            kept.add(name)
        else:
            counters.add(name)


def _explained(error: Exception) -> BaseException:
    frames = traceback.walk_tb(error.__traceback__)
    own = [each for each in frames if is_users(each[0].f_globals.get("__name__"))]
    if isinstance(error, InputError) or not own:
        return Unreadable(str(error).rstrip("."))
    line = line_at(own[-1][0].f_code.co_filename, own[-1][1])
    if "Continuous" in str(error):
        return Unreadable(f"{line} does more with a continuous draw than can be followed")
    return Unreadable(f"{line} raised {type(error).__name__}: {str(error).rstrip('.')}")


@contextlib.contextmanager
def _progress(name: str) -> Iterator[Callable[[Search], None]]:
    def share_done(search: Search) -> float:
        return len(search.outcomes) / (len(search.situations) + 1)

    def status(search: Search) -> str:
        return f"{len(search.outcomes):,} of {len(search.situations):,} situations found so far"

    with contextlib.ExitStack() as stack:
        bars: list[Callable[[Search], Any]] = []

        def report(search: Search) -> None:
            if not bars and search.calls > QUIET_CALLS:
                bar = reporter(None, f"Reading {name}", share_done, status)
                bars.append(stack.enter_context(bar))
            for draw in bars:
                draw(search)

        yield report
