"""Python's handle on the loop: it keeps the loop's status and history between calls."""

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.learning.agent import Agent
from qlearnlab.learning.history import History
from qlearnlab.learning.loop import AGENT_CHOOSES, EPISODE, NOTED, STATUS, Limits, play
from qlearnlab.worlds.world import Scene, Simulation, World

ENDLESS = 2**62
_NO_NOTES = np.zeros(0)


class Engine:
    def __init__(
        self, world: World, simulation: Simulation, max_steps: int, megabytes: int
    ) -> None:
        self.world, self.simulation = world, simulation
        self.max_steps, self.megabytes, self.patience = max_steps, megabytes, ENDLESS
        self.status = np.zeros(1, STATUS)
        self.now = self.status[0]
        self.records = np.empty(0, EPISODE)

    @property
    def steps(self) -> int:
        return int(self.now["steps"])

    @property
    def episodes(self) -> int:
        return int(self.now["episodes"])

    @property
    def playing(self) -> bool:
        """Whether an episode is under way."""
        return bool(self.now["playing"]) and self.simulation.can_continue()

    @property
    def settled(self) -> bool:
        return self.now["quiet_episodes"] >= self.patience

    @property
    def state(self) -> int:
        return int(self.now["state"])

    @property
    def length(self) -> int:
        """The steps in the episode under way, or in the one that has just ended."""
        return int(self.now["length"])

    @property
    def ending(self) -> str | None:
        """How the episode has just ended, or None."""
        if self.now["playing"] or not self.length or not self.episodes:
            return None
        return self.world.endings[int(self.records[self.episodes - 1]["ending"])]

    @property
    def score(self) -> float:
        """The score of the episode under way, or of the one that has just ended."""
        if self.ending:
            return float(self.history.scores[-1])
        return float(self.simulation.score(float(self.now["total_reward"])))

    @property
    def history(self) -> History:
        return History(self.records[: self.episodes], self.world.endings)

    def advance(self, agent: Agent, steps: int, until_episode: int = ENDLESS) -> None:
        """Take up to `steps` steps."""
        self._play(agent, steps, until_episode, self.patience, AGENT_CHOOSES, _NO_NOTES)

    def begin(self, agent: Agent) -> None:
        """Start an episode, unless one is under way."""
        self._play(agent, 0, ENDLESS, ENDLESS, AGENT_CHOOSES, _NO_NOTES)

    def abandon_episode(self) -> None:
        """Leave the episode under way out of the history. The next step starts another."""
        self.now["inside"] = self.now["playing"] = False
        self.now["length"] = 0

    def scene(self, agent: Agent) -> Scene:
        if not (self.playing or self.ending):
            self.begin(agent)
        return self.simulation.scene(self.state)

    def step(self, agent: Agent, action: int = AGENT_CHOOSES) -> dict[str, float]:
        """Take one step, and return its terms by name."""
        notes, steps = np.zeros(len(NOTED)), self.steps
        while self.steps == steps:  # A lowered `max_steps` may end an episode without a step.
            self._play(agent, 1, ENDLESS, ENDLESS, action, notes)
        return dict(zip(NOTED, notes.tolist()))

    def _play(
        self, agent: Agent, steps: int, until: int, patience: int, action: int, notes: np.ndarray
    ) -> None:
        now = self.now
        if self.episodes == len(self.records) < until:
            self._grow_history(until)
        limits = Limits(
            min(self.steps + steps, ENDLESS),
            min(until, len(self.records)),
            patience,
            self.max_steps,
        )
        now["playing"] = self.playing
        try:
            with self.simulation.running():
                play(self.simulation.dynamics, agent, now, self.records, limits, action, notes)
        finally:
            if now["inside"]:
                self.abandon_episode()

    def _grow_history(self, until_episode: int) -> None:
        most = self.megabytes * 10**6 // EPISODE.itemsize
        if self.episodes >= most:
            raise InputError(
                f"The history of {self.episodes:,} episodes fills the memory_limit of "
                f"{self.megabytes:,} MB. Raise it to go on."
            )
        # Memory that is never written to costs nothing, and copying costs time: grow in big steps.
        size = max(4096, 16 * self.episodes)
        if 2 * self.episodes <= until_episode < ENDLESS:
            size = until_episode
        records = np.empty(min(size, most), EPISODE)
        records.view(np.uint8)[: self.records.nbytes] = self.records.view(np.uint8)
        self.records = records
