"""Getting an agent ready for the loop: compiled if it can be, and otherwise as plain Python."""

import contextlib
import copy
import functools
import linecache
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.update import Update
from qlearnlab.base.compiler import JIT_IS_OFF, call_python, holds_gil, kernel
from qlearnlab.errors import InputError
from qlearnlab.values.table import CheckedTable, OpenTable, Table

HOOKS = ("start_episode", "choose", "learn", "end_episode")
START, CHOOSE, LEARN, END = range(len(HOOKS))
# What the loop uses of an agent
USED = (
    *(*HOOKS, "alpha_for", "values", "n_actions", "alpha", "gamma", "epsilon"),
    *("first_alpha", "least_alpha", "halving_visits", "truncated", "explored", "watched"),
    *("explorer", "reversals", "most_halving_visits"),
)


class ReadyAgent:
    """`for_loop` is what the loop takes. While that runs, `agent` may hold stale numbers."""

    def __init__(self, agent: Agent, is_trusted: bool, is_open: bool = False) -> None:
        """With `is_open`, Python may write to the table between any two steps."""
        self.agent = agent
        # Whether the loop must check its `choose`, and its `learn`
        self.checks = (not is_trusted and _has_choose(agent)) or None, not is_trusted or None
        self.for_loop: Any = agent
        self.packed: Any = None
        self.obstacle: str | None = None  # Why it is not compiled, as a sentence
        self.needs_rankings = self.draws_globally = False
        self.running: Any = contextlib.nullcontext()  # Entered around each call to the loop
        table = agent.values if isinstance(agent.values, Table) else None
        if table is not None:
            agent.values = OpenTable(*table)
        if JIT_IS_OFF:
            self.draws_globally = not is_trusted
            return

        from qlearnlab.base.jit import plain_objects

        cls: Any = type(agent)
        program = _program(cls) if is_trusted else plain_objects.Program(cls, USED)
        ways: list[dict[str, Any]] = [{}]  # Each gives stand-ins for the agent's attributes.
        if table is not None and not is_open:
            # Only a checked table notices a change to an earlier step's value, as patience needs.
            ranked = table if is_trusted and not agent.delays_updates else CheckedTable(*table)
            ways.insert(0, {"q": ranked, "values": ranked})
        self.draws_globally = program.uses_global_random
        for stand_ins in ways:
            try:
                self.packed = plain_objects.pack(agent, program, _call_each_hook, stand_ins)
                self.needs_rankings = bool(stand_ins)
                break
            except plain_objects.NotCompilableError as error:
                reason, place = str(error), error.place
        else:
            self.obstacle = _in_words(type(agent).__name__, reason, place)
            self._bridge = Bridge(agent)
            self.packed = plain_objects.pack(self._bridge, _program(Bridge), _call_each_hook, {})
        self.for_loop = self.packed.value

    @property
    def is_compiled(self) -> bool:
        return self.packed is not None and self.obstacle is None

    def in_python(self) -> Agent:
        """The agent, with its numbers as the loop left them."""
        if self.is_compiled:
            self.packed.copy_numbers_to(self.agent)
        return self.agent

    def raise_in_python(self, error: Exception, hook: int, arguments: tuple[Any, ...]) -> None:
        """An error in compiled code has no traceback. Make the same call on a copy, to get one."""
        if not self.is_compiled:
            return
        agent = copy.deepcopy(self.in_python())
        for _ in range(100):  # It may depend on chance.
            try:
                with np.errstate(divide="raise", invalid="raise"):
                    getattr(agent, HOOKS[hook])(*arguments)
            except Exception as again:
                raise again from None
        error.add_note(f"It was raised in {type(agent).__name__}.{HOOKS[hook]}{arguments}.")
        error.add_note("Set NUMBA_DISABLE_JIT=1 to see the line.")


