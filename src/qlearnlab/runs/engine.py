"""Python's handle on the loop: it keeps the loop's status and history between calls."""

from typing import Any

import numpy as np

from qlearnlab.agents.compiling import CHOOSE, LEARN, ReadyAgent, checked_action
from qlearnlab.base.arrays import fill, require
from qlearnlab.errors import InputError
from qlearnlab.runs.history import History
from qlearnlab.runs.loop import (
    AGENT_CHOOSES,
    ENDLESS,
    EPISODE,
    NO_HOOK,
    NOTES,
    STATUS,
    BadActionError,
    Orders,
    play,
)
from qlearnlab.runs.schedule import alpha_schedule, epsilon_schedule, most_halving_visits
from qlearnlab.runs.settings import EPSILON_DECAY, Settings
from qlearnlab.worlds.world import Scene, Simulation, World


class Engine:
    def __init__(self, world: World, simulation: Simulation, settings: Settings) -> None:
        self.world, self.simulation, self.patience = world, simulation, ENDLESS
        self.max_steps, self.megabytes = settings.max_steps, Settings.memory_limit
        self.status, self.notebook = np.zeros(1, STATUS), np.zeros(1, NOTES)
        self.records, self.notebook["hook"] = np.empty(0, EPISODE), NO_HOOK
        self.now = self.status.view((np.void, STATUS))[0]  # Quicker to read than a np.record

    def train_with(self, settings: Settings, changed: set[str]) -> None:
        """Use these settings from now on. A schedule restarts only if its own have `changed`."""
        now = self.now
        self.max_steps, self.megabytes = settings.max_steps, settings.memory_limit
        self.patience = settings.patience or ENDLESS
        now["gamma"], now["quiet_episodes"] = settings.gamma, 0
        if changed & {"epsilon", "exploration", *EPSILON_DECAY}:
            now["epsilon"] = epsilon_schedule(settings)
        if changed & {"alpha", "alpha_min", "alpha_decay"}:
            now["alpha"] = alpha_schedule(settings)
            now["halving_visits"] = most_halving_visits(settings)

    @property
    def epsilon(self) -> float:
        return float(self.now["epsilon"]["value"])

    @property
    def alpha(self) -> float:
        return float(self.now["alpha"]["value"])

    @property
    def total_reward(self) -> float:
        """Of the episode under way, or of the one that has just ended."""
        return float(self.now["total_reward"])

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
        return float(self.simulation.score(self.total_reward))

    @property
    def history(self) -> History:
        return History(self.records[: self.episodes], self.world.endings)

    def advance(self, agent: ReadyAgent, steps: int, until_episode: int = ENDLESS) -> None:
        """Take up to `steps` steps."""
        self._play(agent, steps, until_episode, self.patience)

    def begin(self, agent: ReadyAgent) -> None:
        """Start an episode, unless one is under way."""
        self._play(agent, 0, ENDLESS, ENDLESS)

    def step(self, agent: ReadyAgent, action: int | None = None) -> Any:
        """Take one step, with the action in this column or the agent's own, after `prepare_step`.

        Returns its NOTES.
        """
        self._play(agent, 1, ENDLESS, ENDLESS, AGENT_CHOOSES if action is None else action, True)
        return self.notebook[0]

    def prepare_step(self, agent: ReadyAgent, action: int | None) -> None:
        """Be in an episode that has room for a step, and whose mask allows this action."""
        while not self.playing or self.length >= self.max_steps:
            self.begin(agent)
        if action is not None and not self.simulation.dynamics.allows(self.state, action):
            name = self.world.actions[action]
            raise InputError(f"The action mask forbids {name!r} in this state.")

    def abandon_episode(self) -> None:
        """Leave the episode under way out of the history. The next step starts another."""
        self.now["inside"] = self.now["playing"] = False
        self.now["length"] = 0

    def scene(self, agent: ReadyAgent) -> Scene:
        if not (self.playing or self.ending):
            self.begin(agent)
        return self.simulation.scene(self.state)

    def restore(self, status: np.ndarray, records: np.ndarray, rows: int) -> None:
        """Carry on from a file's status and history, whose states are below `rows`."""
        now = self.now
        fill({"status": self.status}, {"status": status})
        require(records.dtype == EPISODE and records.shape == (self.episodes,), "history")
        require(np.isin(records["ending"], list(self.world.endings)), "history")
        require(self.state < rows and records["last_state"] < rows, "status")
        require(0 <= self.length < 2**32 and 0 <= self.steps < ENDLESS, "status")
        require(0 <= now["quiet_episodes"] <= self.episodes, "count of quiet episodes")
        rates = [*now["epsilon"].tolist(), *now["alpha"].tolist(), now["gamma"]]
        require(np.isfinite([*rates, now["halving_visits"], now["total_reward"]]), "schedules")
        self.records = records.view(EPISODE)

    def explain(self, error: Exception, agent: ReadyAgent) -> None:
        """If the user's agent caused an error in the loop, raise one that says more."""
        notes, self.notebook["hook"] = self.notebook.copy()[0], NO_HOOK
        if isinstance(error, BadActionError):
            action = self.world.actions[checked_action(int(notes.action), agent.agent)]
            raise InputError(
                f"{type(agent.agent).__name__} chose {action!r}, which the action mask forbids "
                "there. Its choose can ask self.allows(state, action)."
            ) from None
        step = notes.state, notes.action, notes.reward, notes.next_state, notes.terminated
        arguments = {CHOOSE: step[:1], LEARN: step}.get(notes.hook, ())
        if notes.hook != NO_HOOK and any(agent.checks):
            agent.raise_in_python(error, notes.hook, tuple(each.item() for each in arguments))

    def _play(
        self,
        agent: ReadyAgent,
        steps: int,
        until: int,
        patience: int,
        action: int = AGENT_CHOOSES,
        watched: bool = False,
    ) -> None:
        self.make_room(until)
        steps, until = min(steps, ENDLESS - self.steps), min(until, len(self.records))
        orders = Orders(steps, until, patience, self.max_steps, action, watched, *agent.checks)
        self.now["playing"] = self.playing
        try:
            with self.simulation.running(), agent.running:
                world = self.simulation.dynamics
                play(world, agent.for_loop, self.status, self.records, self.notebook, orders)
        except Exception as error:
            self.explain(error, agent)
            raise
        finally:
            if self.now["inside"]:
                self.abandon_episode()

    def make_room(self, until_episode: int) -> None:
        """Grow the history if it is full, unless that many episodes have ended."""
        if not self.episodes == len(self.records) < until_episode:
            return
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
