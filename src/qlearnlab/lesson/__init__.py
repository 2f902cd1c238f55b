"""The classroom's functions, in plain Python on dicts, and two worlds to run them on."""

from qlearnlab.lesson.functions import choose_action, run_episode, train, update_q
from qlearnlab.lesson.game import Game
from qlearnlab.lesson.robot import ACTIONS, RobotEnv

__all__ = ["ACTIONS", "Game", "RobotEnv", "choose_action", "run_episode", "train", "update_q"]
