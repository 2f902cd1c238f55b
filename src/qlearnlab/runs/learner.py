"""An agent together with the store of its values. It is built again whenever those change shape."""

import contextlib
import functools
import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from qlearnlab.agents import memory
from qlearnlab.agents.agent import Agent
from qlearnlab.agents.compiling import ReadyAgent
from qlearnlab.agents.exploration import EpsilonGreedy
from qlearnlab.agents.player import Player
from qlearnlab.agents.reversals import new_reversals
from qlearnlab.base.arrays import Arrays, require
from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.base.rng import Rng, stream
from qlearnlab.errors import InputError
from qlearnlab.runs.explorers import explorer_makeup, given_policy, new_explorer
from qlearnlab.runs.loop import ENDLESS
from qlearnlab.runs.schedule import most_halving_visits
from qlearnlab.runs.settings import Settings
from qlearnlab.values.network.store import NetworkStore
from qlearnlab.values.table_store import TableStore
from qlearnlab.values.tiles.store import TileStore
from qlearnlab.worlds.world import World

MEMORY, GLOBAL_RANDOM = "memory.", "global_random"  # In a snapshot
NOVELTY, REVERSALS = "run's novelty", "run's reversals"
_INSTEAD = {
    "q": "To fill it, write self.q[:] = ...",
    **dict.fromkeys(("alpha", "gamma", "epsilon"), "In the class itself, write `{name} = ...`."),
}

log = logging.getLogger("qlearnlab.agents")


