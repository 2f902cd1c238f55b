"""Games played for a picture: as many as are quick, and no more frames than can be watched."""

import contextlib
from typing import NamedTuple

import numpy as np

from qlearnlab.runs.evaluation import Evaluation, OutOfStepsError, Playback, quick_evaluation
from qlearnlab.runs.loop import ENDLESS
from qlearnlab.runs.run import Run
from qlearnlab.worlds.world import Scene

MOST_FRAMES, FOLLOWED_STEPS = 200, 40


class Frame(NamedTuple):
    scene: Scene
    score: float
    length: int
    ending: str | None


def evaluation_for_plot(run: Run) -> Evaluation | None:
    """Greedy results to add to a plot. The user's world takes no more steps than training."""
    with contextlib.suppress(OutOfStepsError):
        if run.world.can_play:
            return quick_evaluation(run.learner, run.steps if run.world.shared else ENDLESS)
    return None


def race(run: Run, seed: int) -> tuple[list[Frame], list[Frame]]:
    """The first game of the trained agent and of a random one, at the same moments."""
    lengths = [int(run.playback(seed, random).play(1).lengths[0]) for random in (False, True)]
    # A random game can be very long, so it is shown only as long as the trained one.
    moments = _moments(max(lengths[0], min(lengths[1], FOLLOWED_STEPS)))
    # One after the other: the two may be sharing the user's only environment.
    return _frames(run.playback(seed), moments), _frames(run.playback(seed, random=True), moments)


def _moments(length: int) -> list[int]:
    """Every step at first, and then faster and faster, so that a long game ends in time."""
    if length < MOST_FRAMES:
        return list(range(length + 1))
    frames = np.arange(MOST_FRAMES)
    hurry = np.maximum(0, (frames - FOLLOWED_STEPS) / (frames[-1] - FOLLOWED_STEPS)) ** 3
    return (frames + np.round(hurry * (length - frames[-1]))).astype(int).tolist()


def _frames(game: Playback, moments: list[int]) -> list[Frame]:
    frames = []
    for moment in moments:
        while game.length < moment and not game.ending:
            game.advance(moment - game.length)
        frames.append(Frame(game.scene(), game.score, game.length, game.ending))
        if game.ending:
            break
    return frames + frames[-1:] * (len(moments) - len(frames))
