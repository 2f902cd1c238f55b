"""A world that is stepped by calling the environment itself."""

import copy
import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.python import bins as binning
from qlearnlab.worlds.python.actions import actions_of, name_of
from qlearnlab.worlds.python.chance import OwnChance
from qlearnlab.worlds.python.observations import Sensing, boxes_in, needs_bins, sensing
from qlearnlab.worlds.python.protocol import ENDINGS, resetter, unpack_step
from qlearnlab.worlds.python.simulation import PythonSimulation
from qlearnlab.worlds.states import SeenStates, States, plain
from qlearnlab.worlds.world import GOES_ON, World, checked_mask

MOST_LISTED = 2**16  # Up to this many states all get a row at the start, in their natural order.
MOST_NUMBERS = 10_000  # In one observation
SAMPLED_STEPS = 2000


class PythonWorld(World):
    """With `fresh_env`, each simulation gets its own environment. Otherwise they share `env`."""

    mode = "python"
    noisy = True
    endings = ENDINGS

    def __init__(
        self,
        name: str,
        env: Any,
        max_steps: int,
        fresh_env: Callable[[], Any] | None = None,
        actions: Sequence[Any] | None = None,
        bins: Sequence[int] | None = None,
        bounds: Any = None,
        masks: bool = True,
    ) -> None:
        self.name, self.env, self.max_steps, self.has_masks = name, env, max_steps, masks
        self._fresh_env, self.portable = fresh_env, fresh_env is not None
        self.shared = fresh_env is None
        self.last_user = 0  # The `id` of the simulation that last reset an environment
        self.options = {"masks": masks}

        self.sent = actions_of(env, actions)
        self.actions = tuple(map(name_of, self.sent))
        if actions is not None and all(type(each) in (str, int, float) for each in actions):
            self.options["actions"] = list(actions)

        self.observation_space = self._space(binned=bins is not None or bounds is not None)
        self.sensing = self._sensing(bins, bounds)
        self.size = self.sensing.size if self.sensing else None

    def make_env(self) -> Any:
        return self._fresh_env() if self._fresh_env else self.env

    def new_states(self) -> States:
        listed = self.sensing and self.size and self.size <= MOST_LISTED
        return SeenStates(self.sensing.all_states() if self.sensing and listed else ())

    def simulation(self, rng: Rng, states: States, learning: bool) -> PythonSimulation:
        assert isinstance(states, SeenStates)
        row_of = states.finder(learning)
        if self.sensing is None:
            return PythonSimulation(self, rng, row_of)
        state_of = self.sensing.state_of
        return PythonSimulation(self, rng, lambda observation: row_of(state_of(observation)))

    def observing(self, rng: Rng, locate: Callable[[Any], int]) -> PythonSimulation:
        """A live copy in which `locate` turns each observation into the loop's number for it."""
        return PythonSimulation(self, rng, locate)

    def state_of(self, observation: Any) -> Any:
        return self.sensing.state_of(observation) if self.sensing else plain(observation)

    def gymnasium_action(self, column: int) -> Any:
        return self.sent[column]

    def allowed_by(self, mask: Any) -> np.ndarray:
        # A mask covers the whole action space, even if only some of its actions were chosen.
        if isinstance(space := getattr(self.env, "action_space", None), spaces.Discrete):
            return checked_mask(mask, int(space.n))[np.subtract(self.sent, space.start)]
        return super().allowed_by(mask)

    def sample(self, steps: int = SAMPLED_STEPS) -> list[Any]:
        """Observations from random play, the same every time."""
        reset, choose, seen = resetter(self.env), random.Random(0).choice, list[Any]()
        self.last_user = 0
        with OwnChance(0):
            while len(seen) < steps:
                seen.append(copy.deepcopy(reset(len(seen))[0]))
                for _ in range(min(self.max_steps, steps - len(seen))):
                    observation, _, ending, _ = unpack_step(self.env.step(choose(self.sent)))
                    seen.append(copy.deepcopy(observation))
                    if ending != GOES_ON:
                        break
        return seen

    def _space(self, binned: bool) -> spaces.Space[Any] | None:
        if isinstance(space := getattr(self.env, "observation_space", None), spaces.Space):
            return space
        if not binned:
            return None
        first = np.asarray(self.sample(1)[0])
        if first.dtype.kind not in "biuf":
            raise InputError(f"Only numbers can be sorted into bins, and not {first.tolist()!r}.")
        return spaces.Box(-np.inf, np.inf, first.shape, np.float64)

    def _sensing(self, bins: Sequence[int] | None, bounds: Any) -> Sensing | None:
        space, asked = self.observation_space, bins is not None or bounds is not None
        if space is None:
            return None
        if (numbers := sum(box.low.size for box, _ in boxes_in(space))) > MOST_NUMBERS:
            raise InputError(
                f"An observation here holds {numbers:,} numbers, and the limit is "
                f"{MOST_NUMBERS:,}. Wrap the environment so that it gives a few that matter."
            )
        # If one box needs bins they all get them, so `bins` and `bounds` list every dimension.
        if not asked and not any(needs_bins(box) for box, _ in boxes_in(space)):
            return sensing(space, None)
        if numbers == 0:
            raise InputError(f"bins and bounds are for continuous observations, not {space}.")
        bounds = self._bounds(space) if bounds is None else binning.check_bounds(bounds, numbers)
        self.options |= {"bins": binning.choose_bins(bins, numbers), "bounds": bounds}
        return sensing(space, iter(binning.inner_edges(self.options["bins"], bounds)))

    def _bounds(self, space: spaces.Space[Any]) -> list[list[float]]:
        inner = getattr(self.env, "unwrapped", None)
        if self.name in binning.KNOWN_BOUNDS and space is getattr(inner, "observation_space", None):
            return binning.KNOWN_BOUNDS[self.name]

        def sample() -> np.ndarray:
            return np.array([_flat(p for _, p in boxes_in(space, seen)) for seen in self.sample()])

        boxes = [box for box, _ in boxes_in(space)]
        low, high = _flat(box.low for box in boxes), _flat(box.high for box in boxes)
        return binning.choose_bounds(np.stack([low, high], axis=1), sample)


def _flat(parts: Iterable[Any]) -> np.ndarray:
    return np.concatenate([np.ravel(part) for part in parts], dtype=float)
