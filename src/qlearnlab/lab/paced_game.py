"""Games that are only for watching, played at a pace that the eye can follow."""

from typing import Any

from qlearnlab.runs.engine import Engine
from qlearnlab.runs.run import Run
from qlearnlab.worlds.world import Scene

SECONDS_BETWEEN_GAMES = 1.0


class PacedGame:
    def __init__(self, run: Run, random: bool = False) -> None:
        self.playback = run.playback(random=random)
        self.playback.scene()
        self.owed = self.rested = 0.0

    def pass_time(self, seconds: float, steps_a_second: float) -> None:
        self.rested = self.rested + seconds if self.playback.ending else 0.0
        if self.playback.ending and self.rested < SECONDS_BETWEEN_GAMES:
            return
        steps, self.owed = divmod(self.owed + seconds * steps_a_second, 1)
        if steps:
            self.playback.advance(int(steps))

    def board(self) -> dict[str, Any]:
        return board(self.playback.scene(), self.playback.engine)


def board(scene: Scene, engine: Engine) -> dict[str, Any]:
    """What the page needs to draw one game."""
    return scene._asdict() | {
        "score": engine.score,
        "reward": engine.total_reward,
        "length": engine.length,
        "ending": engine.ending,
    }
