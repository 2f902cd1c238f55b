"""The design of a sweep: its world, configurations and seeds, as data that JSON can hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from qlearnlab.analysis.measures.names import OF_PLAY
from qlearnlab.base.declared import Whole

MOST_SEEDS, MOST_CONFIGURATIONS, MOST_RUNS = 10_000, 10_000, 1_000_000

COUNTS = ("episodes_trained", "steps_trained")
SEED_COUNT = Whole(1, MOST_SEEDS)


@dataclass(frozen=True)
class Design:
    world: str  # As a command names it
    needs_code: bool  # Whether the world was given as the user's class or object, not by name
    score_name: str
    fixed: dict[str, Any]  # The settings and options that were given for every run
    configurations: list[dict[str, Any]]  # Each has every axis, with None where it does not apply
    seeds: list[int]
    measure: str  # Chooses the winner
    evaluation_episodes: int
    # Settings that were not given, and yet differ: a value for each configuration
    defaults: dict[str, list[Any]] = field(default_factory=dict, kw_only=True)
    more_measures: list[str] = field(default_factory=list)  # Beside those that every sweep takes
    measure_every: int | None = None  # Episodes

    @property
    def measures(self) -> list[str]:
        return [*OF_PLAY, *self.more_measures]

    @property
    def figures(self) -> list[str]:
        """The numbers that each run gives."""
        return [*OF_PLAY, *COUNTS, *self.more_measures]

    @property
    def fresh_seeds(self) -> list[int]:
        """The seeds on which the winner is run again. With one configuration there are none."""
        first = max(self.seeds) + 1
        return list(range(first, first + len(self.seeds))) if len(self.configurations) > 1 else []


def label(configuration: Mapping[str, Any]) -> str:
    """A configuration in a few words, such as `alpha=0.1, sensors=danger+food`."""
    given = {name: value for name, value in configuration.items() if value is not None}
    return ", ".join(f"{name}={spelled(value)}" for name, value in given.items()) or "defaults"


def spelled(value: Any) -> str:
    """One value of an axis, with no comma in it."""
    match value:
        case None:
            return "default"
        case float():
            return f"{value:.12g}"
        case dict():
            return " ".join(f"{name}:{spelled(each)}" for name, each in value.items()) or "default"
        case list():
            return "+".join(map(spelled, value))
    return str(value)
