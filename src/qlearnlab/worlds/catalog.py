"""The built-in worlds. Each is imported only when it is asked for."""

from typing import NamedTuple


class Entry(NamedTuple):
    maker: str  # module:function, under qlearnlab.worlds. Its parameters are the world's options.
    help: str
    gymnasium_id: str | None = None


WORLDS = {
    "robot": Entry(
        "grids.robot:robot",
        "A robot that learns the shortest route across a map.",
        "qlearnlab/Robot-v0",
    ),
    "robot-lesson": Entry(
        "grids.robot:robot_lesson",
        "The classroom's robot, with its rewards and settings, flaws included.",
        "qlearnlab/RobotLesson-v0",
    ),
    "snake": Entry(
        "snake.presets:snake",
        "Snake, with sensors and rewards that learn well.",
        "qlearnlab/Snake-v0",
    ),
    "snake-lesson": Entry(
        "snake.presets:snake_lesson",
        "The classroom's Snake, whose 8-bit state sees too little.",
        "qlearnlab/SnakeLesson-v0",
    ),
    "snake-repaired": Entry(
        "snake.presets:snake_repaired",
        "The classroom's Snake with only its state repaired.",
    ),
}
