"""Moving a run to another world, part-way through."""

from qlearnlab.errors import InputError
from qlearnlab.runs.learner import Learner
from qlearnlab.worlds.options import SHAPING_STATES
from qlearnlab.worlds.world import World


def check_move(learner: Learner, new: World) -> None:
    """Every row and column of the table must keep its meaning."""
    old, states = learner.store.world, learner.store.states
    if not learner.store.is_table:
        raise InputError("Only a table can move to another world.")
    old.check_can_play()
    new.check_can_play()
    pairs = {name: (getattr(old, name), getattr(new, name)) for name in ("mode", "actions")}
    pairs |= {name: (old.options.get(name), new.options.get(name)) for name in SHAPING_STATES}
    pairs["masks"] = old.has_masks, new.has_masks
    pairs["endings"] = dict(old.endings), dict(new.endings)
    for name, (then, now) in pairs.items():
        if then != now:
            raise InputError(
                f"This run has {name} {then!r:.200}, and {new.name} has {now!r:.200}. "
                "It can only move to a world that has the same."
            )
    if old.mode == "compiled" and old.env is not None and states.grows:
        raise InputError('A compiled class codes its states in its own way. Use mode="python".')
    if old.size != new.size or (not states.grows and list(states) != list(new.new_states())):
        raise InputError(
            f"{new.name} has other states, so the run cannot move there. If walls come and go, "
            "write the world as a class: its states are added as they are met."
        )
