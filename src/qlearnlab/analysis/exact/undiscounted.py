"""At gamma 1 a total exists only if the rewards and costs come to a stop.

They stop when the episode ends, or when the agent "rests": it stays for ever in a loop whose
rewards are all 0. A state is "doomed", and worth -inf, if no policy is sure to do either.
"""

from typing import Any

import numpy as np

from qlearnlab.analysis.exact.model import Model
from qlearnlab.base.compiler import kernel
from qlearnlab.worlds.world import GOES_ON


def stopping_policy(model: Model) -> tuple[Model, np.ndarray, np.ndarray]:
    """Return a safe model, a policy that is sure to stop in it, and which states are doomed.

    The safe model forbids every action that risks never stopping. Doomed states end at once in it.
    """
    resting = _sustainable(model, model.reward == 0)
    safe, usable = model, model.reward > -np.inf
    while True:
        stops = (model.ends | resting) & usable
        can_stop = stops.max(axis=1)
        doomed = ~safe.backwards.reach(can_stop)
        if not usable[doomed].any():
            break
        usable = _sustainable(model, usable & ~doomed[:, None])
        safe = model.allowing(usable)

    policy = safe.policy_towards(can_stop)
    # Rest where that is possible, or else take the best chance of ending.
    ending_chance = 1 - model.chance_of_going_on()[can_stop]
    liking = np.where(stops[can_stop], ending_chance + 2 * resting[can_stop], -1)
    policy[can_stop] = liking.argmax(axis=1)
    safe.reward[doomed, 0], safe.ends[doomed, 0], policy[doomed] = 0, True, 0
    return safe, policy, doomed


def with_exit_action(model: Model) -> Model:
    """The model with a new first action, which ends the episode with a reward of 0."""
    wider = model.rearranged(lambda pairs: np.insert(pairs, 0, 0, axis=1))
    wider.ends[:, 0] = True
    return wider


def _sustainable(model: Model, actions: np.ndarray) -> np.ndarray:
    """The given actions that can be used for ever: each leads only to states that have one."""
    usable, alive = actions.copy(), actions.max(axis=1)
    dead = np.empty(len(model), np.uint32)
    count = int(np.count_nonzero(~alive))
    dead[:count] = np.flatnonzero(~alive)
    _prune(tuple(model.successors), *model.backwards, usable, alive, dead, count)
    return usable


@kernel
def _prune(
    successors: Any,
    first: np.ndarray,
    last: np.ndarray,
    earlier: np.ndarray,
    usable: np.ndarray,
    alive: np.ndarray,
    dead: np.ndarray,
    count: int,
) -> None:
    """`dead` is a stack of `count` states, into which usable actions may still lead."""
    first_outcome, last_outcome, _, next_state, ending = successors
    while count:
        count -= 1
        lost = dead[count]
        for place in range(first[lost], last[lost]):
            state, any_left = earlier[place], False
            for action in range(usable.shape[1]):
                for each in range(first_outcome[state, action], last_outcome[state, action]):
                    if next_state[each] == lost and ending[each] == GOES_ON:
                        usable[state, action] = False
                any_left |= usable[state, action]
            if alive[state] and not any_left:
                alive[state], dead[count] = False, state
                count += 1
