"""A world that is stepped by calling the environment itself."""

import contextlib
import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from qlearnlab.base.literals import to_json
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.features.measured import MeasuredFeatures
from qlearnlab.worlds.features.python import PlainFeatures, SpaceFeatures
from qlearnlab.worlds.features.reading import Features
from qlearnlab.worlds.features.tilings import TileFeatures
from qlearnlab.worlds.plain import atoms
from qlearnlab.worlds.python import bins as binning
from qlearnlab.worlds.python.actions import name_of
from qlearnlab.worlds.python.attributes import unusual_wrappers
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.observations import Sensing, boxes_in, needs_bins, sensing
from qlearnlab.worlds.python.old_gym import as_space
from qlearnlab.worlds.python.protocol import ENDINGS
from qlearnlab.worlds.python.simulation import PythonSimulation
from qlearnlab.worlds.states import SeenStates, States
from qlearnlab.worlds.world import World

MOST_LISTED = 2**16  # Up to this many states all get a row at the start, in their natural order.
MOST_NUMBERS = 10_000  # In one observation
MOST_FOR_A_TABLE = 100_000  # States
SAMPLED_STEPS = 2000
USUAL_MAX_STEPS = 1000


class PythonWorld(World):
    """With `fresh_env`, each simulation gets its own environment. Otherwise they share `env`."""

    mode = "python"
    noisy = True
    measured_features = MeasuredFeatures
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
        usual_bounds: Any = None,
    ) -> None:
        self.name, self.env, self.max_steps, self.has_masks = name, env, max_steps, masks
        self._fresh_env, self.portable = fresh_env, fresh_env is not None
        self.shared = fresh_env is None
        self.options = {"masks": masks} | ({} if actions is None else {"actions": to_json(actions)})
        self.environment, self._chosen_actions = Environment(env, actions, masks), actions
        self.actions = tuple(map(name_of, self.environment.actions))

        self.observation_space = self._space(binned=bins is not None or bounds is not None)
        self.sensing: Sensing | None = None
        self.size = None
        self.may_need_bins = self.shared and self.observation_space is None
        if self.observation_space is not None:
            self._choose_states(self.observation_space, bins, bounds, usual_bounds)

    @property
    def steps_taken(self) -> int:
        return int(self.environment.steps[0])

    def bin_free_floats(self, first_state: Any, steps: int, episodes: int) -> None:
        found, has_floats = {}, any(isinstance(each, float) for each in atoms(first_state))
        if has_floats and steps > binning.MOST_BINS and episodes:
            sample = self.sample(min(steps, SAMPLED_STEPS), min(episodes, SAMPLED_STEPS))
            found = binning.bins_for_sample(sample, binning.STEPPED_CELLS)
        self.use_bins(found.get("bins"), found.get("bounds"))

    def use_bins(self, bins: Any, bounds: Any) -> None:
        if self.may_need_bins and bins is not None:
            self.observation_space = space = self._space(binned=True)
            self._choose_states(space, bins, bounds, None)
        self.may_need_bins = False

    @property
    def lacks_bounds(self) -> bool:
        return "bins" in self.options and "bounds" not in self.options

    def find_bounds(self, steps: int = SAMPLED_STEPS, episodes: int = SAMPLED_STEPS) -> None:
        space, rows = self.observation_space, []
        for seen in self.sample(min(steps, SAMPLED_STEPS), episodes):
            with contextlib.suppress(TypeError, ValueError, LookupError):  # As None, at the end
                rows.append(_flat(part for _, part in boxes_in(space, seen)))
        rows = [row for row in rows if len(row) == len(self.options["bins"])]
        if not rows:
            raise InputError(f"The observations of {self.name} do not fit {space}.")
        self.use_bounds(binning.choose_bounds(_declared_bounds(space), np.array(rows)))

    def use_bounds(self, bounds: list[list[float]]) -> None:
        self.options["bounds"], bins = bounds, self.options["bins"]
        self.sensing = sensing(self.observation_space, iter(binning.inner_edges(bins, bounds)))

    def new_states(self) -> States:
        listed = self.sensing and self.size and self.size <= MOST_LISTED
        return SeenStates(self.sensing.all_states() if self.sensing and listed else (), self.plain)

    def simulation(self, rng: Rng, states: States, learning: bool) -> PythonSimulation:
        assert isinstance(states, SeenStates)
        row_of = states.finder(learning)
        if self.sensing is None:
            return self.observing(rng, row_of)
        state_of = self.sensing.state_of
        return self.observing(rng, lambda observation: row_of(state_of(observation)))

    def observing(self, rng: Rng, locate: Callable[[Any], int]) -> PythonSimulation:
        """A live copy in which `locate` turns each observation into the loop's number for it."""
        environment = self.environment
        if self._fresh_env:
            environment = Environment(self._fresh_env(), self._chosen_actions, self.has_masks)
        elif self.plays_in_copies:
            environment = _copy_of(environment, self.name)
        return PythonSimulation(environment, self.shared, rng, locate, self._in_words)

    def features(self) -> Features:
        space = self.observation_space
        with contextlib.suppress(NotImplementedError):  # A space of its own, as MiniGrid's mission
            if space is not None and space.is_np_flattenable:
                return SpaceFeatures(self, space)
        return PlainFeatures(self)

    def tile_features(self) -> TileFeatures:
        if self.sensing is None:
            raise InputError(
                f"tilings are for states that are measurements. If those of {self.name} are, say "
                "so with bins=8, or give it an observation_space."
            )
        if "bins" not in self.options:
            return super().tile_features()
        if spaces.flatdim(self.observation_space) != len(self.options["bins"]):  # type: ignore[arg-type]
            raise InputError(
                f"tilings need an observation made only of Boxes, not {self.observation_space}."
            )
        return self.measured_features(self)

    def faster_mode(self, met: States) -> str | None:
        if not self.shared or "mode" in self.options:
            return None
        numbers = {atom for state in met[:SAMPLED_STEPS] for atom in atoms(state)}
        fractions = sum(isinstance(each, float) and not each.is_integer() for each in numbers)
        is_continuous = "bins" in self.options or fractions > binning.MOST_BINS
        if not is_continuous and (self.size or len(met)) <= MOST_FOR_A_TABLE:
            return "table"
        return None if unusual_wrappers(self.env) else "compiled"

    def without_masks(self) -> "PythonWorld":
        world = copy.copy(self)
        world.has_masks, world.options = False, self.options | {"masks": False}
        world.environment = copy.copy(self.environment)
        world.environment.reads_masks = False
        return world

    def state_of(self, observation: Any) -> Any:
        return self.sensing.state_of(observation) if self.sensing else observation

    def gymnasium_action(self, column: int) -> Any:
        return self.environment.actions[column]

    def allowed_by(self, mask: Any) -> np.ndarray:
        return self.environment.masks.allowed_by(mask)

    def sample(self, steps: int, episodes: int = 1) -> list[Any]:
        """Observations from random play, the same every time."""
        return self.environment.sample(steps, max(1, episodes), self.max_steps)

    def _in_words(self, observation: Any) -> str:
        return self.describe(self.plain(self.state_of(observation)))

    def _space(self, binned: bool) -> spaces.Space[Any] | None:
        space = as_space(getattr(self.env, "observation_space", None))
        if isinstance(space, spaces.Space):
            return space
        if not binned:
            return None
        first = np.asarray(self.sample(1)[0])
        if first.dtype.kind not in "biuf":
            raise InputError(f"Only numbers can be sorted into bins, and not {first.tolist()!r}.")
        return spaces.Box(-np.inf, np.inf, first.shape, np.float64)

    def _choose_states(self, space: Any, bins: Any, bounds: Any, usual_bounds: Any) -> None:
        if (numbers := sum(box.low.size for box, _ in boxes_in(space))) > MOST_NUMBERS:
            raise InputError(
                f"An observation here holds {numbers:,} numbers, and the limit is "
                f"{MOST_NUMBERS:,}. Wrap the environment so that it gives a few that matter."
            )
        # If one box needs bins they all get them, so `bins` and `bounds` list every dimension.
        if bins is bounds is None and not any(needs_bins(box) for box, _ in boxes_in(space)):
            self.sensing = sensing(space, None)
            self.size = self.sensing.size
            return
        if numbers == 0:
            raise InputError(f"bins and bounds are for continuous observations, not {space}.")
        self.options["bins"] = bins = binning.choose_bins(bins, numbers)
        self.size = sensing(space, iter(binning.inner_edges(bins, [[0, 1]] * numbers))).size

        declared, bounds = _declared_bounds(space), usual_bounds if bounds is None else bounds
        if bounds is not None:
            self.use_bounds(binning.check_bounds(bounds, numbers))
        elif (np.abs(declared) < binning.UNBOUNDED).all():
            self.use_bounds(binning.choose_bounds(declared, declared.T))
        elif not self.shared:  # The user's own world waits for a run, whose budget limits this.
            self.find_bounds()


def _copy_of(environment: Environment, name: str) -> Environment:
    try:
        return copy.deepcopy(environment)
    except Exception as error:  # An object's own __reduce__ may raise anything.
        raise InputError(
            f"Tests during training play in a copy of {name}, which cannot be copied ({error})."
        ) from error


def _declared_bounds(space: Any) -> np.ndarray:
    boxes = [box for box, _ in boxes_in(space)]
    return np.stack([_flat(box.low for box in boxes), _flat(box.high for box in boxes)], axis=1)


def _flat(parts: Iterable[Any]) -> np.ndarray:
    return np.concatenate([np.ravel(part) for part in parts], dtype=float)