class Learner:
    def __init__(self, world: World, settings: Settings) -> None:
        self.settings, self.store = settings, _new_store(world, settings)
        self._agent = self._new_agent(self.store.values)
        self._ready: ReadyAgent | None = None
        self._values = self.store.values  # Those that the agent was built on
        self._unread: Arrays | None = None  # From a file, while its algorithm or world is missing
        self._random: IsolatedRandom | None = None

    @property
    def agent(self) -> Agent:
        """The agent as it stands now."""
        agent = self._ready.in_python() if self._ready else self._agent
        if self._values is not self.store.values:
            self._replace_agent(agent)
        return self._agent

    def ready(self, steps: int = 1) -> tuple[ReadyAgent, int]:
        """The agent for the loop, and how many of these steps it may take in one go."""
        store, algorithm = self.store, self.settings.algorithm
        if self._unread is not None or algorithm.is_missing:
            self._read_memory()
        steps = store.make_room(steps)
        if self._ready is None or self._values is not store.values:
            is_open = not store.world.can_play  # Then only the user's own loop can train it.
            self._ready = ReadyAgent(self.agent, algorithm.is_built_in, is_open)
            self._ready.running = _Running(store, self._isolated_random(self._ready))
            if self._ready.obstacle:
                _warn_once(id(algorithm.agent), self._ready.obstacle)
        if self._ready.needs_rankings:
            store.rank()
        return self._ready, steps

    def refresh(self) -> None:
        """Take in what was changed from outside: values of the table, or the user's code."""
        self.store.check()
        self.agent.follow_q()
        self.store.is_ranked = False
        if not self.settings.algorithm.is_built_in:
            self._ready = None

    def change(self, settings: Settings) -> None:
        """Carry on with other settings, or raise `InputError` and stay as it is."""
        old, new = self.settings.algorithm, settings.algorithm
        if bool(settings.tilings) != bool(self.settings.tilings):
            raise InputError("tilings is fixed when a run starts. Start a new run.")
        if _store_class(settings) is not type(self.store):
            raise InputError(
                f"algorithm is fixed here: {new} keeps its values in another way than {old} does. "
                "Start a new run."
            )
        self.store.use(settings)
        agent, before = self.agent, self.settings
        try:
            self.settings = settings
            if _makeup(settings) != _makeup(before):
                self._replace_agent(agent, before)
        except Exception:
            self.settings = before
            raise
        self.store.gamma = settings.gamma
        if new != old and self._unread is not None:
            self._unread = _without_algorithm(self._unread, MEMORY)

    def move_to(self, world: World) -> None:
        """Carry on in a world that has the same states and actions."""
        store, agent = self.store, self.agent
        if self.settings.exploration == "policy":
            given_policy(self.settings.policy, world)  # It may not fit the new masks.
        store.world, store.is_ranked = world, False
        if not store.states.grows:
            store.states = world.new_states()
        if (masks := world.known_masks()) is not None:
            store.values.allowed[:] = masks
        self._replace_agent(agent)

    def snapshot(self) -> Arrays:
        if not self.store.is_readable:
            return dict(self._unread or {})
        if self._unread is not None:
            return self._unread | self.store.snapshot()
        agent, kept = self.agent, self._memory()
        if (smaller := self.store.without_spare_rows()) is not None:
            agent = self._new_agent(smaller)
            memory.carry_over(kept, agent)
        saved = memory.as_arrays(memory.memory_of(agent, self.settings.own))
        saved = {MEMORY + name: array for name, array in saved.items()}
        if self._random:
            saved[GLOBAL_RANDOM] = self._random.snapshot()
        return self.store.snapshot() | saved

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Carry on from a snapshot, once the states are restored. It may come from a file."""
        self.store.restore(saved)
        self._unread = dict(saved)
        if self.store.is_readable:
            for name in self.store.snapshot():
                del self._unread[name]
            if self.settings.algorithm.is_built_in:
                self._read_memory()

    def _read_memory(self) -> None:
        algorithm, saved = self.settings.algorithm, self._unread or {}
        if algorithm.is_missing:
            raise InputError(
                f"This run was trained with your own algorithm ({algorithm}), which a run file "
                f"never loads. Give it again: ql.load(path, algorithm={algorithm}), or "
                f"--algorithm FILE.py:{algorithm} in a command."
            )
        if not self.store.is_readable:
            self.store.world.check_can_play()
        kept = {n.removeprefix(MEMORY): v for n, v in saved.items() if n.startswith(MEMORY)}
        agent = self.agent
        if algorithm.is_built_in:
            is_blank = kept.keys() == _without_algorithm(kept).keys()
            require(kept.keys() == self._memory().keys() or (kept and is_blank), "memory")
        memory.restore(kept, agent, algorithm.is_built_in)
        require(agent.is_sound(), "memory")
        require(not agent.explores_apart or agent.explorer.is_sound(), "memory")
        if GLOBAL_RANDOM in saved:
            self._random = IsolatedRandom(0)
            self._random.restore(saved[GLOBAL_RANDOM])
        self._unread = self._ready = None

    def _memory(self) -> dict[str, Any]:
        return memory.memory_of(self._agent, self.settings.own)

    def _replace_agent(self, old: Agent, settings: Settings | None = None) -> None:
        """A new agent on the present values, with what the old one kept under its `settings`."""
        settings = settings or self.settings
        kept = memory.memory_of(old, settings.own)
        if settings.algorithm != self.settings.algorithm or old.noisy != self.store.world.noisy:
            kept = _without_algorithm(kept)
        with self.store.learned_kept():  # `setup` may write first values, for new rows.
            agent = self._new_agent(self.store.values)
        memory.carry_over(kept, agent)
        self._agent, self._values, self._ready = agent, self.store.values, None

    def _new_agent(self, values: Any) -> Agent:
        settings, store = self.settings, self.store
        agent = _bare_agent(settings.algorithm.agent, values, stream(settings.seed, "setup"))
        agent.q, agent.visits = store.as_agents_read(values)
        agent.alpha, agent.gamma = settings.alpha, settings.gamma
        agent.epsilon = settings.epsilon or settings.epsilon_start or 0.0
        agent.noisy = store.world.noisy
        agent.explorer = new_explorer(settings, store.world, agent.q)
        agent.most_halving_visits = most_halving_visits(settings)
        # What these two keep is saved with the agent's memory, so they get a second name there.
        if settings.exploration == "novelty":
            vars(agent)[NOVELTY], agent.explores_apart = agent.explorer, True
        if settings.alpha_decay == "reversals":
            agent.reversals = vars(agent)[REVERSALS] = new_reversals(agent.q.shape)
        vars(agent).update(settings.own)
        if settings.algorithm.is_built_in:
            agent.setup()
        elif not settings.algorithm.is_missing:
            _set_up_users(agent)
        agent.rng = stream(settings.seed, "agent")
        kept = memory.memory_of(agent, {}).values()
        store.check_room(values, sum(getattr(each, "nbytes", 0) for each in kept))
        return agent

    def _isolated_random(self, ready: ReadyAgent) -> IsolatedRandom | None:
        if not ready.draws_globally:
            return None
        seed = int(stream(self.settings.seed, "agent's random").state[0])
        self._random = self._random or IsolatedRandom(seed)
        self._random.is_compiled = ready.is_compiled
        return self._random


class _Running:
    """Enters what training needs. Unlike a generator's context, it can be entered many times."""

    def __init__(self, store: Any, random: IsolatedRandom | None) -> None:
        self.store, self.random, self.stack = store, random, contextlib.ExitStack()

    def __enter__(self) -> None:
        self.stack.enter_context(self.store.running())
        if self.random:
            self.stack.enter_context(self.random)

    def __exit__(self, *_: object) -> None:
        self.stack.close()


