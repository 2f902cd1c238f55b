"""Training a run again with other settings. Limits are in steps, so every answer is repeatable."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from qlearnlab.runs.defaults import settings_for
from qlearnlab.runs.pacing import chunk_sizes
from qlearnlab.runs.run import Run
from qlearnlab.runs.settings import EPSILON_DECAY, Settings, applies, check_given
from qlearnlab.worlds.world import World

LEARNING_RATE = ("alpha", "alpha_min", "alpha_decay")
EXPLORING = ("exploration", "epsilon", *EPSILON_DECAY, "temperature", "initial_q")
TUNING = (*EXPLORING, *LEARNING_RATE)  # How it learns, as opposed to what, or how long
CONFLICTS = [({"episodes"}, {"steps"}), ({"epsilon"}, set(EPSILON_DECAY))]  # Never given together


def asked_for(run: Run) -> dict[str, Any]:
    """The settings that the user gave, with any later changes, as keywords for a new run."""
    given = dict(run.given)
    for change in run.changes:
        given = laid_over(given, change.settings)
        if change.settings.keys() & {"episodes", "steps"}:
            given = laid_over(given, {"steps": run.steps})
    return given


def laid_over(given: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """These settings with those changes, less any that the changes drop or contradict."""
    new = {name: value for name, value in changes.items() if value is not None}
    gone = set(changes)
    for one, other in CONFLICTS:
        gone |= other if one & new.keys() else one if other & new.keys() else set()
    kept = {name: value for name, value in given.items() if name not in gone}
    if new.keys() & {"algorithm", "exploration"}:
        kept = {name: value for name, value in kept.items() if applies(name, kept | new)}
    return kept | new


def changed_options(world: World, changes: Mapping[str, Any]) -> dict[str, Any]:
    options = {**world.options, **changes}
    if "rewards" in changes:  # On top of those that were changed already
        options["rewards"] = world.options["rewards"] | changes["rewards"]
    return options


def cost_of_a_step(world: World, settings: Settings) -> int:
    """Roughly, in steps of Q-learning on a small table."""
    updates = 1 + settings.own.get("planning_steps", 4 if settings.own else 0)
    return updates * math.ceil(len(world.actions) / 10) * (1 if world.model else 2)


def new_run(like: Run, world: World, given: Mapping[str, Any]) -> Run:
    given = check_given(given)
    settings = settings_for(world, given)
    limit = like.settings.memory_limit
    return Run.with_settings(world, dataclasses.replace(settings, memory_limit=limit), given)


def train_within(run: Run, most_steps: int) -> None:
    """Spend its budget, or else this many steps."""
    chunks, last_step = chunk_sizes(run.world), min(most_steps, run.last_step)
    run.learner.refresh()
    while not run.finished and run.steps < last_step:
        run.advance(min(next(chunks), last_step - run.steps), run.last_episode)
