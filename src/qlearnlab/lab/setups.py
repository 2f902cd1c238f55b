"""From the set-up that a visitor sends to a run, within the lab's limits.

A set-up is one flat mapping, as in a link: {"world": "snake", "width": 10, "alpha": 0.2}.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

from qlearnlab.base.declared import Choice, checked, declarations
from qlearnlab.errors import InputError
from qlearnlab.lab.limits import CEILINGS, LARGEST_REWARD, MOST_HIDDEN_UNITS, Limits, at_most
from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import (
    Settings,
    algorithm_in,
    applies,
    check_given,
    known_settings,
    overlay,
)
from qlearnlab.worlds import sources
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.snake.plugins import OwnSensor, functions_in, sensors_in
from qlearnlab.worlds.snake.sensors import SENSORS, Sensor
from qlearnlab.worlds.world import World

Setup = dict[str, Any]

OPENING: Setup = {"world": "snake-repaired"}
BEST_SNAKE: Setup = {"world": "snake"}
DRAFTS = {"snake": {"world": "snake", "sensors": ["danger"]}, "map": {"world": "walker"}}
SETTINGS = {name: each for name, each in known_settings().items() if name != "memory_limit"}


class RunFactory:
    """Makes every world and run in the lab, so that the limits are always checked."""

    def __init__(self, limits: Limits, plugin: str | None = None) -> None:
        self.limits, self.functions = limits, functions_in(plugin)  # Its file runs once, here.
        own = sensors_in(self.functions)
        for name in own.keys() & SENSORS.keys():
            raise InputError(f"{name!r} is both built in and in your plugin. Rename yours.")
        self.sensors: dict[str, Sensor | OwnSensor] = {**own, **SENSORS}

    def run(self, setup: Setup) -> Run:
        options, given = split(setup)
        world = self.world(setup.get("world"), options)
        usual, settings = settings_for(world, given), self.settings(world, given)
        # If the replay buffer shrank to fit, the exported code must say so.
        if settings.own.get("replay_size") != usual.own.get("replay_size"):
            given["replay_size"] = settings.replay_size
        return Run.with_settings(world, settings, given)

    def settings(self, world: World, given: Mapping[str, Any]) -> Settings:
        limit = {"memory_limit": self.limits.megabytes}
        return self.allowed(settings_for(world, {**given, **limit}), world)

    def world(self, name: Any, options: Mapping[str, Any]) -> World:
        name = Choice(WORLDS).check("world", name)
        options = sources.without_files(checked(Options, options, "option"))
        for side in ("width", "height"):
            at_most(self.limits.side, f"a board's {side}", options.get(side, 0))
        if "map" in options:
            self.check_map(options["map"])
        for prize in options.get("marks", {}).values():
            if isinstance(prize, float):
                at_most(LARGEST_REWARD, "a prize's size", abs(prize))
        if isinstance(rewards := options.get("rewards"), dict):
            at_most(LARGEST_REWARD, "a reward's size", max(map(abs, [0, *rewards.values()])))
        elif isinstance(rewards, str):
            options["rewards"] = self.functions.get(rewards, rewards)
        if "sensors" in options:
            options["sensors"] = [self._sensor(each) for each in options["sensors"]]
        return sources.rebuild(name, options)

    def _sensor(self, name: Any) -> Any:
        sensor = self.sensors[Choice(self.sensors).check("sensor", name)]
        return sensor.function if isinstance(sensor, OwnSensor) else name

    def check_map(self, rows: Any) -> None:
        if not isinstance(rows, list | tuple) or not all(isinstance(row, str) for row in rows):
            raise InputError('A map is a list of rows of text, such as ["S.#", "..G"].')
        at_most(self.limits.side, "a map's height", len(rows))
        at_most(self.limits.side, "a map's width", max(map(len, rows), default=0))

    def allowed(self, settings: Settings, world: World) -> Settings:
        """These settings under the lab's memory limit, or an `InputError`."""
        usual = settings_for(world, {"algorithm": settings.algorithm})
        for name, ceiling in CEILINGS.items():
            at_most(max(ceiling, getattr(usual, name, 0)), name, getattr(settings, name, 0))
        at_most(
            MOST_HIDDEN_UNITS,
            "the number of hidden units",
            sum(settings.own.get("hidden_layers", ())),
        )
        return dataclasses.replace(settings, memory_limit=self.limits.megabytes)


def split(setup: Setup) -> tuple[dict[str, Any], dict[str, Any]]:
    """The world's options, and the checked settings."""
    if "memory_limit" in setup:
        raise InputError("The lab sets memory_limit itself.")
    options = {name: value for name, value in setup.items() if name in declarations(Options)}
    others = {name: value for name, value in setup.items() if name not in {"world", *options}}
    return options, check_given(others)


def adjusted(setup: Setup, changes: Setup) -> Setup:
    """The set-up with these changes, less the settings that they contradict. None drops one."""
    kept = {name: value for name, value in setup.items() if name not in changes}
    (old_options, old), (new_options, new) = split(kept), split(changes)
    if (
        "algorithm" in new
        and new["algorithm"].agent.has_network != algorithm_in(setup).agent.has_network
    ):
        # What suits a table, alpha above all, does not suit a network.
        old = {name: value for name, value in old.items() if name in ("seed", "gamma")}
    fitting = overlay(old, new).as_dict()
    settings = {name: value for name, value in (old | new).items() if name in fitting}
    both = {"world": setup["world"], **old_options, **new_options, **settings}
    return {name: value for name, value in both.items() if value is not None}


def applying(settings: Settings) -> list[str]:
    """The settings that would mean something in a run like this one, set or not."""
    values = settings.all_values()
    # Of the lab's worlds, only one that is usually learned with tiles can be.
    left_out = {"tiles"} if settings.tilings is not None else {"tiles", "tilings"}
    return [name for name in SETTINGS if applies(name, values) and name not in left_out]


def setup_of(run: Run) -> Setup:
    given = {name: value for name, value in run.given.items() if name in SETTINGS}
    return {"world": run.world.name, **run.world.options, **given}
