"""The one loop. Every world, algorithm, evaluation and replay runs through it."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.compiling import CHOOSE, END, LEARN, START
from qlearnlab.agents.update import Update
from qlearnlab.base.compiler import jitable, kernel, or_else, rarely, record_type
from qlearnlab.worlds.world import GOES_ON, TRUNCATED, Dynamics

AGENT_CHOOSES = NO_HOOK = -1
ENDLESS = 2**62
MOST_HALVING_VISITS = 100.0

SCHEDULE = record_type([(name, "f8") for name in ("value", "floor", "per_episode", "per_step")])
# All that the loop knows lives in this record, so it can stop after any step and carry on later.
STATUS = record_type(
    [
        ("steps", "i8"),
        ("episodes", "i8"),
        ("quiet_episodes", "i8"),  # How many in a row have changed no value
        ("epsilon", SCHEDULE),
        ("alpha", SCHEDULE),
        ("gamma", "f8"),
        ("halving_visits", "f8"),
        # The episode under way:
        ("total_reward", "f8"),
        ("length", "i8"),
        ("state", "u4"),  # As the world numbers it
        ("playing", "?"),
        ("changed", "?"),
        ("inside", "?"),  # Still set afterwards if something raised an exception
    ]
)
EPISODE = record_type(
    [
        ("reward", "f8"),
        ("score", "f8"),
        ("epsilon", "f8"),
        ("length", "u4"),
        ("last_state", "u4"),  # From which the last action was taken
        ("ending", "i1"),
    ],
    align=False,
)
# The latest step: to show it, or to repeat the call to the user's agent that failed.
NOTES = record_type(
    [
        *((name, "i8") for name in ("hook", "state", "action", "next_state")),
        *((name, "f8") for name in ("reward", *Update._fields)),
        *((name, "?") for name in ("terminated", "explored")),
    ]
)


class Orders(NamedTuple):
    steps: int  # Stop after this many more steps...
    episodes: int  # ...or at this many episodes in all...
    patience: int  # ...or after this many quiet ones.
    max_steps: int  # Of one episode
    action: int  # To take, or AGENT_CHOOSES
    watched: bool  # Whether to note the terms of each update
    # For the user's own methods: True to check and note each call. None compiles to nothing.
    checks_choose: bool | None
    checks_learn: bool | None


class BadActionError(Exception):
    """The agent chose an action that does not exist, or is not allowed."""


@kernel
def play(
    world: Dynamics,
    agent: Agent,
    status: np.ndarray,
    history: np.ndarray,
    notebook: np.ndarray,
    orders: Orders,
) -> None:
    """Play until one of the orders says to stop."""
    now, notes, values = status[0], notebook[0], agent.values
    last_step, now.inside, agent.watched = now.steps + orders.steps, True, orders.watched

    while now.episodes < orders.episodes and now.quiet_episodes < orders.patience:
        give_rates(agent, now)
        if not now.playing:
            start_episode(world, agent, now, notes)
        row = next_row = now.state
        state, ending = values.latest(row), GOES_ON
        length, total_reward, changed = now.length, now.total_reward, now.changed
        first_step, is_unusual = now.steps - length, (now.halving_visits > 0) | orders.watched
        last_length = min(orders.max_steps, last_step - first_step)

        while not rarely(ending != GOES_ON) and length < last_length:
            row, action = next_row, choose(agent, state, notes, orders)
            next_row, reward, ending = world.step(row, action)
            next_state, length = values.see(world, next_row), length + 1
            if rarely((ending != GOES_ON) | (length == last_length)):
                agent.truncated = ending < 0 or (ending == GOES_ON and length == orders.max_steps)
            if rarely(is_unusual):
                agent.alpha, notes.explored = agent.alpha_for(state, action), agent.explored
            update = _learn(agent, state, action, reward, next_state, ending > 0, notes, orders)
            if rarely(is_unusual):
                if agent.reversals.are_counted():
                    agent.reversals.note(state, action, update.new_value - update.value)
                if rarely(orders.watched):
                    _note(notes, action, reward, ending, update)
            now.steps += 1
            changed |= update.new_value != update.value
            state, total_reward = next_state, total_reward + reward

        now.state, now.length = next_row, length
        now.total_reward, now.changed = total_reward, changed
        if ending != GOES_ON or length >= orders.max_steps:
            _end_episode(world, agent, now, notes, history[now.episodes], row, ending or TRUNCATED)
            changed |= orders.patience < ENDLESS and values.has_changed()
            now.quiet_episodes = 0 if changed else now.quiet_episodes + 1
        else:
            take_rates(agent, now)
        if now.steps >= last_step:
            break
    now.inside = False


@jitable
def start_episode(world: Dynamics, agent: Agent, now: Any, notes: Any) -> None:
    now.state = world.reset()
    now.playing, now.length, now.total_reward, now.changed = True, 0, 0.0, False
    agent.values.see(world, now.state)
    agent.truncated, notes.hook = False, START
    agent.start_episode()
    notes.hook = NO_HOOK


@jitable
def choose(agent: Agent, state: Any, notes: Any, orders: Orders) -> Any:
    state = np.int64(state)
    if rarely(orders.action != AGENT_CHOOSES):
        agent.explored &= not orders.watched  # In the user's own loop, it chose a moment ago.
        return np.uint32(orders.action)
    if orders.checks_choose is None:
        return np.uint32(agent.choose(state))
    notes.hook, notes.state = CHOOSE, state
    action = np.int64(agent.choose(state))
    notes.hook, notes.action = NO_HOOK, action
    if rarely(not (0 <= action < agent.n_actions and agent.values.allows(state, action))):
        raise BadActionError
    return np.uint32(action)


@jitable
def _learn(
    agent: Agent,
    state: Any,
    action: Any,
    reward: float,
    next_state: Any,
    terminated: bool,
    notes: Any,
    orders: Orders,
) -> Update:
    state, action, next_state = np.int64(state), np.int64(action), np.int64(next_state)
    if orders.checks_learn is not None:
        notes.hook, notes.state, notes.action, notes.reward = LEARN, state, action, reward
        notes.next_state, notes.terminated = next_state, terminated
    value = agent.values.stored(state, action)
    told = agent.learn(state, action, reward, next_state, terminated)
    seen = Update(value, np.nan, np.nan, np.nan, agent.alpha, agent.values.stored(state, action))
    agent.values.count_visit(state, action)
    if orders.checks_learn is not None:
        notes.hook = NO_HOOK
    agent.explorer.observe(agent, state, action, next_state, terminated)
    return or_else(told, seen)


@jitable
def _note(notes: Any, action: int, reward: float, ending: int, update: Update) -> None:
    notes.action, notes.reward, notes.terminated = action, reward, ending > 0
    notes.value, notes.future, notes.td_target = update[:3]
    notes.td_error, notes.alpha, notes.new_value = update[3:]


@jitable
def _end_episode(
    world: Dynamics, agent: Agent, now: Any, notes: Any, episode: Any, last_row: int, ending: int
) -> None:
    episode.reward, episode.score = now.total_reward, world.score(now.total_reward, ending)
    episode.epsilon, episode.length = now.epsilon.value, now.length
    episode.last_state, episode.ending = last_row, ending

    agent.truncated, notes.hook = ending < 0, END
    agent.end_episode()
    notes.hook = NO_HOOK
    take_rates(agent, now)

    now.playing = False
    now.episodes += 1
    _decay(now.epsilon, now.length)
    _decay(now.alpha, now.length)
    if now.halving_visits:
        # A value learns only from the next one, so long episodes need a high alpha for longer.
        now.halving_visits = min(agent.most_halving_visits, now.steps / now.episodes)


@jitable
def give_rates(agent: Agent, now: Any) -> None:
    agent.alpha = agent.first_alpha = now.alpha.value
    agent.least_alpha, agent.halving_visits = now.alpha.floor, now.halving_visits
    agent.epsilon, agent.gamma = now.epsilon.value, now.gamma


@jitable
def take_rates(agent: Agent, now: Any) -> None:
    """An agent may run a schedule of its own."""
    now.epsilon.value, now.gamma = agent.epsilon, agent.gamma
    if not now.halving_visits:
        now.alpha.value = agent.alpha


@jitable
def _decay(schedule: Any, episode_length: int) -> None:
    if schedule.value > schedule.floor:
        factor = schedule.per_episode * schedule.per_step ** float(episode_length)
        schedule.value = max(schedule.floor, schedule.value * factor)
