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
    "snake-view": Entry(
        "snake.presets:snake_view", "Snake that sees only the cells near its head, with tiles."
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
    "walker": Entry("grids.walker:walker", "Up, right, down or left, across any map."),
    "gridworld": Entry(
        "grids.textbook:gridworld", "Sutton and Barto's 5x5 grid, which never ends."
    ),
    "cliff": Entry("grids.textbook:cliff", "The cliff walk, where SARSA takes the safer route."),
    "windy": Entry("grids.textbook:windy", "A grid whose wind blows every move upward."),
    "maze": Entry("grids.textbook:maze", "The maze where Dyna-Q's planning speeds up learning."),
    "bias": Entry(
        "grids.textbook:bias", "Maximization bias: it misleads Q-learning, but not Double Q."
    ),
    "four-by-three": Entry(
        "grids.textbook:four_by_three", "Russell and Norvig's slippery grid (3rd edition)."
    ),
    "near-far": Entry(
        "grids.textbook:near_far", "A small reward nearby or a large one far off: gamma decides."
    ),
}
