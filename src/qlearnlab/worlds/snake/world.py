"""Snake as a world: the rules, the chosen sensors and the rewards, put together."""

import itertools
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from qlearnlab.base.arrays import Arrays, fill, require
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.coded import CodedStates, spell
from qlearnlab.worlds.features.reading import Features
from qlearnlab.worlds.features.tilings import TileFeatures
from qlearnlab.worlds.snake import defaults, patches, rules
from qlearnlab.worlds.snake.dynamics import Rewards, SnakeDynamics, layout_for
from qlearnlab.worlds.snake.features import SnakeFeatures
from qlearnlab.worlds.snake.highlights import highlights
from qlearnlab.worlds.snake.hints import SnakeHints
from qlearnlab.worlds.snake.rooms import new_rooms
from qlearnlab.worlds.snake.rules import DOWN, LEFT, RIGHT, UP
from qlearnlab.worlds.snake.sensors import SENSORS, Sensor
from qlearnlab.worlds.states import States
from qlearnlab.worlds.table import HEADINGS
from qlearnlab.worlds.world import Highlight, Scene, Simulation, World

TURNS = {"turn_left": -1, "straight": 0, "turn_right": 1}
DIRECTIONS = {"right": RIGHT, "left": LEFT, "down": DOWN, "up": UP}
ACTION_SETS = {"turns": tuple(TURNS), "directions": tuple(DIRECTIONS)}
SENSOR_HELP = {name: sensor.help for name, sensor in SENSORS.items()}


class SnakeWorld(World):
    """A state is a flat tuple, with one value for each part of each sensor."""

    mode = "compiled"
    noisy = True
    score_name = "food"
    endings = rules.ENDINGS
    sensor_help = SENSOR_HELP

    def __init__(
        self,
        name: str,
        width: int,
        height: int,
        wrap: bool,
        sensors: Mapping[str, Sensor],
        actions: Sequence[str],
        rewards: dict[str, float],
        preset: Mapping[str, Any],
    ) -> None:
        self.name, self.width, self.height, self.wrap = name, width, height, wrap
        self.sensors, self.rewards, self.preset = sensors, Rewards(**rewards), preset
        self.actions, self.steering = _steering(actions)
        self.parts = [values for each in sensors.values() for values in each.parts.values()]
        self.spans = spans_of({name: len(each.parts) for name, each in sensors.items()})
        self.size = math.prod(map(len, self.parts))
        self.max_steps = 2 * (width * height) ** 2  # Starving ends every game sooner.
        self.options = {
            "width": width,
            "height": height,
            "wrap": wrap,
            "sensors": list(sensors),
            "actions": list(self.actions),
            "rewards": rewards,
        }
        if "view" in sensors:
            self.options["view_size"] = math.isqrt(len(sensors["view"].parts))

    @property
    def hints(self) -> SnakeHints:
        return SnakeHints(self)

    def table_defaults(self) -> dict[str, Any]:
        return defaults.for_table(self.size, self.width * self.height)

    def network_defaults(self) -> dict[str, Any]:
        return defaults.for_network(self.rewards)

    def tile_defaults(self) -> dict[str, Any]:
        is_compiled = self.mode == "compiled"
        return defaults.for_tiles(len(patches.PATCHES), is_compiled) if patches.fits(self) else {}

    def new_states(self) -> States:
        return CodedStates(self.parts)

    def simulation(self, rng: Rng, states: States, learning: bool) -> "SnakeSimulation":
        assert isinstance(states, CodedStates)
        return SnakeSimulation(self, rng, states, learning)

    def features(self) -> Features:
        return SnakeFeatures(self)

    def tile_features(self) -> TileFeatures:
        if not patches.fits(self):
            raise InputError(
                f"Snake's tilings need just the sensors {', '.join(patches.SENSORS_USED)}, and a "
                f"view_size of at least {patches.SMALLEST_VIEW}. The world snake-view has them."
            )
        return patches.PatchFeatures(self)

    def describe(self, state: Any) -> str:
        return "; ".join(
            f"{name}: {self.sensors[name].in_words(state[span])}"
            for name, span in self.spans.items()
        )

    def phrases(self, description: str) -> list[tuple[str, str]]:
        return [phrase.partition(": ")[::2] for phrase in description.split("; ")]

    def action_towards(self, direction: str, scene: Scene, state: int) -> Hashable:
        asked = {self.heading_asked(str(scene.heading), each): each for each in self.actions}
        return asked.get(direction, "straight")

    def heading_asked(self, heading: str, action: Hashable) -> str:
        return HEADINGS[self.steering[HEADINGS.index(heading), self.column_of(action)]]

    def gymnasium_space(self) -> spaces.Space[Any]:
        return spaces.MultiDiscrete([len(values) for values in self.parts])

    def state_of(self, observation: Any) -> Any:
        # Gymnasium is shown each part's number, in an array.
        sizes = [len(values) for values in self.parts]
        if isinstance(observation, tuple) or np.shape(observation) != (len(sizes),):
            return observation
        if not all(digit in range(size) for digit, size in zip(observation, sizes)):
            return observation
        return spell(self.parts, map(int, observation))


