"""Watching games a step at a time, for worlds whose rules cannot be read from a table."""

from collections.abc import Hashable
from typing import NamedTuple

from qlearnlab.runs.evaluation import Evaluation, Playback
from qlearnlab.worlds.world import Scene

WATCHED_STEPS = 600


class Moment(NamedTuple):
    scene: Scene
    action: Hashable
    reward: float
    after: Scene
    ending: str | None


def next_moment(game: Playback, column: int | None = None) -> Moment:
    """One step, in a new game if the last has ended."""
    game.advance(0)
    scene = game.scene()
    column, reward = game.step(column)
    return Moment(scene, game.world.actions[column], reward, game.scene(), game.ending)


def watch_ending(game: Playback, evaluation: Evaluation, number: int) -> list[Moment]:
    """The last steps of one of an evaluation's games; empty, if this time it is not cut short."""
    game.play(number)
    game.advance(max(0, int(evaluation.lengths[number]) - WATCHED_STEPS))
    moments: list[Moment] = []
    while len(game.history) == number and len(moments) < WATCHED_STEPS:
        moments.append(next_moment(game))
    return moments if game.ending and game.history.records["ending"][-1] < 0 else []


def last_lap(moments: list[Moment]) -> list[Moment]:
    """The shortest run of steps that the last half of a game only repeats, if there is one."""
    steps = [moment[:3] for moment in moments[len(moments) // 2 :]]
    for length in range(1, len(steps) // 2 + 1):
        if steps[length:] == steps[:-length]:
            lap = steps[-length:]
            entry = lap.index(next(each[:3] for each in moments if each[:3] in lap))
            return (2 * moments[-length:])[entry : entry + length]
    return []