def new_player(values: Any, rng: Rng, at_random: bool = False) -> ReadyAgent:
    player = _bare_agent(Player, values, rng)
    vars(player)["at_random"] = at_random
    return ReadyAgent(player, is_trusted=True)


def _set_up_users(agent: Agent) -> None:
    """The run would overwrite what `setup` puts in one of `Agent`'s own attributes."""
    given = {name: getattr(agent, name) for name in Agent.__annotations__}
    with IsolatedRandom(int(agent.rng.bits())):
        agent.setup()
    for name, value in vars(agent).items():
        if (name in given or hasattr(Agent, name)) and value is not given.get(name):
            advice = _INSTEAD.get(name, "Give yours another name.").format(name=name)
            raise InputError(f"setup must not replace self.{name}, which every Agent has. {advice}")


def _bare_agent(cls: type[Agent], values: Any, rng: Rng) -> Agent:
    agent = cls()
    agent.values, agent.rng, agent.explorer = values, rng, EpsilonGreedy()
    agent.n_actions, agent.reversals = values.actions(), new_reversals()
    agent.alpha = agent.gamma = agent.epsilon = 0.0
    agent.first_alpha = agent.least_alpha = agent.halving_visits = agent.most_halving_visits = 0.0
    agent.noisy = agent.truncated = agent.explored = agent.watched = agent.explores_apart = False
    return agent


@functools.lru_cache(64)
def _warn_once(class_id: int, sentence: str) -> None:
    """Once for each class, though a sweep makes many runs of it."""
    log.warning("%s", sentence)


def _makeup(settings: Settings) -> tuple[Any, ...]:
    """What an agent is built from. The loop hands it the other settings as it goes."""
    return settings.algorithm.agent, settings.own, settings.alpha_decay, explorer_makeup(settings)


def _without_algorithm(kept: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The part of an agent's memory that another algorithm can carry on with."""
    shared = tuple(f"{prefix}{name}." for name in ("rng", NOVELTY, REVERSALS))
    return {name: value for name, value in kept.items() if name.startswith(shared)}


def _store_class(settings: Settings) -> Any:
    if settings.algorithm.agent.has_network:
        return NetworkStore
    return TileStore if settings.tilings else TableStore


def _new_store(world: World, settings: Settings) -> Any:
    cls = _store_class(settings)
    if cls.needs_bounds and world.lacks_bounds:
        # It may be a real robot, so spend at most a quarter of the budget.
        steps, episodes = settings.steps, settings.episodes
        if episodes is None:
            world.find_bounds(max(1, (steps or 0) // 4), ENDLESS)
        else:
            world.find_bounds(ENDLESS if episodes >= 4 else 1, episodes // 4)
    store = cls(world, settings)
    store.gamma = settings.gamma
    return store
