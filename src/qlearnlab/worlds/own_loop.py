"""The world of a run that the user's own loop drives. All that is known of it is its actions."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from gymnasium import spaces

from qlearnlab.base.declared import checked
from qlearnlab.errors import InputError
from qlearnlab.worlds.absent import AbsentWorld
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.python import bins as binning
from qlearnlab.worlds.python.actions import actions_of, name_of
from qlearnlab.worlds.python.observations import Sensing, sensing
from qlearnlab.worlds.python.protocol import ENDINGS

REASON = (
    "This run learns from your own loop, with choose and learn, so it has no world to play in. "
    "To give it one, save it, and open it with ql.load(path, world=...)."
)


class OwnLoopWorld(AbsentWorld):
    mode = "loop"

    def __init__(self, actions: Any, bins: Any = None, bounds: Any = None) -> None:
        self.sent = actions_of(None, actions)
        outline = {
            **{"name": "your loop", "mode": self.mode, "options": {}, "attributes": {}},
            **{"actions": (), "endings": ENDINGS.items(), "score_name": "reward", "size": None},
            **{"noisy": True, "has_masks": True, "grows": True},
        }
        super().__init__(outline, max_steps=2**32 - 1, reason=REASON)
        self.actions = tuple(map(name_of, self.sent))
        self.sensing: Sensing | None = None
        if bins is not None or bounds is not None:
            self._use_bins(bins, bounds)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "OwnLoopWorld":
        if isinstance(count := options.get("actions"), int | np.integer | spaces.Discrete):
            options = {**options, "actions": actions_of(SimpleNamespace(actions=count), None)}
        options = checked(Options, options, "option")
        if "actions" not in options:
            raise InputError("Give a world; or, to run your own loop, its actions=[...].")
        for name in options.keys() - {"actions", "bins", "bounds"}:
            raise InputError(f"{name} is an option of a world, and your own loop has none.")
        return cls(**options)

    @classmethod
    def again(cls, outline: Mapping[str, Any], given: Mapping[str, Any]) -> "OwnLoopWorld":
        """From a run file. Actions that it could only name, such as enums, may be `given`."""
        world = cls.of({"actions": plain(outline["actions"]), **outline["options"], **given})
        if plain(world.actions) != plain(outline["actions"]):
            raise InputError(f"it was trained with the actions {outline['actions']}")
        return world

    def state_of(self, observation: Any) -> Any:
        return self.sensing.state_of(observation) if self.sensing else observation

    def gymnasium_action(self, column: int) -> Any:
        return self.sent[column]

    def _use_bins(self, bins: Any, bounds: Any) -> None:
        if bounds is None:
            raise InputError("In your own loop, bins need bounds, such as [[-1, 1], [0, 5]].")
        count = len(bounds) if np.ndim(np.array(bounds, object)) == 2 else len(bins or [1])
        bins, bounds = binning.choose_bins(bins, count), binning.check_bounds(bounds, count)
        self.options = {"bins": bins, "bounds": bounds}
        box = spaces.Box(-np.inf, np.inf, (count,))
        self.sensing = sensing(box, iter(binning.inner_edges(bins, bounds)))