class SnakeSimulation(Simulation):
    def __init__(self, world: SnakeWorld, rng: Rng, states: CodedStates, learning: bool) -> None:
        self.world, self.states = world, states
        self.board = rules.new_board(world.width, world.height, world.wrap, rng)
        self.reading = np.zeros(len(world.parts), np.uint8)
        self._dynamics = SnakeDynamics(
            board=self.board,
            rooms=new_rooms(self.board.cells()),
            steering=world.steering,
            rewards=world.rewards,
            layout=layout_for(world.spans),
            reading=self.reading,
            lookup=states.lookup,
            key=states.new_key(),
            learning=learning,
        )

    @property
    def dynamics(self) -> Any:
        return self._dynamics._replace(lookup=self.states.lookup)

    def sensed(self) -> Any:
        """The present state, whether or not the table has a row for it."""
        return spell(self.world.parts, self.reading)

    def scene(self, state: int) -> Scene:
        board = self.board
        head, *body = [(y, x) for x, y in rules.body_of(board)]
        food = rules.food_of(board)[::-1]
        return Scene(
            tiles=("." * board.width,) * board.height,
            agent=head,
            heading=HEADINGS[board.now["heading"]],
            body=tuple(body),
            food=None if food == head else food,
            text=self.world.describe(self.sensed()),
        )

    def highlights(self, state: int) -> Iterator[Highlight]:
        return highlights(self.world, self.reading, self.scene(state))

    def observe(self, state: int) -> tuple[Any, dict[str, Any]]:
        board = self.board
        info = {"body": rules.body_of(board), "food": rules.food_of(board)}
        return self.reading.astype(np.int64), info | {"score": int(board.score())}

    def can_continue(self) -> bool:
        return 0 < self.board.now["length"] < self.board.cells()

    def snapshot(self) -> Arrays:
        now = self.board.now
        position = [now["heading"], *rules.food_of(self.board), now["hunger"]]
        return {
            "rng": self.board.rng.state,
            "reading": self.reading,
            "body": np.array(rules.body_of(self.board), np.int64).reshape(-1, 2),
            "position": np.array(position, np.int64),
        }

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        fill({"rng": self.board.rng.state, "reading": self.reading}, saved)
        require(self.reading < self.states.sizes, "reading")
        if len(saved["body"]):
            heading, food_x, food_y, hunger = saved["position"].tolist()
            rules.lay_out(self.board, saved["body"].tolist(), heading, (food_x, food_y), hunger)


def spans_of(lengths: Mapping[str, int]) -> dict[str, slice]:
    """Where each stands, when they are laid end to end."""
    edges = itertools.pairwise(itertools.accumulate(lengths.values(), initial=0))
    return {name: slice(*edge) for name, edge in zip(lengths, edges)}


def _steering(actions: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The actions' names, and the heading that each asks for from each heading."""
    names = ACTION_SETS.get(str(actions[0]), ()) if len(actions) == 1 else tuple(actions)
    if sorted(map(str, names)) not in map(sorted, ACTION_SETS.values()):
        sets = " or ".join(f"{name!r} ({', '.join(each)})" for name, each in ACTION_SETS.items())
        raise InputError(f"Snake's actions are {sets}, not {actions!r}.")
    steering = [
        [(heading + TURNS[name]) % 4 if name in TURNS else DIRECTIONS[name] for name in names]
        for heading in range(4)
    ]
    return names, np.array(steering, np.int64)
