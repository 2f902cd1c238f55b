"""Which of our classes stands for which of Gymnasium's."""

import math
from typing import Any

import numpy as np
from gymnasium.envs.classic_control import AcrobotEnv, CartPoleEnv, MountainCarEnv

from qlearnlab.worlds.classic_control.acrobot import Acrobot
from qlearnlab.worlds.classic_control.cart_pole import CartPole
from qlearnlab.worlds.classic_control.mountain_car import MountainCar

# For each: our class, and the attributes that hold its arguments
TWINS: dict[type, tuple[type, tuple[str, ...]]] = {
    CartPoleEnv: (CartPole, ("_sutton_barto_reward",)),
    MountainCarEnv: (MountainCar, ("goal_velocity",)),
    AcrobotEnv: (Acrobot, ()),
}
# Gymnasium keeps these in the class, where a program may have changed them.
ACROBOT = {
    **dict.fromkeys(("LINK_LENGTH_1", "LINK_MASS_1", "LINK_MASS_2", "LINK_MOI"), 1),
    **{"LINK_COM_POS_1": 0.5, "LINK_COM_POS_2": 0.5, "AVAIL_TORQUE": [-1, 0, 1], "dt": 0.2},
    **{"MAX_VEL_1": 4 * math.pi, "MAX_VEL_2": 9 * math.pi},
    **{"torque_noise_max": 0, "book_or_nips": "book"},
}
NOT_RULES = ("state", "steps_beyond_terminated", "render_mode", "screen", "clock", "isopen", "spec")


def twin_of(env: Any) -> Any:
    """Ours, if this is one of Gymnasium's three with its usual constants. Otherwise None."""
    if type(env) not in TWINS:
        return None
    cls, held_in = TWINS[type(env)]
    arguments = {name.lstrip("_"): getattr(env, name) for name in held_in}
    usual = vars(type(env)(**arguments)) | (ACROBOT if cls is Acrobot else {})
    if not all(isinstance(each, int | float) for each in arguments.values()) or any(
        not np.array_equal(getattr(env, name), usual[name]) for name in usual.keys() - NOT_RULES
    ):
        return None
    twin = cls(**arguments)
    twin.action_space, twin.observation_space = env.action_space, env.observation_space
    return twin


def usual_bounds(env: Any) -> Any:
    """For the bins of one of the three, changed or not, if its own space is no guide."""
    inner = getattr(env, "unwrapped", env)
    if getattr(env, "observation_space", None) is not getattr(inner, "observation_space", None):
        return None
    return getattr(TWINS[type(inner)][0], "bounds", None) if type(inner) in TWINS else None
