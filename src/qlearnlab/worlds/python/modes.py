"""Which kind of world an environment becomes, for each `mode`."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

from gymnasium.envs.toy_text import blackjack
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from qlearnlab.errors import InputError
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
    usual = "table" if known else "python"
    world: World
    match mode or usual:
        case "python":
            world = PythonWorld(name, env, limit or USUAL_MAX_STEPS, fresh_env, **options)
        case "table":
            world = known() if known else _read(name, env, limit, **options)
        case _:
            raise InputError(f'{name} cannot be compiled. Use mode="table" or mode="python".')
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
    if type(inner) is blackjack.BlackjackEnv and _has_usual_rules(inner):
        rules = bool(inner.natural), bool(inner.sab)
        return lambda: _own_copy(_blackjack(name, limit, masks, *rules))
    table = as_table(name, inner, limit or USUAL_MAX_STEPS, masks)
    return None if table is None else lambda: table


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


def _has_usual_rules(env: Any) -> bool:
    """Gymnasium keeps them in its module, where a program may have changed them."""
    functions = [each for each in vars(blackjack).values() if inspect.isfunction(each)]
    is_replaced = any(map(callable, vars(env).values())) or not all(map(_is_gymnasiums, functions))
    return tuple(blackjack.deck) == CARDS and not is_replaced and _is_gymnasiums(env._get_obs)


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
