"""What every world offers. A `World` never changes; a `Simulation` is one live copy of it."""

import contextlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from gymnasium import spaces

from qlearnlab.base.arrays import Arrays
from qlearnlab.base.compiler import kernel
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError, unknown
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.states import States

if TYPE_CHECKING:
    from qlearnlab.worlds.features.reading import Features
    from qlearnlab.worlds.features.tilings import TileFeatures
    from qlearnlab.worlds.table import Grid, TableWorld

# How a step ends. Positive codes terminate the episode: nothing follows, so there is no future to
# count. Negative codes only cut it short.
GOES_ON = 0
TERMINATED = 1  # In a world that has only one way to end
TRUNCATED = -1


class Dynamics(Protocol):
    """A world as compiled code sees it. States are rows of the table, and actions its columns."""

    def reset(self) -> int:
        """Start an episode, and return its first state."""

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        """Return the next state, the reward and the ending."""

    def score(self, total_reward: float, ending: int) -> float:
        """The score of the episode that has just ended."""

    def allows(self, state: int, action: int) -> bool:
        """Whether the action may be taken in the current state. One always may."""

    def mask_may_change(self) -> bool:
        """Whether `allows` must be asked again at every visit to a state."""


class Scene(NamedTuple):
    """One moment of a world, for any view to draw. Places are (row, column)."""

    tiles: tuple[str, ...] = ()  # Rows of map marks: . # S G H. Empty where there is no board.
    agent: tuple[int, int] | None = None
    heading: str | None = None  # north, east, south or west
    body: tuple[tuple[int, int], ...] = ()  # Snake, from the neck to the tail
    food: tuple[int, int] | None = None
    text: str = ""  # The state in words


# A cell to mark on a scene: its "place", and a "kind" such as "seen", "safe" or "danger".
Highlight = dict[str, Any]


class Transition(NamedTuple):
    """One step, as someone who watches the world sees it."""

    scene: Scene
    action: Hashable
    reward: float
    after: Scene
    ending: str | None


class BlindSpot(NamedTuple):
    missed: str  # What the state does not show
    evidence: str
    sensors: list[str]  # These would show it.


class Hints(Protocol):
    """What a world with no model and no goal to reach can tell a diagnosis."""

    low_score: float  # A mean score below this is poor play.

    def blind_spot(self, random_play: Sequence[Transition]) -> BlindSpot | None:
        """Something that decided these steps' outcomes, and that the state does not show."""


