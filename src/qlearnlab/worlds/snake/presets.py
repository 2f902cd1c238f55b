"""The built-in Snakes. They differ in sensors, actions and rewards, never in rules."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from qlearnlab.errors import InputError
from qlearnlab.worlds.options import with_rewards
from qlearnlab.worlds.snake.choosing import OwnSensor, chosen_reward, chosen_sensors, functions_in
from qlearnlab.worlds.snake.dynamics import Pay
from qlearnlab.worlds.snake.own import OwnSnakeWorld
from qlearnlab.worlds.snake.sensors import VIEW_SIZE
from qlearnlab.worlds.snake.world import SnakeWorld

CHAMPION = ("escape", "touch", "food", "hunger")
REWARDS = Pay(food=10, rescue=100, death=-100, step=-0.05)._asdict()
LESSON_REWARDS = Pay(food=10, death=-10, closeness=1)._asdict()


def _preset(
    name: str, usual_sensors: Sequence[str], actions: str, usual_rewards: Mapping[str, float]
) -> Callable[..., SnakeWorld]:
    def make(
        width: int = 20,
        height: int = 15,
        wrap: bool = False,
        sensors: Sequence[Any] | None = None,
        view_size: int = VIEW_SIZE,
        actions: Sequence[str] = (actions,),
        rewards: Any = None,
        plugin: Any = None,
    ) -> SnakeWorld:
        functions = functions_in(plugin)
        if plugin and sensors is rewards is None and not {"get_state", "get_reward"} & {*functions}:
            raise InputError(
                f"{plugin} has no get_state or get_reward, so name its functions in sensors or "
                f"rewards. It has: {', '.join(functions) or 'none'}."
            )
        if sensors is None:
            sensors = ["get_state"] if "get_state" in functions else usual_sensors
        if rewards is None and "get_reward" in functions:
            rewards = "get_reward"
        chosen: Any = chosen_sensors(sensors, functions, view_size)
        reward = chosen_reward(rewards, functions)
        numbers = with_rewards(usual_rewards, None if reward else rewards)
        shared: Any = {"name": name, "width": width, "height": height, "wrap": wrap}
        shared |= {"sensors": chosen, "actions": actions, "rewards": numbers}
        if reward or any(isinstance(each, OwnSensor) for each in chosen.values()):
            return OwnSnakeWorld(reward=reward, **shared)
        return SnakeWorld(**shared)

    return make


snake = _preset("snake", CHAMPION, "turns", REWARDS)
snake_lesson = _preset("snake-lesson", ["lesson"], "directions", LESSON_REWARDS)
snake_repaired = _preset(
    "snake-repaired", ["danger", "food", "heading"], "directions", LESSON_REWARDS
)
