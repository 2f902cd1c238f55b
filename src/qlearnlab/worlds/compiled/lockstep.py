"""Playing an environment and its compiled program side by side, on the same random numbers."""

import contextlib
import inspect
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.base.rng import Rng, stream
from qlearnlab.worlds.compiled.draws import OTHER_NAMES, SEEDING, draw_in, kind_of_draws, new_draws
from qlearnlab.worlds.compiled.program import Instance, Program, call_entry
from qlearnlab.worlds.compiled.sample import copy_of, random_column
from qlearnlab.worlds.compiled.source import Refusal
from qlearnlab.worlds.plain import atoms
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.protocol import checked_reward, unpack_step
from qlearnlab.worlds.world import GOES_ON, TERMINATED, TRUNCATED

STEPS = 1000
RESET = -1
TOLERANCE = 1e-5  # NumPy keeps a float32 so, where compiled code widens it.


def check(program: Program, env: Any, max_steps: int) -> None:
    """Raises `Refusal` at the first difference."""
    ours, theirs = stream(0, "lockstep"), stream(0, "lockstep")
    instance, env, chance = program.instance(ours), copy_of(env), random.Random(0)
    sampled = program.sample.environment
    environment = Environment(env, sampled.actions, sampled.reads_masks)
    environment.masks.are_chosen, longest = sampled.masks.are_chosen, min(max_steps, STEPS // 2)
    unseeded = dict.fromkeys({"seed"} & inspect.signature(env.reset).parameters.keys())
    column, length = RESET, 0
    with IsolatedRandom(0), _drawing_from(theirs, program, env):
        for _ in range(STEPS):
            if column == RESET:
                first = env.reset(**unseeded)
                state, info = first if program.sample.reset_gives_info else (first, None)
                doing, reward, ending, length = "reset()", 0.0, GOES_ON, 0
            else:
                action = environment.actions[column]
                state, reward, ending, info = unpack_step(env.step(action))
                doing, reward = f"step({action!r})", checked_reward(reward, action)
            allowed = environment.allowed(state, info, ending)
            expected: dict[str, Any] = {"the reward": reward, "the ending": ending}
            if ending == GOES_ON:
                expected["the state"] = _numbers_in(state, program)
                expected["the action mask"] = () if allowed is None else allowed
            _compare(instance, column, expected, program.translation.attributes_of(env), doing)
            if ours.state[0] != theirs.state[0]:
                raise Refusal(f"its {doing} draws random numbers that compiled code would not")
            length += 1
            is_over = ending != GOES_ON or length > longest
            column = RESET if is_over else random_column(chance, allowed, len(environment.actions))


def _numbers_in(state: Any, program: Program) -> list[Any]:
    try:
        return list(atoms(program.words.encoded(state)))
    except TypeError:
        raise Refusal(f"its state {state!r:.60} holds more than numbers and text") from None


def _compare(
    instance: Instance, column: int, expected: dict[str, Any], held: dict[str, Any], doing: str
) -> None:
    try:
        with instance.running():
            count, entries, reward, terminated, truncated = call_entry(instance.for_loop, column)
    except Exception as error:
        raise Refusal(f"compiled, its {doing} fails where Python's does not: {error}") from None
    found = {f"self.{name}": instance[name] for name in held} | {
        "the reward": reward,
        "the ending": TERMINATED if terminated else TRUNCATED if truncated else GOES_ON,
        "the state": instance["state_"][:count],
        "the action mask": instance["mask_"][:entries] != 0,
    }
    for name, value in ({f"self.{name}": held[name] for name in held} | expected).items():
        if not _is_close(found[name], value):
            ours, theirs = (np.asarray(each).tolist() for each in (found[name], value))
            raise Refusal(
                f"after {doing}, {name} is {theirs!r:.60} in Python but {ours!r:.60} compiled. It "
                "may depend on something outside the object, on two names for one list, or on a "
                "whole number past 2**63"
            )
    for name in instance.program.variables:  # Or rounding would add up, in a chaotic world.
        instance[name] = held[name]


def _is_close(found: Any, expected: Any) -> bool:
    if np.shape(found) != np.shape(expected):
        return False
    if np.all(found == expected):
        return True
    is_whole = np.asarray(expected).dtype.kind != "f"
    return not is_whole and np.allclose(found, expected, TOLERANCE, TOLERANCE, equal_nan=True)


class _Generator:
    """Stands in for a generator, or for a module of draws."""

    def __init__(self, draws: Any, other_names: dict[str, str]) -> None:
        self.draws, self.other_names = draws, other_names

    def __getattr__(self, name: str) -> Any:
        if name in SEEDING:
            return lambda *_, **__: self
        return getattr(self.draws, self.other_names.get(name, name))


class _Numpy:
    def __init__(self, generator: _Generator) -> None:
        self.random = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)


@contextlib.contextmanager
def _drawing_from(rng: Rng, program: Program, env: Any) -> Iterator[None]:
    """Meanwhile, the environment and the modules of its functions find our draws for theirs."""
    generators = {
        kind: _Generator(draws, OTHER_NAMES[kind]) for kind, draws in new_draws(rng).items()
    }

    def stand_in(value: Any) -> Any:
        if kind := kind_of_draws(value):
            return generators[kind]
        if draw := draw_in(value):
            return getattr(generators[draw[0]], draw[1], value)
        return _Numpy(generators["numpy"]) if value is np else value

    if hasattr(type(env), "np_random"):
        env.np_random = generators["numpy"]
    for name, value in inspect.getmembers_static(type(env)):  # A generator that the class holds
        if kind_of_draws(value):
            setattr(env, name, getattr(env, name))
    holders = [vars(env), *(function.__globals__ for function in program.translation.names)]
    replaced = [
        (holder, name, value, other)
        for holder in holders
        for name, value in list(holder.items())
        if (other := stand_in(value)) is not value
    ]
    try:
        for holder, name, _, other in replaced:
            holder[name] = other
        yield
    finally:
        for holder, name, value, _ in replaced:
            holder[name] = value
