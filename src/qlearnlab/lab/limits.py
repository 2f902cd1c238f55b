"""How much one visitor may ask of the computer. docs/lab.md states these."""

from dataclasses import dataclass

from qlearnlab.errors import InputError


@dataclass(frozen=True)
class Limits:
    visitors: int = 60
    pages: int = 4  # Open at once on one visitor's run
    idle_minutes: float = 60
    absent_minutes: float = 2  # After which a closed page gives up its seat in a full lab
    side: int = 50  # Of a board or a map
    megabytes: int = 40  # For the table; as much again for the history, and for saved copies
    work_minutes: float = 10  # Of one core, for a run or a comparison
    compared_runs: int = 300
    run_megabytes: int = 40  # Of an upload
    map_megabytes: int = 1
    messages_a_second: int = 100
    message_bytes: int = 64_000


SHARED = Limits()
ALONE = Limits(idle_minutes=24 * 60, side=100, megabytes=500, work_minutes=120, run_megabytes=500)

# Settings that make a single step or game costly, which time slicing cannot split.
CEILINGS = {
    "max_steps": 100_000,
    "planning_steps": 200,
    "batch_size": 256,
    "return_steps": 20,
    "validation_episodes": 200,
}
MOST_HIDDEN_UNITS = 512
LARGEST_REWARD = 10**6


def at_most(limit: float, what: str, value: float, unit: str = "") -> None:
    if value > limit:
        raise InputError(f"In this lab, {what} may be at most {limit:,}{unit}, not {value:,}.")
