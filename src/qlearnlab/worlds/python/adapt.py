"""From a Gymnasium id, a class or an environment object to a world."""

import functools
import inspect
from typing import Any

import gymnasium
from gymnasium.envs.registration import parse_env_id
from gymnasium.wrappers import TimeLimit

from qlearnlab.base.declared import Whole, checked
from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.base.literals import is_lost, to_json
from qlearnlab.errors import InputError
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.python.attributes import attributes_of
from qlearnlab.worlds.python.modes import in_mode
from qlearnlab.worlds.python.old_gym import is_old, layers_of
from qlearnlab.worlds.python.world import PythonWorld
from qlearnlab.worlds.world import World

OWN_OPTIONS = ("actions", "bins", "bounds", "masks", "mode")
_LIMIT = Whole(-1, 2**32 - 1)  # To Gymnasium, -1 is no limit.
_STANDARD = tuple(f"gymnasium.envs.{family}" for family in ("toy_text", "classic_control", "box2d"))


def is_standard(env_id: str) -> bool:
    """Whether the id is one of Gymnasium's own, so that making it runs no one else's code."""
    spec = gymnasium.registry.get(env_id)
    return spec is not None and str(spec.entry_point).startswith(_STANDARD)


def newer_id(env_id: str) -> str | None:
    """The latest version of an id that has been retired, or was given with no version."""
    try:
        wanted = parse_env_id(env_id)[:2]
    except gymnasium.error.Error:
        return None
    same = [spec for spec in gymnasium.registry.values() if (spec.namespace, spec.name) == wanted]
    return max(same, key=lambda spec: spec.version or 0).id if same else None


def from_id(env_id: str, options: dict[str, Any], arguments: dict[str, Any]) -> World:
    # The loop keeps the time limit, so that `max_steps` can raise it as well as lower it.
    def make(**arguments: Any) -> Any:
        unlimited: dict[str, Any] = {"max_episode_steps": -1, "disable_env_checker": True}
        return gymnasium.make(env_id, **arguments | unlimited)

    standard, stored = is_standard(env_id), _stored(arguments)
    try:
        with IsolatedRandom(0):
            env = make(**arguments)
    except Exception as error:
        if standard or isinstance(error, gymnasium.error.Error | ModuleNotFoundError):
            cause = str(error).split(" was raised from the environment creator")[0]
            raise InputError(f"Cannot make {env_id}: {type(error).__name__}: {cause}") from error
        raise
    if standard and arguments.get("map_name", "") is None:  # FrozenLake drew a map: keep that one.
        arguments = arguments | {"desc": [b"".join(row).decode() for row in env.unwrapped.desc]}
        stored["desc"] = arguments["desc"]

    registered = gymnasium.spec(env.unwrapped.spec.id).max_episode_steps
    limit = arguments.get("max_episode_steps")
    limit = registered if limit is None else _LIMIT.check("max_episode_steps", limit)
    fresh_env = functools.partial(make, **arguments) if standard else None
    world = in_mode(env_id, env, limit, options, fresh_env)
    world.env = env
    world.options |= stored
    world.portable = standard and not any(map(is_lost, world.options.values()))
    return world


def from_class(cls: Any, options: dict[str, Any], arguments: dict[str, Any]) -> World:
    seeding = checked(Options, {"problem_seed": arguments.pop("problem_seed", None)}, "option")
    try:
        inspect.signature(cls).bind(**arguments)
    except TypeError as error:
        raise InputError(f"Cannot make {cls.__name__}: {error}.") from None
    stored = _stored(arguments)  # First, since the class may change them
    # A maze that is drawn at random is then the same in every process.
    chance = IsolatedRandom(seeding.get("problem_seed", 0))
    before = chance.waiting
    with chance:
        env = cls(**arguments)
    world = _from_environment(env, options)
    world.options |= stored | seeding
    world.is_drawn = chance.has_drawn_since(before)
    return world


def from_object(env: Any, options: dict[str, Any]) -> World:
    """Its arguments are not known, so its attributes are noted instead."""
    attributes = attributes_of(env)
    world = _from_environment(env, options)
    world.attributes = attributes
    if isinstance(world, PythonWorld):
        world.environment.watch(attributes)
    return world


def _from_environment(env: Any, options: dict[str, Any]) -> World:
    if not all(callable(getattr(env, method, None)) for method in ("reset", "step")):
        raise InputError(
            f"{env!r:.80} is not a world. Give a built-in name, a Gymnasium id, a map's path, "
            "or an object with reset() and step(action)."
        )
    if isinstance(env, gymnasium.vector.VectorEnv) or is_old(env, "VectorEnv"):
        raise InputError("A vector environment is several worlds at once. Give one of them.")
    inner = getattr(env, "unwrapped", env)
    name = getattr(getattr(inner, "spec", None), "id", type(inner).__name__)
    limits = [
        layer._max_episode_steps
        for layer in layers_of(env)
        if isinstance(layer, TimeLimit) or is_old(layer, "TimeLimit")
    ]
    world = in_mode(name, env, min(limits, default=None), options, None)
    world.portable, world.env = False, env
    return world


def _stored(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: to_json(value) for name, value in arguments.items()}
