"""Turning the arguments of a sweep into its configurations, all checked before the first run."""

import functools
import inspect
import itertools
import math
import numbers
import os
import pickle
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.analysis.measures.exact import model_for
from qlearnlab.analysis.measures.names import EXACT, OF_PLAY, Measures, measures_of
from qlearnlab.analysis.measures.tracking import EVERY
from qlearnlab.analysis.sweeps.design import (
    COUNTS,
    MOST_CONFIGURATIONS,
    MOST_RUNS,
    SEED_COUNT,
    Design,
    label,
)
from qlearnlab.analysis.sweeps.side_effects import differing_defaults
from qlearnlab.base.declared import Declared, Whole, checked, declarations
from qlearnlab.errors import InputError, unknown
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.evaluation import EPISODES
from qlearnlab.runs.settings import ALGORITHM, SEED, Settings, applies, check_given, known_settings
from qlearnlab.worlds import sources
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.world import World

Grid = Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]]
_Worlds = dict[Any, tuple[World, Callable[[], World]]]  # By the `_key` of their options
_FIRST_SEED = Whole(0, SEED.high // 2)  # Leaves room for the winner's fresh seeds


class Setup(NamedTuple):
    """All that the runs of one configuration need, except their seeds."""

    world: World
    make_world: Callable[[], World]  # For one run
    settings: Settings
    given: dict[str, Any]  # Those of the settings that are no defaults
    evaluation_episodes: int
    measures: Measures
    measure_every: int | None

    @property
    def redraws(self) -> bool:
        """Whether each seed gets a problem of its own."""
        is_made_anew = self.make_world.args[0] is not self.world  # type: ignore[attr-defined]
        return self.world.is_drawn and is_made_anew and "problem_seed" not in self.world.options

    @property
    def own_measures(self) -> list[Any]:
        return list(filter(None, self.measures.values()))

    @property
    def settings_have_code(self) -> bool:
        return not self.settings.algorithm.is_built_in

    @property
    def has_user_code(self) -> bool:
        return not self.world.portable or self.settings_have_code or bool(self.own_measures)


def plan(
    source: Any,
    grid: Grid,
    seeds: Any,
    measure: Any,
    games: int,
    fixed: dict[str, Any],
    every: int | None = None,
) -> tuple[Design, list[Setup]]:
    seeds, games = _seeds(seeds, fixed.get("seed")), EPISODES.check("evaluation_episodes", games)
    fixed = _checked({name: value for name, value in fixed.items() if name != "seed"})
    configurations = configurations_of(grid, fixed, len(seeds))
    axes = [name for name in configurations[0] if name not in fixed]
    if isinstance(source, World) or (isinstance(source, str) and source in WORLDS):
        known = _settings_of(configurations) | declarations(Options)
        for name in configurations[0].keys() - known.keys():
            raise unknown("setting or option", name, known)

    measures = measures_of(measure)
    every = None if every is None else EVERY.check("measure_every", every)
    for name in measures.keys() & {*axes, *COUNTS}:
        raise InputError(f"Rename the measure {name}: the results have a column of that name.")

    worlds: _Worlds = {}
    declared = _settings_of(configurations)
    setups = [
        Setup(*_set_up(source, each, declared, worlds), games, measures, every)
        for each in configurations
    ]
    for name, setup in itertools.product(measures.keys() & EXACT.keys(), setups):
        model_for(setup.world, name)
    design = Design(
        world=_name_of(source, setups[0].world),
        needs_code=_needs_code(source, configurations[0], setups),
        score_name=setups[0].world.score_name,
        fixed=as_data(source.options | fixed if isinstance(source, World) else fixed),
        configurations=[{name: as_data(each[name]) for name in axes} for each in configurations],
        seeds=seeds,
        measure=next(iter(measures)),
        evaluation_episodes=games,
        more_measures=[name for name in measures if name not in OF_PLAY],
        measure_every=every,
        defaults=differing_defaults([each.settings for each in setups], configurations[0]),
    )
    return design, setups


def as_data(value: Any) -> Any:
    """A value as JSON can hold it. The user's functions and classes go by their names."""
    match value:
        case np.ndarray() | np.generic():
            return as_data(value.tolist())
        case None | int():
            return value
        case str():
            return str.__str__(value)
        case float():
            return value if math.isfinite(value) else str(value)
        case os.PathLike():
            return os.fspath(value)
        case Mapping():
            return {str(name): as_data(each) for name, each in value.items()}
        case Set():
            return sorted(map(as_data, value), key=str)
        case list() | tuple():
            return [as_data(each) for each in value]
    if type(value).__repr__ is object.__repr__:  # That would hold an address.
        return type(value).__name__
    return getattr(value, "__name__", None) or repr(value)


def _key(values: Mapping[str, Any]) -> tuple[Any, ...]:
    """Different values always get different keys. Their labels may be the same."""

    def key(value: Any) -> Any:
        try:
            return pickle.dumps(value)
        except Exception:  # An object's own __reduce__ may raise anything.
            return (type(value), *map(key, value)) if type(value) in (list, tuple) else id(value)

    return tuple((name, key(value)) for name, value in values.items())


def _seeds(seeds: Any, first: Any) -> list[int]:
    if isinstance(seeds, str | numbers.Number) or not isinstance(seeds, Iterable):
        first = _FIRST_SEED.check("seed", first or 0)
        return list(range(first, first + SEED_COUNT.check("seeds", seeds)))
    if first is not None:
        raise InputError("Give a list of seeds or a first seed, not both.")
    listed = [_FIRST_SEED.check("seed", each) for each in _at_most(seeds, SEED_COUNT.high)]
    SEED_COUNT.check("The number of seeds", len(listed))
    if len(set(listed)) < len(listed):
        raise InputError("The same seed is listed twice. It would only repeat its run.")
    return listed


def configurations_of(grid: Grid, fixed: dict[str, Any], seeds: int = 1) -> list[dict[str, Any]]:
    """Each configuration has every name, with None for an axis that it leaves out."""
    if isinstance(grid, Mapping):
        axes = [_axis(name, values) for name, values in grid.items()]
        grid = [dict(zip(grid, each)) for each in _at_most(itertools.product(*axes))]
    if not isinstance(grid, Sequence) or {isinstance(each, Mapping) for each in grid} != {True}:
        raise InputError("A grid gives values by name, such as {'epsilon': [0.01, 0.1]}.")
    if len(grid) > MOST_CONFIGURATIONS or len(grid) * seeds > MOST_RUNS:
        raise InputError(
            f"A sweep takes at most {MOST_CONFIGURATIONS:,} configurations and {MOST_RUNS:,} runs."
        )
    names = dict.fromkeys(itertools.chain(*grid))
    for name in names.keys() & fixed.keys():
        raise InputError(f"{name} is both swept and fixed. Give it once.")
    if names.keys() & {"seed", "seeds"}:
        raise InputError("Every configuration gets the same seeds. Say how many with seeds.")
    for name in names.keys() & {"configuration", "error", *OF_PLAY, *COUNTS}:
        raise InputError(f"{name} cannot be swept: the results have a column of that name.")
    configurations = [names | _checked(each) for each in grid]
    _check_labels(configurations)
    configurations = _without_unused_settings([each | fixed for each in configurations])
    distinct = {_key({name: each[name] for name in names}): each for each in configurations}
    _check_labels([{name: each[name] for name in names} for each in distinct.values()])
    return list(distinct.values())


def _check_labels(configurations: list[dict[str, Any]]) -> None:
    """Results are looked up by label, so each configuration needs its own."""
    [(commonest, count)] = Counter(label(as_data(each)) for each in configurations).most_common(1)
    if count > 1:
        raise InputError(
            f"The grid holds {commonest} twice. If these are different objects, "
            "give each a __name__ or __repr__ of its own."
        )


def _axis(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"The grid needs a list of values for {name}, such as [{values!r:.60}].")
    listed = _at_most(sorted(values, key=str) if isinstance(values, Set) else values)
    if not listed:
        raise InputError(f"The grid has no values for {name}.")
    return listed


def _at_most(values: Iterable[Any], limit: int = MOST_CONFIGURATIONS) -> list[Any]:
    """Read at most one more than the limit, which is enough to refuse too many."""
    return list(itertools.islice(values, limit + 1))


def _checked(values: Mapping[str, Any]) -> dict[str, Any]:
    result = {name: value for name, value in values.items() if value is not None}
    for known in (_settings_of([result]), declarations(Options)):
        result |= checked(known, {n: v for n, v in result.items() if n in known}, "")
    return result


def _without_unused_settings(configurations: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give a setting such as `planning_steps` only to the algorithms that use it."""
    for name in configurations[0].keys() & _settings_of(configurations).keys():
        if any(applies(name, each) for each in configurations):
            for each in configurations:
                each[name] = each[name] if applies(name, each) else None
    return configurations


def _settings_of(configurations: Iterable[Mapping[str, Any]]) -> dict[str, Declared]:
    """Every setting, those of the user's own algorithms included."""
    given = {
        id(each["algorithm"]): each["algorithm"] for each in configurations if each.get("algorithm")
    }
    return known_settings(*(ALGORITHM.check("algorithm", each) for each in given.values()))


def _set_up(
    source: Any, values: dict[str, Any], declared: Collection[str], worlds: _Worlds
) -> tuple[World, Callable[[], World], Settings, dict[str, Any]]:
    given = {name: value for name, value in values.items() if value is not None}
    options = {name: value for name, value in given.items() if name not in declared}
    settings = check_given({name: value for name, value in given.items() if name in declared})
    if (key := _key(options)) not in worlds:
        world = sources.world(source, **options)
        worlds[key] = world, _maker(source, options, world)
    return *worlds[key], settings_for(worlds[key][0], settings), settings


def _maker(source: Any, options: dict[str, Any], world: World) -> Callable[[], World]:
    # A table or a compiled world never changes. It is made once, unless each seed draws its own.
    is_remade = world.mode == "python" or (world.is_drawn and "problem_seed" not in options)
    if (inspect.isclass(source) or inspect.isfunction(source)) and is_remade:
        return functools.partial(sources.world, source, **dict(sorted(options.items())))
    return functools.partial(sources.world, world)


def _needs_code(source: Any, given: dict[str, Any], setups: list[Setup]) -> bool:
    is_named = "plugin" in given or (isinstance(source, str) and source not in WORLDS)
    return not is_named and not all(each.world.portable for each in setups)


def _name_of(source: Any, world: World) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else world.name
