"""The built-in Snakes. They differ in sensors, actions and rewards, never in rules."""

from collections.abc import Callable, Mapping, Sequence

from qlearnlab.worlds.options import with_rewards
from qlearnlab.worlds.snake.world import SnakeWorld

REWARDS = {"food": 10, "death": -100, "step": -0.05, "closeness": 0}
LESSON_REWARDS = {"food": 10, "death": -10, "step": 0, "closeness": 1}


def _preset(
    name: str, sensors: Sequence[str], actions: str, usual: Mapping[str, float]
) -> Callable[..., SnakeWorld]:
    def make(
        width: int = 20,
        height: int = 15,
        wrap: bool = False,
        sensors: Sequence[str] = sensors,
        actions: Sequence[str] = (actions,),
        rewards: Mapping[str, float] | None = None,
    ) -> SnakeWorld:
        return SnakeWorld(name, width, height, wrap, sensors, actions, with_rewards(usual, rewards))

    return make


snake = _preset("snake", ["danger", "food"], "turns", REWARDS)
snake_lesson = _preset("snake-lesson", ["lesson"], "directions", LESSON_REWARDS)
snake_repaired = _preset(
    "snake-repaired", ["danger", "food", "heading"], "directions", LESSON_REWARDS
)
