"""Watching games a step at a time, for worlds whose rules cannot be read from a table."""

from qlearnlab.runs.evaluation import Evaluation, Playback
from qlearnlab.worlds.world import Transition

WATCHED_STEPS = 600


def next_transition(game: Playback, column: int | None = None) -> Transition:
    """One step, in a new game if the last has ended."""
    game.advance(0)
    scene = game.scene()
    column, reward = game.step(column)
    return Transition(scene, game.world.actions[column], reward, game.scene(), game.ending)


def watch_ending(game: Playback, evaluation: Evaluation, number: int) -> list[Transition]:
    """The last steps of one of an evaluation's games; empty, if this time it is not cut short."""
    game.play(number)
    game.advance(max(0, int(evaluation.lengths[number]) - WATCHED_STEPS))
    transitions: list[Transition] = []
    while len(game.history) == number and len(transitions) < WATCHED_STEPS:
        transitions.append(next_transition(game))
    return transitions if game.ending and game.history.records["ending"][-1] < 0 else []


def last_lap(transitions: list[Transition]) -> list[Transition]:
    """The shortest cycle of steps that fills the last half of a game, if there is one."""
    steps = [step[:3] for step in transitions[len(transitions) // 2 :]]
    for length in range(1, len(steps) // 2 + 1):
        if steps[length:] == steps[:-length]:
            lap = steps[-length:]
            entry = lap.index(next(each[:3] for each in transitions if each[:3] in lap))
            return (2 * transitions[-length:])[entry : entry + length]
    return []
