"""V* at gamma 1, where a total exists only if the rewards and costs come to a stop.

They stop when the episode ends, or when the agent rests: it goes on for ever, for nothing. A state
from which no policy is sure to do either is worth -inf.
"""

import numpy as np

from qlearnlab.analysis.exact.chains import chain_values
from qlearnlab.analysis.exact.model import Model
from qlearnlab.analysis.exact.optimum import improve
from qlearnlab.base.compiler import kernel


def undiscounted_values(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """V*, and a policy that earns it. A loop that pays raises `PayingLoopError`."""
    resting = _sustainable(model, model.reward == 0)
    safe, stops = model, model.ends | resting
    while ((doomed := ~safe.backwards.reach(stops.any(axis=1))) & _can_act(safe)).any():
        usable = _sustainable(safe, (safe.reward > -np.inf) & ~doomed[:, None])
        safe, stops = _limited_to(usable, safe), stops & usable

    policy, can_stop = safe.heading_for(stops.any(axis=1)), stops.any(axis=1)
    ending_chance = 1 - np.einsum("sao->sa", safe.chance[can_stop])
    policy[can_stop] = (
        stops[can_stop] + ending_chance * stops[can_stop] + 2 * resting[can_stop]
    ).argmax(axis=1)
    if doomed.any():
        _refuse_paying_loops(model, doomed)
        safe.reward[doomed, 0], safe.ends[doomed, 0], policy[doomed] = 0, True, 0
    values = chain_values(safe.following(policy), 1.0)
    improve(safe, 1.0, values, policy)
    values[doomed], policy[doomed] = -np.inf, model.reward[doomed].argmax(axis=1)
    return values, policy


def _refuse_paying_loops(model: Model, doomed: np.ndarray) -> None:
    """If they could give up at no cost, only a paying loop would keep these states endless."""
    if (model.reward[doomed] > 0).any():
        parts = model.reward, model.ends, model.chance, model.next_state
        wider = Model(
            *(np.concatenate([np.zeros_like(part[:, :1]), part], axis=1) for part in parts)
        )
        wider.ends[:, 0] = True
        improve(wider, 1.0, np.zeros(len(model)), np.zeros(len(model), np.intp))


def _can_act(model: Model) -> np.ndarray:
    return model.reward.max(axis=1) > -np.inf


def _limited_to(usable: np.ndarray, model: Model) -> Model:
    limited = Model(model.reward.copy(), model.ends.copy(), model.chance.copy(), model.next_state)
    limited.forbid(~usable)
    return limited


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
