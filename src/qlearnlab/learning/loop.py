"""The one loop. Every world, algorithm, evaluation and replay runs through it."""

from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.compiler import jitable, kernel
from qlearnlab.base.hints import rarely
from qlearnlab.learning.agent import Agent
from qlearnlab.learning.schedule import SCHEDULE, decay
from qlearnlab.learning.update import Move, Rates, Update
from qlearnlab.worlds.world import GOES_ON, TRUNCATED, Dynamics

AGENT_CHOOSES = -1
MOST_HALVING_VISITS = 100.0

# All that the loop knows lives in this record, so it can stop after any step and carry on later.
STATUS = np.dtype(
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
        ("state", "u4"),
        ("playing", "?"),
        ("changed", "?"),
        ("inside", "?"),  # Still set afterwards if the world raised an exception
    ],
    align=True,
)
EPISODE = np.dtype(
    [
        ("reward", "f8"),
        ("score", "f8"),
        ("epsilon", "f8"),
        ("length", "u4"),
        ("last_state", "u4"),  # From which the last action was taken
        ("ending", "i1"),
    ]
)
NOTED = ("state", "action", "explored", "reward", "next_state", *Update._fields)


class Limits(NamedTuple):
    steps: int  # Stop at this many steps in all...
    episodes: int  # ...or this many episodes...
    patience: int  # ...or this many quiet ones.
    max_steps: int  # Of one episode


@kernel
def play(
    world: Dynamics,
    agent: Agent,
    now: Any,
    history: np.ndarray,
    limits: Limits,
    given_action: int,
    notes: np.ndarray,
) -> None:
    """Play until a limit. If `notes` is not empty, it gets the last step's NOTED terms."""
    now.inside = True
    while now.episodes < limits.episodes and now.quiet_episodes < limits.patience:
        if not now.playing:
            _begin_episode(world, agent, now)
        rates = Rates(
            now.alpha.value, now.epsilon.value, now.gamma, now.alpha.floor, now.halving_visits
        )
        state = next_state = now.state
        length, total_reward, changed, ending = now.length, now.total_reward, now.changed, GOES_ON
        last = min(limits.max_steps, length + limits.steps - now.steps)

        while ending == GOES_ON and length < last:
            state = next_state
            if rarely(given_action != AGENT_CHOOSES):
                action: Any = np.uint32(given_action)
                explored = False
            else:
                action, explored = agent.choose(world, state, rates)
            next_state, reward, ending = world.step(state, action)
            agent.see(world, next_state)
            move = Move(state, action, reward, next_state, ending > 0)
            update = agent.update(move, rates)
            agent.count_visit(move)

            now.steps += 1
            length, total_reward = length + 1, total_reward + reward
            changed |= update.new_value != update.value
            if rarely(len(notes) > 0):
                _note(notes, move, explored, update)

        now.state, now.length, now.total_reward, now.changed = (
            next_state,
            length,
            total_reward,
            changed,
        )
        if ending != GOES_ON or length >= limits.max_steps:
            _end_episode(world, now, history[now.episodes], state, ending or TRUNCATED)
        if now.steps >= limits.steps:
            break
    now.inside = False


@jitable
def _begin_episode(world: Dynamics, agent: Agent, now: Any) -> None:
    now.state = world.reset()
    now.playing, now.length, now.total_reward, now.changed = True, 0, 0.0, False
    agent.begin()
    agent.see(world, now.state)


@jitable
def _end_episode(world: Dynamics, now: Any, episode: Any, last_state: int, ending: int) -> None:
    episode.reward, episode.score = now.total_reward, world.score(now.total_reward, ending)
    episode.epsilon, episode.length = now.epsilon.value, now.length
    episode.last_state, episode.ending = last_state, ending

    now.playing = False
    now.episodes += 1
    now.quiet_episodes = 0 if now.changed else now.quiet_episodes + 1
    decay(now.epsilon, now.length)
    decay(now.alpha, now.length)
    if now.halving_visits:
        # News travels back one step for each update, so long episodes need alpha high for longer.
        now.halving_visits = min(MOST_HALVING_VISITS, now.steps / now.episodes)


@jitable
def _note(notes: np.ndarray, move: Move, explored: bool, update: Update) -> None:
    notes[0], notes[1], notes[2] = move.state, move.action, explored
    notes[3], notes[4] = move.reward, move.next_state
    for index in range(len(update)):
        notes[5 + index] = update[index]
