"""The world of a run that the user's own loop drives. All that is known of it is its actions."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from gymnasium import spaces

from qlearnlab.base.declared import checked
from qlearnlab.base.literals import from_json, is_lost, to_json
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.absent import AbsentWorld
from qlearnlab.worlds.options import Options
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.python import bins as binning
from qlearnlab.worlds.python.actions import actions_of, name_of
from qlearnlab.worlds.python.observations import Sensing, sensing
from qlearnlab.worlds.python.protocol import ENDINGS

REASON = (
    "This run learns from your own loop or log, so it has no world to play in. To give it one, "
    "save it, and open it with ql.load(path, world=...), or with --world in a command."
)


class OwnLoopWorld(AbsentWorld):
    mode = "loop"

    def __init__(self, actions: list[Any], bins: Any = None, bounds: Any = None) -> None:
        outline = {
            **{"name": "your loop", "mode": self.mode, "options": {}, "attributes": {}},
            **{"actions": (), "endings": ENDINGS.items(), "score_name": "reward", "size": None},
            **{"noisy": True, "has_masks": True, "grows": True},
        }
        super().__init__(outline, max_steps=2**32 - 1, reason=REASON)
        # As the user's program takes them. None if they came from a file that could not hold them.
        self.sent: list[Any] | None = actions_of(None, actions)
        self.actions = tuple(map(name_of, actions))
        self._columns = {plain(action): column for column, action in enumerate(actions)}
        self.sensing: Sensing | None = None
        if bins is not None or bounds is not None:
            self._use_bins(bins, bounds)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "OwnLoopWorld":
        if not isinstance(actions := options.get("actions"), str | None):  # A number, a space...
            options = {**options, "actions": _listed(actions)}
        options = checked(Options, options, "option")
        if "actions" not in options:
            raise InputError("Give a world; or, to run your own loop, its actions=[...].")
        for name in options.keys() - {"actions", "bins", "bounds"}:
            raise InputError(f"{name} is an option of a world, and your own loop has none.")
        return cls(**options)

    @classmethod
    def again(cls, saved: Mapping[str, Any], given: Mapping[str, Any]) -> "OwnLoopWorld":
        """From a run file. Actions that it could only name, such as enums, may be `given`."""
        for name in given.keys() - {"actions"}:
            raise InputError(f"a run keeps its options, {name} included")
        names, stored = plain(saved["actions"]), saved["data"]["actions"]
        actions = names if is_lost(stored) else from_json(stored)
        world = cls.of({"actions": actions, **saved["options"], **given})
        if plain(world.actions) != names:
            raise InputError(f"it was trained with the actions {names!r:.200}")
        if is_lost(stored) and not given:
            world.sent = None
        return world

    def as_data(self) -> dict[str, Any]:
        return {"actions": to_json(self.sent or self)}

    def state_of(self, observation: Any) -> Any:
        if self.sensing is None:
            return observation
        try:
            return self.sensing.state_of(observation)
        except InputError:
            raise
        except (TypeError, ValueError):
            raise InputError(
                f"With bins, a state must be numbers, not {observation!r:.80}."
            ) from None

    def gymnasium_action(self, column: int) -> Any:
        if self.sent is None:
            raise InputError(
                "This run's actions are your own objects, which a run file only names. "
                "Give them again: ql.load(path, actions=...)."
            )
        return self.sent[column]

    def column_of(self, action: Any) -> int:
        if (column := self._columns.get(plain(action))) is None:
            raise unknown("action", action, self.actions)
        return column

    def allowed_by(self, mask: Any) -> np.ndarray:
        flags = mask.tolist() if isinstance(mask, np.ndarray) else mask
        is_list = isinstance(flags, list | tuple) and len(flags) == len(self.actions)
        if not is_list or flags.count(True) + flags.count(False) < len(flags):
            raise InputError(
                f"An action mask must hold True or False for each of the {len(self.actions)} "
                f"actions, not {mask!r:.60}."
            )
        return np.array(flags, bool)

    def _use_bins(self, bins: Any, bounds: Any) -> None:
        if bounds is None:
            raise InputError("In your own loop, bins need bounds, such as [[-1, 1], [0, 5]].")
        count = len(bounds) if np.ndim(np.array(bounds, object)) == 2 else len(bins or [1])
        bins, bounds = binning.choose_bins(bins, count), binning.check_bounds(bounds, count)
        self.options = {"bins": bins, "bounds": bounds}
        box = spaces.Box(-np.inf, np.inf, (count,))
        self.sensing = sensing(box, iter(binning.inner_edges(bins, bounds)))


def _listed(actions: Any) -> list[Any]:
    if not (np.iterable(actions) or isinstance(actions, int | np.integer | spaces.Space)):
        raise InputError(f"actions must be a list, or how many there are, not {actions!r:.60}.")
    return actions_of(SimpleNamespace(actions=actions), None)