@holds_gil
class Bridge(Agent):
    """A compiled agent that calls a Python one, so that the loop and the world stay compiled."""

    def __init__(self, agent: Agent) -> None:
        vars(self).update({name: vars(agent)[name] for name in (*USED[5:], "rng")})
        self.passed = np.zeros(15)
        self.has_choose = _has_choose(agent)
        self._callback = _callback(agent, self.passed.data)  # Held, so that its address lasts
        self.address = id(self._callback)

    def start_episode(self) -> None:
        self.call(START)

    def choose(self, state: int) -> int:
        self.passed[0] = state
        return self.call(CHOOSE) if self.has_choose else self.explore(state)

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update | None:
        passed = self.passed
        passed[0], passed[1], passed[2], passed[3] = state, action, reward, next_state
        passed[4] = terminated
        if self.call(LEARN):
            return Update(passed[0], passed[1], passed[2], passed[3], passed[4], passed[5])
        return None

    def end_episode(self) -> None:
        self.call(END)

    def call(self, hook: int) -> int:
        passed = self.passed
        passed[6], passed[7], passed[8] = self.alpha, self.gamma, self.epsilon
        passed[9], passed[10], passed[11] = self.truncated, self.watched, self.explored
        passed[12], passed[13], passed[14] = self.first_alpha, self.least_alpha, self.halving_visits
        answer = call_python(self.address, hook)
        self.alpha, self.gamma, self.epsilon = passed[6], passed[7], passed[8]
        self.explored = passed[11] != 0
        return answer


def _callback(agent: Agent, passed: Any) -> Callable[[int], int]:
    """The other end of `Bridge.call`. `passed` is a memoryview, which is quicker than an array."""

    def call(hook: int) -> int:
        state, action, reward, next_state, terminated, _, *numbers = passed
        agent.alpha, agent.gamma, agent.epsilon, truncated, watched, explored, *decay = numbers
        agent.truncated, agent.watched, agent.explored = truncated != 0, watched != 0, explored != 0
        agent.first_alpha, agent.least_alpha, agent.halving_visits = decay
        answer = 0
        if hook == LEARN:
            update = agent.learn(int(state), int(action), reward, int(next_state), terminated != 0)
            if answer := type(update) is Update:
                passed[0], passed[1], passed[2], passed[3], passed[4], passed[5] = update
        elif hook == CHOOSE:
            answer = checked_action(agent.choose(int(state)), agent)
        else:
            getattr(agent, HOOKS[hook])()
        passed[6], passed[7], passed[8] = agent.alpha, agent.gamma, agent.epsilon
        passed[11] = agent.explored
        return answer

    return call


def _has_choose(agent: Agent) -> bool:
    return any(
        getattr(type(agent), name) is not getattr(Agent, name) for name in ("choose", "explore")
    )


def checked_action(action: Any, agent: Agent) -> int:
    with contextlib.suppress(TypeError):
        if 0 <= operator.index(action) < agent.n_actions:
            return int(action)
    raise InputError(
        f"{type(agent).__name__}.choose returned {action!r:.60}. It must return an action's "
        f"number, from 0 to {agent.n_actions - 1}."
    )


@functools.cache
def _program(cls: type) -> Any:
    from qlearnlab.base.jit.plain_objects import Program

    return Program(cls, USED)


def _in_words(name: str, reason: str, place: tuple[str, int] | None) -> str:
    if place is None:
        return f"{name} runs as plain Python, which is slower, because {reason}."
    file, line = place
    where = f"line {line}" if file.startswith("<") else f"line {line} of {Path(file).name}"
    code = linecache.getline(file, line).strip()
    sentence = f"{name} runs as plain Python, which is slower, because of {where} ({reason})"
    return f"{sentence}: {code:.100}" if code else f"{sentence}."


def _call_each_hook(agent: Any) -> None:
    _each_hook.for_types_of(agent)


@kernel
def _each_hook(agent: Agent) -> None:
    """Never run. It is compiled, to see whether the agent's methods can be."""
    state, action = agent.values.latest(0), agent.n_actions
    agent.start_episode()
    agent.learn(state, agent.choose(state) | action, agent.gamma, state, agent.truncated)
    agent.end_episode()
