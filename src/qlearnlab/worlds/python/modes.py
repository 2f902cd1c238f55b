"""Which kind of world an environment becomes, for each `mode`."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

from gymnasium.envs.toy_text import blackjack
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from qlearnlab.errors import InputError
from qlearnlab.worlds.classic_control import twins
from qlearnlab.worlds.python.attributes import unusual_wrappers
from qlearnlab.worlds.python.blackjack import CARDS, Blackjack
from qlearnlab.worlds.python.old_gym import layers_of
from qlearnlab.worlds.python.toy_text import as_table
from qlearnlab.worlds.python.world import USUAL_MAX_STEPS, PythonWorld
from qlearnlab.worlds.world import World


def in_mode(
    name: str, env: Any, limit: Any, options: dict[str, Any], fresh_env: Callable[[], Any] | None
) -> World:
    """Its options name the mode only if that is not the one it would have anyway."""
    limit = limit if isinstance(limit, int) and 0 < limit < 2**32 else None
    options = dict(options)
    mode = options.pop("mode", None)
    known = _known_table(name, env, limit, options)
    twin, bounds = _twin(env), twins.usual_bounds(env)
    usual = "table" if known else "compiled" if twin else "python"
    max_steps = limit or USUAL_MAX_STEPS
    world: World
    match mode or usual:
        case "python":
            world = PythonWorld(name, env, max_steps, fresh_env, usual_bounds=bounds, **options)
        case "table":
            world = known() if known else _read(name, env, limit, **options)
        case _:
            world = _compiled(name, env, twin, max_steps, usual_bounds=bounds, **options)
    if world.mode != usual:
        world.options["mode"] = world.mode
    return world


def _known_table(
    name: str, env: Any, limit: int | None, options: dict[str, Any]
) -> Callable[[], World] | None:
    """If it is Gymnasium's toy text, unchanged: a function that gives its table."""
    if not options.keys() <= {"masks"} or not _is_untouched(env):
        return None
    inner, masks = env.unwrapped, options.get("masks", True)
    if (
        type(inner) is blackjack.BlackjackEnv
        and tuple(blackjack.deck) == CARDS
        and _has_own_code(inner)
    ):
        rules = bool(inner.natural), bool(inner.sab)
        return lambda: _own_copy(_blackjack(name, limit, masks, *rules))
    table = as_table(name, inner, limit or USUAL_MAX_STEPS, masks)
    return None if table is None else lambda: table


def _twin(env: Any) -> Any:
    """If it is Gymnasium's CartPole, MountainCar or Acrobot, unchanged: ours."""
    inner = layers_of(env)[-1]
    if type(inner) not in twins.TWINS or not _is_untouched(env) or not _has_own_code(inner):
        return None
    return twins.twin_of(inner)


def _compiled(name: str, env: Any, twin: Any, max_steps: int, **options: Any) -> World:
    from qlearnlab.worlds.compiled.world import CompiledWorld  # Most programs never need it.

    for wrapper in unusual_wrappers(env):
        raise InputError(
            f"Cannot compile {name}: it is wrapped in {wrapper}. Give the "
            'environment itself, or use mode="python".'
        )
    world = CompiledWorld(name, twin or layers_of(env)[-1], max_steps, **options)
    if not twin:  # The user's is refused now, if at all. Ours can wait until it is played.
        world.check_can_play()
    return world


def _read(name: str, env: Any, limit: int | None, **options: Any) -> World:
    from qlearnlab.worlds.reading.world import ReadWorld  # Most programs never need it.

    return ReadWorld(name, env, limit, **options)


@functools.lru_cache(8)
def _blackjack(name: str, limit: int | None, masks: bool, natural: bool, sab: bool) -> World:
    return _read(name, Blackjack(natural, sab), limit, masks=masks)


def _own_copy(world: World) -> World:
    world = copy.copy(world)
    world.options = dict(world.options)
    return world


def _has_own_code(env: Any) -> bool:
    """Whether no function has been replaced: in the object, its class or its module."""
    written = (*vars(type(env)).values(), *vars(inspect.getmodule(type(env))).values())
    functions = [f for f in written if inspect.isfunction(f) and not hasattr(f, "dispatch")]
    return not any(map(callable, vars(env).values())) and all(map(_is_gymnasiums, functions))


def _is_untouched(env: Any) -> bool:
    """Whether it acts just as Gymnasium wrote it: no other wrapper, and no method replaced."""
    *wrappers, inner = layers = layers_of(env)
    methods = [getattr(layer, name) for layer in layers for name in ("reset", "step")]
    return (
        all(type(each) in (TimeLimit, OrderEnforcing, PassiveEnvChecker) for each in wrappers)
        and all(inspect.ismethod(each) and _is_gymnasiums(each) for each in methods)
        and getattr(inner, "render_mode", None) != "human"
    )


def _is_gymnasiums(function: Any) -> bool:
    return str(function.__globals__.get("__name__")).startswith("gymnasium.")
