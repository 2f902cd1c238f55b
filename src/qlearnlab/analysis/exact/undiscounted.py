"""At gamma 1 a total exists only if the rewards and costs come to a stop.

They stop when the episode ends, or when the agent rests: it goes on for ever, for nothing. A state
from which no policy is sure to do either is worth -inf.
"""

from dataclasses import replace

import numpy as np

from qlearnlab.analysis.exact.model import Model
from qlearnlab.base.compiler import kernel


def stopping_policy(model: Model) -> tuple[Model, np.ndarray, np.ndarray]:
    """The model without the actions that risk never stopping, a policy that is sure to stop in it,
    and the doomed states, which have no other actions. In that model they end at once."""
    resting = _sustainable(model, model.reward == 0)
    safe, usable = model, model.reward > -np.inf
    while True:
        stops = (model.ends | resting) & usable
        can_stop = stops.max(axis=1)
        doomed = ~safe.backwards.reach(can_stop)
        if not usable[doomed].any():
            break
        usable = _sustainable(model, usable & ~doomed[:, None])
        if safe is model:
            safe = replace(
                model,
                reward=model.reward.copy(),
                ends=model.ends.copy(),
                chance=model.chance.copy(),
            )
        safe.forbid(~usable)

    policy = safe.heading_for(can_stop)
    # Rest where that is possible, or else take the best chance of ending.
    ending_chance = 1 - np.einsum("sao->sa", model.chance[can_stop])
    liking = np.where(stops[can_stop], ending_chance + 2 * resting[can_stop], -1)
    policy[can_stop] = liking.argmax(axis=1)
    safe.reward[doomed, 0], safe.ends[doomed, 0], policy[doomed] = 0, True, 0
    return safe, policy, doomed


def with_way_out(model: Model) -> Model:
    """The model with a new first action, which ends the episode for nothing."""
    wider = Model(*(np.insert(part, 0, 0, axis=1) for part in model.parts))
    wider.ends[:, 0] = True
    return wider


def _sustainable(model: Model, actions: np.ndarray) -> np.ndarray:
    """Those of these actions that never lead to a state where none of them is left."""
    usable, alive = actions.copy(), actions.max(axis=1)
    dead = np.empty(len(model), np.uint32)
    count = int(np.count_nonzero(~alive))
    dead[:count] = np.flatnonzero(~alive)
    _prune(model.chance, model.next_state, *model.backwards, usable, alive, dead, count)
    return usable


@kernel
def _prune(
    chance: np.ndarray,
    next_state: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    earlier: np.ndarray,
    usable: np.ndarray,
    alive: np.ndarray,
    dead: np.ndarray,
    count: int,
) -> None:
    """`dead` is a stack of `count` states, into which usable actions may still lead."""
    while count:
        count -= 1
        lost = dead[count]
        for place in range(first[lost], last[lost]):
            state, any_left = earlier[place], False
            for action in range(chance.shape[1]):
                for outcome in range(chance.shape[2]):
                    if (
                        next_state[state, action, outcome] == lost
                        and chance[state, action, outcome]
                    ):
                        usable[state, action] = False
                any_left |= usable[state, action]
            if alive[state] and not any_left:
                alive[state], dead[count] = False, state
                count += 1
