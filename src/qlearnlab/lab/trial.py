"""A visitor's run: how fast it trains, and what the page shows of it."""

import functools
import io
import itertools
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import qlearnlab as ql
from qlearnlab.errors import InputError
from qlearnlab.lab.curve import LiveCurve
from qlearnlab.lab.limits import at_most
from qlearnlab.lab.outlines import outline
from qlearnlab.lab.paced_game import PacedGame
from qlearnlab.lab.setups import RunFactory, Setup, adjusted
from qlearnlab.lab.time_slices import TURN_SECONDS, turn
from qlearnlab.lab.trace import Trace
from qlearnlab.runs import loading
from qlearnlab.runs.loop import ENDLESS, EPISODE
from qlearnlab.runs.run import Run

if TYPE_CHECKING:
    from qlearnlab.analysis.exact.solution import Solution

FULL_SPEED = 0
SPEEDS = (1, 4, 15, 100, 1000, 10_000, 100_000, 1_000_000, FULL_SPEED)  # Steps a second
WATCHABLE = 15
DIALS = ("alpha", "gamma", "epsilon")
MILESTONES = (10, 100, 1000, 10_000, 100_000)  # Episodes after which a copy is kept
MOST_CHANGES = 500
_numbers = itertools.count(1)


class Trial:
    def __init__(self, factory: RunFactory, setup: Setup, run: Run | None = None) -> None:
        self.number, self.limits, self.setup = next(_numbers), factory.limits, setup
        self.run = run or factory.run(setup)
        if self.run.validator:
            self.run.validator.seconds = TURN_SECONDS
        self.run.scene()  # This compiles, so that Train starts at once.
        self.running, self.speed = False, usual_speed(self.run)
        self.curve, self.trace = LiveCurve(), Trace.none()
        self.learner, self.random = PacedGame(self.run), PacedGame(self.run, random=True)
        self.earlier: dict[int, bytes] = {}  # The run as it was after so many episodes
        self.recalled: int | None = None
        self.review: dict[str, Any] | None = None
        self.baseline: float | None = None  # A random agent's mean score
        self.solution: Solution | None = None  # While the exact values are on show
        self.outline, self.is_design = outline(self.run.world), False
        self._brought_seconds = self.run.seconds
        self._owed, self._trained_at, self._shown_at = 0.0, 0.0, 0.0

    @property
    def live(self) -> bool:
        """Whether to show training itself. If it is too fast to see, greedy games are shown."""
        return self.recalled is None and self.run.steps == self.trace.steps

    def play(self) -> None:
        settings = self.run.settings
        if self.run.finished:
            self.change(
                episodes=settings.episodes, steps=settings.steps, patience=settings.patience
            )
        self.running, self.review = True, None
        self._owed, self._trained_at = 1.0, time.monotonic()
        self.recall(None)

    def change(self, **settings: Any) -> None:
        at_most(MOST_CHANGES, "the number of changes to one run", len(self.run.changes) + 1)
        self.run.change(**settings)

    def set_dial(self, name: str, value: Any) -> None:
        self.change(**{name: value})
        self.setup = adjusted(self.setup, {name: value})
        if name == "gamma" and self.solution:
            self.solve()

    def solve(self) -> None:
        self.solution = None  # It stays so if there is none, as at gamma 1 there may not be.
        self.solution = ql.solve(self.run.world, gamma=self.run.settings.gamma)

    def step(self, action: Any = None) -> None:
        self._check_work()
        self.trace, self.review = Trace.of_next_step(self.run, action), None
        self.recall(None)
        self._keep_milestone()

    def train_a_turn(self) -> float:
        """Take the steps that the speed calls for, and return the seconds to rest."""
        self._check_work()
        now, before = time.monotonic(), self.run.steps
        if self.speed == FULL_SPEED:
            self._advance(ENDLESS)
            return 0
        # After a delay on a busy computer, do not catch up all at once.
        self._owed = min(self._owed + (now - self._trained_at) * self.speed, 1 + self.speed / 4)
        self._trained_at = now
        if self.speed > WATCHABLE:
            self._advance(int(self._owed))
        elif self._owed >= 1:
            self.step()
        self._owed -= self.run.steps - before
        return 0 if self._owed >= 1 else 1 / 30

    def pass_time(self, pace: float) -> None:
        """Move the replays on to now. Beside live training, the random agent keeps in step."""
        now = time.monotonic()
        seconds, self._shown_at = min(now - self._shown_at, 0.5), now
        if not self.live:
            self.learner.pass_time(seconds, pace)
        self.random.pass_time(seconds, self.speed * self.running if self.live else pace)

    def recall(self, episodes: int | None) -> None:
        """Replay the agent as it was after a milestone, or as it is now."""
        if episodes is not None and episodes not in self.earlier:
            raise InputError(f"No copy was kept from after {episodes:,} episodes.")
        if episodes != self.recalled:
            run = self.run if episodes is None else self._opened(self.earlier[episodes])
            self.learner, self.recalled = PacedGame(run), episodes

    def frozen(self) -> Callable[[], Run]:
        """Opens a copy of the run as it is now, for slow work that should not hold training up."""
        return functools.partial(self._opened, self._saved())

    def _advance(self, steps: int) -> None:
        run = self.run
        last_step = min(run.last_step, run.steps + steps)
        for chunk in turn(run.world):
            if run.finished or run.steps >= last_step:
                return
            milestone = next((each for each in MILESTONES if each > run.episodes), ENDLESS)
            until = min(milestone, run.last_episode, self._most_episodes)
            run.advance(min(chunk, last_step - run.steps), until)
            self._keep_milestone()

    def _keep_milestone(self) -> None:
        episodes = self.run.episodes
        if episodes in MILESTONES and episodes not in self.earlier and self.run.engine.ending:
            self.earlier[episodes] = self._saved()
            while sum(map(len, self.earlier.values())) > self.limits.megabytes * 10**6:
                self.earlier.popitem()

    @property
    def _most_episodes(self) -> int:
        return self.limits.megabytes * 10**6 // EPISODE.itemsize - 1

    def _check_work(self) -> None:
        most, minutes = self._most_episodes, self.limits.work_minutes
        if self.run.episodes >= most or self.run.seconds - self._brought_seconds > 60 * minutes:
            raise InputError(
                f"In this lab, a run may take {most:,} episodes and {minutes:g} minutes of "
                "computing. Download it to carry on with `qlearnlab train --resume`."
            )

    def _saved(self) -> bytes:
        file = io.BytesIO()
        self.run.write(file)
        return file.getvalue()

    def _opened(self, saved: bytes) -> Run:
        return loading.read(io.BytesIO(saved), "a copy", self.run.world)


def usual_speed(run: Run) -> int:
    """Slow enough to see the curve grow, and fast enough to finish within about half a minute."""
    model, settings = run.world.model, run.settings
    if not model:
        return 10_000 if settings.episodes else FULL_SPEED
    if settings.episodes or settings.patience:
        return 1000 if model.size < 200 else 100_000
    return 100_000 if (settings.steps or 0) <= 2_000_000 else 1_000_000
