"""The stand-in for a user's own world, when a run is opened without it."""

from collections.abc import Hashable, Mapping
from typing import Any, NoReturn

import numpy as np

from qlearnlab.base.arrays import Arrays
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.features.measured import Grids, shifted_grids
from qlearnlab.worlds.features.reading import QUANTITY, Features, inputs_for
from qlearnlab.worlds.features.tilings import TileFeatures
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.states import SeenStates, States
from qlearnlab.worlds.world import Simulation, World


def outline(world: World) -> dict[str, Any]:
    """What a run file says of its world: enough to make it again, or else to stand in for it."""
    return {
        "name": world.name,
        "options": world.options,
        "portable": world.portable,
        "size": world.size,
        "actions": world.plain(world.actions),
        "endings": sorted(world.endings.items()),
        "mode": world.mode,
        "score_name": world.score_name,
        "noisy": world.noisy,
        "has_masks": world.has_masks,
        "grows": world.new_states().grows,
    }


class AbsentWorld(World):
    """It can spell a table and a history, and refuses to be played."""

    portable = can_play = False

    def __init__(self, outline: Mapping[str, Any], max_steps: int, reason: str = "") -> None:
        self.name, self.mode = str(outline["name"]), str(outline["mode"])
        self.actions: tuple[Hashable, ...] = plain(list(outline["actions"]))
        self.endings = {int(np.int8(code)): str(name) for code, name in outline["endings"]}
        self.score_name, self.max_steps = str(outline["score_name"]), max_steps
        self.noisy, self.has_masks = bool(outline["noisy"]), bool(outline["has_masks"])
        self.options, self.size = dict(outline["options"]), outline["size"]
        self.grows, self.reason = bool(outline["grows"]), reason
        self.attributes = None if outline["attributes"] is None else dict(outline["attributes"])

    def new_states(self) -> States:
        states = SeenStates(plain=self.plain)
        states.grows = self.grows
        return states

    def simulation(self, rng: Rng, states: States, learning: bool) -> Simulation:
        return AbsentSimulation(self)

    def state_of(self, observation: Any) -> Any:
        if self.options.keys() & {"bins", "sensors"}:
            raise self.refusal()
        return observation

    def features(self) -> Features:
        return AbsentFeatures(self)

    def tile_features(self) -> TileFeatures:
        return AbsentFeatures(self)

    def check_can_play(self) -> NoReturn:
        raise self.refusal()

    def refusal(self) -> InputError:
        return InputError(
            self.reason
            or f"This run was trained on your own code ({self.name}), which a run file never "
            "loads. Give it again: ql.load(path, world=...), or --world or --plugin in a command."
        )

    def gymnasium_action(self, column: int) -> Any:
        return self.actions[column]


class AbsentFeatures(TileFeatures):
    """Without its world, a network or a tiling has nothing to read."""

    world: AbsentWorld

    def __init__(self, world: AbsentWorld) -> None:
        super().__init__(world, world.new_states())
        self.inputs = inputs_for([QUANTITY])

    def simulation(self, rng: Rng, learning: bool) -> Simulation:
        return self.world.simulation(rng, self.states, learning)

    def reading_of(self, observation: Any) -> np.ndarray:
        raise self.world.refusal()

    def count_tiles(self, tilings: int, tiles: Any) -> int:
        return 0

    def tilings(self, tilings: int, tiles: Any) -> Grids:
        return shifted_grids(tilings, [1], [(0, 1)])


class AbsentSimulation(Simulation):
    def __init__(self, world: AbsentWorld) -> None:
        self.world = world
        self.saved: Arrays = {}

    @property
    def dynamics(self) -> NoReturn:
        raise self.world.refusal()

    def scene(self, state: int) -> NoReturn:
        raise self.world.refusal()

    def snapshot(self) -> Arrays:
        return self.saved

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        self.saved = dict(saved)