class Simulation(ABC):
    """One live copy of a world, with random numbers of its own."""

    @property
    @abstractmethod
    def dynamics(self) -> Dynamics:
        """What to hand to compiled code. Ask again after the states have grown."""

    @abstractmethod
    def scene(self, state: int) -> Scene:
        """The present moment, given the present state."""

    @abstractmethod
    def snapshot(self) -> Arrays:
        """All that `restore` needs to carry on from here."""

    @abstractmethod
    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Carry on from a snapshot. It may come from a file, so check it."""

    def highlights(self, state: int) -> Iterator[Highlight]:
        """The cells that the agent senses now."""
        yield {"kind": "seen", "place": self.scene(state).agent}

    def observe(self, state: int) -> tuple[Any, dict[str, Any]]:
        """The present observation and info, for Gymnasium."""
        return state, {}

    def can_continue(self) -> bool:
        """False if the episode under way is lost, so that the next step must start a new one."""
        return True

    def running(self) -> contextlib.AbstractContextManager[object]:
        """Entered around every call to compiled code."""
        return contextlib.nullcontext()

    def score(self, total_reward: float) -> float:
        """The score of the episode under way."""
        return self.dynamics.score(total_reward, GOES_ON)

    def reset(self) -> int:
        with self.running():
            return _reset(self.dynamics)

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        with self.running():
            return _step(self.dynamics, state, action)


class World(ABC):
    """A problem to learn. Make one with `ql.world`."""

    name: str
    actions: tuple[Hashable, ...]
    endings: Mapping[int, str]
    max_steps: int  # The usual limit on an episode
    size: int | None  # How many states there can be, where that is known
    noisy: bool  # Whether the same action in the same state may turn out differently
    mode: str  # How it is stepped: from a "table", by "compiled" rules, or in "python"
    score_name = "reward"
    is_drawn = False  # Whether its class drew random numbers to make it, as a bandit does
    plays_in_copies = False  # While set, a new simulation leaves the user's own object alone.
    has_masks = False
    may_need_bins = False  # Whether it has yet to be seen if its states hold free floats
    leaves_out: tuple[str, ...] = ()  # Attributes that are known to matter, and not in its states
    can_play = True  # False for the stand-in of a world that is not here
    shared = False  # Whether its simulations are all one object, and so must take turns by episode

    grid: "Grid | None" = None  # Where its states lie on a map
    preset: Mapping[str, Any] = MappingProxyType({})  # Its lesson's or its textbook's settings
    sensor_help: Mapping[str, str] = MappingProxyType({})  # The sensors that a user can choose from

    options: dict[str, Any]  # As plain JSON values
    portable = True  # Whether `name` and `options` make it again, without the user's own code
    # If it was given as an object, a digest of each of its attributes. None if that is not known.
    attributes: Mapping[str, str] | None = MappingProxyType({})
    env: Any = None  # The environment that it was made from, if any
    plain: Any = staticmethod(plain)  # Spells the user's own states

    @property
    def model(self) -> "TableWorld | None":
        """This world as a table of transitions, if it has one. Only then can it be solved."""
        return None

    @property
    def hints(self) -> Hints | None:
        return None

    def table_defaults(self) -> dict[str, Any]:
        """Settings that are known to learn it well in a table. Empty if none are known."""
        return {}

    def network_defaults(self) -> dict[str, Any]:
        """The same for a network. They are laid over the usual ones."""
        return {}

    def tile_defaults(self) -> dict[str, Any]:
        """The same for tiles. With `tilings` among them, tiles are how it is usually learned."""
        return {}

    @property
    def steps_taken(self) -> int:
        """If it is `shared`: how often it has been stepped, for any purpose."""
        return 0

    def bin_free_floats(self, first_state: Any, steps: int, episodes: int) -> None:
        """If this state holds a float, see by random play, within both limits, if it needs bins."""
        raise NotImplementedError

    def use_bins(self, bins: Any, bounds: Any) -> None:  # noqa: B027
        """If it `may_need_bins`, settle that for good. None means no bins."""

    @property
    def lacks_bounds(self) -> bool:
        """Whether it must be played before its observations can be sorted into bins."""
        return False

    def find_bounds(self, steps: int, episodes: int) -> None:
        """Find them by random play, within both limits."""
        raise NotImplementedError

    def use_bounds(self, bounds: list[list[float]]) -> None:
        raise NotImplementedError

    @abstractmethod
    def new_states(self) -> States:
        """The states of a table that has seen nothing yet."""

    @abstractmethod
    def simulation(self, rng: Rng, states: States, learning: bool) -> Simulation:
        """A live copy. Only a learning one adds the new states that it meets to `states`."""

    @abstractmethod
    def features(self) -> "Features":
        """How it shows its states to a network."""

    def tile_features(self) -> "TileFeatures":
        """How tiles cover its states."""
        raise InputError(
            f"tilings are for states that are measurements, such as a position and a speed, and "
            f"those of {self.name} are not. Leave tilings out, and it learns a table."
        )

    def faster_mode(self, met: States) -> str | None:
        """The mode that would suit it better, judged by the states that training has met."""
        return None

    def check_can_play(self) -> None:  # noqa: B027
        """Raise `InputError` with the reason, unless `can_play`."""

    def known_masks(self) -> np.ndarray | None:
        """Which actions each state allows, where that is known beforehand."""
        return None

    def without_masks(self) -> "World":
        """The same world with masks=False; or this one, if it has no such option."""
        return self

    def as_data(self) -> dict[str, Any] | None:
        """If it is only numbers that no name or option gives: those, for a run file to hold."""
        return None

    def describe(self, state: Any) -> str:
        """A state in words."""
        return str(state)

    def phrases(self, description: str) -> list[tuple[str, str]]:
        """What `describe` gave, as a name and a value for each part of the state."""
        return [phrase.rpartition(" ")[::2] for phrase in description.split(", ")]

    def action_towards(self, direction: str, scene: Scene, state: int) -> Hashable | None:
        """The action that steers north, east, south or west from here, if one does."""
        return None

    def heading_asked(self, heading: str, action: Hashable) -> str | None:
        """The heading that an action asks for, in a world that may refuse it."""
        return None

    def gymnasium_space(self) -> spaces.Space[Any]:
        """The space of what `Simulation.observe` gives. Only for a world whose `size` is known."""
        return spaces.Discrete(len(self.new_states()))

    def state_of(self, observation: Any) -> Any:
        """The state that a Gymnasium observation stands for."""
        return observation

    def gymnasium_action(self, column: int) -> Any:
        """An action as this world's Gymnasium environment takes it."""
        return column

    def allowed_by(self, mask: Any) -> np.ndarray:
        """Which of `actions` a Gymnasium action mask allows."""
        return checked_mask(mask, len(self.actions))

    def column_of(self, action: Any) -> int:
        """Where an action stands in `actions`."""
        name = plain(action) if isinstance(action, np.ndarray | list | dict) else action
        if name not in self.actions:
            raise unknown("action", action, self.actions)
        return self.actions.index(name)

    def __getstate__(self) -> dict[str, Any]:
        """Without what it has cached, which a copy can work out again."""
        cached = {n for n, v in inspect.getmembers(type(self)) if isinstance(v, cached_property)}
        return {name: value for name, value in vars(self).items() if name not in cached}

    def __repr__(self) -> str:
        states = "" if self.size is None else f"{self.size:,} states, "
        return f"<World {self.name}: {states}{len(self.actions)} actions>"


def checked_mask(mask: Any, length: int) -> np.ndarray:
    if (isinstance(mask, tuple | list) and len(mask) != length) or np.shape(mask) != (length,):
        raise InputError(
            f"An action mask must hold one entry for each of the {length} actions, "
            f"not {mask!r:.60}. To ignore masks, give masks=False."
        )
    return np.asarray(mask, bool)


@kernel
def _reset(world: Dynamics) -> int:
    return world.reset()


@kernel
def _step(world: Dynamics, state: int, action: int) -> tuple[int, float, int]:
    return world.step(state, action)
