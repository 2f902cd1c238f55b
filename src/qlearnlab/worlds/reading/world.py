"""A user's environment as a table world."""

import copy
from functools import cached_property
from typing import Any

import numpy as np

from qlearnlab.base.literals import to_json
from qlearnlab.errors import InputError
from qlearnlab.worlds.hidden import HiddenStateWorld
from qlearnlab.worlds.python.actions import name_of
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.observations import Sensing, boxes_in, needs_bins, sensing
from qlearnlab.worlds.python.old_gym import as_space
from qlearnlab.worlds.python.protocol import ENDINGS
from qlearnlab.worlds.python.world import MOST_LISTED, USUAL_MAX_STEPS
from qlearnlab.worlds.reading.reader import read


class ReadWorld(HiddenStateWorld):
    """It takes observations and gives actions as the environment does."""

    def __init__(
        self,
        name: str,
        env: Any,
        limit: int | None,
        actions: Any = None,
        masks: bool = True,
        **binning: Any,
    ) -> None:
        if binning:
            raise InputError('bins and bounds are for continuous states, not for mode="table".')
        self._made_from = name, env, limit, actions
        self._environment = environment = Environment(env, actions, masks)
        self._space = as_space(getattr(env, "observation_space", None))
        known = self._sensing
        listed = list(known.all_states()) if known.size and known.size <= MOST_LISTED else []
        table = read(name, environment, known.state_of, listed, limit or USUAL_MAX_STEPS)
        max_steps = min(filter(None, (limit, table.limit)), default=USUAL_MAX_STEPS)
        options = {"masks": masks} | ({} if actions is None else {"actions": to_json(actions)})
        names = tuple(map(name_of, environment.actions))
        super().__init__(name, table.transitions, table.states, names, ENDINGS, max_steps, options)
        self.hide(table.hidden, table.leaves_out)

    def without_masks(self) -> "ReadWorld":
        if not self.has_masks:
            world = copy.copy(self)
        else:  # What a forbidden action does has not been read.
            world = ReadWorld(*self._made_from, masks=False)
            world.portable, world.attributes, world.env = self.portable, self.attributes, self.env
        world.options = self.options | {"masks": False}
        return world

    def state_of(self, observation: Any) -> Any:
        return self._sensing.state_of(observation)

    def gymnasium_action(self, column: int) -> Any:
        return self._environment.actions[column]

    def allowed_by(self, mask: Any) -> np.ndarray:
        return self._environment.masks.allowed_by(mask)

    @cached_property
    def _sensing(self) -> Sensing:
        """A box of floats gets no bins here: each observation that is met is a state."""
        has_floats = any(needs_bins(box) for box, _ in boxes_in(self._space))
        return sensing(None if has_floats else self._space, None)
