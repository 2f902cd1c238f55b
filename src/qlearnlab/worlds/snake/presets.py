"""The built-in Snakes. They differ in sensors, actions and rewards, never in rules."""

from collections.abc import Callable, Sequence
from typing import Any

from qlearnlab.errors import InputError
from qlearnlab.worlds.options import with_rewards
from qlearnlab.worlds.snake.dynamics import Rewards
from qlearnlab.worlds.snake.own import OwnSnakeWorld
from qlearnlab.worlds.snake.patches import SENSORS_USED, SMALLEST_VIEW
from qlearnlab.worlds.snake.plugins import OwnSensor, chosen_reward, chosen_sensors, functions_in
from qlearnlab.worlds.snake.sensors import VIEW_SIZE
from qlearnlab.worlds.snake.world import SnakeWorld

BEST_SENSORS = ("escape", "touch", "food", "hunger")
USUAL_CELLS = 20 * 15
LESSON_SETTINGS = {"episodes": 1000, "alpha": 0.1, "gamma": 0.9, "epsilon": 0.1}


def _good_rewards(cells: int) -> Rewards:
    # On a larger board a trapped snake dies later, so discounting shrinks the penalty.
    stakes = min(10, max(1, round((cells / USUAL_CELLS) ** 2)))
    return Rewards(food=10, rescue=200 * stakes, death=-100 * stakes, step=-0.05, closer=0.1)


def _lesson_rewards(cells: int) -> Rewards:
    return Rewards(food=10, death=-10, closeness=1)


def _plain_rewards(cells: int) -> Rewards:
    return Rewards(food=1, death=-3, step=-0.01)


def _maker(
    name: str,
    usual_sensors: Sequence[str],
    actions: str,
    usual_rewards: Callable[[int], Rewards],
    preset: dict[str, Any],
    usual_view: int = VIEW_SIZE,
) -> Callable[..., SnakeWorld]:
    def make(
        width: int = 20,
        height: int = 15,
        wrap: bool = False,
        sensors: Sequence[Any] | None = None,
        view_size: int = usual_view,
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
        numbers = with_rewards(usual_rewards(width * height)._asdict(), None if reward else rewards)
        shared: Any = {"name": name, "width": width, "height": height, "wrap": wrap}
        shared |= {"sensors": chosen, "actions": actions, "rewards": numbers, "preset": preset}
        if reward or any(isinstance(each, OwnSensor) for each in chosen.values()):
            return OwnSnakeWorld(reward=reward, **shared)
        return SnakeWorld(**shared)

    return make


snake = _maker("snake", BEST_SENSORS, "turns", _good_rewards, {})
snake_view = _maker("snake-view", SENSORS_USED, "turns", _plain_rewards, {}, SMALLEST_VIEW)
snake_lesson = _maker("snake-lesson", ["lesson"], "directions", _lesson_rewards, LESSON_SETTINGS)
snake_repaired = _maker(
    "snake-repaired", ["danger", "food", "heading"], "directions", _lesson_rewards, LESSON_SETTINGS
)
