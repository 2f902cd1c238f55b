"""What Snake tells a diagnosis: which scores are low, and what its sensors miss."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from qlearnlab.base.numerals import percent
from qlearnlab.worlds.world import BlindSpot, Transition

if TYPE_CHECKING:
    from qlearnlab.worlds.snake.world import SnakeWorld

AMBIGUOUS = 0.2  # A share of moves. With the right sensors it is 0.


class SnakeHints:
    def __init__(self, world: "SnakeWorld") -> None:
        self.world = world
        # A snake that senses only danger and food eats about 1.5 × √cells.
        self.low_score = 0.4 * math.sqrt(world.width * world.height)

    def blind_spot(self, random_play: Sequence[Transition]) -> BlindSpot | None:
        """The board decides whether a move kills, and whether it nears the food. Does the state?"""
        world, missed = self.world, {}
        deaths = [step for step in random_play if step.ending in ("wall", "body")]
        safe = [step for step in random_play if not step.ending]
        if (share := _ambiguous(deaths, safe)) >= AMBIGUOUS:
            missed["danger"] = (
                f"{percent(share)} of deaths came from a state and action that were safe"
            )
        nearing = [step for step in safe if _nears_food(step)]
        share = _ambiguous(nearing, [step for step in safe if not _nears_food(step)])
        if share >= AMBIGUOUS and not (world.wrap and "food" in world.sensors):
            missed["where the food is"] = (
                f"{percent(share)} of moves towards the food came from a state and action that "
                "led away"
            )
        if not missed:
            return None
        evidence = ", and ".join(f"{each} at other times" for each in missed.values())
        sensors = ["danger", "food", *["heading"] * ("straight" not in world.actions)]
        return BlindSpot(" and ".join(missed), evidence, sensors)


def _nears_food(step: Transition) -> bool:
    before, after, food = step.scene.agent, step.after.agent, step.scene.food
    return bool(before and after and food and math.dist(after, food) < math.dist(before, food))


def _ambiguous(these: list[Transition], others: list[Transition]) -> float:
    """The share of `these` whose state and action also occur in `others`."""
    pairs = {(step.scene.text, step.action) for step in others}
    return sum((step.scene.text, step.action) in pairs for step in these) / max(1, len(these))
